//! Uninstall: a set-up without the plugin, or without some of its harnesses or surfaces. The ledger alone is enough.

use tackroom_core::{Error, ErrorKind};
use tackroom_load::source::Request;

use super::wishes::{for_each, gather_asked, leeway_of, remembered};
use crate::{
    commit::{self, Writer},
    job::Job,
    ledger::{Record, harness_of},
    paths::is_plain_name,
    pipeline,
    report::{Report, Verb},
    resolve::installed_from,
    setup::{Goal, Intent, Wish},
    world::World,
};

/// Takes plugins out of the job's harnesses and surfaces; by default out of all. With no name, every plugin goes.
/// A name can also be the source that `install` was given.
pub fn uninstall(job: &Job, names: Option<&[&str]>) -> Result<Report, Error> {
    let results = pipeline::change(job, Intent::Uninstall, &|world| {
        let names = match names {
            Some(typed) => plugins_meant(job, world, typed),
            None => world.ledger.names_and_strays(),
        };
        Ok(for_each(world, names, |record| Ok(wish(job, record))))
    })?;

    for (name, result) in &results {
        if !job.dry_run && result.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotInstalled) {
            clear_traces(job, name)?;
        }
    }
    gather_asked(job, Verb::Uninstall, names.map_or(0, <[_]>::len), results)
}

fn plugins_meant(job: &Job, world: &World, typed: &[&str]) -> Vec<String> {
    let mut names = Vec::new();
    for text in typed {
        let mut meant = Vec::new();
        if world.ledger.get(text).is_none()
            && let Ok(request) = Request::parse_on(text, &job.host)
        {
            meant = installed_from(world, &request);
        }
        if meant.is_empty() {
            meant.push((*text).to_owned());
        }
        meant.retain(|name| !names.contains(name));
        names.extend(meant);
    }
    names
}

/// What is taken out is remembered, so that no update or heal brings it back.
fn wish(job: &Job, record: &Record) -> Wish {
    let selection = &job.selection;
    let mut wish = remembered(record, Goal::TakenOut(selection.clone()));
    wish.leeway = leeway_of(job);

    match (&selection.surfaces, &selection.harnesses) {
        (Some(gone), _) => wish.choices.drop_surfaces(selection, gone),
        (None, Some(named)) => wish.choices.without.extend(named.iter().map(|id| (*id).to_owned())),
        (None, None) => {
            let members = record.owned.harnesses.keys().map(|owner| harness_of(owner));
            wish.choices.without.extend(members.filter(|id| tackroom_core::backend(id).is_some()).map(str::to_owned));
        }
    }
    wish
}

/// Removes what is left of a plugin without a record: its data, and what a run killed at its very start or end left.
fn clear_traces(job: &Job, name: &str) -> Result<(), Error> {
    let store = pipeline::open_unread(job)?.store;
    let _lock = commit::lock(&store, &job.callbacks, job.lock_patience)?;
    let world = pipeline::open_unread(job)?;

    commit::recover(&world, Writer(None))?;
    if job.purge && is_plain_name(name) && world.ledger.get(name).is_none() {
        Writer(None).remove_all(&store.folder.data(name))?;
    }
    commit::tidy(&store);
    Ok(())
}
