//! Which harnesses a plugin goes into: those that it is in, and those that are there and were chosen.

use std::collections::BTreeSet;

use tackroom_core::{Backend, Context, Error, ErrorKind, Gate, Surface, backends};
use tackroom_registry::detect;

use super::{
    Session,
    vetting::{check_overrides, version_gates},
};
use crate::{
    job::Job,
    ledger::Record,
    render::Target,
    report::{HarnessReport, Notice, Outcome, Verb, build::advice},
};

#[derive(Default)]
pub struct Chosen {
    pub targets: Vec<Target>,
    /// For each target, what its version holds back.
    pub gates: Vec<Vec<(Option<Surface>, Gate)>>,
    /// The harnesses that are skipped, or have failed already.
    pub others: Vec<HarnessReport>,
    pub warnings: Vec<Notice>,
}

/// Takes the caller's `--harness` and `--only` into the record. A plain install chooses everything anew.
pub fn note_choices(record: &mut Record, job: &Job, is_fresh_choice: bool) {
    let is_first = record.harnesses.is_empty();
    let choices = &mut record.choices;
    match &job.harnesses {
        None if is_fresh_choice => *choices = Default::default(),
        None => {}
        Some(named) => {
            choices.without.retain(|id| !job.names(id));
            if is_first && is_fresh_choice {
                choices.harnesses = Some(BTreeSet::new());
            }
            choices.harnesses.iter_mut().for_each(|chosen| chosen.extend(named.iter().map(|id| (*id).to_owned())));
        }
    }
    if is_fresh_choice || job.only.is_some() {
        record.harnesses.iter_mut().filter(|(id, _)| job.covers(id)).for_each(|(_, only)| only.clone_from(&job.only));
        if is_first || job.harnesses.is_none() {
            choices.only.clone_from(&job.only);
        }
    }
}

impl Session<'_> {
    /// Adds to `record` the harnesses that join it.
    pub(super) fn choose(
        &mut self,
        verb: Verb,
        record: &mut Record,
        cx: &Context<'_>,
        has_status_line: bool,
    ) -> Chosen {
        let mut chosen = Chosen::default();
        for &backend in backends() {
            let id = backend.info().id;
            let only = match record.harnesses.get(id) {
                Some(only) => Ok(only.clone()),
                None => self.admit(verb, backend, record, cx),
            };
            let vetted = only.and_then(|only| {
                let layout = backend.layout(cx).map_err(|skip| {
                    let fix = self.job.names(id).then(|| "use the other scope".to_owned());
                    Box::new(HarnessReport { fix, ..HarnessReport::skipped(id, skip.0) })
                })?;
                let takes_line =
                    has_status_line && only.as_ref().is_none_or(|only| only.contains(&Surface::StatusLine));
                chosen
                    .warnings
                    .extend(check_overrides(backend.info(), cx, takes_line).map_err(|error| failed(id, &error))?);
                Ok(Target::new(backend, layout, only))
            });
            match vetted {
                Ok(target) => chosen.targets.push(target),
                Err(report) => chosen.others.push(*report),
            }
        }
        self.check_versions(verb, &mut chosen, cx);
        record.harnesses.extend(chosen.targets.iter().map(|target| (target.id().to_owned(), target.only.clone())));
        let departed = backends().iter().filter(|backend| record.choices.without.contains(backend.info().id));
        chosen.targets.extend(departed.filter_map(|&backend| {
            Some(Target { departed: true, ..Target::new(backend, backend.layout(cx).ok()?, None) })
        }));
        chosen
    }

    /// The job's harnesses that are detected and serve its scope.
    pub(super) fn harnesses_here(&self) -> Vec<&'static str> {
        let cx = Context::new(&self.store.host, &self.store.scope, &self.snapshot.disk);
        let here =
            backends().iter().filter(|backend| backend.layout(&cx).is_ok() && detect::signal(**backend, &cx).is_some());
        here.map(|backend| backend.info().id).filter(|id| self.job.covers(id)).collect()
    }

    /// The surfaces that a harness joins with, or why it does not.
    fn admit(
        &self,
        verb: Verb,
        backend: &dyn Backend,
        record: &Record,
        cx: &Context<'_>,
    ) -> Result<Option<Vec<Surface>>, Box<HarnessReport>> {
        let (id, job) = (backend.info().id, self.job);
        let skip = |reason| Box::new(HarnessReport::skipped(id, reason));
        // Another program's runner may not know this harness.
        if !record.choices.admits(id) || !job.covers(id) || record.program != job.program.name {
            return Err(skip(if record.choices.without.contains(id) {
                "uninstalled from this harness"
            } else {
                "not chosen"
            }));
        }
        let is_insisted_on = job.include_absent && matches!(verb, Verb::Install | Verb::Update);
        if !is_insisted_on && detect::signal(backend, cx).is_none() {
            let mut report = skip("not detected");
            report.looked_for = detect::looked_for(backend, cx);
            report.fix = (job.names(id) && verb == Verb::Install)
                .then(|| "add `--include-absent` to install for it all the same".to_owned());
            return Err(report);
        }
        if verb == Verb::Status && backend.layout(cx).is_ok() && check_overrides(backend.info(), cx, false).is_ok() {
            let mut report = skip("the plugin is not in it yet");
            report.fix = Some(advice(self.store, &record.program, "heal"));
            return Err(report);
        }
        Ok(job.only.clone().filter(|_| verb != Verb::Status).or_else(|| record.choices.only.clone()))
    }

    fn check_versions(&mut self, verb: Verb, chosen: &mut Chosen, cx: &Context<'_>) {
        let infos: Vec<_> = chosen.targets.iter().map(|target| target.backend.info()).collect();
        let versions = self.versions.of(&infos, cx, true);
        for (target, version) in std::mem::take(&mut chosen.targets).into_iter().zip(versions) {
            let gates = version_gates(target.backend.info(), cx.scope, version.as_deref());
            // A project's files must not depend on one machine's versions, so there a floor only holds pieces back.
            match gates.iter().find(|(surface, _)| surface.is_none() && !cx.is_project() && verb != Verb::Status) {
                Some((_, gate)) => chosen
                    .others
                    .push(*failed(target.id(), &Error::new(ErrorKind::Config, &gate.detail).with_hint(&gate.fix))),
                None => {
                    chosen.targets.push(target);
                    chosen.gates.push(gates);
                }
            }
        }
    }
}

fn failed(id: &str, error: &Error) -> Box<HarnessReport> {
    let mut report = HarnessReport::new(id, Outcome::Failed);
    report.fail(error);
    Box::new(report)
}
