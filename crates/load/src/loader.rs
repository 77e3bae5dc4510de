//! Turns a tree into a [`Plugin`]. Each submodule reads one kind of part, and none of them imports this one.

mod agent_plugins;
mod extras;
mod fields;
mod formats;
mod hooks;
mod launch;
mod layouts;
mod manifest;
mod options;
mod others;
mod permissions;
mod programs;
mod prompts;
mod reader;
mod rules;
mod servers;
mod skills;

use std::collections::{BTreeMap, BTreeSet};

use tackroom_core::{
    Error, ErrorKind,
    plugin::{Plugin, Problem, Tree},
};

pub(crate) use self::{
    formats::manifest_files,
    layouts::{AGENT_NOTES, skills_by_name},
    manifest::has_manifest,
    reader::CLAUDE_MANIFEST,
};
use self::{manifest::Manifest, reader::Loader};
use crate::{Settings, choice, marketplace, reach};

/// Reads a tree in any of the formats and layouts of `docs/plugins.md`, or in several at once.
///
/// A broken piece is skipped alone and becomes one of [`Plugin::problems`]. It is an error if the manifest or the
/// settings are unusable, a limit is passed, or nothing is left to install.
///
/// Only the chosen pieces are loaded, and [`Plugin::files`] lacks the files of the others. Loading those files again
/// with the same settings gives the same plugin.
pub fn load(tree: Tree, settings: &Settings) -> Result<Plugin, Error> {
    let mut plugin = read_chosen(tree, settings)?;
    plugin.uses = crate::uses::find(&plugin);
    plugin.side_texts = crate::uses::side_texts(&plugin);

    if !is_empty(&plugin) || settings.may_be_empty {
        Ok(plugin)
    } else if settings.has_choice() {
        let error = Error::new(ErrorKind::Usage, format!("`{}` has none of the chosen pieces", plugin.name));
        Err(error.with_hint("install it with another `--pick` or `--skip`"))
    } else {
        Err(nothing_to_install(&plugin))
    }
}

fn read_chosen(mut tree: Tree, settings: &Settings) -> Result<Plugin, Error> {
    if !settings.has_choice() {
        return assemble(tree, settings);
    }
    // A later load sees only the files that are left, so this one reads again until no more of them go.
    loop {
        let before: Vec<String> = tree.keys().cloned().collect();
        let Loader { mut plugin, read_files, .. } = read_all(tree, settings)?;
        choice::apply(&mut plugin, settings, &read_files);
        if plugin.files.keys().eq(&before) {
            return Ok(plugin);
        }
        tree = plugin.files;
    }
}

/// Every piece that there is to choose from, as `SURFACE/NAME`. It takes no options, even where some are required.
///
/// A skill is listed under its folder's name and under its own, and also if the tree's layout leaves it out.
pub fn all_pieces(tree: &Tree, settings: &Settings) -> Result<BTreeSet<String>, Error> {
    let mut whole = Settings { is_preview: true, ..settings.clone() };
    whole.options.clear();
    whole.pick = None;
    whole.skip.clear();

    let loader = read_all(tree.clone(), &whole)?;
    let mut pieces = choice::pieces(&loader.plugin);
    let own_names = loader.plugin.skills.iter().filter_map(choice::own_name);
    let other_names = own_names.chain(loader.passed_over.values().map(String::as_str));
    pieces.extend(other_names.map(|name| format!("skills/{name}")));
    Ok(pieces)
}

/// Each key of [`Settings::options`] that [`load`] would refuse, with the reason.
pub fn refused_options(tree: &Tree, settings: &Settings) -> Result<BTreeMap<String, Error>, Error> {
    let mut loader = Loader::new(tree.clone(), settings)?;
    let manifest = loader.manifest(settings)?;
    Ok(loader.refused_options(&manifest, &settings.options))
}

/// Takes the files of `spare` that no chosen piece needs out of `tree`, and gives those that had to stay.
pub fn drop_unneeded(tree: &mut Tree, settings: &Settings, spare: &BTreeSet<String>) -> Result<Vec<String>, Error> {
    if spare.is_empty() {
        return Ok(Vec::new());
    }
    let Loader { mut plugin, read_files, .. } = read_all(tree.clone(), settings)?;
    choice::apply(&mut plugin, settings, &read_files);
    let mut needed = reach::needed_files(&plugin, spare);
    needed.extend(read_files.into_iter().filter(|path| plugin.files.contains_key(path)));

    tree.retain(|path, _| !spare.contains(path) || needed.contains(path));
    Ok(spare.intersection(&needed).cloned().collect())
}

