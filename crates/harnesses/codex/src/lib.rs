//! The codex backend.
