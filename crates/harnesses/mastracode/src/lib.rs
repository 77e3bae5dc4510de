//! The mastracode backend.
