//! From the plans of single plugins to the one plan of the run.

use std::{collections::BTreeMap, rc::Rc};

use foldhash::{HashMap, HashSet};

use super::changes::{Plan, PluginPlan, RecordChange};
use crate::{
    ledger::{Claim, FileAdditions, Phase, Record},
    world::{ConfigEdit, World},
};

/// The records as they were before the first plugin was planned.
pub type RecordsBefore = BTreeMap<String, Rc<Record>>;

/// A record that says so only waits for the work to end, and then goes.
pub fn is_leaving(record: &Record) -> bool {
    record.phase() == Phase::Uninstalling && record.claims.is_empty()
}

pub fn finish(world: &World, before: &RecordsBefore, mut plugins: Vec<PluginPlan>) -> Plan {
    let configs = world.finish_configs();
    drop_superseded(&mut plugins);

    let mut busy: HashSet<&str> = HashSet::default();
    for edit in configs.iter().filter(|edit| edit.changes_bytes() || edit.after.is_err()) {
        busy.extend(edit.tasks.iter().map(|task| task.plugin.as_str()));
    }
    let mut next: BTreeMap<&str, &Rc<Record>> = BTreeMap::new();
    for plugin in &plugins {
        next.extend(plugin.record.iter().chain(&plugin.amended).map(|record| (record.name.as_str(), record)));
        if !plugin.files.is_empty() || !plugin.copy.is_idle() || !plugin.keepsakes.is_empty() {
            busy.insert(&plugin.name);
        }
    }

    let mut records = BTreeMap::new();
    for (name, record) in next {
        let before = before.get(name);
        let record = with_final_additions(world, record, &configs);
        if busy.contains(name) || is_leaving(&record) || !before.is_some_and(|before| is_same(before, &record)) {
            records.insert(name.to_owned(), change(before, record));
        }
    }
    Plan { plugins, configs, records }
}

/// Where one plugin leaves a file and a later one takes its place, only the later change is made.
fn drop_superseded(plugins: &mut [PluginPlan]) {
    let mut seen = HashSet::default();
    for plugin in plugins.iter_mut().rev() {
        plugin.files.retain(|change| seen.insert(change.path.clone().into_os_string()));
    }
}

/// What was added to a shared file is known only once all plugins have had their turn.
fn with_final_additions(world: &World, record: &Rc<Record>, configs: &[ConfigEdit]) -> Rc<Record> {
    let mut record = Rc::clone(record);
    for edit in configs {
        let Ok((_, additions)) = &edit.after else { continue };
        let path = world.store.to_stored(&edit.path);
        let is_tenant = world.ledger.index().tenants(&edit.path).any(|plugin| *plugin == record.name);
        let recorded = record.owned.made.files.get(&path).cloned().unwrap_or_default();
        if !is_tenant || recorded == *additions {
            continue;
        }

        let files = &mut Rc::make_mut(&mut record).owned.made.files;
        if *additions == FileAdditions::default() {
            files.remove(&path);
        } else {
            files.insert(path, additions.clone());
        }
    }
    record
}

/// A source that was only touched is no reason to write.
fn is_same(before: &Record, after: &Record) -> bool {
    if before.resolved.source_listing == after.resolved.source_listing {
        return before == after;
    }
    let mut after = after.clone();
    after.resolved.source_listing.clone_from(&before.resolved.source_listing);
    *before == after
}

fn change(before: Option<&Rc<Record>>, after: Rc<Record>) -> RecordChange {
    let mut journal = (*after).clone();
    journal.journal.phase = if after.phase() == Phase::Installed { Phase::Installing } else { Phase::Uninstalling };
    if let Some(before) = before {
        add_what_was(&mut journal, before);
    }

    let after = if is_leaving(&after) { None } else { Some(after) };
    RecordChange { before: before.cloned(), journal, after }
}

fn add_what_was(journal: &mut Record, before: &Record) {
    let mut at_path: HashMap<&str, Vec<&Claim>> = HashMap::default();
    for claim in &journal.claims {
        at_path.entry(&claim.path).or_default().push(claim);
    }
    let is_listed =
        |old: &Claim| at_path.get(old.path.as_str()).is_some_and(|new| new.iter().any(|it| it.holds == old.holds));
    let gone: Vec<Claim> = before.claims.iter().filter(|claim| !is_listed(claim)).cloned().collect();
    journal.claims.extend(gone);
    journal.owned.made.merge(&before.owned.made);

    let earlier = &mut journal.journal.earlier_files;
    earlier.extend(before.journal.earlier_files.clone());
    for (file, digest) in &before.resolved.files {
        if journal.resolved.files.get(file) != Some(digest) {
            earlier.entry(file.clone()).or_default().push(*digest);
        }
    }
}
