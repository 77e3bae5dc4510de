//! When one version of a plugin takes over from another: what differs, and keeping the old one for a rollback.

use std::rc::Rc;

use tackroom_core::Error;

use crate::{
    commit::Writer,
    job::Job,
    ledger::Record,
    listing::{differences, previous},
    report::{Differences, Notice, PluginReport},
    resolve::{Resolution, Resolved, installed_version, tree_digest},
    setup::{Goal, Intent},
    world::World,
};

pub struct Succession {
    record: Rc<Record>,
    installed: Resolved,
    differences: Differences,
}

/// The plugins that get another version. `world` must not have seen the plan.
pub fn find(world: &World, resolution: &Resolution) -> Vec<Succession> {
    let mut found = Vec::new();
    for (name, granted) in resolution {
        if let Ok(granted) = granted
            && let Some(new) = granted.resolved()
            && let Some(record) = world.ledger.record(name).filter(|record| !record.is_uninstalled())
            && is_another_version(&record, new)
            && let Ok(installed) = installed_version(world, &record)
            // This has the pieces that are switched off too.
            && let Ok(whole) = tackroom_load::load(new.tree.clone(), &new.settings)
        {
            let differences = differences::between((&installed.plugin, &installed.digests), (&whole, &new.digests));
            found.push(Succession { record, installed, differences });
        }
    }
    found
}

fn is_another_version(record: &Record, new: &Resolved) -> bool {
    match &new.digest {
        Some(digest) => *digest != tree_digest::of_record(record),
        None => record
            .resolved
            .files
            .iter()
            .map(|(path, it)| (path, it.hash))
            .ne(new.pristine.iter().map(|(path, it)| (path, it.hash))),
    }
}

/// Before the commit. A rollback keeps nothing, so that a second one changes nothing.
pub fn keep(job: &Job, world: &World, intent: Intent, successions: &[Succession]) -> Result<(), Error> {
    if intent == Intent::Rollback {
        return Ok(());
    }
    let writer = Writer(job.callbacks.fault_hook.as_ref());
    successions.iter().try_for_each(|it| previous::keep(&world.store, writer, &it.record, &it.installed))
}

/// Before the commit too, since after it no record would lead a later run here. `world` shows the plan.
pub fn forget_uninstalled(job: &Job, world: &World, resolution: &Resolution) -> Result<(), Error> {
    for (name, granted) in resolution {
        if granted.as_ref().is_ok_and(|granted| matches!(granted.wish.goal, Goal::TakenOut(_)))
            && world.ledger.record(name).is_none_or(|record| record.is_uninstalled())
        {
            previous::forget(&world.store, Writer(job.callbacks.fault_hook.as_ref()), name)?;
        }
    }
    Ok(())
}

pub fn report(
    intent: Intent,
    resolution: &Resolution,
    successions: &[Succession],
    results: &mut [(String, Result<PluginReport, Error>)],
) {
    for (name, result) in results {
        let Ok(report) = result else { continue };
        let succession = successions.iter().find(|it| it.record.name == *name);
        report.differences = succession.map(|it| it.differences.clone());

        let granted = resolution.iter().find(|(other, _)| other == name).and_then(|(_, it)| it.as_ref().ok());
        if matches!(intent, Intent::Update | Intent::Rollback)
            && let Some(granted) = granted.filter(|granted| granted.wish.choices.held)
        {
            let scope = if report.scope == "project" { " --project" } else { "" };
            let fix = format!("to move it again, run `{} update {name}{scope}`", granted.wish.program);
            report.warnings.push(Notice::new("it is held at this version, since it was rolled back", fix));
        }
    }
}
