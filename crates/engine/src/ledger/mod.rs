//! What the ledger stores: one JSON record for each plugin. `world` reads the files, and `commit` writes them.

mod claim;
mod format_1;
mod record;
mod text;

pub use claim::{Claim, ClaimKind, ConfigEntry, CreatedPaths, FileAdditions, Identity, Owners};
pub use record::{Digests, FORMAT, Phase, Profile, Record, Root, RunnerFiles, TRANSLATION, harness_of};
pub use text::{Stored, check_storable, damage, is_readable_record, parse, to_text};
