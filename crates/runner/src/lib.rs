//! The hook runner and server launcher of tackroom.
