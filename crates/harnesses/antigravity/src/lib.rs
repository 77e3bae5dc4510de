//! The antigravity backend.
