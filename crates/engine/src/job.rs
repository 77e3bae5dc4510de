//! What a caller asks for. Only `ops` reads it: each verb turns it into wishes.

use std::{collections::BTreeMap, time::Duration};

use tackroom_core::{Host, Scope};
use tackroom_load::source::Git;

use crate::{
    callbacks::Callbacks,
    setup::{Program, Selection},
};

/// The machine, and the flags of one command.
#[derive(Clone)]
#[allow(missing_docs, reason = "the umbrella's setters document these")]
pub struct Job {
    pub host: Host,
    pub scope: Scope,
    pub program: Program,
    pub selection: Selection,
    pub picks: Picks,
    pub options: BTreeMap<String, String>,
    /// The ref that an update moves to.
    pub reference: Option<String>,
    pub force: bool,
    pub include_absent: bool,
    pub purge: bool,
    pub probe: bool,
    pub dry_run: bool,
    pub git_prompts: bool,
    pub lock_patience: Duration,
    pub callbacks: Callbacks,
}

/// What only an install chooses.
#[derive(Clone, Default)]
pub struct Picks {
    /// The only pieces to install, as typed.
    pub pick: Option<Vec<String>>,
    /// The pieces to leave out, as typed.
    pub skip: Vec<String>,
    /// The harnesses to leave out.
    pub except: Vec<&'static str>,
    /// The name to install under.
    pub name: Option<String>,
}

impl Job {
    /// Every harness and surface at user scope.
    pub fn new(host: Host, program: Program) -> Self {
        Self {
            host,
            scope: Scope::User,
            program,
            selection: Selection::ALL,
            picks: Picks::default(),
            options: BTreeMap::new(),
            reference: None,
            force: false,
            include_absent: false,
            purge: false,
            probe: false,
            dry_run: false,
            git_prompts: false,
            lock_patience: Duration::from_secs(60),
            callbacks: Callbacks::default(),
        }
    }

    /// The user's own git.
    pub fn git(&self) -> Git {
        Git { path: self.host.path.clone(), vars: self.host.vars.clone(), progress: self.git_prompts }
    }
}
