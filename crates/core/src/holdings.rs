use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::Location;

/// The part of a harness's set-up that neither its layout nor its paths lead to. An import asks for it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Holdings {
    /// Plugins that the harness installed by itself.
    pub plugins: Vec<HeldPlugin>,
    /// The configs from which it learns of installed plugins, another harness's included.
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

/// Something of a harness's that an import does not carry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LeftBehind {
    /// What it is.
    pub what: String,
    /// Why it stays.
    pub why: String,
    /// Where it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
}

/// A token that an import took out of a server's entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Secret {
    /// The server.
    pub server: String,
    /// The variable that stands in its place.
    pub variable: String,
    /// Whether the runner hands the value to the server. Otherwise the user has to set the variable.
    pub handed_over: bool,
    /// The file that has the value.
    pub path: PathBuf,
}

impl LeftBehind {
    /// What stays, why, and where it is.
    pub fn new(what: impl Into<String>, why: impl Into<String>, path: Option<&Path>) -> Self {
        Self { what: what.into(), why: why.into(), path: path.map(Path::to_owned) }
    }
}

impl Secret {
    /// The variable that stands for a token of `server`, which is in the file at `path`.
    pub fn new(server: &str, variable: &str, handed_over: bool, path: &Path) -> Self {
        Self { server: server.to_owned(), variable: variable.to_owned(), handed_over, path: path.to_owned() }
    }
}
