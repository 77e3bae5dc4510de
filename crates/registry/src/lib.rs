//! The path registry.
