//! Heal: for a session-start hook. When all is well it takes no lock, starts nothing and writes nothing.

use std::time::Duration;

use tackroom_core::{Context, Error, ErrorKind, Scope};
use tackroom_registry::detect;

use super::{
    Session,
    checkup::{Checkup, LastSeen},
    gather, reading,
    reconcile::headline,
    writing,
};
use crate::{
    job::{Job, Loaded, Package},
    ledger::{Phase, Record, Stored},
    report::{HarnessReport, Outcome, PluginReport, Report, Verb},
    view::Disk,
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
        let mut records: Vec<_> = match LastSeen::records(session.store) {
            Some(records) => records.into_iter().map(|record| (record.name.clone(), Stored::Read(record))).collect(),
            None => session
                .names(name.as_deref())
                .into_iter()
                .map(|name| (name.clone(), session.ledger.get(&name)))
                .collect(),
        };
        records.retain(|(found, _)| name.as_ref().is_none_or(|name| name == found));
        let embedded = match (package, records.first()) {
            (Some(package), Some((_, Stored::Read(record)))) => {
                Some(package.load(&job.options, &record.settings.options)?.hashed(Some(record))?)
            }
            _ => None,
        };
        let disk = Disk::under(session.ledger);
        let (mut checkup, mut ailing) = (Checkup::new(session, Context::new(&job.host, &job.scope, &disk)), Vec::new());
        for (name, stored) in records {
            match stored {
                Stored::Read(record) if checkup.is_well(&record, embedded.as_ref()) => {
                    results.push((name, Ok(session.all_well(&record))));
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
    pub(super) fn successor<'l>(&self, record: &Record, embedded: Option<&'l Loaded>) -> Option<&'l Loaded> {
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
        PluginReport { harnesses, ..headline(self.store, record) }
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
