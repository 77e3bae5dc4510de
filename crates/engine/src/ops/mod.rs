//! The operations. Each opens a session on one scope, and most end in [`Session::reconcile`].

mod check;
mod checkup;
mod choose;
mod doctor;
mod handshake;
mod heal;
mod install;
mod reconcile;
mod status;
mod uninstall;
mod vetting;

use std::{path::PathBuf, rc::Rc, time::Duration};

use tackroom_core::{Error, ErrorKind, Host, backends};

pub use check::{check, try_hook};
pub use doctor::doctor;
pub use heal::heal;
pub use install::{install, restore, update};
pub use status::status;
pub use uninstall::uninstall;

use crate::{
    apply::{Writer, lock},
    job::{Job, Loaded},
    ledger::{Ledger, Record},
    report::{PluginReport, Report, Verb},
    snapshot::Snapshot,
    store::{Store, is_plain_name},
};
use vetting::Versions;

struct Session<'a> {
    store: &'a Store,
    job: &'a Job,
    ledger: &'a Ledger<'a>,
    snapshot: Rc<Snapshot<'a>>,
    versions: Versions,
    /// Whether the lock is held and plans are carried out.
    writes: bool,
    /// Whether the installed runner is from a newer version of this program, and must stay.
    keeps_runner: bool,
}

/// Runs `work` without the lock. Nothing is written.
fn reading<T>(job: &Job, work: impl FnOnce(&mut Session<'_>) -> Result<T, Error>) -> Result<T, Error> {
    let store = open(job)?;
    work(&mut Session::new(job, &Ledger::new(&store), false))
}

/// Runs `work` under the lock, unless this is a dry run.
fn writing<T>(
    job: &Job,
    patience: Duration,
    work: impl FnOnce(&mut Session<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    if job.differ.is_some() {
        return reading(job, work);
    }
    let store = open(job)?;
    let _lock = lock::acquire(&store, job, patience)?;
    let ledger = Ledger::new(&store);
    crate::copy::resume(&store, &ledger, Writer(job.tripwire.as_ref()))?;
    let result = work(&mut Session::new(job, &ledger, true));
    if ledger.revision() > 0 && store.project().is_none() {
        checkup::LastSeen::renew(&store, &ledger);
    }
    result
}

fn open(job: &Job) -> Result<Store, Error> {
    if let Some(pair) = backends().windows(2).find(|pair| pair[0].info().id == pair[1].info().id) {
        let message = format!("two backends are registered as `{}`", pair[0].info().id);
        return Err(Error::new(ErrorKind::Usage, message).with_hint("give one of them another id"));
    }
    if !is_plain_name(&job.program.name) {
        let message = format!("`{}` cannot be the name of a runner", job.program.name);
        return Err(Error::new(ErrorKind::Usage, message).with_hint("use letters, digits, `.`, `_` and `-`"));
    }
    Store::new(&job.host, &job.scope)
}

/// One report for several plugins. With one plugin asked for, its error is the operation's; else the others go on.
fn gather(
    job: &Job,
    verb: Verb,
    is_single: bool,
    results: Vec<(String, Result<PluginReport, Error>)>,
) -> Result<Report, Error> {
    let plugins = results.into_iter().map(|(name, result)| match result {
        Err(error) if !is_single => Ok(PluginReport {
            name,
            scope: job.scope.as_str(),
            error: Some((&error).into()),
            ..PluginReport::default()
        }),
        result => result,
    });
    Ok(Report {
        plugins: plugins.collect::<Result<_, _>>()?,
        dry_run: job.differ.is_some() && verb != Verb::Status,
        verb,
    })
}

impl<'a> Session<'a> {
    fn new(job: &'a Job, ledger: &'a Ledger<'a>, writes: bool) -> Self {
        let (store, snapshot) = (ledger.store, Snapshot::new(ledger));
        Self { store, job, ledger, snapshot, versions: Versions::new(store), writes, keeps_runner: false }
    }

    /// The disk as it is now.
    fn look(&mut self) -> Rc<Snapshot<'a>> {
        self.snapshot = self.snapshot.renewed();
        Rc::clone(&self.snapshot)
    }

    /// The plugin that was named, or else all.
    fn names(&self, name: Option<&str>) -> Vec<String> {
        name.map_or_else(|| self.ledger.names_and_strays(), |name| vec![name.to_owned()])
    }
}

fn same_name(record: &Record, loaded: Loaded) -> Result<Loaded, Error> {
    if loaded.plugin.name == record.name {
        return Ok(loaded);
    }
    let message = format!("the source of `{}` now holds a plugin named `{}`", record.name, loaded.plugin.name);
    Err(Error::new(ErrorKind::Plugin, message).with_hint("uninstall the old name and install the new one"))
}

fn find_program(host: &Host, name: &str) -> Option<PathBuf> {
    which::which_in(name, std::env::join_paths(&host.path).ok().filter(|path| !path.is_empty()), &host.cwd).ok()
}
