//! The wish that an entry of the manifest stands for.

use std::collections::BTreeSet;

use tackroom_core::{Error, ErrorKind};
use tackroom_load::{all_pieces, choice};
use tackroom_manifest::{Entry, Manifest};

use super::wishes::leeway_of;
use crate::{
    job::Job,
    listing::entries,
    resolve::installed_version,
    setup::{Agreement, Goal, Leeway, Package, Shaping, Source, Wish},
    world::World,
};

/// A plugin as its entry has it: from `package`, or with none from our copy.
pub fn wish(
    job: &Job,
    world: &World,
    manifest: &Manifest,
    (name, entry): (&str, &Entry),
    package: Option<Package>,
) -> Result<Wish, Error> {
    let record = world.ledger.record(name);
    if let Some(other) = record.as_ref().filter(|it| it.program != job.program.name && !it.is_uninstalled()) {
        let message = format!("a plugin named `{name}` was installed by the program `{}`", other.program);
        return Err(Error::new(ErrorKind::NameTaken, message).with_hint("give the manifest's entry another name"));
    }

    let mut shaping = Shaping { pick: entry.pick.clone(), skip: entry.skip.clone(), ..Shaping::default() };
    shaping.give(&entry.options);
    shaping.rename = match &package {
        Some(package) => (package.name()? != name).then(|| name.to_owned()),
        None => record.and_then(|record| record.chosen.settings.rename.clone()),
    };

    let mut choices = entries::choices(manifest, entry);
    if choices.disabled.iter().any(|typed| !typed.contains('/') || typed.ends_with('*')) {
        let mut pieces = pieces_of(world, name, package.as_ref())?;
        pieces.retain(|piece| choices.disabled.iter().any(|typed| choice::means(typed, piece)));
        choices.disabled = pieces;
    }

    let mut leeway = Leeway { restored: job.selection.clone(), ..leeway_of(job) };
    if world.store.project().is_some() {
        entries::assume(&mut leeway.assumed, choices.harnesses.iter().flatten());
        leeway.agreement = Agreement::ForAnySource;
        leeway.adopts = package.is_some();
    }

    let source = package.map_or(Source::Copy, |package| Source::Package(Box::new(package)));
    Ok(Wish { goal: Goal::Installed(source), choices, shaping, program: job.program.name.clone(), leeway })
}

pub fn pieces_of(world: &World, name: &str, package: Option<&Package>) -> Result<BTreeSet<String>, Error> {
    match package {
        Some(package) => all_pieces(&package.tree, &package.settings),
        None => Ok(choice::pieces(&installed_version(world, &*world.ledger.installed(name)?)?.plugin)),
    }
}
