//! Status: the plan of an update that fetches nothing, read and not carried out.

use std::collections::BTreeMap;

use tackroom_core::Error;
use tackroom_load::source::Place;

use super::{Session, gather, reading, reconcile::Task, same_name};
use crate::{
    job::{Job, Loaded},
    ledger::{Phase, Record},
    report::{Notice, Outcome, PluginReport, Report, Verb},
};

/// The state of one plugin, or of all.
pub fn status(job: &Job, name: Option<&str>) -> Result<Report, Error> {
    let results = reading(job, |session| {
        Ok(session.names(name).into_iter().map(|name| (name.clone(), session.status(&name))).collect())
    })?;
    let mut report = gather(job, Verb::Status, name.is_some(), results)?;
    for plugin in &mut report.plugins {
        plugin.harnesses.retain(|harness| job.covers(&harness.id));
        for harness in &mut plugin.harnesses {
            harness.pieces.retain(|piece| job.only.as_ref().is_none_or(|only| only.contains(&piece.surface)));
        }
    }
    Ok(report)
}

impl Session<'_> {
    pub(super) fn status(&mut self, name: &str) -> Result<PluginReport, Error> {
        let record = self.ledger.installed(name)?;
        let mut new = record.without_claims();
        let is_uninstalled = matches!(record.phase, Phase::Remains | Phase::Uninstalling);
        if is_uninstalled {
            new.choices.harnesses = Some(Default::default());
        }
        let loaded = (!is_uninstalled)
            .then(|| self.in_source_folder(&record).map_or_else(|| self.stored(&record), Ok))
            .transpose();
        let task = Task {
            verb: Verb::Status,
            old: &record,
            new,
            loaded: loaded.as_ref().ok().and_then(Option::as_ref),
            recovering: false,
        };
        let mut report = self.reconcile(task)?;
        if let Err(error) = &loaded {
            report.outdated = true;
            report.warnings.push(error.into());
        }
        if record.phase == Phase::Remains {
            report
                .harnesses
                .iter_mut()
                .filter(|harness| harness.pieces.is_empty())
                .for_each(|harness| harness.outcome = Outcome::Skipped);
            report.warnings = vec![Notice::new(
                "it is uninstalled, but for pieces that were edited",
                "uninstall it with `--force` to remove those",
            )];
        }
        Ok(report)
    }

    /// The plugin as its source has it now, if that is a folder and reading it fetches nothing.
    fn in_source_folder(&self, record: &Record) -> Option<Loaded> {
        record.origin.as_ref().filter(|origin| matches!(origin.place, Place::Folder(_)) && record.commit.is_none())?;
        let package = self.fetch(record, &mut Vec::new()).ok()??;
        let mut loaded = same_name(record, package.load(&BTreeMap::new(), &record.settings.options).ok()?)
            .ok()?
            .hashed(Some(record))
            .ok()?;
        // A checkout may have changed line ends, and Windows has no exec bit. Neither makes a new version.
        let hashes = |digests: &BTreeMap<String, crate::digest::FileDigest>| {
            digests.iter().map(|(path, sum)| (path.clone(), sum.hash)).collect::<Vec<_>>()
        };
        if hashes(&loaded.digests) == hashes(&record.files) {
            loaded.digests = record.files.clone();
        }
        Some(loaded)
    }
}
