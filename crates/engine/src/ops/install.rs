//! Install: the one verb that brings a plugin in, and that chooses its harnesses, surfaces and pieces anew.

use std::collections::BTreeSet;

use tackroom_core::{Error, ErrorKind, View, backends};
use tackroom_load::{all_pieces, choice, source::Place};

use super::wishes::{for_each, gather, gather_asked, leeway_of, named_or_living, remembered};
use crate::{
    job::{Job, Picks},
    ledger::{Record, Stored},
    pipeline,
    report::{Report, Verb},
    resolve::Namer,
    setup::{Choices, Goal, Intent, Leeway, Package, Setup, Shaping, Source, Wish},
    targets::Harnesses,
    world::World,
};

/// Installs each package, or brings it up to date if it is installed.
pub fn install(job: &Job, packages: &[Package]) -> Result<Report, Error> {
    check_picks(&job.picks, packages)?;
    let results = pipeline::change(job, Intent::Install, &|world| Ok(setup(job, world, packages)))?;
    gather_asked(job, Verb::Install, packages.len(), results)
}

fn setup(job: &Job, world: &World, packages: &[Package]) -> Setup {
    let mut setup = Setup::default();
    let mut namer = Namer::new(world, &job.program.name, job.force);
    let roots = harness_roots(world);

    for package in packages {
        let named = check_source(world, &roots, package).and_then(|()| namer.name(package, job.picks.name.as_deref()));
        setup.wishes.push(match named {
            Ok(name) => (name.clone(), wish(job, world, package, &name)),
            Err(error) => (package.settings.fallback_name.clone(), Err(error)),
        });
    }
    setup
}

fn wish(job: &Job, world: &World, package: &Package, name: &str) -> Result<Wish, Error> {
    let stored = world.ledger.get(name);
    if let Some(Stored::TooNew(error, _)) = stored {
        return Err(error);
    }
    let record = stored.as_ref().and_then(Stored::claimant);

    let mut shaping = record.map(|record| Shaping::remembered(&record.chosen.settings)).unwrap_or_default();
    shaping.give(&job.options);
    shaping.rename = (package.name()? != name).then(|| name.to_owned());
    choose_pieces(job, package, &mut shaping)?;

    Ok(Wish {
        goal: Goal::Installed(Source::Package(Box::new(package.clone()))),
        choices: choices(job, record.map(AsRef::as_ref)),
        shaping,
        program: job.program.name.clone(),
        leeway: Leeway { restored: job.selection.clone(), ..leeway_of(job) },
    })
}

/// A first install, and one that names no harness, choose everything anew. Naming harnesses adds those.
fn choices(job: &Job, record: Option<&Record>) -> Choices {
    let installed = record.filter(|record| !record.is_uninstalled() && !record.owned.harnesses.is_empty());
    let mut choices = installed.map(|record| record.chosen.choices.clone()).unwrap_or_default();

    match &job.selection.harnesses {
        Some(named) if installed.is_some() => {
            for id in named {
                choices.admit(id);
                choices.limit(id, &job.selection);
            }
        }
        _ => choices.choose(&job.selection),
    }
    choices.held = false;
    choices.without.extend(job.picks.except.iter().map(|id| (*id).to_owned()));
    choices
}

/// The same goes for pieces, but an install that only adds a harness keeps those that were picked.
fn choose_pieces(job: &Job, package: &Package, shaping: &mut Shaping) -> Result<(), Error> {
    let Picks { pick, skip, .. } = &job.picks;
    if pick.is_none() && skip.is_empty() {
        if job.selection.harnesses.is_none() {
            shaping.pick.clone_from(&package.settings.pick);
            shaping.skip.clone_from(&package.settings.skip);
        }
        return Ok(());
    }

    // With several plugins, a name has to fit only one of them.
    let pieces = all_pieces(&package.tree, &package.settings)?;
    let exact = |typed: &[String]| -> Result<BTreeSet<String>, Error> {
        let meant = typed.iter().filter(|typed| pieces.iter().any(|piece| choice::means(typed, piece)));
        meant.map(|typed| choice::exact_piece(typed, &pieces)).collect()
    };
    shaping.pick = pick.as_deref().map(exact).transpose()?;
    shaping.skip = exact(skip)?;
    Ok(())
}

