//! A plugin's next record, and with it what our own folder needs for that.

use std::{path::Path, rc::Rc};

use tackroom_core::{Error, View};

use super::{
    changes::Vacancy,
    copy::CopyPlanner,
    draft::{Draft, keepsake_of_file},
    health,
    input::{Input, Standing},
    observe::{ItemState, Observed},
};
use crate::{
    config::mentions,
    digest::FileDigest,
    ledger::{Claim, FORMAT, Phase, Profile, Record, Root, RunnerFiles, TRANSLATION},
    resolve::Resolved,
    setup::{Goal, Selection},
    store::PROJECT_FILES,
};

impl Draft<'_> {
    /// The record after the run, still without its claims. None if there is nothing to remember.
    pub fn next_record(&mut self) -> Result<Option<Record>, Error> {
        let input = self.input;
        let mut record = input.record().without_claims();
        record.format = FORMAT;
        record.program.clone_from(&input.wish.program);
        record.chosen.choices = input.wish.choices.clone();
        record.home = home_of(input);

        let mut copy = CopyPlanner::new(input);
        match (&input.wish.goal, input.resolved) {
            (Goal::TakenOut(selection), _) => self.take_out(selection, &mut record, &mut copy)?,
            (Goal::Installed(_), Some(resolved)) => {
                self.note_harnesses(&mut record);
                // A machine without any harness stays untouched.
                if record.owned.harnesses.is_empty() && input.standing == Standing::Unknown {
                    return Ok(None);
                }
                self.install(resolved, &mut record, &mut copy)?;
            }
            (Goal::Installed(_), None) => {
                copy.plan.health.missing = Some(input.world.store.folder.plugin(input.name()))
            }
        }

        self.plan.keepsakes.append(&mut copy.keepsakes);
        self.plan.copy = copy.plan;
        Ok(Some(record))
    }

    fn note_harnesses(&self, record: &mut Record) {
        record.owned.harnesses.retain(|owner, _| !self.input.leaves(owner));
        for target in self.input.active_targets() {
            let id = target.id();
            let away = self.plan.vacated.get(id) == Some(&Vacancy::Away);
            record.owned.harnesses.insert(id.to_owned(), Profile { roots: self.roots_in_use(id), inside: None, away });
        }
    }

    fn roots_in_use(&self, id: &str) -> Vec<Root> {
        let claims = || self.claims.iter().filter(|(_, claim)| claim.owners.contains(id));
        let mut roots = self.input.roots.get(id).cloned().unwrap_or_default();
        roots.retain(|root| {
            claims()
                .any(|(_, claim)| claim.path.starts_with(&root.path) && Path::new(&claim.path).starts_with(&root.path))
        });
        roots
    }

    fn install(&self, resolved: &Resolved, record: &mut Record, copy: &mut CopyPlanner<'_>) -> Result<(), Error> {
        note_version(self.input, resolved, record);
        copy.update(resolved, &|file| self.is_named(file))?;
        record.journal.phase = Phase::Installed;
        record.journal.earlier_files = std::mem::take(&mut copy.still_named);

        let world = self.input.world;
        if copy.plan.health.missing.is_none() {
            copy.plan.health.missing = health::broken_manifest(world, self.input.record());
        }
        copy.plan.health.broken_runner = health::broken_runner(world, self.input.record(), self.input.program);

        record.owned.runner = None;
        if self.uses_runner() {
            let manifest = Some(write_manifest(self.input, resolved, copy));
            record.owned.runner = Some(RunnerFiles { manifest, size: provide_runner(self.input, copy) });
        }
        provide_surroundings(self.input, resolved, copy);
        Ok(())
    }

    fn uses_runner(&self) -> bool {
        let mut pieces = self.input.desired.shares.iter().flat_map(|share| &share.pieces);
        let is_needed = pieces.any(|piece| piece.uses_runner && piece.refusal.is_none());

        // An edited hook that stays, or one in another profile, still calls it.
        let calls_it = |claim: &Claim| names(claim, tackroom_runner::VERB) || !self.input.record().is_in_sight(claim);
        let was_used = self.input.record().owned.runner.is_some();
        is_needed || (was_used && self.claims.iter().any(|(_, claim)| calls_it(claim)))
    }

    /// Whether an entry that is there after the run has some text in it.
    fn is_named(&self, text: &str) -> bool {
        let released = self.plan.released.iter().map(|released| &released.observed);
        let is_edit_that_names_it = |observed: &Observed| {
            matches!(observed.state, ItemState::Edited)
                && observed.found.as_ref().is_some_and(|found| mentions(&found.value, text))
        };
        self.claims.iter().any(|(_, claim)| names(claim, text))
            || self.plan.observed.iter().chain(released).any(is_edit_that_names_it)
    }

    fn take_out(&self, selection: &Selection, record: &mut Record, copy: &mut CopyPlanner<'_>) -> Result<(), Error> {
        if selection.surfaces.is_none() {
            record.owned.harnesses.retain(|owner, _| !self.input.leaves(owner));
        }
        if !record.owned.harnesses.is_empty() {
            return Ok(());
        }

        let has_failed = |observed: &Observed| matches!(observed.state, ItemState::Failed(_));
        let is_stuck = !self.plan.failures.is_empty() || self.plan.released.iter().any(|it| has_failed(&it.observed));
        if !is_stuck && !self.needs_copy_still() {
            copy.remove()?;
            remove_surroundings(self.input, copy);
        }

        let is_all_gone = self.claims.is_empty() && copy.plan.foreign.is_empty();
        record.journal.phase = if is_stuck || is_all_gone { Phase::Uninstalling } else { Phase::Remains };
        Ok(())
    }

    /// Whether a piece that stays, because it was edited, still needs our copy or the runner.
    fn needs_copy_still(&self) -> bool {
        let world = self.input.world;
        let root = world.store.to_stored(&world.store.folder.plugin(self.input.name()));
        let signs = [root.as_str(), tackroom_runner::VERB];

        let edited = self.plan.released.iter().filter(|released| matches!(released.observed.state, ItemState::Edited));
        let mut entries = edited.filter_map(|released| released.observed.found.as_ref());
        let files = self.claims.iter().filter(|(_, claim)| claim.holds.is_file() && claim.surface.is_some());
        let mut texts = files.filter_map(|(identity, _)| world.text(&identity.real));
        entries.any(|found| signs.iter().any(|sign| mentions(&found.value, sign)))
            || texts.any(|text| signs.iter().any(|sign| text.contains(sign)))
    }

    /// The records of other plugins, with the things that they hold together with this one as those will be.
    pub fn amended_records(&self) -> Vec<Rc<Record>> {
        let mut records: Vec<Record> = Vec::new();
        for (identity, holds) in &self.rewritten {
            for holder in self.observer.other_holders(identity) {
                let Some(record) = self.input.world.ledger.record(holder.plugin()) else { continue };
                if !records.iter().any(|known| known.name == record.name) {
                    records.push(Record { format: FORMAT, ..(*record).clone() });
                }
                let claims = records.iter_mut().flat_map(|record| &mut record.claims);
                claims.filter(|claim| *claim == holder.claim()).for_each(|claim| claim.holds = holds.clone());
            }
        }
        records.into_iter().map(Rc::new).collect()
    }
}

