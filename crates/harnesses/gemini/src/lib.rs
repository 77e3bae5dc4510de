//! The gemini backend.