/// Refuses a piece that none of the packages has, and one name for several.
fn check_picks(picks: &Picks, packages: &[Package]) -> Result<(), Error> {
    if picks.name.is_some() && packages.len() > 1 {
        let error = Error::new(ErrorKind::Usage, "`--as` names one plugin, and several are being installed");
        return Err(error.with_hint("install that one by itself"));
    }

    let typed: Vec<&String> = picks.pick.iter().flatten().chain(&picks.skip).collect();
    if typed.is_empty() {
        return Ok(());
    }
    let mut pieces = BTreeSet::new();
    for package in packages {
        pieces.extend(all_pieces(&package.tree, &package.settings)?);
    }
    for typed in typed.into_iter().filter(|typed| !pieces.iter().any(|piece| choice::means(typed, piece))) {
        choice::exact_piece(typed, &pieces)?;
    }
    Ok(())
}

/// The user's folders of all harnesses, each with its harness.
fn harness_roots(world: &World) -> Vec<(&'static tackroom_core::Info, std::path::PathBuf)> {
    let cx = world.context();
    let mut roots = Vec::new();
    for info in backends().iter().map(|backend| backend.info()) {
        for root in info.roots.iter().map(|root| root.at("")).filter(|root| !root.in_project()) {
            roots.push((info, world.real(&root.resolve(&cx))));
        }
    }
    roots.retain(|(_, root)| world.exists(root));
    roots
}

/// A harness's own folder holds its login and its history, which no plugin may take along.
fn check_source(
    world: &World,
    roots: &[(&'static tackroom_core::Info, std::path::PathBuf)],
    package: &Package,
) -> Result<(), Error> {
    let Some(origin) = &package.origin else { return Ok(()) };
    let Place::Folder(folder) = &origin.place else { return Ok(()) };
    let folder = world.real(&crate::paths::below(folder, origin.subfolder.as_deref().unwrap_or_default()));

    let exact = roots.iter().find(|(_, root)| *root == folder);
    let Some((info, root)) = exact.or_else(|| roots.iter().find(|(_, root)| root.starts_with(&folder))) else {
        return Ok(());
    };
    let message =
        format!("{} is {}'s own folder, with its login and history, and no plugin", root.display(), info.name);
    Err(Error::new(ErrorKind::Usage, message)
        .with_hint(format!("to bring that set-up to other agents, run `tackroom import {}`", info.id)))
}

/// Installs what the ledger already lists, from our copies alone: for a fresh clone of a project.
pub fn restore(job: &Job) -> Result<Report, Error> {
    let results = pipeline::change(job, Intent::Upkeep, &|world| {
        let here = harnesses_here(job, world);
        Ok(for_each(world, named_or_living(world, None), |record| Ok(restored(job, record, &here))))
    })?;

    if results.is_empty() {
        let error = Error::new(ErrorKind::Usage, format!("no plugin is recorded at {} scope", job.scope.as_str()));
        return Err(error.with_hint("name a source to install"));
    }
    Ok(gather(job, Verb::Install, results))
}

fn restored(job: &Job, record: &Record, here: &[&'static str]) -> Wish {
    let mut wish = remembered(record, Goal::Installed(Source::Copy));
    wish.shaping.give(&job.options);
    wish.leeway = Leeway { restored: job.selection.clone(), ..leeway_of(job) };

    // Whoever installed it chose among their own harnesses, not against a teammate's.
    if let Some(chosen) = &mut wish.choices.harnesses {
        chosen.extend(here.iter().map(|id| (*id).to_owned()));
    }
    for id in job.selection.harnesses.iter().flatten() {
        wish.choices.admit(id);
    }
    if job.selection.surfaces.is_some() {
        for id in job.selection.harnesses.as_deref().unwrap_or(here) {
            wish.choices.limit(id, &job.selection);
        }
    }
    wish
}

/// The job's harnesses that are detected and serve its scope.
fn harnesses_here(job: &Job, world: &World) -> Vec<&'static str> {
    let cx = world.context();
    let harnesses = Harnesses::new(&job.program.name, false);
    let here = backends().iter().filter(|it| it.layout(&cx).is_ok() && harnesses.is_detected(**it, &cx));
    here.map(|backend| backend.info().id).filter(|id| job.selection.covers(id)).collect()
}
