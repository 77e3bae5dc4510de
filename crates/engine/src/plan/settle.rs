//! The last steps for one plugin: its tasks go into the shared files, and the folders around its claims are accounted for.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use foldhash::HashSet;
use tackroom_core::{Error, ErrorKind, plugin::Content};

use super::{
    changes::FileAction,
    draft::{Draft, PendingTask},
};
use crate::{
    config::Task,
    digest::FileDigest,
    ledger::{CreatedPaths, FileAdditions},
    world::Planned,
};

impl Draft<'_> {
    pub fn run_tasks(&mut self) {
        for (real, pending) in std::mem::take(&mut self.tasks) {
            if let Err(error) = self.run_task(&real, pending) {
                self.abandon(real, error);
            }
        }
    }

    fn run_task(&mut self, real: &Path, pending: PendingTask) -> Result<(), Error> {
        let task = self.complete(real, pending.task);
        match self.check_writable(real) {
            Err(error) if pending.changes_an_entry => return Err(error.with_hint(task.by_hand())),
            Err(_) => return Ok(()),
            Ok(()) if !self.input.is_applied => return Ok(()),
            Ok(()) => {}
        }

        let owners = task.owners.clone();
        for (selector, theirs) in self.input.world.pretend_task(real, task)? {
            let claim = self.claims.iter_mut().find(|(it, _)| it.selector == selector && it.real == real);
            if let Some((_, claim)) = claim {
                claim.displaced = Some(theirs);
            }
        }
        self.plan.changed.extend(owners);
        Ok(())
    }

    /// Adds to a task what depends on the claims that stay in its file.
    fn complete(&self, real: &Path, task: Task) -> Task {
        let is_here = |path: &Path| path.as_os_str() == real.as_os_str();
        let is_claimed = self.claims.iter().any(|(identity, _)| is_here(&identity.real));
        let has_other_tenants = self.input.world.ledger.index().tenants(real).any(|plugin| plugin != self.input.name());

        let mut config = None;
        if is_claimed {
            let mut items = self.input.desired.items.iter().filter(|item| is_here(&item.identity.real));
            config = items.find_map(|item| item.config.clone());
        }
        Task { plugin: self.input.name().to_owned(), config, drops_seeds: !is_claimed && !has_other_tenants, ..task }
    }

    fn check_writable(&self, real: &Path) -> Result<(), Error> {
        let files = &self.input.world.files;
        let refuse = |cause: &str| {
            Err(Error::new(ErrorKind::Config, format!("{cause}, and was left untouched")).with_path(real))
        };

        if let Some(stat) = files.stat_on_disk(real)? {
            if stat.hard_links > 1 {
                return refuse("the file has other hard links, which a safe write would cut off");
            }
            if !files.is_writable(real) {
                return refuse("the file is read-only");
            }
        }
        self.observer.check_folder_of(real)
    }

    /// Leaves a shared file and the claims on it as they were.
    fn abandon(&mut self, real: PathBuf, error: Error) {
        self.claims.retain(|(identity, claim)| identity.real != real || claim.holds.is_file());
        for identity in self.observer.held.keys().filter(|identity| identity.real == real) {
            self.keep_claims(identity);
        }
        self.rewritten.retain(|(identity, _)| identity.real != real);
        self.plan.keepsakes.retain(|keepsake| keepsake.from != real);
        self.plan.failures.insert(real, error);
    }

    /// Shows the changes to files that are ours alone to the plugins that are planned next.
    pub fn pretend_files(&mut self) {
        for change in &self.plan.files {
            let planned = match &change.action {
                FileAction::Create(content, digest) | FileAction::Replace(content, digest) => {
                    Planned::File(content.clone(), *digest)
                }
                FileAction::PutBack(text, _) => {
                    let digest = FileDigest::of_bytes(text.as_bytes(), false);
                    Planned::File(Content::Bytes(text.clone().into_bytes().into()), digest)
                }
                FileAction::Remove => Planned::Gone,
            };
            self.input.world.files.pretend(&change.path, planned);
            self.plan.changed.extend(change.owners.iter().cloned());
        }
    }

    /// What we made around the claims that stay. What was made for the others is to be pruned.
    pub fn account_for_folders(&mut self) -> CreatedPaths {
        let in_use = folders_above(self.claims.iter().map(|(identity, _)| &identity.real));
        let prunes = self.unused_folders(&in_use);

        let mut made = CreatedPaths::default();
        for folder in in_use.iter().map(Path::new).filter(|folder| self.is_made_by_us(folder)) {
            made.folders.insert(self.input.world.store.to_stored(folder));
        }
        for (identity, _) in self.claims.iter().filter(|(_, claim)| !claim.holds.is_file()) {
            let additions = self.additions_to(&identity.real);
            if additions != FileAdditions::default() {
                made.files.insert(self.input.world.store.to_stored(&identity.real), additions);
            }
        }

        self.plan.prunes = prunes;
        made
    }

    /// Whether a folder was made by some plugin, or will be by this run.
    fn is_made_by_us(&self, folder: &Path) -> bool {
        let world = self.input.world;
        if world.ledger.index().is_our_folder(folder) || self.recovered.folders.contains(&world.store.to_stored(folder))
        {
            return true;
        }
        // The parents of our own folder stay for good.
        let is_for_good = world.store.own.starts_with(folder) || world.files.real(&world.store.own).starts_with(folder);
        world.files.will_be_created(folder) && !is_for_good
    }

    /// As far as that is known before all plugins are planned. `finish` has the rest.
    fn additions_to(&self, real: &Path) -> FileAdditions {
        let world = self.input.world;
        let mut additions = world.ledger.index().additions(real);
        additions.created |= matches!(world.files.stat_on_disk(real), Ok(None)) && world.files.planned(real).is_some();
        if let Some(recovered) = self.recovered.files.get(&world.store.to_stored(real)) {
            additions.merge(recovered);
        }
        additions
    }

    fn unused_folders(&self, in_use: &HashSet<&OsStr>) -> Vec<PathBuf> {
        let world = self.input.world;
        let mut folders = Vec::new();
        for folder in &self.input.record().owned.made.folders {
            let real = world.files.in_real_folder(&world.store.to_absolute(folder));
            if !in_use.contains(real.as_os_str()) && world.store.confine(&real).is_ok() {
                folders.push(real);
            }
        }
        folders.sort_by(|a, b| b.as_os_str().cmp(a.as_os_str()));
        folders
    }
}

/// Every folder above these paths.
fn folders_above<'p>(paths: impl Iterator<Item = &'p PathBuf>) -> HashSet<&'p OsStr> {
    let mut all = HashSet::default();
    for path in paths {
        for folder in path.ancestors().skip(1) {
            // Above a folder that is known, all are.
            if !all.insert(folder.as_os_str()) {
                break;
            }
        }
    }
    all
}
