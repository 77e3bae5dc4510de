//! Format 2 of a plugin's record. Every later version must open it: fields may be added, never changed.
//!
//! Each part keeps the fields that it does not know, since programs of many ages share one ledger.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tackroom_load::{Settings, source::Origin};

use super::claim::{Claim, CreatedPaths, is_default};
use crate::{digest::FileDigest, setup::Choices};

pub const FORMAT: u64 = 2;

/// How pieces are rendered. It goes up when a release writes the same plugin differently.
pub const TRANSLATION: u32 = 2;

/// Files by their path in the plugin.
pub type Digests = BTreeMap<String, FileDigest>;

/// All that is known of one plugin at one scope.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The format that it has on disk. In memory every record has this shape.
    pub format: u64,
    pub name: String,
    /// The program that installed it, and is its runner.
    pub program: String,
    /// The home folder that a user's record was written for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub home: Option<Root>,
    pub chosen: Chosen,
    pub resolved: Resolution,
    pub owned: Owned,
    /// These stand at the top, where a program that reads only format 1 finds and respects them.
    pub claims: Vec<Claim>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub journal: Journal,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// What the user asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chosen {
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<Origin>,
    pub settings: Settings,
    #[serde(skip_serializing_if = "is_default")]
    pub choices: Choices,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// The version that this came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resolution {
    #[serde(skip_serializing_if = "is_default")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    /// The digest by which a lock knows the source.
    #[serde(skip_serializing_if = "is_default")]
    pub digest: Option<String>,
    /// A digest of the sizes and times of the source's files when they were last hashed.
    #[serde(skip_serializing_if = "is_default")]
    pub source_listing: Option<String>,
    /// The translation that its claims were rendered by.
    pub translation: u32,
    /// Our copy of the plugin.
    pub files: Digests,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// What we own besides the claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owned {
    /// The harnesses that it is in. Another profile of one is `<id>@<number>`, here and among the owners of claims.
    pub harnesses: BTreeMap<String, Profile>,
    /// Set if an entry names the runner.
    #[serde(skip_serializing_if = "is_default")]
    pub runner: Option<RunnerFiles>,
    #[serde(skip_serializing_if = "is_default")]
    pub made: CreatedPaths,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// One set of a harness's folders, such as those under one value of a variable that moves them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// The roots that hold claims. A project has none.
    #[serde(skip_serializing_if = "is_default")]
    pub roots: Vec<Root>,
    /// A folder somewhere inside its root, where format 1 did not say which root that is.
    #[serde(skip_serializing_if = "is_default")]
    pub inside: Option<String>,
    /// The harness has gone with all of our files. It may come back with them, or without.
    #[serde(skip_serializing_if = "is_default")]
    pub away: bool,
}

/// A folder as it was named, and where that led.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Root {
    pub path: String,
    pub real: String,
}

/// What the runner's files were when they were written. Format 1 knew neither.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunnerFiles {
    /// The plugin's file in `run/`.
    #[serde(skip_serializing_if = "is_default")]
    pub manifest: Option<FileDigest>,
    /// The size of the program in `bin/`.
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<u64>,
}

/// What is under way. A record is written before the work and again after it, so the run that follows a kill knows all
/// that may be on disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    #[serde(skip_serializing_if = "is_default")]
    pub phase: Phase,
    /// Files of earlier versions that may still be in our copy. With no digest, any content counts as ours.
    #[serde(skip_serializing_if = "is_default")]
    pub earlier_files: BTreeMap<String, Vec<FileDigest>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Installed,
    /// The claims are the old ones and the new ones together.
    Installing,
    Uninstalling,
    /// Uninstalled, but for what the user edited or added.
    Remains,
}

/// The harness of an owner, whichever of its profiles that is.
pub fn harness_of(owner: &str) -> &str {
    owner.split_once('@').map_or(owner, |(id, _)| id)
}

impl Record {
    pub fn new(name: &str) -> Self {
        Self { format: FORMAT, name: name.to_owned(), ..Self::default() }
    }

    pub fn phase(&self) -> Phase {
        self.journal.phase
    }

    pub fn is_interrupted(&self) -> bool {
        matches!(self.phase(), Phase::Installing | Phase::Uninstalling)
    }

    pub fn is_uninstalled(&self) -> bool {
        matches!(self.phase(), Phase::Remains | Phase::Uninstalling)
    }

    /// Whether it was last written for another home than this one.
    pub fn has_moved(&self, home: &Path) -> bool {
        self.home.as_ref().is_some_and(|recorded| Path::new(&recorded.path) != home)
    }

    pub fn is_from_an_earlier_translation(&self) -> bool {
        self.resolved.translation < TRANSLATION
    }

    /// Whether a claim is for a profile that this run sees.
    pub fn is_in_this_profile(&self, claim: &Claim) -> bool {
        claim.owners.iter().any(|owner| harness_of(owner) == owner)
    }

    /// Whether a claim is for a profile that is in use and has not gone away.
    pub fn is_in_sight(&self, claim: &Claim) -> bool {
        claim.owners.iter().any(|owner| {
            harness_of(owner) == owner && !self.owned.harnesses.get(owner).is_some_and(|profile| profile.away)
        })
    }

    /// The same without what a plan gives it.
    pub fn without_claims(&self) -> Self {
        Self {
            format: self.format,
            name: self.name.clone(),
            program: self.program.clone(),
            home: self.home.clone(),
            chosen: self.chosen.clone(),
            resolved: self.resolved.clone(),
            owned: Owned { made: CreatedPaths::default(), ..self.owned.clone() },
            claims: Vec::new(),
            journal: self.journal.clone(),
            unknown: self.unknown.clone(),
        }
    }
}
