//! The engine of tackroom: it renders a plugin for each harness, compares that with the ledger and the disk, and
//! writes the difference. It names no harness.
//!
//! This crate is internal. Hosts use the `tackroom` crate, which re-exports what is stable.

mod apply;
mod copy;
mod digest;
mod disk;
mod entries;
mod job;
mod ledger;
mod ops;
mod overlaps;
mod paths;
mod place;
mod plan;
mod render;
pub mod report;
mod snapshot;
mod store;
mod view;

pub use job::{Consent, Job, Listener, Package, Program, Progress, Review, Tripwire};
pub use ops::{check, doctor, heal, install, restore, status, try_hook, uninstall, update};
pub use report::diff::unified;
pub use store::{own_folder, project_root};
pub use view::Disk;

/// Whether `bytes` are a record of the plugin `name` that a project's ledger would accept. For fuzzing.
pub fn is_readable_record(name: &str, bytes: &[u8]) -> bool {
    let store = store::Store::imaginary(tackroom_core::Platform::CURRENT, true);
    matches!(ledger::Ledger::new(&store).parse(name, bytes), ledger::Stored::Read(_))
}
