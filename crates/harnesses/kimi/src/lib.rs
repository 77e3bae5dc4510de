//! The kimi backend.
