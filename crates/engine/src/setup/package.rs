//! A plugin's files and where they came from, before they are read.

use std::sync::Arc;

use tackroom_core::{
    Error,
    plugin::{Problem, Tree},
};
use tackroom_load::{
    Settings,
    source::{Checkout, Fetched, Origin},
};

use super::imported::Reading;

/// A plugin's files and where they came from, before they are read.
#[derive(Clone, Debug)]
pub struct Package {
    pub(crate) tree: Tree,
    pub(crate) settings: Settings,
    pub(crate) problems: Vec<Problem>,
    pub(crate) origin: Option<Origin>,
    pub(crate) commit: Option<String>,
    /// The digest by which a lock knows its source, if that is known already.
    pub(crate) digest: Option<String>,
    /// Whether we have put the files together ourselves, so that the folder which holds them is no source.
    pub(crate) is_kept: bool,
    /// Keeps a fetched tree on disk.
    pub(crate) checkout: Option<Arc<Checkout>>,
    /// Set if it was imported from a harness.
    pub(crate) reading: Option<Arc<Reading>>,
}

impl From<Fetched> for Package {
    fn from(fetched: Fetched) -> Self {
        let Fetched { tree, problems, settings, origin, commit, keep, .. } = fetched;
        Self {
            tree,
            settings,
            problems,
            origin: Some(origin),
            commit,
            digest: None,
            is_kept: false,
            checkout: keep,
            reading: None,
        }
    }
}

impl Package {
    /// A tree that comes from nowhere that could be asked again. `name` stands in where it has no manifest.
    pub fn new(tree: Tree, name: &str) -> Self {
        let settings = Settings { fallback_name: name.to_owned(), ..Settings::default() };
        Self {
            tree,
            settings,
            problems: Vec::new(),
            origin: None,
            commit: None,
            digest: None,
            is_kept: false,
            checkout: None,
            reading: None,
        }
    }

    /// The plugin's name.
    pub fn name(&self) -> Result<String, Error> {
        tackroom_load::name(&self.tree, &self.settings)
    }
}
