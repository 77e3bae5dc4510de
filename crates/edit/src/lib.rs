//! The lossless config editors of tackroom.