fn names(claim: &Claim, text: &str) -> bool {
    claim.holds.entry().is_some_and(|entry| mentions(&entry.value, text))
}

fn home_of(input: &Input<'_>) -> Option<Root> {
    let store = &input.world.store;
    if store.project().is_some() {
        return None;
    }
    let real = input.world.files.real(&store.host.home);
    Some(Root { path: store.to_stored(&store.host.home), real: store.to_stored(&real) })
}

fn note_version(input: &Input<'_>, resolved: &Resolved, record: &mut Record) {
    record.chosen.origin.clone_from(&resolved.origin);
    record.chosen.settings = resolved.settings.clone();
    // The name of the source's folder differs between teammates, and is needed no more.
    record.chosen.settings.fallback_name.clone_from(&resolved.plugin.name);

    record.resolved.translation = TRANSLATION;
    record.resolved.version.clone_from(&resolved.plugin.version);
    record.resolved.commit.clone_from(&resolved.commit);
    if resolved.digest.is_some() || record.resolved.files != resolved.pristine {
        record.resolved.digest.clone_from(&resolved.digest);
    }
    record.resolved.files.clone_from(&resolved.pristine);
    record.resolved.source_listing = match input.world.store.project() {
        Some(_) => None,
        None => resolved.source_listing.clone(),
    };
}

