//! Programs that ship a plugin, on a scratch machine. Most run the examples, which `cargo test` builds unless it is
//! limited to one target.

mod examples;
mod healing;
mod programs;
mod sharing;
