//! What a plan is made of. Once a `Plan` is built, nothing changes it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use tackroom_core::{Error, Surface, plugin::Content};

use super::observe::Observed;
use crate::{
    digest::FileDigest,
    ledger::{Claim, Owners, Record},
    world::ConfigEdit,
};

/// All that one run does, for all of its plugins.
#[derive(Default)]
pub struct Plan {
    pub plugins: Vec<PluginPlan>,
    /// The files that we share with the user, each once.
    pub configs: Vec<ConfigEdit>,
    /// The records that change, by plugin.
    pub records: BTreeMap<String, RecordChange>,
}

/// One plugin's part in the plan, and all that was seen on the way.
#[derive(Default)]
pub struct PluginPlan {
    pub name: String,
    /// One for each desired item.
    pub observed: Vec<Observed>,
    /// Changes to files that are ours alone.
    pub files: Vec<FileChange>,
    /// Folders that we made and no longer use, deepest first.
    pub prunes: Vec<PathBuf>,
    pub keepsakes: Vec<Keepsake>,
    pub copy: CopyPlan,
    /// The desired items that replace something of the user's, or of another plugin's.
    pub overriding: HashSet<usize>,
    /// Whether the record now keeps something of the user's for the uninstall.
    pub displaces: bool,
    pub released: Vec<Released>,
    /// Pieces that a harness gives up while their files stay for others.
    pub unshared: Vec<(String, Surface, String)>,
    pub shifts: Vec<Shift>,
    /// The harnesses that the plugin stays out of, since all of it is gone from them.
    pub vacated: BTreeMap<&'static str, Vacancy>,
    /// The harnesses for which something is written, or which gain or lose a claim.
    pub changed: Owners,
    /// By real path, why a file cannot be changed.
    pub failures: HashMap<PathBuf, Error>,
    /// The plugin's next record, if it is to have one.
    pub record: Option<Rc<Record>>,
    /// The next records of other plugins, which hold an entry together with this one.
    pub amended: Vec<Rc<Record>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vacancy {
    /// The user took the plugin out by hand.
    Removed,
    /// The harness has gone with its folder.
    Away,
}

pub struct FileChange {
    pub path: PathBuf,
    pub action: FileAction,
    pub owners: Owners,
    /// It registers hooks, so it is written after the scripts and removed before them.
    pub registers: bool,
}

pub enum FileAction {
    Create(Content, FileDigest),
    Replace(Content, FileDigest),
    Remove,
    /// Replace our file with the user's that it displaced, and its mode.
    PutBack(String, Option<u32>),
}

impl FileChange {
    pub fn is_write(&self) -> bool {
        matches!(self.action, FileAction::Create(..) | FileAction::Replace(..))
    }
}

/// Bytes of the user's that have to make way. They are saved before anything else is done.
pub struct Keepsake {
    /// The file that they are in.
    pub from: PathBuf,
    pub to: PathBuf,
    pub content: Content,
}

impl Keepsake {
    /// The folder is named after the bytes, so nothing that was kept is ever written over.
    pub fn new(kept: &Path, from: &Path, hash: u128, content: Content) -> Self {
        let to = kept.join(format!("{:012x}", hash >> 80)).join(from.file_name().unwrap_or_default());
        Self { from: from.to_owned(), to, content }
    }

    pub fn of_text(kept: &Path, from: &Path, text: String) -> Self {
        let hash = FileDigest::of_bytes(text.as_bytes(), false).hash;
        Self::new(kept, from, hash, Content::Bytes(text.into_bytes().into()))
    }
}

/// A claim that nothing desires, and what becomes of it.
pub struct Released {
    pub claim: Claim,
    pub real: PathBuf,
    pub owners: Owners,
    /// `Current` is removed, `Missing` is forgotten, `Edited` and `Failed` are kept.
    pub observed: Observed,
}

/// Elements of the user's that move up in their list because one of ours goes.
pub struct Shift {
    pub claim: Claim,
    /// The config before the plan.
    pub file: Rc<Value>,
    pub list: Vec<Value>,
    pub removed: usize,
}

/// What happens to our copy of a plugin, and to what the runner needs beside it.
#[derive(Default)]
pub struct CopyPlan {
    pub writes: Vec<(String, Content, FileDigest)>,
    /// Small files of ours beside the copy.
    pub texts: Vec<(PathBuf, String)>,
    /// The runner's place, and the program to copy there.
    pub runner: Option<(PathBuf, PathBuf)>,
    pub data_folder: Option<PathBuf>,
    /// What goes once nothing names it: single files of the copy, and whole folders.
    pub dropped: Vec<PathBuf>,
    pub cleared: Vec<PathBuf>,
    /// What is amiss before the plan.
    pub health: Health,
    /// Files in the copy that are not as we wrote them, and stay.
    pub foreign: BTreeSet<PathBuf>,
    /// Whether a file differs from the version that the record describes.
    pub is_new_version: bool,
}

/// What is wrong with a copy as its record describes it. Each has the first such path.
#[derive(Clone, Debug, Default)]
pub struct Health {
    /// Gone, or damaged.
    pub missing: Option<PathBuf>,
    pub edited: Option<PathBuf>,
    /// The runner, if it is gone or damaged.
    pub broken_runner: Option<PathBuf>,
}

impl CopyPlan {
    pub fn is_idle(&self) -> bool {
        self.writes.is_empty()
            && self.texts.is_empty()
            && self.runner.is_none()
            && self.data_folder.is_none()
            && self.dropped.is_empty()
            && self.cleared.is_empty()
    }
}

pub struct RecordChange {
    /// None if there is none, or a damaged one.
    pub before: Option<Rc<Record>>,
    /// What stands while the work is under way: all that was, and all that will be.
    pub journal: Record,
    /// None if the record goes.
    pub after: Option<Rc<Record>>,
}
