//! The devin backend.
