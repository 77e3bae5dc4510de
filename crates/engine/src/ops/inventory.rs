//! What is installed, and what its sources have now. Nothing is changed.

use std::collections::{BTreeMap, BTreeSet};

use tackroom_core::Error;
use tackroom_load::{
    Settings,
    source::{Origin, Place},
};
use tackroom_manifest::tokens;

use super::{fetching::Fetches, wishes::named_or_living};
use crate::{
    job::Job,
    ledger::{Record, harness_of},
    pipeline,
    report::{Inventory, InventoryEntry, Updates, UpdatesEntry},
    resolve::{installed_version, located, tree_digest},
    setup::Package,
    world::World,
};

/// Every plugin of the scope.
pub fn plugins(job: &Job) -> Result<Inventory, Error> {
    let world = pipeline::open(job)?;
    let mut plugins = Vec::new();
    for name in named_or_living(&world, None) {
        plugins.push(match world.ledger.installed(&name) {
            Ok(record) => describe(&world, &record),
            Err(error) => {
                InventoryEntry { name, enabled: true, error: Some((&error).into()), ..InventoryEntry::default() }
            }
        });
    }
    Ok(Inventory { plugins })
}

fn describe(world: &World, record: &Record) -> InventoryEntry {
    let choices = &record.chosen.choices;
    let harnesses: BTreeSet<&str> = record.owned.harnesses.keys().map(|owner| harness_of(owner)).collect();
    let mut entry = InventoryEntry {
        name: record.name.clone(),
        version: record.resolved.version.clone(),
        commit: record.resolved.commit.clone(),
        enabled: !choices.off,
        disabled: choices.disabled.iter().cloned().collect(),
        held: choices.held,
        program: record.program.clone(),
        harnesses: harnesses.iter().map(|id| (*id).to_owned()).collect(),
        ..InventoryEntry::default()
    };

    if let Some(mut origin) = record.chosen.origin.clone() {
        if let Place::Git { reference, .. } = &mut origin.place {
            entry.reference = reference.take();
        }
        entry.source = Some(origin.to_string());
    }

    let is_served =
        |surface| harnesses.iter().any(|id| choices.surfaces_in(id).is_none_or(|only| only.contains(&surface)));
    let is_on = |surface, name: &str| {
        !choices.off && is_served(surface) && !choices.disabled.contains(&format!("{surface}/{name}"))
    };
    match installed_version(world, record) {
        Ok(installed) => entry.tokens = Some(tokens::estimate(&installed.plugin, is_on)),
        Err(error) => entry.error = Some((&error).into()),
    }
    entry
}

/// Asks the source of one plugin, or of each. One with no source is up to date.
pub fn outdated(job: &Job, name: Option<&str>) -> Result<Updates, Error> {
    let world = pipeline::open(job)?;
    if let Some(name) = name {
        world.ledger.installed(name)?;
    }

    let names = named_or_living(&world, name);
    let origin_of =
        |name: &String| -> Option<Origin> { located(&world, world.ledger.record(name)?.chosen.origin.as_ref()?) };
    let orders: BTreeMap<_, _> =
        names.iter().filter_map(|name| Some((name.clone(), (origin_of(name)?.into(), None)))).collect();
    let mut fetched = Fetches::default().all(job, &orders);

    let mut plugins = Vec::new();
    for name in names {
        let mut entry = UpdatesEntry { name: name.clone(), ..UpdatesEntry::default() };
        if let Err(error) = compare(job, &world, fetched.remove(&name), &mut entry) {
            entry.error = Some((&error).into());
        }
        plugins.push(entry);
    }
    Ok(Updates { plugins })
}

fn compare(
    job: &Job,
    world: &World,
    latest: Option<Result<Package, Error>>,
    entry: &mut UpdatesEntry,
) -> Result<(), Error> {
    let record = world.ledger.installed(&entry.name)?;
    entry.held = record.chosen.choices.held;
    entry.version.clone_from(&record.resolved.version);
    entry.commit.clone_from(&record.resolved.commit);

    let Some(latest) = latest.transpose()? else {
        entry.latest_version.clone_from(&entry.version);
        return Ok(());
    };
    let preview = Settings { is_preview: true, ..latest.settings.clone() };
    entry.latest_version = tackroom_load::load(latest.tree.clone(), &preview)?.version;
    entry.latest_commit.clone_from(&latest.commit);

    // A marketplace gets many commits that leave this plugin as it is.
    let installed = tree_digest::of_record(&record);
    let is_same_commit = latest.commit.is_some() && latest.commit == record.resolved.commit;
    entry.outdated = entry.latest_version != entry.version
        || (!is_same_commit && tree_digest::of_package(world, &latest, &job.git(), Some(&installed))? != installed);
    Ok(())
}
