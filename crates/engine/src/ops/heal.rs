//! Heal: for a session-start hook. When all is well it takes no lock, starts nothing and writes nothing.

use std::{collections::BTreeMap, rc::Rc, time::Duration};

use tackroom_core::{Context, Error, ErrorKind, Scope, backends};
use tackroom_registry::detect;

use super::{Session, gather, reading, reconcile::headline, writing};
use crate::{
    copy::is_same_program,
    disk::Disk,
    job::{Job, Loaded, Package},
    ledger::{Hold, Phase, Record, Stored},
    plan::SharedFiles,
    report::{HarnessReport, Outcome, PluginReport, Report, Verb},
    site::below,
    sum::{OnDisk, Sum},
};

/// Heals every plugin, or only that of `package`, which then also counts as its newest version.
pub fn heal(job: &Job, package: Option<&Package>) -> Result<Report, Error> {
    if job.scope != Scope::User {
        return Err(Error::new(ErrorKind::Usage, "a heal works at user scope only")
            .with_hint("for a project, install with no source"));
    }
    let mut results = Vec::new();
    let ailing = reading(job, |session| {
        let name = package.map(Package::name).transpose()?;
        let record = name.as_ref().and_then(|name| session.ledger.installed(name).ok());
        let load = |(package, record): (&Package, Rc<Record>)| {
            package.load(&job.options, &record.settings.options)?.hashed(Some(&record))
        };
        let embedded = package.zip(record).map(load).transpose()?;
        let names = name.map_or_else(|| session.ledger.names(), |name| vec![name]);
        let disk = Disk::new(&job.host, &job.scope);
        let mut checkup = Checkup {
            session,
            cx: Context::new(&job.host, &job.scope, &disk),
            files: SharedFiles::default(),
            joinable: BTreeMap::new(),
        };
        let mut ailing = Vec::new();
        for name in names {
            match session.ledger.get(&name) {
                Stored::Read(record) if checkup.is_well(&record, embedded.as_ref()) => {
                    results.push((name, Ok(session.all_well(&record))))
                }
                Stored::Read(_) => ailing.push(name),
                Stored::Damaged(error) => results.push((name, Err(error))),
                // A newer program's plugin is that program's to heal.
                Stored::Absent | Stored::TooNew(..) => {}
            }
        }
        Ok((ailing, embedded))
    });
    let (ailing, embedded) = ailing?;
    if !ailing.is_empty() {
        let healed = writing(job, Duration::ZERO, |session| {
            results.extend(
                ailing
                    .into_iter()
                    .filter_map(|name| Some((name.clone(), session.mend(&name, embedded.as_ref()).transpose()?))),
            );
            Ok(())
        });
        // Whoever holds the lock is at work on these files, and a session must not wait for that.
        healed.or_else(|error| if error.kind() == ErrorKind::Busy { Ok(()) } else { Err(error) })?;
    }
    results.sort_by(|a, b| a.0.cmp(&b.0));
    gather(job, Verb::Heal, false, results)
}

impl Session<'_> {
    /// The embedded plugin, if it may stand in for the installed one: this program's own, and no older.
    fn successor<'l>(&self, record: &Record, embedded: Option<&'l Loaded>) -> Option<&'l Loaded> {
        let is_older = |loaded: &Loaded| {
            loaded
                .plugin
                .version
                .as_ref()
                .zip(record.version.as_ref())
                .is_some_and(|(ours, theirs)| detect::is_older(ours, theirs))
        };
        embedded.filter(|loaded| record.program == self.job.program.name && !is_older(loaded))
    }

    fn all_well(&self, record: &Record) -> PluginReport {
        let harnesses = record.harnesses.keys().map(|id| HarnessReport::new(id, Outcome::Unchanged)).collect();
        PluginReport { harnesses, ..headline(self.site, record) }
    }

    fn mend(&mut self, name: &str, embedded: Option<&Loaded>) -> Result<Option<PluginReport>, Error> {
        // It may have been uninstalled before the lock was ours.
        let Stored::Read(record) = self.ledger.get(name) else { return Ok(None) };
        match (record.phase, self.successor(&record, embedded)) {
            (Phase::Remains, _) => return Ok(None),
            (Phase::Uninstalling, _) => {
                self.uninstall(&record, &Job { harnesses: None, only: None, force: false, ..self.job.clone() })
            }
            (_, Some(loaded)) => self.renew(Verb::Heal, &record, loaded),
            (_, None) => {
                self.keeps_runner = embedded.is_some();
                self.stored(&record).and_then(|loaded| self.renew(Verb::Heal, &record, &loaded))
            }
        }
        .map(Some)
    }
}

/// The quick look: only whether things are there. An edit is the user's choice, so content does not matter.
struct Checkup<'a> {
    session: &'a Session<'a>,
    cx: Context<'a>,
    files: SharedFiles,
    joinable: BTreeMap<&'static str, bool>,
}

impl Checkup<'_> {
    fn is_well(&mut self, record: &Record, embedded: Option<&Loaded>) -> bool {
        let (site, program) = (self.session.site, &self.session.job.program);
        if record.phase != Phase::Installed {
            return record.phase == Phase::Remains;
        }
        let successor = self.session.successor(record, embedded);
        let is_ours = record.program == program.name;
        let runner = site.runner(&record.program);
        let has_runner =
            || if successor.is_some() { is_same_program(&runner, &program.path) } else { !is_ours || runner.exists() };
        let is_there = |path: &std::path::Path, sum: &Sum| OnDisk::at(path).is_some_and(|file| !file.is_torn(sum));
        let root = site.folder.plugin(&record.name);
        successor.is_none_or(|loaded| loaded.sums == record.files)
            && (!record.uses_runner || (has_runner() && site.folder.manifest(&record.name).exists()))
            && record.files.iter().all(|(relative, sum)| is_there(&below(&root, relative), sum))
            && record.claims.iter().all(|claim| match &claim.holds {
                Hold::File(sum) => is_there(claim.path.as_ref(), sum),
                // A config that cannot be read is not for a heal to mend.
                holds => !matches!(self.files.find(claim.path.as_ref(), holds, &record.name), Ok(None)),
            })
            && !(is_ours && self.has_newcomer(record))
    }

    fn has_newcomer(&mut self, record: &Record) -> bool {
        let (cx, job) = (&self.cx, self.session.job);
        backends().iter().any(|backend| {
            let id = backend.info().id;
            let is_there = || backend.layout(cx).is_ok() && detect::signal(*backend, cx).is_some();
            !record.harnesses.contains_key(id)
                && record.choices.admits(id)
                && job.covers(id)
                && *self.joinable.entry(id).or_insert_with(is_there)
        })
    }
}
