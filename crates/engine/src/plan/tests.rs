//! Plans against a disk in memory.