/// The name that [`load`] would give the plugin. It takes no options, even where some are required.
pub fn name(tree: &Tree, settings: &Settings) -> Result<String, Error> {
    Ok(peek(tree, settings)?.0)
}

/// Whether the plugin declares a `userConfig`.
pub fn has_options(tree: &Tree, settings: &Settings) -> Result<bool, Error> {
    Ok(peek(tree, settings)?.1)
}

fn peek(tree: &Tree, settings: &Settings) -> Result<(String, bool), Error> {
    let mut loader = Loader::new(tree.clone(), settings)?;
    let has_options = loader.manifest(settings)?.values("userConfig").next().is_some();
    Ok((loader.plugin.name, has_options))
}

/// As [`load`], but an empty plugin is no error.
pub(crate) fn assemble(tree: Tree, settings: &Settings) -> Result<Plugin, Error> {
    Ok(read_all(tree, settings)?.plugin)
}

fn read_all(tree: Tree, settings: &Settings) -> Result<Loader, Error> {
    let mut loader = Loader::new(tree, settings)?;
    let manifest = loader.manifest(settings)?;
    loader.options(&manifest, settings)?;
    loader.other_hooks(&manifest)?;

    // A file is read once and a name is given once, so the format that goes first decides how.
    if manifest.has_own {
        read_own_format(&mut loader, &manifest)?;
        loader.other_formats(&manifest)?;
    } else {
        loader.other_formats(&manifest)?;
        read_own_format(&mut loader, &manifest)?;
    }
    loader.skills(&manifest)?;
    loader.own_manifest()?;
    loader.finish_other_formats(&manifest)?;
    loader.loose_prompts(&manifest)?;
    loader.drop_passed_over(&manifest);
    loader.native_parts()?;
    loader.mark_programs();

    // Filling in options may have passed the limit since the last file was read.
    loader.count_text(0)?;
    Ok(loader)
}

fn read_own_format(loader: &mut Loader, manifest: &Manifest) -> Result<(), Error> {
    loader.earlier = choice::pieces(&loader.plugin);
    loader.servers(manifest)?;
    if manifest.is_portable {
        loader.portable_servers()?;
    }
    loader.hooks(manifest)?;
    loader.commands(manifest)?;
    loader.subagents(manifest)
}

pub(crate) fn is_empty(plugin: &Plugin) -> bool {
    let prompts = plugin.commands.len() + plugin.subagents.len() + plugin.skills.len();
    prompts + plugin.servers.len() + plugin.hooks.len() + plugin.native_parts.len() == 0
        && plugin.instructions.is_none()
        && plugin.foreign.hooks.is_empty()
        && plugin.status_line.is_none()
        && plugin.permissions.is_empty()
        && plugin.rules.is_empty()
}

fn nothing_to_install(plugin: &Plugin) -> Error {
    let error = |why: &str| Error::new(ErrorKind::Plugin, format!("`{}` has nothing to install: {why}", plugin.name));
    let fault = plugin.problems.iter().find(|problem| problem.fault);
    let is_about_a_part =
        |problem: &&Problem| manifest_files().any(|file| file == problem.file) || problem.file.ends_with("SKILL.md");
    if let Some(fault) = fault.or_else(|| plugin.problems.iter().find(is_about_a_part)) {
        let line = fault.line.map(|line| format!(":{line}")).unwrap_or_default();
        error(&format!("{}{line}: {}", fault.file, fault.message)).with_hint(&fault.fix)
    } else if plugin.files.contains_key(marketplace::FILE) {
        error("the folder is a marketplace").with_hint("choose one of its plugins with NAME@SOURCE")
    } else {
        let looked_for = "no SKILL.md, subagent, command, server, hook or instructions";
        error(&format!("it has {looked_for}; it holds {}", top_names(&plugin.files))).with_hint(
            "name the folder that holds a manifest, `skills/`, `commands/`, `agents/`, `hooks/` or `.mcp.json`",
        )
    }
}

fn top_names(files: &Tree) -> String {
    const SHOWN: usize = 8;
    let names: BTreeSet<&str> = files.keys().filter_map(|path| path.split_inclusive('/').next()).collect();
    let shown = names.iter().take(SHOWN).copied().collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "no file".to_owned(),
        1..=SHOWN => shown,
        count => format!("{shown} and {} more", count - SHOWN),
    }
}
