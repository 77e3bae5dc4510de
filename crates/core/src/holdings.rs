use std::path::PathBuf;

use crate::Location;

/// The part of a harness's set-up that neither its layout nor its paths lead to. An import asks for it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Holdings {
    /// Plugins that the harness installed by itself.
    pub plugins: Vec<HeldPlugin>,
    /// The configs that name them, so that an import can report one that is broken.
    pub configs: Vec<Location>,
    /// What belongs to neither scope or cannot be carried, as (what, why, its file).
    pub left_behind: Vec<(String, &'static str, PathBuf)>,
}

/// A plugin that a harness installed from a marketplace.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HeldPlugin {
    /// Its name in the marketplace.
    pub name: String,
    /// The marketplace, as it would be typed after `install`: a folder, `owner/repo` or a git URL, with any `#REF`.
    pub marketplace: String,
    /// The harness's copy of the marketplace.
    pub marketplace_copy: Option<PathBuf>,
    /// The harness's copy of the plugin, at the version that it runs.
    pub copy: Option<PathBuf>,
    /// The commit of that copy.
    pub commit: Option<String>,
}

impl HeldPlugin {
    /// An entry of a marketplace, of which no copy is known yet.
    pub fn new(name: &str, marketplace: &str) -> Self {
        Self { name: name.to_owned(), marketplace: marketplace.to_owned(), ..Self::default() }
    }
}
