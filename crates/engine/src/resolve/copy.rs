//! The installed version of a plugin, from our copy. A file that the copy has lost is taken from wherever it still is.

use std::{
    cell::OnceCell,
    path::{Path, PathBuf},
};

use foldhash::HashMap;
use tackroom_core::{
    Error, ErrorKind,
    plugin::{Content, File, Tree},
};

use super::{origin, resolved::Resolved};
use crate::{digest::FileDigest, ledger::Record, paths::below, setup::Shaping, world::World};

/// Files that the loader reads. An edit of one would change the plugin in every harness.
const LOADED_ENDINGS: &[&str] = &[".md", ".mdc", ".json", ".toml", ".yaml", ".yml"];

pub fn load(world: &World, record: &Record, shaping: &Shaping) -> Result<Resolved, Error> {
    let located = record.chosen.origin.as_ref().and_then(|origin| origin::located(world, origin));
    let folder = located.and_then(|origin| origin::folder_of(world, &origin));
    let search = Search { world, record, source: folder.as_deref(), placed: OnceCell::new() };

    let mut tree = Tree::new();
    let mut digests = record.resolved.files.clone();
    for (relative, digest) in &mut digests {
        let path = search.find(relative, digest)?;
        tree.insert(
            relative.clone(),
            File { content: Content::Disk(path), size: digest.size, executable: digest.executable },
        );
    }

    let loaded = Resolved::load(tree.clone(), shaping.applied_to(&record.chosen.settings))?;
    Ok(Resolved {
        tree,
        digests,
        pristine: record.resolved.files.clone(),
        origin: record.chosen.origin.clone(),
        folder,
        commit: record.resolved.commit.clone(),
        source_listing: record.resolved.source_listing.clone(),
        ..loaded
    })
}

struct Search<'a> {
    world: &'a World,
    record: &'a Record,
    source: Option<&'a Path>,
    /// The plugin's files in the harnesses, by hash.
    placed: OnceCell<HashMap<u128, Vec<PathBuf>>>,
}

impl Search<'_> {
    /// A file with this digest. For a script that is left only as the user edited it, `digest` becomes that one's.
    fn find(&self, relative: &str, digest: &mut FileDigest) -> Result<PathBuf, Error> {
        let store = &self.world.store;
        let in_copy = below(&store.folder.plugin(&self.record.name), relative);
        if self.holds(&in_copy, digest) {
            return Ok(in_copy);
        }

        let mut elsewhere = vec![below(&store.staging().join(&self.record.name), relative)];
        elsewhere.extend(self.source.map(|folder| below(folder, relative)));
        elsewhere.extend(self.placed().get(&digest.hash).into_iter().flatten().cloned());
        if let Some(path) = elsewhere.into_iter().find(|path| self.holds(path, digest)) {
            return Ok(path);
        }

        if !LOADED_ENDINGS.iter().any(|ending| relative.ends_with(ending))
            && let Some(edited) = self.digest_of(&in_copy)
        {
            *digest = FileDigest { executable: digest.executable, ..edited };
            return Ok(in_copy);
        }
        Err(Error::new(ErrorKind::Plugin, "our copy of this file is gone or changed, and so is its source")
            .with_path(in_copy)
            .with_hint("install the plugin again, with `--force`"))
    }

    fn holds(&self, path: &Path, digest: &FileDigest) -> bool {
        let files = &self.world.files;
        let real = files.real(path);
        self.world.store.confine(&real).is_ok() && files.seems_to_hold(&real, digest).unwrap_or(false)
    }

    /// None for a file that is empty, too: that is damage, and nobody's edit.
    fn digest_of(&self, path: &Path) -> Option<FileDigest> {
        let real = self.world.files.real(path);
        self.world.store.confine(&real).ok()?;
        let bytes = self.world.files.read_on_disk(&real).ok()??;
        (!bytes.is_empty()).then(|| FileDigest::of_bytes(&bytes, false))
    }

    fn placed(&self) -> &HashMap<u128, Vec<PathBuf>> {
        self.placed.get_or_init(|| {
            let mut files: HashMap<_, Vec<_>> = HashMap::default();
            for claim in &self.record.claims {
                if let Some(digest) = claim.holds.file() {
                    files.entry(digest.hash).or_default().push(self.world.store.to_absolute(&claim.path).into_owned());
                }
            }
            files
        })
    }
}
