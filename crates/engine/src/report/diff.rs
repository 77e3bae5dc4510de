//! The files that a plan changes, and for a dry run how.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    time::Duration,
};

use foldhash::HashMap;
use tackroom_core::plugin::Content;

use super::{Change, ChangeAction};
use crate::{disk, job::Differ, plan::Plan};

/// A plugin's own files above this size are not shown.
const MAX_SHOWN_BYTES: u64 = 256 * 1024;

/// A unified diff without context: the lines around ours are the user's, and may hold secrets.
pub fn unified(before: &str, after: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(5)).diff_lines(before, after);
    diff.unified_diff().context_radius(0).to_string()
}

fn bytes_of(content: &Content, size: u64) -> Option<Cow<'_, [u8]>> {
    match content {
        _ if size > MAX_SHOWN_BYTES => None,
        Content::Bytes(bytes) => Some(Cow::Borrowed(bytes)),
        Content::Disk(path) => disk::read(path).ok()?.map(Cow::Owned),
    }
}

/// Must be called before the plan is carried out.
pub fn changes(plan: &Plan, differ: Option<Differ>) -> Vec<Change> {
    let diff = |before: Option<&[u8]>, after: Option<&[u8]>| {
        let texts =
            before.and_then(|bytes| str::from_utf8(bytes).ok()).zip(after.and_then(|bytes| str::from_utf8(bytes).ok()));
        differ.map(|differ| {
            texts.map_or_else(|| "(binary or large)\n".to_owned(), |(before, after)| differ(before, after))
        })
    };
    let old = |path: &Path| {
        let size = differ.map(|_| path.metadata().map_or(0, |found| found.len()))?;
        (size <= MAX_SHOWN_BYTES).then(|| disk::read(path).ok().flatten().unwrap_or_default())
    };
    let change = |path: &Path, action, diff| Change { path: path.to_path_buf(), action, diff };
    let mut changes = Vec::new();
    for edit in &plan.edits {
        let action = match (&edit.before, &edit.after) {
            (None, _) => ChangeAction::Create,
            (_, None) => ChangeAction::Remove,
            _ => ChangeAction::Modify,
        };
        let [before, after] =
            [&edit.before, &edit.after].map(|bytes| differ.map(|_| bytes.as_deref().unwrap_or_default()));
        changes.push(change(&edit.path, action, diff(before, after)));
    }
    for write in &plan.writes {
        let action = if write.is_new { ChangeAction::Create } else { ChangeAction::Modify };
        let new = differ.and_then(|_| bytes_of(&write.content, write.sum.size));
        changes.push(change(&write.path, action, diff(old(&write.path).as_deref(), new.as_deref())));
    }
    for removal in &plan.removals {
        let action = if removal.displaced.is_some() { ChangeAction::Modify } else { ChangeAction::Remove };
        let after = removal.displaced.as_deref().unwrap_or_default().as_bytes();
        changes.push(change(&removal.path, action, diff(old(&removal.path).as_deref(), Some(after))));
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

/// What gates would find on disk after the plan.
pub fn planned(plan: &Plan) -> HashMap<PathBuf, Option<Vec<u8>>> {
    let edits = plan.edits.iter().map(|edit| (edit.path.clone(), edit.after.clone()));
    let made = plan.writes.iter().map(|write| match &write.content {
        Content::Bytes(bytes) => (write.path.clone(), Some(bytes.to_vec())),
        Content::Disk(_) => (write.path.clone(), Some(Vec::new())),
    });
    edits.chain(made).chain(plan.removals.iter().map(|removal| (removal.path.clone(), None))).collect()
}
