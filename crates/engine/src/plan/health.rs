//! Whether the runner and its file are as we wrote them. A guard lets everything through while they are not.

use std::path::PathBuf;

use crate::{
    ledger::Record,
    setup::Program,
    world::{Stat, World},
};

/// The plugin's file in `run/`, if the plugin needs it and it is gone or damaged.
pub fn broken_manifest(world: &World, record: &Record) -> Option<PathBuf> {
    let recorded = record.owned.runner.as_ref()?.manifest;
    let path = world.store.folder.manifest(&record.name);
    let real = world.files.in_real_folder(&path);

    let is_sound = match recorded {
        Some(digest) => world.files.seems_to_hold(&real, &digest).unwrap_or(false),
        None => world.first_value(&real)["format"].is_u64(),
    };
    (!is_sound).then_some(path)
}

/// The user's runner, if the plugin needs it and it is gone or damaged. A project finds its runner on PATH.
pub fn broken_runner(world: &World, record: &Record, running: &Program) -> Option<PathBuf> {
    if world.store.project().is_some() || record.owned.runner.is_none() {
        return None;
    }

    let path = world.store.runner(&record.program);
    let is_sound = match stat_of(world, &path) {
        Some(stat) if stat.size > 0 && stat.may_be_run() => is_whole(world, record, running, &stat),
        _ => false,
    };
    (!is_sound).then_some(path)
}

/// Another version of a program is no damage, so any size will do that some plugin of that program has recorded.
fn is_whole(world: &World, record: &Record, running: &Program, stat: &Stat) -> bool {
    if record.program == running.name {
        if is_runner(world, running) {
            return true;
        }
        if stat_of(world, &running.path).is_some_and(|original| original.size == stat.size) {
            return world.files.hash(&running.path).ok() == world.files.hash(&world.store.runner(&running.name)).ok();
        }
    }

    let has_this_size = |other: &Record| {
        let size = other.owned.runner.as_ref().map(|runner| runner.size);
        other.program == record.program && size.is_some_and(|size| size.is_none_or(|size| size == stat.size))
    };
    has_this_size(record) || world.ledger.all().iter().any(|other| has_this_size(other))
}

/// Whether the runner is a copy of the running program. A copy is given the time of its original.
pub fn is_runner(world: &World, running: &Program) -> bool {
    let Some(copy) = stat_of(world, &world.store.runner(&running.name)) else { return false };
    stat_of(world, &running.path)
        .is_none_or(|original| original.size == copy.size && original.modified == copy.modified)
}

pub fn stat_of(world: &World, path: &std::path::Path) -> Option<Stat> {
    world.files.stat_on_disk(&world.files.real(path)).ok()?
}
