//! The last step of a plan: the new text of each shared file, and the record of what was made around the claims.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

use foldhash::{HashSet, HashSetExt};
use tackroom_core::{Error, ErrorKind};

use super::{Edit, Job, Owners, Plan, Planner};
use crate::{
    disk::is_same,
    ledger::{ClaimKind, Touched},
};

impl Planner<'_> {
    pub(super) fn settle(mut self) -> Plan {
        let store = self.input.store;
        self.carry_over();
        let entered = std::mem::take(&mut self.entered);
        self.inherit(&entered);
        for (real, (job, owners)) in std::mem::take(&mut self.jobs) {
            if let Err(error) = self.edit(&real, job, owners) {
                self.give_up(real, error);
            }
        }
        for real in entered.iter().filter(|real| !self.plan.failures.contains_key(*real)) {
            let absent =
                real.ancestors().skip(1).take_while(|folder| matches!(self.comparer.folder(folder), Ok(false)));
            // The parents of our own folder stay for good.
            self.plan
                .made
                .folders
                .extend(absent.filter(|folder| !store.own.starts_with(folder)).map(|folder| store.to_stored(folder)));
        }
        let in_use = with_ancestors(self.claims.iter().map(|(identity, _)| &identity.0));
        let (used, unused): (BTreeSet<_>, BTreeSet<_>) = std::mem::take(&mut self.plan.made.folders)
            .into_iter()
            .partition(|folder| in_use.contains(store.to_absolute(folder).as_os_str()));
        let unused = unused.iter().rev().map(|folder| store.links.real_folder_of(&store.to_absolute(folder)));
        self.plan.prunes = unused.filter(|folder| store.confine(folder).is_ok()).collect();
        self.plan.made.folders = used;
        self.plan.made.files.retain(|file, touched| {
            *touched != Touched::default() && in_use.contains(store.to_absolute(file).as_os_str())
        });
        self.claims.sort_by(|(a, first), (b, second)| (&first.path, &a.1).cmp(&(&second.path, &b.1)));
        self.plan.claims = self.claims.into_iter().map(|(_, claim)| claim).collect();
        self.plan.writes.sort_by_key(|write| write.registers);
        self.plan.removals.sort_by_key(|removal| !removal.registers);
        self.plan
    }

    /// What the record says was made, at the place where it is now: the user may have moved it behind a link.
    fn carry_over(&mut self) {
        let (store, made) = (self.input.store, &self.input.record.made);
        let spell = |real: PathBuf| store.confine(&real).ok().map(|()| store.to_stored(&real));
        let folders =
            made.folders.iter().filter_map(|folder| spell(store.links.real_folder_of(&store.to_absolute(folder))));
        self.plan.made.folders.extend(folders);
        for (file, touched) in &made.files {
            let path = store.to_absolute(file);
            let real = store.links.real(&path);
            // Removing a file that the user has linked to would leave the link dangling.
            let created = touched.created && (is_same(&path, &real) || !path.is_symlink());
            let now = spell(real).unwrap_or_else(|| file.clone());
            self.plan.made.files.entry(now).or_default().merge(&Touched { created, ..touched.clone() });
        }
    }

    /// Takes on what other plugins made around the places that we move into, or are about to change.
    fn inherit(&mut self, entered: &BTreeSet<PathBuf>) {
        let store = self.input.store;
        for path in with_ancestors(entered.iter().chain(self.jobs.keys()))
            .into_iter()
            .map(|path| store.to_stored(path.as_ref()))
        {
            for made in self.input.neighbours.records().iter().map(|record| &record.made) {
                if let Some(touched) = made.files.get(&path) {
                    self.plan.made.files.entry(path.clone()).or_default().merge(touched);
                } else if made.folders.contains(&path) {
                    self.plan.made.folders.insert(path);
                    break;
                }
            }
        }
    }

    fn edit(&mut self, real: &Path, mut job: Job, owners: Owners) -> Result<(), Error> {
        let (spelled, wanted) = (self.input.store.to_stored(real), self.input.wanted);
        let is_claimed = self.claims.iter().any(|(identity, _)| is_same(&identity.0, real));
        job.plugin = self.input.record.name.clone();
        job.config = wanted
            .items
            .iter()
            .filter(|want| is_claimed && is_same(&want.identity.0, real))
            .find_map(|want| want.config.clone());
        job.touched = self.plan.made.files.get(&spelled).cloned().unwrap_or_default();
        let has_extras = !job.touched.seeds.is_empty() || !job.touched.stamps.is_empty();
        job.drops_seeds = has_extras && !is_claimed && !self.input.neighbours.are_in(real);
        let (before, edited) = self.comparer.files.edit(real, &job)?;
        if before != edited.after {
            self.check_writable(real).map_err(|error| error.with_hint(job.by_hand()))?;
            self.plan.edits.push(Edit { path: real.to_path_buf(), before, after: edited.after, job, owners });
        }
        self.plan.made.files.insert(spelled, edited.touched);
        for (selector, text) in edited.displaced {
            let claim = self.claims.iter_mut().find(|(identity, _)| identity.0 == real && identity.1 == selector);
            claim.into_iter().for_each(|(_, claim)| claim.displaced = Some(text.clone()));
        }
        Ok(())
    }

    fn check_writable(&mut self, real: &Path) -> Result<(), Error> {
        let refuse = |cause: &str| {
            Err(Error::new(ErrorKind::Config, format!("{cause}, and was left untouched")).with_path(real))
        };
        if let Ok(found) = fs::metadata(real) {
            #[cfg(unix)]
            if std::os::unix::fs::MetadataExt::nlink(&found) > 1 {
                return refuse("the file has other hard links, which a safe write would cut off");
            }
            let is_denied = |cause: std::io::Error| {
                cause.kind() == std::io::ErrorKind::PermissionDenied
                    || cause.kind() == std::io::ErrorKind::ReadOnlyFilesystem
            };
            if found.permissions().readonly() || fs::OpenOptions::new().append(true).open(real).is_err_and(is_denied) {
                return refuse("the file is read-only");
            }
        }
        real.parent().map_or(Ok(true), |folder| self.comparer.folder(folder)).map(drop)
    }

    /// Leaves a shared file and the claims on it as they were.
    fn give_up(&mut self, real: PathBuf, error: Error) {
        self.claims.retain(|(identity, claim)| identity.0 != real || matches!(claim.holds, ClaimKind::File(_)));
        for (identity, claims) in self.comparer.held.iter().filter(|(identity, _)| identity.0 == real) {
            self.claims.extend(claims.iter().map(|claim| (identity.clone(), (*claim).clone())));
        }
        self.plan.failures.insert(real, error);
    }
}

fn with_ancestors<'p>(paths: impl Iterator<Item = &'p PathBuf>) -> HashSet<&'p OsStr> {
    let mut all = HashSet::with_capacity(2 * paths.size_hint().0);
    for path in paths {
        // Above a folder that is known, all are.
        path.ancestors().take_while(|folder| all.insert(folder.as_os_str())).for_each(drop);
    }
    all
}
