//! The engine of tackroom: it renders plugins for each harness, compares that with the ledger and the disk, and writes
//! the difference. It names no harness. `docs/architecture.md` has a map of its modules.
//!
//! This crate is internal. Hosts use the `tackroom` crate, which re-exports what is stable.

mod account;
mod callbacks;
mod commit;
mod config;
mod digest;
mod job;
mod ledger;
#[cfg(feature = "manifest")]
mod listing;
mod ops;
mod overlaps;
mod paths;
mod pipeline;
mod place;
mod plan;
mod render;
pub mod report;
mod resolve;
mod setup;
mod store;
mod targets;
mod vcs;
mod world;

pub use callbacks::{Progress, Review};
pub use job::Job;
pub use ledger::is_readable_record;
pub use ops::{check, disable, doctor, enable, heal, install, restore, status, try_hook, uninstall, update};
#[cfg(feature = "import")]
pub use ops::{import, import_suggestion, import_to};
#[cfg(feature = "manifest")]
pub use ops::{init, manifest_path, outdated, plugins, rollback, sync};
pub use setup::{Package, Program};
pub use store::own_folder;
pub use world::World;
