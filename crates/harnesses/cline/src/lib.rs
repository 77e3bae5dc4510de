//! The cline backend.
