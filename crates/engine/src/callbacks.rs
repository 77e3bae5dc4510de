//! How the engine tells its caller what it does, and asks it things.

use std::{io, path::Path, sync::Arc};

/// Called before each change to the disk. Tests fail it, or write a config from it.
pub type FaultHook = Arc<dyn Fn(&Path) -> io::Result<()> + Send + Sync>;
/// Is told how the work goes.
pub type Listener = Arc<dyn Fn(Progress) + Send + Sync>;
/// Says for each of the plugins from git in one run whether it may be installed.
pub type Consent = Arc<dyn Fn(&[Review]) -> Vec<bool> + Send + Sync>;

/// How the work goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Another run holds the lock, and this one waits.
    Waiting,
    /// Repositories are being fetched, side by side.
    Fetching {
        /// How many are done.
        done: usize,
        /// How many there are.
        total: usize,
    },
    /// Files are being written.
    Writing {
        /// How many are done.
        done: usize,
        /// How many there are.
        total: usize,
    },
}

/// What a plugin from git would run, for the user to agree to.
#[derive(Clone, Debug, PartialEq)]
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

/// The caller's functions. Each may be absent.
#[derive(Clone, Default)]
#[allow(missing_docs, reason = "their types say it")]
pub struct Callbacks {
    pub listener: Option<Listener>,
    pub consent: Option<Consent>,
    pub fault_hook: Option<FaultHook>,
}

impl Callbacks {
    pub(crate) fn tell(&self, progress: Progress) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}
