//! The crush backend.
