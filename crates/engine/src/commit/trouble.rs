//! What went wrong while a plan was carried out. A failure is one harness's, or one plugin's, and the others go on.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use tackroom_core::Error;

use crate::ledger::Owners;

/// By plugin.
pub type Troubles = HashMap<String, Trouble>;

/// The failures of one plugin. With any, its record stays open for the next run.
#[derive(Default)]
pub struct Trouble {
    /// A failure that is no harness's.
    pub of_plugin: Option<Error>,
    /// By real path.
    pub of_files: HashMap<PathBuf, Error>,
    /// Why its npm packages could not be installed. That leaves no record open.
    pub of_packages: Option<String>,
    /// The first failure of each harness.
    of_harnesses: HashMap<String, Error>,
}

impl Trouble {
    pub fn is_none(&self) -> bool {
        self.of_plugin.is_none() && self.of_files.is_empty()
    }

    pub fn note(&mut self, path: &Path, owners: &Owners, result: Result<(), Error>) {
        let Err(error) = result else { return };
        for id in owners {
            self.of_harnesses.entry(id.clone()).or_insert_with(|| error.clone());
        }
        self.of_files.insert(path.to_owned(), error);
    }

    pub fn note_of_plugin(&mut self, result: Result<(), Error>) {
        if let Err(error) = result {
            self.of_plugin.get_or_insert(error);
        }
    }

    /// A failure that one of these harnesses has had.
    pub fn of_any(&self, owners: &Owners) -> Option<Error> {
        owners.iter().find_map(|id| self.of_harnesses.get(id)).or(self.of_plugin.as_ref()).cloned()
    }

    /// The same, but only if all of them have had one.
    pub fn of_all(&self, owners: &Owners) -> Option<Error> {
        if self.of_plugin.is_none() && owners.iter().any(|id| !self.of_harnesses.contains_key(id)) {
            return None;
        }
        self.of_any(owners)
    }
}
