//! Carries out a plan, and decides nothing. The order leaves no hook naming a missing file, wherever it is stopped:
//!
//! 1. the user's bytes that have to make way are saved, and the new files of our copies are staged;
//! 2. each record is written as a journal, with the old claims and the new;
//! 3. our copies, then the files that are ours alone, then the shared files;
//! 4. what is old is removed;
//! 5. each record is written as it stays.

mod configs;
mod copies;
mod files;
mod lock;
pub mod private;
mod records;
mod trouble;
mod writer;

use std::{collections::BTreeMap, fs, path::Path, rc::Rc};

use tackroom_core::Error;

pub use copies::{recover, tidy};
pub use lock::acquire as lock;
pub use trouble::{Trouble, Troubles};
pub use writer::Writer;

use crate::{
    callbacks::{Callbacks, Progress},
    ledger::Record,
    plan::{Plan, PluginPlan, RecordChange},
    store::{PROJECT_FILES, Store},
    world::World,
};
use configs::Redone;
use files::Written;
use writer::{sync_folders, temporary};

/// Step 1. It touches nothing but our own folder, so the run can go on without a plugin that fails here.
pub fn prepare(store: &Store, plan: &Plan, callbacks: &Callbacks) -> Result<(), (String, Box<Error>)> {
    let writer = Writer(callbacks.fault_hook.as_ref());
    for plugin in &plan.plugins {
        if let Err(error) = prepare_plugin(store, writer, plugin) {
            discard_staged(store, plan);
            return Err((plugin.name.clone(), Box::new(error)));
        }
    }
    Ok(())
}

fn prepare_plugin(store: &Store, writer: Writer<'_>, plugin: &PluginPlan) -> Result<(), Error> {
    for keepsake in &plugin.keepsakes {
        writer.keep(&keepsake.to, &keepsake.content)?;
    }
    copies::stage(store, writer, &plugin.name, &plugin.copy)
}

fn discard_staged(store: &Store, plan: &Plan) {
    for plugin in &plan.plugins {
        let _ = Writer(None).remove_all(&store.staging().join(&plugin.name));
    }
    tidy(store);
}

/// Steps 2 to 5. An error means that no harness was touched, or that the ledger could not be closed.
///
/// `write_beside` writes what follows from the plan but is no claim. It runs while the journal is open.
pub fn commit(
    world: &World,
    plan: &Plan,
    callbacks: &Callbacks,
    write_beside: &dyn Fn() -> Result<(), Error>,
) -> Result<Troubles, Error> {
    let mut commit = Commit {
        store: &world.store,
        plan,
        callbacks,
        writer: Writer(callbacks.fault_hook.as_ref()),
        troubles: Troubles::default(),
    };
    if plan.records.is_empty() {
        write_beside()?;
        return Ok(commit.troubles);
    }

    clear_temporaries(world, plan);
    commit.open_journal()?;
    commit.bring_in_copies();

    let written = Written::of(plan);
    commit.write_files(&written);
    let redone = configs::write_all(commit.writer, &plan.configs, &mut commit.troubles);
    commit.remove_what_is_old(&written);

    write_beside()?;
    commit.close_journal(&redone)?;
    tidy(&world.store);
    Ok(commit.troubles)
}

/// Removes what an interrupted run may have left beside its files.
fn clear_temporaries(world: &World, plan: &Plan) {
    let before = plan.records.values().filter_map(|change| change.before.as_ref());
    for record in before.filter(|record| record.is_interrupted()) {
        let mut files: Vec<_> = world.ledger.locate(record).identities.into_iter().map(|it| it.real).collect();
        files.extend(
            world.store.project().iter().flat_map(|root| PROJECT_FILES.iter().map(|(name, _)| root.join(name))),
        );
        for file in files {
            let stray = temporary(&file);
            if world.store.confine(&stray).is_ok() {
                let _ = fs::remove_file(stray);
            }
        }
    }
}

struct Commit<'a> {
    store: &'a Store,
    plan: &'a Plan,
    callbacks: &'a Callbacks,
    writer: Writer<'a>,
    troubles: Troubles,
}

