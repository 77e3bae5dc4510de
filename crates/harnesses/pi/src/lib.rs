//! The pi backend.
