//! The amp backend.
