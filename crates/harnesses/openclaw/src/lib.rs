//! The openclaw backend.
