//! The only reader: the disk, its configs and the ledger of one scope. Nothing is written here.
//!
//! While a plan grows, the `pretend` methods lay its changes over the disk. So each plugin is planned against the machine
//! as the plugins before it leave it, and a dry run sees all that the real run sees.

mod configs;
mod disk;
mod files;
mod heal_cache;
mod index;
mod machine;
mod memory;
mod moved;
mod open;
mod records;

pub use configs::{ConfigEdit, slice};
pub use disk::{FileSystem, Kind, RealDisk, Stat, is_absence};
pub use files::{Files, MAX_CONFIG_BYTES, Planned};
pub use heal_cache::HealCache;
pub use index::{Holder, Located};
pub use machine::{World, find_program};
pub use memory::MemoryDisk;
