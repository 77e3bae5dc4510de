//! The verbs. Each says what is wanted of some plugins, as a small edit of what the ledger remembers, and `pipeline`
//! does the rest.

mod check;
mod doctor;
mod handshake;
mod heal;
#[cfg(feature = "import")]
mod import;
mod install;
mod needs;
mod status;
mod switch;
mod uninstall;
mod update;
mod wishes;

#[cfg(feature = "manifest")]
mod fetching;
#[cfg(feature = "manifest")]
mod inventory;
#[cfg(feature = "manifest")]
mod latest;
#[cfg(feature = "manifest")]
mod listed;
#[cfg(feature = "manifest")]
mod rollback;
#[cfg(feature = "manifest")]
mod sync;

pub use check::{check, try_hook};
pub use doctor::doctor;
pub use heal::heal;
#[cfg(feature = "import")]
pub use import::{import, import_suggestion, import_to};
pub use install::{install, restore};
pub use status::status;
pub use switch::{disable, enable};
pub use uninstall::uninstall;
pub use update::update;
#[cfg(feature = "manifest")]
pub use {
    inventory::{outdated, plugins},
    rollback::rollback,
    sync::{init, manifest_path, sync},
};
