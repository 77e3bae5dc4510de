//! A claim is one thing that we own on disk.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
    rc::Rc,
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tackroom_core::{Surface, View};
use tackroom_edit::{Format, Scaffold};

use crate::{digest::FileDigest, setup::StoredSurface};

/// The harnesses for which something is there.
pub type Owners = BTreeSet<String>;

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub path: String,
    pub holds: ClaimKind,
    pub owners: Owners,
    /// None for what only supports pieces, such as a manifest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub surface: Option<StoredSurface>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pieces: BTreeSet<String>,
    /// What the user had there before `--force`, to be put back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub displaced: Option<String>,
    /// The permission bits of a displaced file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub displaced_mode: Option<u32>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

impl Claim {
    /// Its surface, if this version knows it.
    pub fn surface(&self) -> Option<Surface> {
        self.surface.as_ref()?.known()
    }

    pub fn is_on_unknown_surface(&self) -> bool {
        matches!(self.surface, Some(StoredSurface::Unknown(_)))
    }
}

/// What a claim holds. A single slot is a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    File(FileDigest),
    Key(Rc<ConfigEntry>),
    Element(Rc<ConfigEntry>),
    /// The block marked with the plugin's name.
    Block(FileDigest),
}

/// An entry of a config: the value at a key, or an element of the list there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfigEntry {
    pub format: Format,
    pub key: Vec<String>,
    pub value: Value,
    /// Text by which an element is found again. Ownership cannot rest on an extra key: harnesses strip those.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mark: Option<String>,
    /// Keys of the value that are the user's or the harness's to set.
    #[serde(default, skip_serializing_if = "is_default")]
    pub their_keys: Vec<String>,
}

impl ClaimKind {
    pub fn entry(&self) -> Option<&ConfigEntry> {
        match self {
            Self::Key(entry) | Self::Element(entry) => Some(entry),
            Self::File(_) | Self::Block(_) => None,
        }
    }

    /// The digest, if this is a whole file.
    pub fn file(&self) -> Option<&FileDigest> {
        match self {
            Self::File(digest) => Some(digest),
            Self::Key(_) | Self::Element(_) | Self::Block(_) => None,
        }
    }

    pub fn is_file(&self) -> bool {
        self.file().is_some()
    }

    /// What tells this claim from others in the same file, whatever its content.
    pub fn selector(&self, plugin: &str) -> String {
        match self {
            Self::File(_) => String::new(),
            Self::Block(_) => format!("block\0{plugin}"),
            Self::Key(entry) => format!("key\0{}", entry.key.join("\0")),
            Self::Element(entry) => {
                let mark = entry.mark.clone().unwrap_or_else(|| entry.value.to_string());
                format!("element\0{}\0{mark}", entry.key.join("\0"))
            }
        }
    }
}

/// Where a claim really is. Two claims with one identity are on the same thing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub real: PathBuf,
    pub selector: String,
}

impl Identity {
    /// A file of ours that has become a link is the user's doing; a config that is a link is edited at its end.
    pub fn of(disk: &dyn View, plugin: &str, path: &Path, holds: &ClaimKind) -> Self {
        let real = match (holds, path.parent(), path.file_name()) {
            (ClaimKind::File(_), Some(folder), Some(name)) => disk.real(folder).join(name),
            _ => disk.real(path),
        };
        Self { real, selector: holds.selector(plugin) }
    }

    pub fn of_file(real: &Path) -> Self {
        Self { real: real.to_owned(), selector: String::new() }
    }
}

impl Hash for Identity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A real path has one spelling, and its bytes hash far faster than its components.
        self.real.as_os_str().hash(state);
        self.selector.hash(state);
    }
}

/// What had to be created around the claims, by real path. Each plugin that moves into such a folder or file records it
/// too, so whichever leaves last clears up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CreatedPaths {
    #[serde(skip_serializing_if = "is_default")]
    pub folders: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: BTreeMap<String, FileAdditions>,
}

impl CreatedPaths {
    pub fn merge(&mut self, other: &Self) {
        self.folders.extend(other.folders.iter().cloned());
        for (path, additions) in &other.files {
            self.files.entry(path.clone()).or_default().merge(additions);
        }
    }
}

/// What was added to a shared file besides the claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileAdditions {
    #[serde(skip_serializing_if = "is_default")]
    pub created: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub scaffold: Scaffold,
    /// Top-level keys that the file had to have.
    #[serde(skip_serializing_if = "is_default")]
    pub seeds: BTreeSet<String>,
    /// The user's top-level keys at that time. They did without the seeds.
    #[serde(skip_serializing_if = "is_default")]
    pub before_seeds: BTreeSet<String>,
    /// Top-level keys that the harness adds unasked.
    #[serde(skip_serializing_if = "is_default")]
    pub stamps: BTreeSet<String>,
}

impl FileAdditions {
    pub fn merge(&mut self, other: &Self) {
        self.created |= other.created;
        self.scaffold.merge(&other.scaffold);
        self.seeds.extend(other.seeds.iter().cloned());
        self.before_seeds.extend(other.before_seeds.iter().cloned());
        self.stamps.extend(other.stamps.iter().cloned());
    }
}
