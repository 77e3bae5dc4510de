//! The files of a source that are no part of the plugin: our own output, what git ignores, and what nothing can reach.

use std::{collections::BTreeSet, path::Path};

use tackroom_core::{
    Error, ErrorKind,
    plugin::{Content, Plugin, Tree},
};
use tackroom_load::{
    Settings, drop_unneeded,
    source::{Git, ignored_files},
};

use crate::{
    config::{Action, Editing, Op, Task},
    ledger::Identity,
    world::World,
};

/// How many files a warning names.
const MAX_NAMED: usize = 5;

/// Gives a source that holds a harness's folder, such as the project itself, as it would be without us.
pub fn own_output(world: &World, folder: &Path, tree: &mut Tree) {
    let ours = world.files.real(&world.store.folder.0);
    if !world.ledger.index().has_claims_below(folder) && !ours.starts_with(folder) {
        return;
    }

    tree.retain(|_, file| {
        let Content::Disk(path) = &file.content else { return true };
        let real = world.files.real(path);
        let is_claimed = !world.ledger.index().holders(&Identity::of_file(&real)).is_empty();
        if is_claimed || real.starts_with(&ours) {
            return false;
        }

        match without_our_entries(world, &real) {
            Some(Some(bytes)) => {
                file.size = bytes.len() as u64;
                file.content = Content::Bytes(bytes.into());
                true
            }
            Some(None) => false,
            None => true,
        }
    });
}

/// What an uninstall of every plugin would leave of a shared file. None if we have nothing in it.
fn without_our_entries(world: &World, real: &Path) -> Option<Option<Vec<u8>>> {
    let index = world.ledger.index();
    let mut tasks = Vec::new();
    for plugin in index.tenants(real) {
        let mut task = Task { plugin: plugin.clone(), ..Task::default() };
        for (_, claim) in index.located(plugin)?.claims().filter(|(identity, _)| identity.real == real) {
            let action = claim.displaced.clone().map_or(Action::Remove, Action::Restore);
            task.ops.push(Op { holds: claim.holds.clone(), action });
        }
        tasks.push(task);
    }
    tasks.last_mut()?.drops_seeds = true;

    let before = world.files.read_on_disk(real).ok()?;
    let editing = Editing::replay(before.as_deref(), tasks[0].format(), &index.additions(real), &tasks);
    Some(editing.and_then(Editing::finish).ok()?.bytes)
}

/// Keeps what the source's repository ignores out of a project, where git would commit it. Warns of what has to go in.
pub fn ignored(folder: &Path, tree: &mut Tree, settings: &Settings, git: &Git) -> Result<Option<Error>, Error> {
    let ignored = ignored_files(folder, tree, git);
    let mut needed = drop_unneeded(tree, settings, &ignored)?;
    if needed.is_empty() {
        return Ok(None);
    }

    let more = needed.len().saturating_sub(MAX_NAMED);
    needed.truncate(MAX_NAMED);
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    let message = format!(
        "a piece needs {}{rest}, which the source's repository ignores; the project now has a copy",
        needed.join(", ")
    );
    Ok(Some(Error::new(ErrorKind::Plugin, message).with_hint("check for secrets before you commit")))
}

/// The files that can go if nothing names them. There are none where a piece can reach the plugin's root.
pub fn spare_files(plugin: &Plugin) -> BTreeSet<String> {
    let mut spare = BTreeSet::new();
    let prompts = || plugin.commands.iter().chain(&plugin.subagents).chain(&plugin.skills);

    let runs_programs = !plugin.hooks.is_empty()
        || !plugin.hook_extras.is_empty()
        || !plugin.servers.is_empty()
        || !plugin.native_parts.is_empty()
        || plugin.status_line.is_some();
    let mut texts = prompts().map(|prompt| &prompt.body).chain(&plugin.instructions);
    if runs_programs || texts.any(|text| text.contains("PLUGIN_ROOT")) {
        return spare;
    }

    let mains: BTreeSet<&str> = prompts().filter_map(|prompt| prompt.file.as_deref()).collect();
    for path in plugin.files.keys() {
        if !mains.contains(path.as_str()) && !is_in_a_skill(path, &mains) && !is_always_kept(path) {
            spare.insert(path.clone());
        }
    }
    spare
}

fn is_in_a_skill(path: &str, mains: &BTreeSet<&str>) -> bool {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]).chain([""]);
    folders.any(|folder| mains.contains(format!("{folder}SKILL.md").as_str()))
}

/// A licence goes with every copy, and `bin/` is on the PATH of the agent's shell.
fn is_always_kept(path: &str) -> bool {
    let name = path.to_ascii_uppercase();
    path.starts_with("bin/") || ["LICENSE", "LICENCE", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start))
}
