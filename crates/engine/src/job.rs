//! What a caller asks for, and the plugin that it asks it for.

use std::{
    collections::BTreeMap,
    fmt::Write,
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use tackroom_core::{
    Error, Host, Scope, Surface,
    plugin::{Content, Plugin, Problem, Tree},
};
use tackroom_load::{
    Settings,
    source::{Checkout, Fetched, Git, Origin},
};

use crate::{digest::FileDigest, ledger::Record};

/// Called before each change to the disk. Tests fail it, or write a config from it.
pub type Tripwire = Arc<dyn Fn(&Path) -> io::Result<()> + Send + Sync>;
/// Is told how the work goes.
pub type Listener = Arc<dyn Fn(Progress) + Send + Sync>;
/// Decides whether a plugin from git may be installed.
pub type Consent = Arc<dyn Fn(&Review) -> bool + Send + Sync>;
/// Makes the diff of a dry run. It is passed in so that a program without dry runs does not link it.
pub type Differ = fn(&str, &str) -> String;

/// How the work goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Another run holds the lock, and this one waits.
    Waiting,
    /// Files are being written.
    Writing {
        /// How many are done.
        done: usize,
        /// How many there are.
        total: usize,
    },
}

/// What a plugin from git would run, for the user to agree to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// The plugin's name.
    pub name: String,
    /// Where it comes from.
    pub source: String,
    /// The programs that its hooks and servers start.
    pub programs: Vec<String>,
    /// Where text meant for a model holds characters that a reader cannot see.
    pub invisible: Vec<String>,
}

/// The installing program, which is also the runner.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its name on PATH, without `.exe`.
    pub name: String,
    /// Its binary.
    pub path: PathBuf,
}

/// Everything that an operation depends on.
#[derive(Clone)]
#[allow(missing_docs, reason = "the umbrella's setters document these")]
pub struct Job {
    pub host: Host,
    pub scope: Scope,
    pub program: Program,
    pub harnesses: Option<Vec<&'static str>>,
    pub only: Option<Vec<Surface>>,
    pub options: BTreeMap<String, String>,
    pub force: bool,
    pub include_absent: bool,
    pub purge: bool,
    pub probe: bool,
    pub git_prompts: bool,
    pub lock_patience: Duration,
    /// Set for a dry run.
    pub differ: Option<Differ>,
    pub listener: Option<Listener>,
    pub consent: Option<Consent>,
    pub tripwire: Option<Tripwire>,
}

impl Job {
    /// Every harness and surface at user scope.
    pub fn new(host: Host, program: Program) -> Self {
        Self {
            host,
            scope: Scope::User,
            program,
            harnesses: None,
            only: None,
            options: BTreeMap::new(),
            force: false,
            include_absent: false,
            purge: false,
            probe: false,
            git_prompts: false,
            lock_patience: Duration::from_secs(60),
            differ: None,
            listener: None,
            consent: None,
            tripwire: None,
        }
    }

    /// The user's own git.
    pub fn git(&self) -> Git {
        Git { path: self.host.path.clone(), vars: self.host.vars.clone(), progress: self.git_prompts }
    }

    pub(crate) fn tell(&self, progress: Progress) {
        self.listener.iter().for_each(|listener| listener(progress));
    }

    pub(crate) fn names(&self, id: &str) -> bool {
        self.harnesses.as_ref().is_some_and(|named| named.contains(&id))
    }

    pub(crate) fn covers(&self, id: &str) -> bool {
        self.harnesses.is_none() || self.names(id)
    }
}

/// A plugin's files and where they came from, before they are read.
#[derive(Clone, Debug)]
pub struct Package {
    pub(crate) tree: Tree,
    pub(crate) settings: Settings,
    pub(crate) problems: Vec<Problem>,
    pub(crate) origin: Option<Origin>,
    pub(crate) commit: Option<String>,
    /// Keeps a fetched tree on disk.
    _checkout: Option<Arc<Checkout>>,
}

