//! The freebuff backend.
