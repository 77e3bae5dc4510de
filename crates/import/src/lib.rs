//! Reads what a user has set up in one harness, from the same tables with which tackroom writes.
//!
//! [`read`] gives an [`Import`]: the pieces, what was left behind, and the plugins that the harness installed itself.
//! [`Import::tree`] makes a plugin of the pieces, and [`Holder`] tells which of them another harness has already.
//! Only the configs and folders that a harness's tables name are opened. This crate is internal, and has no stable
//! interface.

mod commands;
mod files;
mod holder;
mod hooks;
mod piece;
mod places;
mod plugins;
mod reader;
mod runner_calls;
mod scripts;
mod secrets;
mod servers;
mod settings;
mod skills;
mod subagents;
mod texts;
mod tree;

pub use files::Ours;
pub use holder::Holder;
pub use piece::{Import, Piece};
pub use plugins::Held;
pub use reader::{Source, read};
pub use tree::{plugin_name, write_folder};
