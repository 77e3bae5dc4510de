//! The claude backend.
