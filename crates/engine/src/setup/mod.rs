//! The user's wishes, as a value. Each verb in `ops` builds one from the ledger, with a small edit of its own.

mod choices;
mod imported;
mod package;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use tackroom_core::Error;
use tackroom_load::Settings;

pub use choices::{Choices, Only, Selection, StoredSurface};
pub use imported::{Imported, Reading};
pub use package::Package;

/// The running program, which is also the runner of the plugins that it installs.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its name on PATH, without `.exe`.
    pub name: String,
    /// Its binary.
    pub path: PathBuf,
}

/// What is wanted of the plugins that a command is about. The other plugins of the scope stay as they are.
#[derive(Default)]
pub struct Setup {
    /// Each plugin by name, with its wish or with the reason why it can have none.
    pub wishes: Vec<(String, Result<Wish, Error>)>,
}

/// What a command is about, and so what it writes into the manifest.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "manifest"), expect(dead_code, reason = "some verbs come with the feature"))]
pub enum Intent {
    /// Nothing that was chosen changes.
    Upkeep,
    Install,
    Uninstall,
    Switch,
    Update,
    Rollback,
    Sync,
    Init {
        vendor: bool,
    },
}

/// When the user is asked before a plugin is installed.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "manifest"), expect(dead_code, reason = "some verbs come with the feature"))]
pub enum Agreement {
    /// For a plugin that is fetched.
    ForFetched,
    /// Also for a folder or a server, since it is a project's manifest that names it and not the user.
    ForAnySource,
    /// Never, since this version was installed before.
    Given,
}

/// What is wanted of one plugin.
#[derive(Clone)]
pub struct Wish {
    pub goal: Goal,
    pub choices: Choices,
    pub shaping: Shaping,
    /// The program that owns it, and is its runner.
    pub program: String,
    pub leeway: Leeway,
}

#[derive(Clone)]
pub enum Goal {
    /// The version from this source is in every harness that the choices admit.
    Installed(Source),
    /// Nothing of it is left in these harnesses and on these surfaces.
    TakenOut(Selection),
}

/// Where the wanted version of a plugin is.
#[derive(Clone)]
pub enum Source {
    /// In these files.
    Package(Box<Package>),
    /// At the source that it came from. Our copy stands in for one that cannot be asked again.
    Origin,
    /// In its source folder if it has one that can be read, else in our copy. Nothing is fetched.
    FolderOrCopy,
    /// In our copy.
    Copy,
}

/// The choices that decide what is loaded from a plugin's files.
#[derive(Clone, Default)]
pub struct Shaping {
    pub options: BTreeMap<String, String>,
    pub rename: Option<String>,
    pub pick: Option<BTreeSet<String>>,
    pub skip: BTreeSet<String>,
    /// The options that this command gives. The others are remembered ones.
    pub given: BTreeSet<String>,
}

/// What this one command may do beyond the usual. None of it is remembered.
#[derive(Clone)]
pub struct Leeway {
    /// Where `--force` reaches.
    pub forced: Selection,
    /// The harnesses that may join the plugin.
    pub joinable: Selection,
    /// The harnesses that are served even if they are not detected.
    pub assumed: Selection,
    /// The harnesses that get the plugin again after the user has removed it by hand.
    pub restored: Selection,
    /// Whether the running program becomes the runner, even where a sound one is there.
    pub replaces_runner: bool,
    /// Whether the plugin's data goes with it.
    pub purges: bool,
    pub agreement: Agreement,
    /// Whether entries that are already as we would write them become ours: a clone has those, and no ledger.
    pub adopts: bool,
}

impl Leeway {
    pub const NONE: Self = Self {
        forced: Selection::NOTHING,
        joinable: Selection::ALL,
        assumed: Selection::NOTHING,
        restored: Selection::NOTHING,
        replaces_runner: false,
        purges: false,
        agreement: Agreement::ForFetched,
        adopts: false,
    };

    /// Whether `--force` was given for this plugin at all.
    pub fn forces_any(&self) -> bool {
        self.forced.harnesses.as_ref().is_none_or(|named| !named.is_empty())
    }
}

impl Shaping {
    pub fn remembered(settings: &Settings) -> Self {
        Self {
            options: settings.options.clone(),
            rename: settings.rename.clone(),
            pick: settings.pick.clone(),
            skip: settings.skip.clone(),
            given: BTreeSet::new(),
        }
    }

    pub fn give(&mut self, options: &BTreeMap<String, String>) {
        self.options.extend(options.clone());
        self.given.extend(options.keys().cloned());
    }

    /// The settings of a source, with these choices in them.
    pub fn applied_to(&self, settings: &Settings) -> Settings {
        Settings {
            options: self.options.clone(),
            rename: self.rename.clone(),
            pick: self.pick.clone(),
            skip: self.skip.clone(),
            ..settings.clone()
        }
    }
}
