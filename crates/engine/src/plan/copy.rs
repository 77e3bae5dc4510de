//! Our copy of a plugin. Its path is the same in every version, and the user and the plugin may write into it too.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use tackroom_core::Error;
use tackroom_load::is_litter;

use super::{
    changes::{CopyPlan, Keepsake},
    draft::keepsake_of_file,
    input::Input,
};
use crate::{digest::FileDigest, paths::below, resolve::Resolved, world::Kind};

/// What is at one path of our copy.
#[derive(PartialEq)]
enum InCopy {
    /// Nothing, or an empty file that had content.
    Nothing,
    /// The file of this or an earlier version.
    Ours,
    /// The user's edit of a file of ours, or something that we never wrote.
    Foreign,
}

pub struct CopyPlanner<'a> {
    input: &'a Input<'a>,
    root: PathBuf,
    pub plan: CopyPlan,
    pub keepsakes: Vec<Keepsake>,
    /// The files of earlier versions that stay, since an entry that stays names them.
    pub still_named: BTreeMap<String, Vec<FileDigest>>,
}

impl<'a> CopyPlanner<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        let root = input.world.files.in_real_folder(&input.world.store.folder.plugin(input.name()));
        Self { input, root, plan: CopyPlan::default(), keepsakes: Vec::new(), still_named: BTreeMap::new() }
    }

    /// Brings the copy to a version. `is_named` says whether an entry that stays as it is names a file.
    pub fn update(&mut self, resolved: &Resolved, is_named: &dyn Fn(&str) -> bool) -> Result<(), Error> {
        let record = self.input.record();
        self.plan.is_new_version = record.resolved.files != resolved.pristine;

        for (relative, digest) in &resolved.pristine {
            if self.needs_writing(relative, digest)?
                && resolved.digests.get(relative) == Some(digest)
                && let Some(file) = resolved.tree.get(relative)
            {
                self.plan.writes.push((relative.clone(), file.content.clone(), *digest));
            }
        }
        self.save_obstacles()?;

        let earlier = record.resolved.files.keys().chain(record.journal.earlier_files.keys());
        for relative in earlier.filter(|relative| !resolved.pristine.contains_key(*relative)) {
            if is_named(relative) {
                self.still_named.insert(relative.clone(), self.known_digests(relative).unwrap_or_default());
            } else if self.look(relative)? != InCopy::Foreign || self.make_way(relative) {
                self.plan.dropped.push(below(&self.root, relative));
            }
        }
        self.plan.dropped.retain(|path| self.input.world.files.kind(path).is_some_and(|kind| kind != Kind::Folder));
        Ok(())
    }

    fn needs_writing(&mut self, relative: &str, digest: &FileDigest) -> Result<bool, Error> {
        let path = below(&self.root, relative);
        let recorded = self.input.record().resolved.files.get(relative);
        if recorded.is_none_or(|recorded| recorded == digest) && self.is_in_place(&path, digest)? {
            return Ok(false);
        }

        match self.look(relative)? {
            InCopy::Ours => Ok(true),
            InCopy::Nothing => {
                if recorded.is_some() {
                    self.plan.health.missing.get_or_insert(path);
                }
                Ok(true)
            }
            InCopy::Foreign if self.input.world.files.hash(&path)? == Some(digest.hash) => Ok(true),
            // The new version has a file where the plugin itself had put one.
            InCopy::Foreign if recorded.is_none() => {
                self.keepsakes.extend(keepsake_of_file(self.input, &path));
                Ok(true)
            }
            InCopy::Foreign => {
                self.plan.health.edited.get_or_insert(path);
                Ok(self.make_way(relative))
            }
        }
    }

    fn is_in_place(&self, path: &Path, digest: &FileDigest) -> Result<bool, Error> {
        let files = &self.input.world.files;
        let Some(stat) = files.stat(path)?.filter(|stat| stat.kind == Kind::File) else { return Ok(false) };
        let has_its_bit = !digest.executable || stat.may_be_run();
        Ok(has_its_bit && !self.is_behind_a_link(path) && files.seems_to_hold(path, digest)?)
    }

    /// A link in the copy is never followed: a project's copy is anybody's text.
    fn is_behind_a_link(&self, path: &Path) -> bool {
        self.input.world.files.in_real_folder(path).as_os_str() != path.as_os_str()
    }

    fn look(&self, relative: &str) -> Result<InCopy, Error> {
        let files = &self.input.world.files;
        let path = below(&self.root, relative);
        if self.is_behind_a_link(&path) {
            return Ok(InCopy::Nothing);
        }
        let Some(stat) = files.stat(&path)?.filter(|stat| stat.kind != Kind::Folder) else {
            return Ok(InCopy::Nothing);
        };
        let Some(known) = self.known_digests(relative) else { return Ok(InCopy::Foreign) };

        let hash = if stat.kind == Kind::File { files.hash(&path)? } else { None };
        if known.is_empty() || known.iter().any(|digest| Some(digest.hash) == hash) {
            return Ok(InCopy::Ours);
        }
        Ok(if stat.is_empty_file() { InCopy::Nothing } else { InCopy::Foreign })
    }

    /// All that we may have written at a path. None if nothing, and empty if that is not known.
    fn known_digests(&self, relative: &str) -> Option<Vec<FileDigest>> {
        let record = self.input.record();
        let current = record.resolved.files.get(relative);
        match record.journal.earlier_files.get(relative) {
            Some(earlier) => Some(earlier.iter().chain(current).copied().collect()),
            None => current.map(|digest| vec![*digest]),
        }
    }

    /// Under `--force` a foreign file is saved, and may go. Otherwise it stays.
    fn make_way(&mut self, relative: &str) -> bool {
        let path = below(&self.root, relative);
        // Every harness runs the one copy, so a force that names only some of them does not reach it.
        let forced = &self.input.wish.leeway.forced;
        let is_forced =
            forced.surfaces.is_none() && self.input.record().owned.harnesses.keys().all(|id| forced.covers(id));
        if is_forced && self.input.wish.leeway.forces_any() {
            self.keepsakes.extend(keepsake_of_file(self.input, &path));
            return true;
        }
        self.plan.foreign.insert(path);
        false
    }

    /// Saves the foreign files that are where a new file needs a folder, or inside a folder that becomes a file.
    fn save_obstacles(&mut self) -> Result<(), Error> {
        let files = &self.input.world.files;
        let mut obstacles = Vec::new();
        for (relative, ..) in &self.plan.writes {
            let path = below(&self.root, relative);
            if files.is_folder_on_disk(&path) && !self.is_behind_a_link(&path) {
                obstacles.extend(files.walk(&path)?.iter().map(|inner| format!("{relative}/{inner}")));
            }
            let folders = relative.match_indices('/').map(|(end, _)| &relative[..end]);
            obstacles
                .extend(folders.filter(|it| files.kind(&below(&self.root, it)) == Some(Kind::File)).map(Into::into));
        }

        for relative in obstacles {
            if !is_litter(&relative) && self.look(&relative)? == InCopy::Foreign {
                self.keepsakes.extend(keepsake_of_file(self.input, &below(&self.root, &relative)));
            }
        }
        Ok(())
    }

    /// Removes the copy, but for the files that are not ours.
    pub fn remove(&mut self) -> Result<(), Error> {
        let has_our_packages =
            self.input.world.files.kind(&below(&self.root, tackroom_runner::packages::STAMP)).is_some();
        let mut going = Vec::new();
        for relative in self.input.world.files.walk(&self.root)? {
            if has_our_packages && relative.starts_with("node_modules/") {
                going.push(below(&self.root, &relative));
                continue;
            }
            let is_data = self.input.wish.leeway.purges && self.known_digests(&relative).is_none();
            if is_litter(&relative) || is_data || self.look(&relative)? != InCopy::Foreign || self.make_way(&relative) {
                going.push(below(&self.root, &relative));
            }
        }

        if self.plan.foreign.is_empty() {
            self.clear(self.root.clone());
        } else {
            self.plan.dropped = going;
        }
        Ok(())
    }

    /// Removes something of ours whole, if it is there.
    pub fn clear(&mut self, path: PathBuf) {
        let files = &self.input.world.files;
        if files.kind(&files.in_real_folder(&path)).is_some() {
            self.plan.cleared.push(path);
        }
    }
}
