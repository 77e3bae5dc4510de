//! Uninstall, from the ledger alone.

use std::collections::BTreeSet;

use tackroom_core::{Context, Error, Surface, backend};

use super::{Session, gather, reconcile::headline, writing};
use crate::{
    apply::{self, Run},
    copy::{CopyPlan, Health},
    disk,
    job::Job,
    ledger::{Claim, Neighbours, Phase, Record},
    plan::{self, Plan, Standing},
    render::Desired,
    report::{
        HarnessReport, Notice, Outcome, PluginReport, Report, Verb,
        build::{Judge, lost_approvals},
        diff,
    },
};

/// Takes a plugin out of the job's harnesses and surfaces; by default out of all.
pub fn uninstall(job: &Job, name: &str) -> Result<Report, Error> {
    let result = writing(job, job.lock_patience, |session| {
        let record = session.ledger.installed(name);
        if record.as_ref().is_err_and(|error| error.kind() == tackroom_core::ErrorKind::NotInstalled) && session.writes
        {
            session.clear_traces(name)?;
        }
        session.uninstall(&*record?, job)
    });
    gather(job, Verb::Uninstall, true, vec![(name.to_owned(), result)])
}

impl Session<'_> {
    /// What is left of a plugin without a record: its data, and what a run killed at its very start or end left.
    fn clear_traces(&self, name: &str) -> Result<(), Error> {
        if self.job.purge && crate::store::is_plain_name(name) {
            apply::Writer(None).remove_all(&self.store.folder.data(name))?;
        }
        crate::copy::tidy(self.store);
        Ok(())
    }

    /// `job` says what to take out; a heal that finishes an uninstall has its own.
    pub(super) fn uninstall(&mut self, old: &Record, job: &Job) -> Result<PluginReport, Error> {
        let store = self.store;
        // Claims of harnesses that this program was not built with are left to one that was.
        let leaves = |id: &str| job.covers(id) && (job.force || backend(id).is_some());
        let is_taken_out = |claim: &Claim| {
            job.only.as_ref().is_none_or(|only| claim.surface.is_some_and(|surface| only.contains(&surface)))
        };
        let (wanted, neighbours) = (Desired::default(), Neighbours::new(self.ledger, &old.name));
        let input = plan::Input {
            store,
            record: old,
            neighbours: &neighbours,
            wanted: &wanted,
            targets: &[],
            releases: &|owner, claim| leaves(owner) && is_taken_out(claim),
            respects_removal: &|_| false,
            force: job.force,
            recovering: false,
        };
        let before = self.look();
        let mut plan = plan::plan(&input, &mut before.configs.borrow_mut());
        let mut new = Record { claims: plan.claims.clone(), made: plan.made.clone(), ..old.clone() };
        narrow(&mut new, job, &leaves);
        let is_stuck = !plan.failures.is_empty()
            || plan.released.iter().any(|released| matches!(released.look.standing, Standing::Failed(_)));
        let mut copy = CopyPlan::nothing(&old.name);
        let mut report = headline(store, old);
        if new.harnesses.is_empty() {
            new.phase = if is_stuck || new.claims.is_empty() { Phase::Uninstalling } else { Phase::Remains };
            if !is_stuck && !self.is_copy_named(old, &plan) {
                copy = CopyPlan::uninstall(store, self.ledger, old, job.purge);
            }
            let data = store.folder.data(&old.name);
            if !job.purge && data.read_dir().is_ok_and(|mut inside| inside.next().is_some()) {
                report.warnings.push(Notice::new(
                    format!("its data in {} was kept", data.display()),
                    "remove it by hand, or use `--purge`",
                ));
            }
        }
        let unknown: Vec<_> =
            new.harnesses.keys().filter(|id| job.covers(id) && backend(id).is_none()).map(String::as_str).collect();
        if !unknown.is_empty() {
            let message = format!("it stays in {}, which this program was not built with", unknown.join(", "));
            report
                .warnings
                .push(Notice::new(message, format!("uninstall it with `{}`, or use `--force`", old.program)));
        }
        let cx =
            Context::new(&store.host, &store.scope, &before.disk).for_plugin(&old.name, old.version.as_deref(), None);
        report.changes = diff::changes(&plan, job.differ);
        report.warnings.extend(lost_approvals(store, &cx, &plan));
        if self.writes {
            apply::apply(Run { store, job, ledger: self.ledger, old, new, plan: &mut plan, copy: &copy })?;
        }
        let (health, program) = (&Health::default(), &old.program);
        let judge = Judge {
            store,
            cx: &cx,
            configs: &before.configs,
            wanted: &wanted,
            plan: &plan,
            health,
            is_applied: true,
            is_new_version: false,
            force: job.force,
            program,
        };
        let owners: BTreeSet<_> = old
            .harnesses
            .keys()
            .chain(old.claims.iter().flat_map(|claim| claim.owners.iter()))
            .map(String::as_str)
            .collect();
        let known = tackroom_core::backends().iter().map(|backend| backend.info().id);
        for id in known.chain(owners.iter().copied()).collect::<BTreeSet<_>>() {
            let mut harness = HarnessReport::new(id, Outcome::Unchanged);
            match (owners.contains(id), leaves(id)) {
                (true, true) => judge.close(&mut harness, false),
                (true, false) => harness = HarnessReport::skipped(id, "not chosen"),
                (false, _) => harness = HarnessReport::skipped(id, "the plugin is not in it"),
            }
            report.harnesses.push(harness);
        }
        report.restart = report.harnesses.iter().any(|harness| harness.outcome == Outcome::Changed);
        Ok(report)
    }

    /// Whether a piece that stays, because it was edited, still needs our copy or the runner.
    fn is_copy_named(&self, record: &Record, plan: &Plan) -> bool {
        let root = self.store.to_stored(&self.store.folder.plugin(&record.name));
        let names = [root.as_str(), tackroom_runner::VERB];
        let edited = plan.released.iter().filter(|released| matches!(released.look.standing, Standing::Edited));
        let mut entries = edited.filter_map(|released| released.look.found.as_ref());
        let files = plan
            .claims
            .iter()
            .filter(|claim| matches!(claim.holds, crate::ledger::ClaimKind::File(_)) && claim.surface.is_some());
        let mut texts =
            files.filter_map(|claim| String::from_utf8(disk::read(&self.store.to_absolute(&claim.path)).ok()??).ok());
        entries.any(|found| names.iter().any(|name| plan::mentions(&found.value, name)))
            || texts.any(|text| names.iter().any(|name| text.contains(name)))
    }
}

/// Remembers what was taken out, so that no update or heal brings it back.
fn narrow(record: &mut Record, job: &Job, leaves: &dyn Fn(&str) -> bool) {
    let Some(gone) = &job.only else {
        record.choices.without.extend(record.harnesses.keys().filter(|id| leaves(id)).cloned());
        record.choices.without.extend(job.harnesses.iter().flatten().map(|id| (*id).to_owned()));
        return record.harnesses.retain(|id, _| !leaves(id));
    };
    let without_gone = |only: &mut Option<Vec<Surface>>| {
        only.get_or_insert_with(|| Surface::ALL.to_vec()).retain(|surface| !gone.contains(surface))
    };
    record.harnesses.iter_mut().filter(|(id, _)| leaves(id)).for_each(|(_, only)| without_gone(only));
    if job.harnesses.is_none() {
        without_gone(&mut record.choices.only);
    }
}
