//! The antigravity-cli backend.
