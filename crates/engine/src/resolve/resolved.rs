//! A plugin that has been read and hashed.

use std::{
    fmt::Write,
    fs::File,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use tackroom_core::{
    Error, Surface,
    plugin::{Content, Plugin, Tree},
};
use tackroom_load::{
    Settings, choice,
    source::{Checkout, Origin},
};

use crate::{
    digest::{FileDigest, hash_of},
    ledger::{Digests, Record},
    setup::{Choices, Reading},
    world::{FileSystem, RealDisk},
};

#[derive(Default)]
pub struct Resolved {
    /// The pieces that are switched on.
    pub plugin: Plugin,
    /// The pieces that are switched off.
    pub disabled: Vec<(Surface, String)>,
    /// The files for our copy. They hold the pieces that are switched off too.
    pub tree: Tree,
    /// The digests of `tree`.
    pub digests: Digests,
    /// What our copy should hold. It differs from `digests` only for a script that survives nowhere but edited.
    pub pristine: Digests,
    pub settings: Settings,
    /// As a record holds it.
    pub origin: Option<Origin>,
    /// The real folder that the files are from, if it is on this machine.
    pub folder: Option<PathBuf>,
    pub commit: Option<String>,
    /// The digest by which a lock knows the source. None for our copy, whose record has it.
    pub digest: Option<String>,
    pub source_listing: Option<String>,
    /// What the user should be told, each with its remedy.
    pub warnings: Vec<Error>,
    /// Keeps a fetched tree on disk.
    pub checkout: Option<Arc<Checkout>>,
    /// Set if it has just been read from a harness.
    pub reading: Option<Arc<Reading>>,
}

impl Resolved {
    /// Loads a tree. It has no digests yet.
    pub fn load(tree: Tree, settings: Settings) -> Result<Self, Error> {
        let plugin = tackroom_load::load(tree, &settings)?;
        Ok(Self { tree: plugin.files.clone(), plugin, settings, ..Self::default() })
    }

    /// Hashes the files, unless their sizes and times are those that `record` was made from.
    pub fn hash(&mut self, record: Option<&Record>) -> Result<(), Error> {
        if self.commit.is_none() {
            self.source_listing = listing_of(&self.tree);
        }

        match record.map(|record| &record.resolved) {
            Some(known) if self.source_listing.is_some() && known.source_listing == self.source_listing => {
                self.digests = known.files.clone();
            }
            _ => self.digests = digests_of(&self.tree)?,
        }
        self.pristine = self.digests.clone();
        Ok(())
    }

    /// Takes the pieces that the user switched off out of `plugin`.
    pub fn switch_off(&mut self, choices: &Choices) -> Result<(), Error> {
        if !choices.off && choices.disabled.is_empty() {
            return Ok(());
        }

        let pieces = choice::pieces(&self.plugin);
        for piece in pieces.iter().filter(|piece| choices.off || choices.disabled.contains(*piece)) {
            if let Some((surface, name)) = piece.split_once('/') {
                self.disabled.push((surface.parse()?, name.to_owned()));
            }
        }

        if choices.off || (!pieces.is_empty() && self.disabled.len() == pieces.len()) {
            let Plugin { name, version, description, .. } = std::mem::take(&mut self.plugin);
            self.plugin = Plugin { name, version, description, ..Plugin::default() };
            return Ok(());
        }

        let mut settings = self.settings.clone();
        settings.skip.extend(choices.disabled.intersection(&pieces).cloned());
        let problems = std::mem::take(&mut self.plugin.problems);
        self.plugin = Plugin { problems, ..tackroom_load::load(self.tree.clone(), &settings)? };
        Ok(())
    }
}

pub fn digests_of(tree: &Tree) -> Result<Digests, Error> {
    let mut digests = Digests::new();
    for (relative, file) in tree {
        let digest = match &file.content {
            Content::Bytes(bytes) => FileDigest::of_bytes(bytes, file.executable),
            Content::Disk(path) => {
                let hash = File::open(path).and_then(hash_of).map_err(|cause| Error::io(path, &cause))?;
                FileDigest { size: file.size, hash, executable: file.executable }
            }
        };
        digests.insert(relative.clone(), digest);
    }
    Ok(digests)
}

/// A digest of the paths, sizes and times of a tree on disk.
fn listing_of(tree: &Tree) -> Option<String> {
    // A file that is written twice within one tick of the clock keeps its time, so fresh times prove nothing.
    let settled = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.checked_sub(Duration::from_millis(50))?;

    let mut listing = String::new();
    for (relative, file) in tree {
        let Content::Disk(path) = &file.content else { return None };
        let stat = RealDisk.stat(path).ok()?;
        if stat.modified >= settled || stat.size != file.size {
            return None;
        }
        write!(listing, "{relative}\0{}\0{}\0{stat:?}\0", path.display(), file.executable).ok()?;
    }
    Some(tackroom_core::digest::sha256(listing))
}
