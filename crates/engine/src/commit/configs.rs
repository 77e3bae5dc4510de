//! Writing the files that we share with the user: each once, and only if it is still what the plan read.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use tackroom_core::{Error, ErrorKind};

use super::{
    trouble::Troubles,
    writer::{Pending, Writer, sync_all, sync_folders},
};
use crate::{
    config::{Editing, Finished, Task, refusal},
    ledger::FileAdditions,
    world::{ConfigEdit, Files, RealDisk, slice},
};

/// How often a config is edited anew because its harness wrote it meanwhile.
const RETRIES: usize = 20;

/// By real path, what was added to the files that had to be edited anew.
pub type Redone = BTreeMap<PathBuf, FileAdditions>;

/// All files are written beside their place, then synced together, then moved into place.
pub fn write_all(writer: Writer<'_>, edits: &[ConfigEdit], troubles: &mut Troubles) -> Redone {
    let mut redone = Redone::new();
    let mut prepared = Vec::new();
    for edit in edits {
        let due = due_tasks(edit, troubles);
        let outcome = match &edit.after {
            _ if due.is_empty() => Ok(()),
            Ok(_) if due.len() < edit.tasks.len() => edit_anew(writer, edit, &due, &mut redone),
            Ok((after, _)) if edit.changes_bytes() => {
                let pending = slice(after).map(|after| writer.prepare(&edit.path, after, 0o666)).transpose();
                pending.map(|pending| prepared.push((edit, pending)))
            }
            Ok(_) => Ok(()),
            Err(error) => Err(error.clone()),
        };
        blame(&edit.path, &due, &outcome, troubles);
    }

    let files: Vec<&File> = prepared.iter().filter_map(|(_, pending)| Some(&pending.as_ref()?.file)).collect();
    let mut synced = sync_all(&files).into_iter();
    for (edit, pending) in prepared {
        let synced = if pending.is_some() { synced.next().unwrap_or(Ok(())) } else { Ok(()) };
        let outcome = match synced {
            Ok(()) => place_or_redo(writer, edit, pending, &mut redone),
            Err(cause) => Err(Error::io(&edit.path, &cause)),
        };
        blame(&edit.path, &edit.tasks, &outcome, troubles);
    }

    // A file that we created holds nothing of the user's, and a heal writes it again if the rename is lost.
    let theirs = edits.iter().filter(|edit| edit.before.is_some() && edit.changes_bytes());
    sync_folders(theirs.filter_map(|edit| edit.path.parent()).collect::<BTreeSet<_>>());
    redone
}

/// An entry could name a file that was not written, so a task waits if all of its harnesses have had a failure.
fn due_tasks(edit: &ConfigEdit, troubles: &mut Troubles) -> Vec<Task> {
    let mut due = Vec::new();
    for task in &edit.tasks {
        let trouble = troubles.entry(task.plugin.clone()).or_default();
        match trouble.of_all(&task.owners) {
            Some(cause) => trouble.note(&edit.path, &task.owners, Err(cause)),
            None => due.push(task.clone()),
        }
    }
    due
}

fn blame(path: &Path, tasks: &[Task], outcome: &Result<(), Error>, troubles: &mut Troubles) {
    for task in tasks {
        troubles.entry(task.plugin.clone()).or_default().note(path, &task.owners, outcome.clone());
    }
}

fn place_or_redo(
    writer: Writer<'_>,
    edit: &ConfigEdit,
    new: Option<Pending>,
    redone: &mut Redone,
) -> Result<(), Error> {
    if swap(writer, &edit.path, slice(&edit.before), new)? {
        return Ok(());
    }
    edit_anew(writer, edit, &edit.tasks, redone)
}

/// Replaces or removes a shared file, if it is still what was read.
fn swap(writer: Writer<'_>, path: &Path, before: Option<&[u8]>, new: Option<Pending>) -> Result<bool, Error> {
    let is_unchanged = || is_exactly(path, before);
    match new {
        Some(pending) => writer.place_if(pending, &is_unchanged),
        None => writer.remove_if(path, &is_unchanged),
    }
}

/// Does the plan's tasks on the file as it is now.
fn edit_anew(writer: Writer<'_>, edit: &ConfigEdit, tasks: &[Task], redone: &mut Redone) -> Result<(), Error> {
    let path = &edit.path;
    for _ in 0..RETRIES {
        let now = Files::new(Box::new(RealDisk)).read_on_disk(path)?;
        if is_overtaken(edit, tasks, now.as_deref()) {
            let error = Error::new(ErrorKind::Busy, "another program has just changed the same entry, which stays");
            return Err(error.with_path(path).with_hint("run again"));
        }

        let editing = Editing::replay(now.as_deref(), edit.format, &edit.additions_before, tasks);
        let Finished { bytes, additions } = editing.and_then(Editing::finish).map_err(|cause| refusal(path, &cause))?;
        let pending = bytes.map(|bytes| writer.prepare(path, &bytes, 0o666)).transpose()?;
        if let Some(pending) = &pending {
            pending.file.sync_all().map_err(|cause| Error::io(path, &cause))?;
        }
        if swap(writer, path, now.as_deref(), pending)? {
            redone.insert(path.clone(), additions);
            return Ok(());
        }
    }

    let error = Error::new(ErrorKind::Busy, "another program keeps writing this file");
    Err(error.with_path(path).with_hint("close it, then run again"))
}

/// Whether somebody has put something else in the very place of a change since the plan read the file.
fn is_overtaken(edit: &ConfigEdit, tasks: &[Task], now: Option<&[u8]>) -> bool {
    let open = |bytes| Editing::open(bytes, edit.format, &FileAdditions::default());
    let (Ok(mut then), Ok(mut now)) = (open(slice(&edit.before)), open(now)) else { return false };

    for task in tasks {
        for op in &task.ops {
            let find = |file: &mut Editing| file.find(&op.holds, &task.plugin).ok().flatten();
            if let Some(now) = find(&mut now)
                && !now.is(&op.holds)
                && find(&mut then).is_none_or(|then| then.value != now.value)
            {
                return true;
            }
        }
    }
    false
}

/// Whether a file holds exactly `bytes`, or is absent if there are none. A big file is not held twice for this.
fn is_exactly(path: &Path, bytes: Option<&[u8]>) -> bool {
    const CHUNK: usize = 32 * 1024;
    let Some(bytes) = bytes else { return !path.exists() };
    let Ok(mut file) = File::open(path) else { return false };

    let mut buffer = [0; CHUNK];
    for chunk in bytes.chunks(CHUNK) {
        let read = &mut buffer[..chunk.len()];
        if file.read_exact(read).is_err() || read != chunk {
            return false;
        }
    }
    file.read(&mut [0]).is_ok_and(|more| more == 0)
}
