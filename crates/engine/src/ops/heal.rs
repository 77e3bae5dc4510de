//! Heal: for a session-start hook. When all is well it takes no lock, starts nothing and writes nothing.

use std::{rc::Rc, time::Duration};

use tackroom_core::{Error, ErrorKind, Scope, backends};
use tackroom_registry::detect;

use super::wishes::{for_each, gather, remembered};
use crate::{
    account::base_report,
    job::Job,
    ledger::{Phase, Record, Stored},
    pipeline::{self, Mode, Results},
    plan,
    report::{HarnessReport, Outcome, PluginReport, Report, Verb},
    resolve::{Resolved, load_package},
    setup::{Goal, Package, Selection, Shaping, Source, Wish},
    targets::{self, Harnesses},
    world::{HealCache, World},
};

/// Heals every plugin, or only that of `package`, which then also counts as its newest version.
pub fn heal(job: &Job, package: Option<&Package>) -> Result<Report, Error> {
    if job.scope != Scope::User {
        let error = Error::new(ErrorKind::Usage, "a heal works at user scope only");
        return Err(error.with_hint("for a project, install with no source"));
    }

    let Triage { mut results, unhealthy } = triage(job, package)?;
    if !unhealthy.is_empty() {
        results.extend(repair(job, &unhealthy, package)?);
    }
    results.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(gather(job, Verb::Heal, results))
}

#[derive(Default)]
struct Triage {
    /// For the plugins that need no repair, or can have none.
    results: Results,
    unhealthy: Vec<String>,
}

/// The quick look, which only decides whether a plan is worth making.
fn triage(job: &Job, package: Option<&Package>) -> Result<Triage, Error> {
    let mut world = pipeline::open_unread(job)?;
    let mut harnesses = Harnesses::new(&job.program.name, false);
    let cached = cached_records(&world, &mut harnesses);
    if cached.is_none() {
        targets::bring_into_view(&mut world);
    }

    let only = package.map(Package::name).transpose()?;
    let checkup = Checkup { job, world: &world, harnesses, package, is_cached: cached.is_some() };
    let mut triage = Triage::default();
    for (name, stored) in cached.unwrap_or_else(|| all_records(&world)) {
        match stored {
            _ if only.as_ref().is_some_and(|only| *only != name) => {}
            Stored::Read(record) if checkup.is_well(&record)? => {
                triage.results.push((name, Ok(all_well(&world, &record))))
            }
            Stored::Read(_) => triage.unhealthy.push(name),
            Stored::Damaged(error, _) => triage.results.push((name, Err(error))),
            // A newer program's plugin is that program's to heal.
            Stored::TooNew(..) => {}
        }
    }
    Ok(triage)
}

/// None unless the cache holds, and was written for the profiles that this run sees.
fn cached_records(world: &World, harnesses: &mut Harnesses) -> Option<Vec<(String, Stored)>> {
    let records = HealCache::records(world)?;
    if records.iter().any(|record| targets::switch(world, &mut harnesses.roots, record).is_some()) {
        return None;
    }
    Some(records.into_iter().map(|record: Rc<Record>| (record.name.clone(), Stored::Read(record))).collect())
}

fn all_records(world: &World) -> Vec<(String, Stored)> {
    world.ledger.names().into_iter().filter_map(|name| Some((name.clone(), world.ledger.get(&name)?))).collect()
}

fn all_well(world: &World, record: &Record) -> PluginReport {
    let ids = record.owned.harnesses.keys().filter(|owner| !owner.contains('@'));
    let harnesses = ids.map(|id| HarnessReport::new(id, Outcome::Unchanged)).collect();
    PluginReport { harnesses, ..base_report(&world.store, record) }
}

struct Checkup<'a> {
    job: &'a Job,
    world: &'a World,
    harnesses: Harnesses,
    package: Option<&'a Package>,
    /// Whether the cache has shown that all claims are in place.
    is_cached: bool,
}

impl Checkup<'_> {
    fn is_well(&self, record: &Record) -> Result<bool, Error> {
        let Self { job, world, .. } = *self;
        if record.phase() != Phase::Installed {
            return Ok(record.phase() == Phase::Remains);
        }

        if let Some(successor) = successor(job, world, record, self.package)? {
            let needs_runner = record.owned.runner.is_some() && !plan::is_runner(world, &job.program);
            if needs_runner || successor.digests != record.resolved.files {
                return Ok(false);
            }
        }

        // Only its own program can give a plugin a runner, or a harness that its runner may not know.
        let is_ours = record.program == job.program.name;
        let needs_its_program =
            || plan::broken_runner(world, record, &job.program).is_some() || self.has_newcomer(record);
        Ok(!record.has_moved(&job.host.home)
            && plan::broken_manifest(world, record).is_none()
            && (self.is_cached || HealCache::is_in_place(world, record))
            && !(is_ours && needs_its_program()))
    }

    /// Whether a harness has appeared that the plugin should be in, or has come back.
    fn has_newcomer(&self, record: &Record) -> bool {
        let cx = self.world.context();
        backends().iter().any(|backend| {
            let id = backend.info().id;
            record.owned.harnesses.get(id).is_none_or(|profile| profile.away)
                && record.chosen.choices.admits(id)
                && self.job.selection.covers(id)
                && self.harnesses.is_detected(*backend, &cx)
                && backend.layout(&cx).is_ok()
        })
    }
}

/// The embedded plugin, if it may stand in for the installed one: this program's own, and no older.
fn successor(job: &Job, world: &World, record: &Record, package: Option<&Package>) -> Result<Option<Resolved>, Error> {
    let Some(package) = package else { return Ok(None) };
    if record.program != job.program.name {
        return Ok(None);
    }

    let mut shaping = Shaping::remembered(&record.chosen.settings);
    shaping.give(&job.options);
    let embedded = load_package(world, package, &shaping, Some(record), &job.git())?;
    let versions = embedded.plugin.version.as_ref().zip(record.resolved.version.as_ref());
    let is_older = versions.is_some_and(|(embedded, installed)| detect::is_older(embedded, installed));
    Ok(if is_older { None } else { Some(embedded) })
}

fn repair(job: &Job, names: &[String], package: Option<&Package>) -> Result<Results, Error> {
    let mode = if job.dry_run { Mode::DryRun } else { Mode::Write(Duration::ZERO) };
    let repaired = pipeline::run(job, mode, &|world| {
        // One may have been uninstalled before the lock was ours.
        let mut names = names.to_vec();
        names.retain(|name| world.ledger.record(name).is_some_and(|record| record.phase() != Phase::Remains));
        Ok(for_each(world, names, |record| wish(job, world, record, package)))
    });

    match repaired {
        // Whoever holds the lock is at work on these files, and a session must not wait for that.
        Err(error) if error.kind() == ErrorKind::Busy => Ok(Results::new()),
        repaired => repaired,
    }
}

fn wish(job: &Job, world: &World, record: &Record, package: Option<&Package>) -> Result<Wish, Error> {
    if record.phase() == Phase::Uninstalling {
        return Ok(remembered(record, Goal::TakenOut(Selection::ALL)));
    }

    let mut wish = remembered(record, Goal::Installed(Source::Copy));
    wish.shaping.give(&job.options);
    wish.leeway.joinable = job.selection.clone();
    // A program whose own plugin is older than the installed one is older than the runner too.
    wish.leeway.replaces_runner = package.is_none();
    if let (Some(package), Some(_)) = (package, successor(job, world, record, package)?) {
        wish.goal = Goal::Installed(Source::Package(Box::new(package.clone())));
        wish.leeway.replaces_runner = true;
    }
    Ok(wish)
}
