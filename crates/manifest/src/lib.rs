//! A set-up in two files: `tackroom.toml` has what the user wants, and `tackroom.lock` what that resolved to.
//!
//! Nothing here writes to the disk. An edit gives new text, which the engine stores. This crate is internal to tackroom
//! and has no stable interface.

mod edit;
pub mod fetch;
mod fields;
mod location;
mod lock;
mod model;
pub mod policy;
mod read;
pub mod server;
pub mod tokens;

pub use edit::Editor;
pub use location::{LOCK, Location, MANIFEST};
pub use lock::{Lock, Pin};
pub use model::{Entry, Manifest, Source, Typed};
