//! The version before of a plugin, for a rollback. It lies in the user's own folder at either scope.

use std::{fs, path::PathBuf};

use tackroom_core::{
    Error, ErrorKind,
    digest::sha256,
    plugin::{Content, File, Tree},
};

use crate::{
    commit::Writer,
    ledger::Record,
    paths::{below, is_inner},
    resolve::{Resolved, located, tree_digest},
    setup::Package,
    store::Store,
    world::World,
};

const RECORD: &str = "record.json";
const FILES: &str = "files";

fn folder(store: &Store, name: &str) -> PathBuf {
    let scope = store.project().map_or_else(|| "user".to_owned(), |root| sha256(root.as_os_str().as_encoded_bytes()));
    store.own.join("previous").join(format!("{name}@{}", &scope[..scope.len().min(16)]))
}

/// Keeps the installed version in place of the one before it. The record comes last, and says that the files are whole.
pub fn keep(store: &Store, writer: Writer<'_>, record: &Record, installed: &Resolved) -> Result<(), Error> {
    let folder = folder(store, &record.name);
    writer.remove(&folder.join(RECORD))?;
    writer.remove_all(&folder)?;

    for (relative, digest) in &installed.digests {
        if let Some(file) = installed.tree.get(relative) {
            writer.stage(&below(&folder.join(FILES), relative), &file.content, digest)?;
        }
    }

    let mut kept = record.without_claims();
    kept.resolved.digest = Some(tree_digest::of_record(record));
    kept.resolved.files.clone_from(&installed.digests);
    let text = serde_json::to_string(&kept).map_err(|cause| Error::new(ErrorKind::Ledger, cause.to_string()))?;
    writer.put_text(&folder.join(RECORD), &text)
}

pub fn forget(store: &Store, writer: Writer<'_>, name: &str) -> Result<(), Error> {
    let folder = folder(store, name);
    writer.remove_all(&folder)?;
    let _ = folder.parent().map(fs::remove_dir);
    Ok(())
}

pub fn load(world: &World, name: &str) -> Result<Package, Error> {
    let folder = world.files.real(&folder(&world.store, name));
    let none = || {
        let error = Error::new(ErrorKind::Source, format!("this machine has no earlier version of `{name}`"));
        error.with_hint(format!("name a tag or a commit, as in `update {name} --ref REF`"))
    };
    let bytes = world.files.read_on_disk(&folder.join(RECORD))?.ok_or_else(none)?;
    let record: Record = serde_json::from_slice(&bytes).map_err(|_| none())?;

    let mut tree = Tree::new();
    for (relative, digest) in &record.resolved.files {
        let path = below(&folder.join(FILES), relative);
        if !is_inner(relative) || !world.files.seems_to_hold(&path, digest)? {
            return Err(none());
        }
        let file = File { content: Content::Disk(path), size: digest.size, executable: digest.executable };
        tree.insert(relative.clone(), file);
    }

    Ok(Package {
        settings: record.chosen.settings,
        origin: record.chosen.origin.and_then(|origin| located(world, &origin)),
        commit: record.resolved.commit,
        digest: record.resolved.digest,
        is_kept: true,
        ..Package::new(tree, name)
    })
}