impl Commit<'_> {
    fn open_journal(&self) -> Result<(), Error> {
        let opened = self.write_journal();
        if opened.is_err() && self.plan.records.len() == 1 {
            discard_staged(self.store, self.plan);
        }
        opened
    }

    fn write_journal(&self) -> Result<(), Error> {
        for (name, _) in self.plan.records.iter().filter(|(_, change)| change.before.is_none()) {
            records::set_aside_if_precious(self.store, self.writer, name)?;
        }

        let journals: Vec<&Record> = self.plan.records.values().map(|change| &change.journal).collect();
        records::save_all(self.store, self.writer, &journals)?;
        sync_folders([self.store.ledger().as_path()]);
        Ok(())
    }

    /// Runs a step for each plugin that has not failed as a whole.
    fn for_each_plugin(&mut self, mut step: impl FnMut(&PluginPlan, &mut Trouble)) {
        for plugin in &self.plan.plugins {
            let trouble = self.troubles.entry(plugin.name.clone()).or_default();
            if trouble.of_plugin.is_none() && self.plan.records.contains_key(&plugin.name) {
                step(plugin, trouble);
            }
        }
    }

    fn bring_in_copies(&mut self) {
        let (store, writer) = (self.store, self.writer);
        // Many plugins ask for one runner.
        let mut runners: BTreeMap<std::path::PathBuf, Result<(), Error>> = BTreeMap::new();

        self.for_each_plugin(|plugin, trouble| {
            trouble.note_of_plugin(copies::bring_in(store, writer, &plugin.name, &plugin.copy));
            if let Some((runner, original)) = &plugin.copy.runner {
                let copied = runners.entry(runner.clone()).or_insert_with(|| writer.put_program(runner, original));
                trouble.note_of_plugin(copied.clone());
            }
        });
    }

    fn write_files(&mut self, written: &Written<'_>) {
        let (writer, callbacks) = (self.writer, self.callbacks);
        self.for_each_plugin(|plugin, trouble| files::make_room(writer, plugin, written, trouble));

        let total = self.plan.plugins.iter().flat_map(|plugin| &plugin.files).filter(|it| it.is_write()).count();
        let mut done = 0;
        let mut count = || {
            callbacks.tell(Progress::Writing { done, total });
            done += 1;
        };
        self.for_each_plugin(|plugin, trouble| files::write(writer, plugin, trouble, &mut count));
    }

    fn remove_what_is_old(&mut self, written: &Written<'_>) {
        let (store, writer) = (self.store, self.writer);
        self.for_each_plugin(|plugin, trouble| files::remove(writer, plugin, written, trouble));
        // A folder that several plugins leave is empty only once all have.
        self.for_each_plugin(|plugin, trouble| files::prune(writer, plugin, trouble));

        // The runner is the last plugin's to remove, and one that could not be taken out may still call it.
        let is_all_well = self.troubles.values().all(Trouble::is_none);
        let runners = store.own.join("bin");
        self.for_each_plugin(|plugin, trouble| {
            let may_go = |path: &Path| is_all_well || !path.starts_with(&runners);
            if trouble.is_none() {
                trouble.note_of_plugin(copies::clear_out(store, writer, &plugin.name, &plugin.copy, &may_go));
            }
        });
    }

    fn close_journal(&self, redone: &Redone) -> Result<(), Error> {
        let is_done = |name: &String| self.troubles.get(name).is_none_or(Trouble::is_none);
        let mut staying = Vec::new();
        for (name, RecordChange { after, .. }) in self.plan.records.iter().filter(|(name, _)| is_done(name)) {
            match after {
                Some(record) => staying.push(self.with_redone(record, redone)),
                None => self.writer.remove(&self.store.record(name))?,
            }
        }
        records::save_all(self.store, self.writer, &staying.iter().map(Rc::as_ref).collect::<Vec<_>>())
    }

    /// A file that was edited anew may have needed other additions than the plan thought.
    fn with_redone(&self, record: &Rc<Record>, redone: &Redone) -> Rc<Record> {
        let mut record = Rc::clone(record);
        for (real, additions) in redone {
            let path = self.store.to_stored(real);
            if record.owned.made.files.contains_key(&path) || record.claims.iter().any(|claim| claim.path == path) {
                Rc::make_mut(&mut record).owned.made.files.insert(path, additions.clone());
            }
        }
        record
    }
}
