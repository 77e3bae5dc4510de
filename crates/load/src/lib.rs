//! The plugin loader of tackroom.
