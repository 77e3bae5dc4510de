//! The opencode backend.
