//! The goose backend.
