//! The kiro backend.
