//! The runner's pure functions, as tables.

mod installing;
mod payloads;
