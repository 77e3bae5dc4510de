//! Changing our copies of plugins, and clearing up our own folder.

use std::{fs, path::Path};

use tackroom_core::Error;

use super::writer::{TEMPORARY_ENDING, Writer};
use crate::{
    ledger::Phase,
    paths::below,
    plan::CopyPlan,
    store::{PROJECT_FILES, Store},
    world::World,
};

/// Copies new files to where nothing reads them. From there a later run can finish without the source.
pub fn stage(store: &Store, writer: Writer<'_>, name: &str, copy: &CopyPlan) -> Result<(), Error> {
    if copy.writes.is_empty() {
        return Ok(());
    }

    let staging = store.staging().join(name);
    writer.remove_all(&staging)?;
    for (relative, content, digest) in &copy.writes {
        writer.stage(&below(&staging, relative), content, digest)?;
    }
    Ok(())
}

/// Puts all in place that the new version's hooks and servers need.
pub fn bring_in(store: &Store, writer: Writer<'_>, name: &str, copy: &CopyPlan) -> Result<(), Error> {
    let staged: Vec<&str> = copy.writes.iter().map(|(relative, ..)| relative.as_str()).collect();
    move_in(store, writer, name, &staged)?;

    if let Some(data) = &copy.data_folder {
        writer.create_folder(data)?;
    }
    for (path, text) in &copy.texts {
        writer.put_text(path, text)?;
    }
    Ok(())
}

fn move_in(store: &Store, writer: Writer<'_>, name: &str, files: &[&str]) -> Result<(), Error> {
    let staging = store.staging().join(name);
    let root = store.folder.plugin(name);
    if !staging.exists() {
        return Ok(());
    }
    if root.symlink_metadata().is_err() {
        return writer.rename(&staging, &root);
    }

    for relative in files {
        let to = below(&root, relative);
        if let Some(obstacle) = obstacle_to(&root, &to) {
            writer.remove_all(obstacle)?;
        }
        writer.rename(&below(&staging, relative), &to)?;
    }
    writer.remove_all(&staging)
}

/// A folder where a file is to be, or something else where a folder is to be. The plan has saved what was not ours.
fn obstacle_to<'p>(root: &Path, file: &'p Path) -> Option<&'p Path> {
    let mut way: Vec<&Path> = file.ancestors().take_while(|path| path.starts_with(root)).collect();
    way.reverse();
    // A link is never followed: a project's copy is anybody's text.
    way.into_iter().find(|path| path.symlink_metadata().is_ok_and(|found| found.is_dir() == (*path == file)))
}

/// Removes what nothing names any more.
pub fn clear_out(
    store: &Store,
    writer: Writer<'_>,
    name: &str,
    copy: &CopyPlan,
    may_go: &dyn Fn(&Path) -> bool,
) -> Result<(), Error> {
    let copies = fs::canonicalize(store.copies()).unwrap_or_else(|_| store.copies());
    let is_in_copy =
        |folder: &&Path| folder.starts_with(copies.join(name)) || folder.starts_with(store.folder.plugin(name));

    for path in &copy.dropped {
        let folders = || path.ancestors().skip(1).take_while(is_in_copy);
        // The old version's file may have made way for a folder of the new one.
        if path.is_dir() || folders().any(Path::is_symlink) {
            continue;
        }
        writer.remove(path)?;
        let _ = folders().try_for_each(fs::remove_dir);
    }

    for path in copy.cleared.iter().filter(|path| may_go(path)) {
        writer.remove_all(path)?;
    }
    Ok(())
}

/// Under the lock: moves in what an interrupted run had staged for good, and drops what it had not.
/// Says whether there was anything.
pub fn recover(world: &World, writer: Writer<'_>) -> Result<bool, Error> {
    let store = &world.store;
    let names = world.files.names(&world.files.real(&store.staging()));

    for name in &names {
        let staging = world.files.in_real_folder(&store.staging().join(name));
        if let Some(record) = world.ledger.record(name).filter(|record| record.phase() == Phase::Installing) {
            // A second interruption can leave half-written files here, of a version that the record does not describe.
            let mut whole = Vec::new();
            for (relative, digest) in &record.resolved.files {
                let path = below(&staging, relative);
                if world.files.real(&path) == path && world.files.seems_to_hold(&path, digest)? {
                    whole.push(relative.as_str());
                }
            }
            writer.create_folder(&store.folder.plugin(name))?;
            move_in(store, writer, name, &whole)?;
        }
        writer.remove_all(&staging)?;
        tidy(store);
    }
    Ok(!names.is_empty())
}

/// Removes the folders of ours that hold nothing, so that a project without plugins has no trace of us.
pub fn tidy(store: &Store) {
    let root = &store.folder.0;
    for folder in [root.clone(), store.ledger(), root.join("run"), root.join("bin")] {
        remove_temporaries(&folder);
    }
    for folder in ["staging", "plugins", "run", "bin", "ledger"] {
        let _ = fs::remove_dir(root.join(folder));
    }
    if store.ledger().exists() {
        return;
    }

    let data = root.join("data");
    let _ = fs::remove_dir_all(store.folder.sessions());
    if data.read_dir().is_ok_and(|inside| inside.flatten().all(|entry| entry.file_name() == ".gitignore")) {
        let _ = fs::remove_dir_all(data);
    }
    if store.project().is_some() {
        for (name, _) in PROJECT_FILES {
            let _ = fs::remove_file(root.join(name));
        }
        let _ = fs::remove_dir(root);
    }
}

fn remove_temporaries(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().ends_with(TEMPORARY_ENDING) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
