//! The cursor backend.
