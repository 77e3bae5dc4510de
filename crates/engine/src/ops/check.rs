//! For a plugin's author: what each harness would make of it, and one hook call step by step. Nothing is installed.

use std::path::Path;

use serde_json::Value;
use tackroom_core::{Backend, Error, Scope, backends};
use tackroom_runner::Trace;

use super::wishes::gather;
use crate::{
    account::blank,
    commit::Writer,
    job::Job,
    paths::below,
    pipeline::{Subject, rendered},
    place::Target,
    render::{self, Piece, Refusal},
    report::{HarnessReport, Outcome, PieceReport, PluginReport, Report, State, Verb},
    resolve::Resolved,
    setup::Package,
    store::Store,
    world::{Located, MemoryDisk, World},
};

/// The faults of each package, and its pieces in every harness as on a machine where nothing is in the way.
pub fn check(job: &Job, packages: &[Package]) -> Result<Report, Error> {
    let results = packages.iter().map(|package| (package.settings.fallback_name.clone(), check_one(job, package)));
    Ok(gather(job, Verb::Check, results.collect()))
}

fn check_one(job: &Job, package: &Package) -> Result<PluginReport, Error> {
    let resolved = load(job, package, true)?;
    let plugin = &resolved.plugin;
    let backends = backends().iter().filter(|backend| job.selection.covers(backend.info().id));
    Ok(PluginReport {
        name: plugin.name.clone(),
        version: plugin.version.clone(),
        scope: job.scope.as_str(),
        harnesses: backends.map(|backend| preview(job, *backend, &resolved)).collect(),
        problems: [plugin.problems.clone(), package.problems.clone(), render::unquoted_paths(plugin)].concat(),
        ..PluginReport::default()
    })
}

fn load(job: &Job, package: &Package, is_preview: bool) -> Result<Resolved, Error> {
    let mut settings = package.settings.clone();
    settings.options.extend(job.options.clone());
    settings.is_preview = is_preview;

    let mut resolved = Resolved::load(package.tree.clone(), settings)?;
    resolved.hash(None)?;
    Ok(resolved)
}

/// At the job's scope if the harness serves that, else at the other.
fn preview(job: &Job, backend: &'static dyn Backend, resolved: &Resolved) -> HarnessReport {
    let is_project = job.scope != Scope::User;
    if let Some(report) = preview_at(job, backend, resolved, is_project) {
        return report;
    }

    let Some(mut report) = preview_at(job, backend, resolved, !is_project) else {
        return HarnessReport::skipped(backend.info().id, "it serves no scope");
    };
    report.notes.push(format!("served at {} scope only", if is_project { "user" } else { "project" }));
    report
}

fn preview_at(
    job: &Job,
    backend: &'static dyn Backend,
    resolved: &Resolved,
    is_project: bool,
) -> Option<HarnessReport> {
    let plugin = &resolved.plugin;
    let world = World::on(Store::imaginary(job.host.platform, is_project), MemoryDisk::default());
    let cx = world.context().for_plugin(&plugin.name, plugin.version.as_deref(), plugin.description.as_deref());
    let targets = &[Target::new(backend, backend.layout(&cx).ok()?, job.selection.surfaces.clone())];

    let subject =
        Subject { world: &world, cx: &cx, old: &Located::default(), resolved, program: &job.program.name, targets };
    let share = rendered(&subject).shares.swap_remove(0);
    Some(HarnessReport {
        pieces: share.pieces.iter().map(as_rendered).collect(),
        notes: share.notes,
        ..HarnessReport::new(backend.info().id, Outcome::Unchanged)
    })
}

fn as_rendered(piece: &Piece) -> PieceReport {
    let report = blank(piece, None);
    let (state, detail) = match &piece.refusal {
        Some(Refusal::Unsupported(reason)) => (State::Unsupported, reason.clone()),
        Some(Refusal::Conflict(_)) => (State::Conflict, "other pieces of the plugin take its name".to_owned()),
        None => (State::Active, report.notes.join("; ")),
    };
    PieceReport { state, detail: Some(detail).filter(|detail| !detail.is_empty()), ..report }
}

/// Runs a plugin's hooks for one payload of a harness, from a copy in `scratch`.
pub fn try_hook(
    job: &Job,
    package: &Package,
    backend: &'static dyn Backend,
    event: &str,
    payload: Value,
    scratch: &Path,
) -> Result<Trace, Error> {
    let Resolved { plugin, tree, digests, .. } = load(job, package, false)?;
    let root = scratch.join("plugin");
    for ((relative, file), digest) in tree.iter().zip(digests.values()) {
        Writer(None).stage(&below(&root, relative), &file.content, digest)?;
    }
    tackroom_runner::trace(&plugin, &root, &scratch.join("data"), &job.host, backend, event, payload)
}
