//! For a plugin's author: what each harness would make of it, and one hook call step by step. Nothing is installed.

use std::{collections::BTreeMap, path::Path};

use serde_json::Value;
use tackroom_core::{Backend, Context, EmptyView, Error, Scope, backends};
use tackroom_runner::Trace;

use super::gather;
use crate::{
    apply::Writer,
    job::{Job, Loaded, Package},
    render::{self, Refusal, Target},
    report::{HarnessReport, Outcome, PluginReport, Report, State, Verb, build::blank},
    store::{Store, below},
};

/// The faults of each package, and its pieces in every harness as on a machine where nothing is in the way.
pub fn check(job: &Job, packages: &[Package]) -> Result<Report, Error> {
    let check = |package: &Package| {
        let loaded = package.clone().for_preview().load(&job.options, &BTreeMap::new())?.hashed(None)?;
        let backends = backends().iter().filter(|backend| job.covers(backend.info().id));
        Ok(PluginReport {
            name: loaded.plugin.name.clone(),
            version: loaded.plugin.version.clone(),
            scope: job.scope.as_str(),
            harnesses: backends.map(|backend| preview(job, *backend, &loaded)).collect(),
            problems: [loaded.plugin.problems.clone(), render::unquoted_paths(&loaded.plugin)].concat(),
            ..PluginReport::default()
        })
    };
    gather(
        job,
        Verb::Check,
        false,
        packages.iter().map(|package| (package.settings.fallback_name.clone(), check(package))).collect(),
    )
}

/// At the job's scope if the harness serves that, else at the other.
fn preview(job: &Job, backend: &'static dyn Backend, loaded: &Loaded) -> HarnessReport {
    let Loaded { plugin, digests, .. } = loaded;
    let is_project = job.scope != Scope::User;
    for is_project in [is_project, !is_project] {
        let store = Store::imaginary(job.host.platform, is_project);
        let cx = Context::new(&store.host, &store.scope, &EmptyView).for_plugin(
            &plugin.name,
            plugin.version.as_deref(),
            plugin.description.as_deref(),
        );
        let Ok(layout) = backend.layout(&cx) else { continue };
        let targets = &[Target::new(backend, layout, job.only.clone())];
        let mut wanted = super::reconcile::desire(
            render::Input {
                store: &store,
                cx: &cx,
                plugin,
                digests,
                program: &job.program.name,
                targets,
                placement: &Default::default(),
            },
            None,
        );
        let mut report = HarnessReport::new(backend.info().id, Outcome::Unchanged);
        report.notes = std::mem::take(&mut wanted.shares[0].notes);
        report.notes.extend(
            (store.scope.as_str() != job.scope.as_str())
                .then(|| format!("served at {} scope only", store.scope.as_str())),
        );
        for piece in &wanted.shares[0].pieces {
            let mut shown = blank(piece, None);
            (shown.state, shown.detail) = match &piece.refusal {
                Some(Refusal::Unsupported(reason)) => (State::Unsupported, Some(reason.clone())),
                Some(Refusal::Conflict { .. }) => {
                    (State::Conflict, Some("other pieces of the plugin take its name".to_owned()))
                }
                None => (State::Active, Some(shown.notes.join("; ")).filter(|notes| !notes.is_empty())),
            };
            report.pieces.push(shown);
        }
        return report;
    }
    HarnessReport::skipped(backend.info().id, "it serves no scope")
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
    let Loaded { plugin, digests, .. } = package.load(&job.options, &BTreeMap::new())?.hashed(None)?;
    let root = scratch.join("plugin");
    plugin
        .files
        .iter()
        .zip(digests.values())
        .try_for_each(|((relative, file), sum)| Writer(None).stage(&below(&root, relative), &file.content, sum))?;
    tackroom_runner::trace(&plugin, &root, &scratch.join("data"), &job.host, backend, event, payload)
}
