//! The files that a plan changes, and for a dry run how.

use std::{path::Path, time::Duration};

use tackroom_core::plugin::Content;

use crate::{
    plan::{FileAction, FileChange, Plan, PluginPlan},
    report::{Change, ChangeAction},
    world::{ConfigEdit, World, slice},
};

/// A plugin's own files above this size are not shown.
const MAX_SHOWN_BYTES: u64 = 256 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Paths,
    /// Only while the disk is as the plan found it.
    Diffs,
}

/// A shared file has one diff for the whole run. It is listed with the first plugin that edits the file.
pub fn changes(world: &World, plan: &Plan, plugin: &PluginPlan, detail: Detail) -> Vec<Change> {
    let mut changes = Vec::new();
    for edit in plan.configs.iter().filter(|edit| edit.changes_bytes()) {
        match edit.tasks.iter().position(|task| task.plugin == plugin.name) {
            Some(0) => changes.push(of_config(edit, detail)),
            Some(_) => changes.push(Change { path: edit.path.clone(), action: ChangeAction::Modify, diff: None }),
            None => {}
        }
    }
    for change in &plugin.files {
        changes.push(of_file(world, change, detail));
    }

    changes.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    changes
}

fn of_config(edit: &ConfigEdit, detail: Detail) -> Change {
    let before = slice(&edit.before);
    let after = edit.after.as_ref().ok().and_then(|(bytes, _)| slice(bytes));
    let action = match (before, after) {
        (None, _) => ChangeAction::Create,
        (_, None) => ChangeAction::Remove,
        _ => ChangeAction::Modify,
    };

    let mut change = Change { path: edit.path.clone(), action, diff: None };
    if detail == Detail::Diffs {
        change.diff = Some(diff(Some(before.unwrap_or_default()), Some(after.unwrap_or_default())));
    }
    change
}

fn of_file(world: &World, change: &FileChange, detail: Detail) -> Change {
    let action = match change.action {
        FileAction::Create(..) => ChangeAction::Create,
        FileAction::Replace(..) | FileAction::PutBack(..) => ChangeAction::Modify,
        FileAction::Remove => ChangeAction::Remove,
    };
    if detail == Detail::Paths {
        return Change { path: change.path.clone(), action, diff: None };
    }

    let after = match &change.action {
        FileAction::Create(_, digest) | FileAction::Replace(_, digest) if digest.size > MAX_SHOWN_BYTES => None,
        FileAction::Create(content, _) | FileAction::Replace(content, _) => match content {
            Content::Bytes(bytes) => Some(bytes.to_vec()),
            Content::Disk(source) => shown_bytes(world, source),
        },
        FileAction::PutBack(text, _) => Some(text.clone().into_bytes()),
        FileAction::Remove => Some(Vec::new()),
    };
    let before = shown_bytes(world, &change.path);
    Change { path: change.path.clone(), action, diff: Some(diff(before.as_deref(), after.as_deref())) }
}

/// None for a file that is large, or that only its owner may read: a dry run's output gets pasted around.
fn shown_bytes(world: &World, path: &Path) -> Option<Vec<u8>> {
    let Ok(Some(stat)) = world.files.stat_on_disk(&world.files.real(path)) else { return Some(Vec::new()) };
    let is_private = stat.mode.is_some_and(|mode| mode & 0o044 == 0);
    if stat.size > MAX_SHOWN_BYTES || is_private {
        return None;
    }
    Some(world.files.read_on_disk(path).ok().flatten().unwrap_or_default())
}

/// A unified diff without context: the lines around ours are the user's, and may hold secrets.
pub fn diff(before: Option<&[u8]>, after: Option<&[u8]>) -> String {
    let (Some(Ok(before)), Some(Ok(after))) = (before.map(str::from_utf8), after.map(str::from_utf8)) else {
        return "(binary, large or private)\n".to_owned();
    };
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(5)).diff_lines(before, after);
    diff.unified_diff().context_radius(0).to_string()
}
