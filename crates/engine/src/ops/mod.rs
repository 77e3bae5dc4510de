//! The verbs. Each says what is wanted of some plugins, as a small edit of what the ledger remembers, and `pipeline`
//! does the rest.

mod check;
mod doctor;
mod handshake;
mod heal;
mod install;
mod needs;
mod status;
mod switch;
mod uninstall;
mod update;
mod wishes;

pub use check::{check, try_hook};
pub use doctor::doctor;
pub use heal::heal;
pub use install::{install, restore};
pub use status::status;
pub use switch::{disable, enable};
pub use uninstall::uninstall;
pub use update::update;
