//! The kilo backend.
