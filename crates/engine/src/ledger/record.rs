//! Format 1 of a plugin's record. Every later version must open it: fields may be added, never changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tackroom_core::Surface;
use tackroom_edit::{Format, Scaffold};
use tackroom_load::{Settings, source::Origin};

use super::Names;
use crate::digest::FileDigest;

pub const FORMAT: u64 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// All that one plugin owns at one scope, and what the user chose for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u64,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: Option<String>,
    /// The program that installed it, and is its runner.
    pub program: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub phase: Phase,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Option<Origin>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    /// A digest of the sizes and times of the source's files when they were last hashed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source_stamp: Option<String>,
    pub settings: Settings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub choices: Choices,
    /// The harnesses that it is installed in, each with the surfaces that it is limited to.
    pub harnesses: BTreeMap<String, Option<Vec<Surface>>>,
    /// Whether an entry names the runner.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uses_runner: bool,
    /// Our copy of the plugin.
    pub files: BTreeMap<String, FileDigest>,
    /// While an update is under way, the files of earlier versions that are still to go from our copy.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dropped: BTreeSet<String>,
    pub claims: Vec<Claim>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub made: Made,
}

impl Record {
    /// The start of its successor, which gets its claims from a plan.
    pub fn without_claims(&self) -> Self {
        let Self {
            format,
            name,
            version,
            program,
            phase,
            origin,
            commit,
            source_stamp,
            settings,
            choices,
            harnesses,
            uses_runner,
            files,
            dropped,
            claims: _,
            made: _,
        } = self;
        Self {
            format: *format,
            name: name.clone(),
            version: version.clone(),
            program: program.clone(),
            phase: *phase,
            origin: origin.clone(),
            commit: commit.clone(),
            source_stamp: source_stamp.clone(),
            settings: settings.clone(),
            choices: choices.clone(),
            harnesses: harnesses.clone(),
            uses_runner: *uses_runner,
            files: files.clone(),
            dropped: dropped.clone(),
            ..Self::default()
        }
    }
}

/// A record is written before the work and again after it, so an interrupted run knows all that may be on disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Installed,
    /// The claims are the old ones and the new ones together.
    Installing,
    Uninstalling,
    /// Uninstalled, but for pieces that the user edited.
    Remains,
}

impl Phase {
    pub fn is_interrupted(self) -> bool {
        matches!(self, Self::Installing | Self::Uninstalling)
    }
}

/// What holds for harnesses that appear later.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    #[serde(default, skip_serializing_if = "is_default")]
    pub harnesses: Option<BTreeSet<String>>,
    /// Harnesses that the plugin was taken out of.
    #[serde(default, skip_serializing_if = "is_default")]
    pub without: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub only: Option<Vec<Surface>>,
}

impl Choices {
    pub fn admits(&self, id: &str) -> bool {
        !self.without.contains(id) && self.harnesses.as_ref().is_none_or(|chosen| chosen.contains(id))
    }
}

/// One thing that we own on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub path: String,
    pub holds: ClaimKind,
    pub owners: Names,
    /// None for what only supports pieces, such as a manifest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub surface: Option<Surface>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pieces: Names,
    /// What the user had there before `--force`, to be put back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub displaced: Option<String>,
    /// The permission bits of a displaced file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub displaced_mode: Option<u32>,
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

    /// What tells this claim from others in the same file, whatever its content.
    pub fn selector(&self, plugin: &str) -> String {
        match self {
            Self::File(_) => String::new(),
            Self::Block(_) => format!("block\0{plugin}"),
            Self::Key(entry) => ["key", &entry.key.join("\0")].join("\0"),
            Self::Element(entry) => {
                let mark = entry.mark.clone().unwrap_or_else(|| entry.value.to_string());
                ["element", &entry.key.join("\0"), &mark].join("\0")
            }
        }
    }
}

/// What had to be created around the claims, by real path. A plugin that moves into another's folder or file
/// inherits these, so whichever leaves last clears up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Made {
    #[serde(default, skip_serializing_if = "is_default")]
    pub folders: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: BTreeMap<String, Touched>,
}

/// What was added to a shared file besides the claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Touched {
    #[serde(default, skip_serializing_if = "is_default")]
    pub created: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scaffold: Scaffold,
    /// Top-level keys that the file had to have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seeds: BTreeSet<String>,
    /// The user's top-level keys at that time. They did without the seeds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub before_seeds: BTreeSet<String>,
    /// Top-level keys that the harness adds unasked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stamps: BTreeSet<String>,
}

impl Touched {
    pub fn merge(&mut self, other: &Self) {
        self.created |= other.created;
        self.scaffold.merge(&other.scaffold);
        self.seeds.extend(other.seeds.iter().cloned());
        self.before_seeds.extend(other.before_seeds.iter().cloned());
        self.stamps.extend(other.stamps.iter().cloned());
    }
}
