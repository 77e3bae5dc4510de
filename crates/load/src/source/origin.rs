//! The record of where a plugin came from.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::url::{self, Url};
use crate::names;

/// Where to get a plugin again. It never holds a token, and it displays as a source that can be typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The folder or repository.
    pub place: Place,
    /// The folder in it that holds the plugin or the marketplace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subfolder: Option<String>,
    /// The plugin's name in that marketplace, or `skills/NAME` for one skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
}

/// What a source starts with that names a harness.
pub(super) const HARNESS_PREFIX: &str = "import:";

/// A folder, a repository, or a harness's own set-up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// A folder on this machine.
    Folder(PathBuf),
    /// A git repository.
    Git {
        /// Its URL.
        url: String,
        /// A branch, a tag or a full commit id; without one, the default branch.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reference: Option<String>,
    },
    /// The harness with this id. It has no files here: only the engine can tell the user's pieces from tackroom's.
    Harness(String),
}

impl Origin {
    /// Whether both are in the same repository or folder, whatever their ref, subfolder, entry and spelling.
    pub fn same_repository(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// A short word that tells this source from another with the same plugin name: its owner, or the folder above it.
    pub fn owner_name(&self) -> Option<String> {
        let url = self.place.url();
        let path = Url::parse(&url)?.identity();
        let mut names = path.rsplit('/').skip(1).map(|name| name.split(':').next().unwrap_or(name));
        names.find_map(names::tidy_plugin_name)
    }

    /// Whether `typed` means this origin, at whatever ref. Without an entry it means every plugin of a marketplace.
    pub fn is_named_by(&self, typed: &Self) -> bool {
        let is_same_entry =
            typed.entry.is_none() || typed.entry == self.entry || typed.entry.as_deref() == self.skill();
        // The address of a page does not say where a ref with a slash ends.
        let page = |origin: &Self| {
            let folder = origin.subfolder.as_deref().unwrap_or_default();
            origin.place.reference().map(|reference| format!("{reference}/{folder}").trim_end_matches('/').to_owned())
        };
        let is_same_folder = self.subfolder == typed.subfolder || (page(self).is_some() && page(self) == page(typed));
        self.same_repository(typed) && is_same_folder && is_same_entry
    }

    /// The one skill that it names.
    pub(super) fn skill(&self) -> Option<&str> {
        self.entry.as_ref()?.strip_prefix("skills/")
    }

    fn identity(&self) -> String {
        let url = self.place.url();
        Url::parse(&url).map_or_else(|| url.clone(), |url| url.identity())
    }

    pub(super) fn is_local(&self) -> bool {
        self.place.url().starts_with("file://")
    }

    /// The name that the plugin's folder has, or would have in a clone.
    pub(super) fn folder_name(&self) -> String {
        let subfolder = self.subfolder.as_deref().and_then(names::inside).filter(|path| !path.is_empty());
        let path = match (subfolder, &self.place) {
            (Some(path), _) => path,
            (None, Place::Folder(folder)) => folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            (None, Place::Harness(id)) => format!("from-{id}"),
            (None, Place::Git { url, .. }) => url.trim_end_matches('/').trim_end_matches(".git").to_owned(),
        };
        path.rsplit(['/', ':']).find(|name| !name.is_empty()).unwrap_or_default().into()
    }
}

impl Place {
    pub(super) fn url(&self) -> String {
        match self {
            Self::Folder(folder) => url::of_folder(folder),
            Self::Git { url, .. } => url.clone(),
            Self::Harness(id) => format!("{HARNESS_PREFIX}{id}"),
        }
    }

    pub(super) fn reference(&self) -> Option<&str> {
        match self {
            Self::Folder(_) | Self::Harness(_) => None,
            Self::Git { reference, .. } => reference.as_deref(),
        }
    }
}

/// The folder or URL, without the ref.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => f.write_str(&names::printable(&folder.to_string_lossy())),
            Self::Git { .. } | Self::Harness(_) => f.write_str(&names::printable(&self.url())),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (self.skill(), &self.entry) {
            (Some(skill), _) => format!("{}@{skill}", self.place),
            (None, Some(entry)) => format!("{entry}@{}", self.place),
            (None, None) => self.place.to_string(),
        };
        let fragment = match (self.place.reference(), &self.subfolder) {
            (reference, Some(subfolder)) => format!("#{}:{subfolder}", reference.unwrap_or_default()),
            (Some(reference), None) => format!("#{reference}"),
            (None, None) => String::new(),
        };
        f.write_str(&names::printable(&format!("{place}{fragment}")))
    }
}