/// Gives the digest of the plugin's file in `run/`.
fn write_manifest(input: &Input<'_>, resolved: &Resolved, copy: &mut CopyPlanner<'_>) -> FileDigest {
    let world = input.world;
    let path = world.files.in_real_folder(&world.store.folder.manifest(input.name()));
    let text = tackroom_runner::manifest(&resolved.plugin);
    let digest = FileDigest::of_bytes(text.as_bytes(), false);
    if world.files.seems_to_hold(&path, &digest).unwrap_or(false) {
        return digest;
    }

    let has_text = world.files.stat(&path).ok().flatten().is_some_and(|stat| stat.size > 0);
    if has_text && !input.record().is_interrupted() && health::broken_manifest(world, input.record()).is_some() {
        copy.keepsakes.extend(keepsake_of_file(input, &path));
    }
    copy.plan.texts.push((path, text));
    digest
}

/// Gives the size that the user's runner will have.
fn provide_runner(input: &Input<'_>, copy: &mut CopyPlanner<'_>) -> Option<u64> {
    let Input { world, wish, program, .. } = input;
    if world.store.project().is_some() {
        return None;
    }

    let runner = world.store.runner(&wish.program);
    let there = health::stat_of(world, &runner);
    let is_unfit = there.is_none() || copy.plan.health.broken_runner.is_some();
    let is_due = is_unfit || (wish.leeway.replaces_runner && !health::is_runner(world, program));
    if wish.program == program.name && is_due {
        copy.plan.runner = Some((runner, program.path.clone()));
        return Some(health::stat_of(world, &program.path)?.size);
    }
    if is_unfit { input.record().owned.runner.as_ref()?.size } else { Some(there?.size) }
}

fn provide_surroundings(input: &Input<'_>, resolved: &Resolved, copy: &mut CopyPlanner<'_>) {
    let world = input.world;
    if world.store.project().is_some() {
        for (name, text) in PROJECT_FILES {
            let path = world.store.folder.0.join(name);
            if !world.files.exists(&path) {
                copy.plan.texts.push((path, (*text).to_owned()));
            }
        }
        return;
    }

    // A server that the harness starts by itself has nobody else to create its data folder.
    let data = world.store.folder.data(input.name());
    if !resolved.plugin.servers.is_empty() && !world.files.exists(&data) {
        copy.plan.data_folder = Some(data);
    }
}

fn remove_surroundings(input: &Input<'_>, copy: &mut CopyPlanner<'_>) {
    let Input { world, wish, .. } = input;
    let name = input.name();
    copy.clear(world.store.folder.manifest(name));
    copy.clear(world.store.staging().join(name));

    let data = world.store.folder.data(name);
    if wish.leeway.purges || world.names(&data).is_empty() {
        copy.clear(data);
    }

    // A record that cannot be read may be that of the same program.
    let may_need_runner =
        |other: &String| other != name && world.ledger.record(other).is_none_or(|other| other.program == wish.program);
    // Windows does not let a running program go, and the runner may be what is running.
    if world.store.project().is_none() && !cfg!(windows) && !world.ledger.names().iter().any(may_need_runner) {
        copy.clear(world.store.runner(&wish.program));
    }
}
