//! What is known of a plugin that was imported from a harness.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{Deserialize, Serialize};
use tackroom_core::Error;

/// The part that is remembered, so that a heal need not read any harness again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Imported {
    /// The harness that it came from.
    pub from: String,
    /// The files and folders from which that harness loads pieces. `<plugin>` stands for any plugin's name.
    pub reads: BTreeSet<String>,
    /// For each other harness, the pieces that it loads already, as `SURFACE/NAME`, each with its file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub has: BTreeMap<String, BTreeMap<String, String>>,
}

/// What one reading of the harness found, besides the plugin's files.
#[derive(Default)]
pub struct Reading {
    pub imported: Imported,
    /// The harnesses that have all of the plugin without us: the source, and any that installed it by itself.
    pub holders: Vec<String>,
    /// The text of the file that only the user can read. It holds tokens.
    pub private_text: Option<String>,
    /// The files of the harness that could not be read.
    pub errors: Vec<Error>,
}

impl fmt::Debug for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reading").field("imported", &self.imported).finish_non_exhaustive()
    }
}
