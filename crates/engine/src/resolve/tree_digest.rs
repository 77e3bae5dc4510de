//! The digest by which a lock knows a source's files: their paths and contents, before any choice leaves some out.

use std::path::Path;

use tackroom_core::{Error, digest::sha256};
use tackroom_load::{
    is_litter,
    source::{Git, Place, ignored_files},
};
use tackroom_manifest::{LOCK, MANIFEST};

use super::{package::local_folder, resolved::digests_of, trim};
use crate::{
    ledger::{Digests, Record},
    setup::Package,
    world::World,
};

/// Where the source is the project itself, we write these.
const WRITTEN_BY_US: [&str; 4] = [MANIFEST, LOCK, ".gitignore", ".gitattributes"];

/// The digest of a source. A folder counts without what its repository ignores, since no other machine has that.
///
/// Where all of its files give the `expected` digest already, git is not asked.
pub fn of_package(world: &World, package: &Package, git: &Git, expected: Option<&str>) -> Result<String, Error> {
    // A harness is never pinned: each machine imports its own.
    if package.origin.as_ref().is_some_and(|origin| matches!(origin.place, Place::Harness(_))) {
        return Ok(of_files(&Digests::new()));
    }

    let mut tree = package.tree.clone();
    let folder = local_folder(world, package);
    if let Some(folder) = &folder {
        trim::own_output(world, folder, &mut tree);
    }

    let mut files = digests_of(&tree)?;
    if let Some(folder) = folder.filter(|folder| is_in_a_repository(world, folder))
        && expected != Some(&of_files(&files))
    {
        let ignored = ignored_files(&folder, &tree, git);
        files.retain(|path, _| !ignored.contains(path));
    }
    Ok(of_files(&files))
}

/// The digest of the source that a record was made from. An earlier release kept none, but copied every file.
pub fn of_record(record: &Record) -> String {
    record.resolved.digest.clone().unwrap_or_else(|| of_files(&record.resolved.files))
}

fn of_files(files: &Digests) -> String {
    let counted = files.iter().filter(|(path, _)| !is_litter(path) && !WRITTEN_BY_US.contains(&path.as_str()));
    let listing: Vec<String> = counted.map(|(path, digest)| format!("{path}\0{:032x}\0", digest.hash)).collect();
    format!("sha256:{}", sha256(listing.concat()))
}

fn is_in_a_repository(world: &World, folder: &Path) -> bool {
    folder.ancestors().any(|above| world.files.exists(&above.join(".git")))
}
