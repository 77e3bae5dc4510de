//! The augment backend.