impl From<Fetched> for Package {
    fn from(fetched: Fetched) -> Self {
        let Fetched { tree, problems, settings, origin, commit, keep } = fetched;
        Self { tree, settings, problems, origin: Some(origin), commit, _checkout: keep }
    }
}

/// A plugin, read and hashed.
pub struct Loaded {
    pub plugin: Plugin,
    pub digests: BTreeMap<String, FileDigest>,
    pub settings: Settings,
    pub origin: Option<Origin>,
    pub commit: Option<String>,
    pub stamp: Option<String>,
}

impl Package {
    /// A tree that comes from nowhere that could be asked again. `name` stands in where it has no manifest.
    pub fn new(tree: Tree, name: &str) -> Self {
        let settings = Settings { fallback_name: name.to_owned(), ..Settings::default() };
        Self { tree, settings, problems: Vec::new(), origin: None, commit: None, _checkout: None }
    }

    pub(crate) fn for_preview(mut self) -> Self {
        self.settings.is_preview = true;
        self
    }

    /// The plugin's name.
    pub fn name(&self) -> Result<String, Error> {
        tackroom_load::name(&self.tree, &self.settings)
    }

    pub(crate) fn has_options(&self) -> Result<bool, Error> {
        tackroom_load::has_options(&self.tree, &self.settings)
    }

    /// Reads the pieces. A remembered option that this version no longer takes is forgotten.
    pub(crate) fn load(
        &self,
        options: &BTreeMap<String, String>,
        remembered: &BTreeMap<String, String>,
    ) -> Result<Loaded, Error> {
        let mut settings = self.settings.clone();
        settings.options.extend(remembered.clone().into_iter().chain(options.clone()));
        let mut plugin = loop {
            let error = match tackroom_load::load(self.tree.clone(), &settings) {
                Ok(plugin) => break plugin,
                Err(error) => error,
            };
            let is_at_fault =
                |key: &&String| !options.contains_key(*key) && error.message().contains(&format!("`{key}`"));
            remembered
                .keys()
                .filter(is_at_fault)
                .find_map(|key| settings.options.remove(key))
                .ok_or_else(|| error.clone())?;
        };
        plugin.problems.extend(self.problems.iter().cloned());
        Ok(Loaded {
            plugin,
            digests: BTreeMap::new(),
            settings,
            origin: self.origin.clone(),
            commit: self.commit.clone(),
            stamp: None,
        })
    }
}

impl Loaded {
    /// Hashes the files, unless their sizes and times are those that `record` was made from.
    pub fn hashed(mut self, record: Option<&Record>) -> Result<Self, Error> {
        self.stamp = stamp_of(&self.plugin.files).filter(|_| self.commit.is_none());
        self.digests = match record.filter(|record| self.stamp.is_some() && record.source_stamp == self.stamp) {
            Some(record) => record.files.clone(),
            None => self
                .plugin
                .files
                .iter()
                .map(|(path, file)| Ok((path.clone(), FileDigest::of_file(file)?)))
                .collect::<Result<_, Error>>()?,
        };
        Ok(self)
    }
}

fn stamp_of(tree: &Tree) -> Option<String> {
    // A file that is written twice within one tick of the clock keeps its time, so fresh times prove nothing.
    let settled = SystemTime::now() - Duration::from_millis(50);
    let mut listing = String::new();
    for (relative, file) in tree {
        let Content::Disk(path) = &file.content else { return None };
        let found = path.metadata().ok()?;
        let modified = found.modified().ok().filter(|time| *time < settled)?;
        write!(listing, "{relative}\0{}\0{}\0{}\0{modified:?}\0", path.display(), found.len(), file.executable).ok()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            write!(listing, "{}\0{}\0{}\0", found.ino(), found.ctime(), found.ctime_nsec()).ok()?;
        }
    }
    Some(tackroom_core::digest::sha256(listing))
}
