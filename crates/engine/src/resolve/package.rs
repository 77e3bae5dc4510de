//! Loads a new version of a plugin, and refuses it unless it is whole.

use std::{collections::BTreeSet, path::PathBuf};

use tackroom_core::{
    Error, ErrorKind,
    plugin::{Content, Plugin, Tree},
};
use tackroom_load::{
    Settings, choice, drop_unneeded, lean, refused_options,
    source::{Git, Place},
};

use super::{origin, resolved::Resolved, trim};
use crate::{
    ledger::Record,
    setup::{Package, Shaping},
    world::World,
};

pub fn load(
    world: &World,
    package: &Package,
    shaping: &Shaping,
    record: Option<&Record>,
    git: &Git,
) -> Result<Resolved, Error> {
    if let (Some(Place::Harness(id)), None) = (package.origin.as_ref().map(|origin| &origin.place), &package.reading) {
        let name = shaping.rename.as_ref().unwrap_or(&package.settings.fallback_name);
        return load(world, &imported(world, id, name)?, shaping, record, git);
    }

    let mut tree = package.tree.clone();
    let settings = shaping.applied_to(&package.settings);
    let mut warnings = Vec::new();

    let folder = local_folder(world, package);
    if let Some(folder) = &folder {
        trim::own_output(world, folder, &mut tree);
    }
    check_remembered_options(&tree, &settings, shaping)?;
    if let Some(folder) = &folder
        && world.store.project().is_some()
    {
        warnings.extend(trim::ignored(folder, &mut tree, &settings, git)?);
    }

    let mut resolved = load_lean(tree, settings, world.store.project().is_some())?;
    resolved.plugin.problems.extend(package.problems.iter().cloned());
    resolved.origin = package.origin.as_ref().and_then(|origin| origin::portable(world, origin));
    resolved.folder = folder;
    resolved.commit.clone_from(&package.commit);
    resolved.checkout.clone_from(&package.checkout);
    resolved.reading.clone_from(&package.reading);
    resolved.warnings = warnings;
    resolved.hash(record)?;
    Ok(resolved)
}

#[cfg(feature = "import")]
use super::import::package as imported;

#[cfg(not(feature = "import"))]
fn imported(_: &World, id: &str, _: &str) -> Result<Package, Error> {
    let error = Error::new(ErrorKind::Source, format!("this program cannot read the set-up of `{id}`"));
    Err(error.with_hint("use the `tackroom` command, or turn on the `import` feature"))
}

/// The real folder that a package's paths start from, unless it was fetched. An entry's is below its marketplace's.
pub fn local_folder(world: &World, package: &Package) -> Option<PathBuf> {
    let is_loose = package.origin.as_ref().is_some_and(|origin| matches!(origin.place, Place::Harness(_)));
    if is_loose || package.commit.is_some() || package.is_kept {
        return None;
    }

    for (relative, file) in &package.tree {
        if let Content::Disk(path) = &file.content
            && path.ends_with(relative)
        {
            return Some(world.files.real(path.ancestors().nth(relative.split('/').count())?));
        }
    }
    None
}

/// Loads the plugin without the files that none of its pieces can reach.
fn load_lean(mut tree: Tree, settings: Settings, is_for_project: bool) -> Result<Resolved, Error> {
    let whole = Resolved::load(tree.clone(), settings.clone())?;
    let spare = trim::spare_files(&whole.plugin);
    let has_dropped = drop_unneeded(&mut tree, &settings, &spare)?.len() < spare.len();

    // A project may commit every file several times over.
    let for_makers = if is_for_project { lean::spare_files(&whole.plugin) } else { BTreeSet::new() };
    if !has_dropped && for_makers.is_empty() {
        return Ok(whole);
    }

    tree.retain(|path, _| whole.tree.contains_key(path) && !for_makers.contains(path));
    match Resolved::load(tree, settings) {
        // Our copy has to load as the source does.
        Ok(mut lean) if choice::pieces(&lean.plugin) == choice::pieces(&whole.plugin) => {
            lean.plugin.problems = whole.plugin.problems;
            Ok(lean)
        }
        _ => Ok(whole),
    }
}

/// A value that the user once gave must not fall back to a default unsaid.
fn check_remembered_options(tree: &Tree, settings: &Settings, shaping: &Shaping) -> Result<(), Error> {
    if shaping.options.keys().all(|key| shaping.given.contains(key)) {
        return Ok(());
    }

    let refused = refused_options(tree, settings)?;
    let Some((key, cause)) = refused.iter().find(|(key, _)| !shaping.given.contains(*key)) else { return Ok(()) };
    let message = format!("the new version does not take what you set for `{key}`: {}", cause.message());
    Err(Error::new(ErrorKind::Plugin, format!("{message}; the installed version stays"))
        .with_hint(format!("give another value with `--set {key}=VALUE`, or forget it with `--force`")))
}

/// The remembered options that a package does not take.
pub fn refused_keys(package: &Package, shaping: &Shaping) -> BTreeSet<String> {
    let refused = refused_options(&package.tree, &shaping.applied_to(&package.settings)).unwrap_or_default();
    refused.into_keys().filter(|key| !shaping.given.contains(key)).collect()
}

/// Refuses a version in which a new fault costs something that works in the installed one.
pub fn check_whole(new: &Plugin, installed: &Plugin) -> Result<(), Error> {
    let was_there = |file: &str, message: &str| {
        installed.problems.iter().any(|old| old.fault && old.file == file && old.message == message)
    };
    let new_fault = new.problems.iter().find(|problem| problem.fault && !was_there(&problem.file, &problem.message));
    let Some(fault) = new_fault else { return Ok(()) };

    let loses_a_piece = !choice::pieces(installed).is_subset(&choice::pieces(new));
    if !loses_a_piece && new.hooks.len() >= installed.hooks.len() {
        return Ok(());
    }

    let line = fault.line.map(|line| format!(":{line}")).unwrap_or_default();
    let message = format!("the new version of `{}` is broken: {}{line}: {}", new.name, fault.file, fault.message);
    Err(Error::new(ErrorKind::Plugin, format!("{message}; the installed version stays"))
        .with_hint(format!("{}; or take the rest of the new version with `--force`", fault.fix)))
}
