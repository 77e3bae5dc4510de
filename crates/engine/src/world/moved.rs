//! A home that was renamed or copied. Its records are read as if they had been written for where it is now.

use std::path::{Path, PathBuf};

use tackroom_load::source::Place;

use super::files::Files;
use crate::{
    config::Editing,
    ledger::{Claim, FileAdditions, Record, Root},
    store::Store,
};

/// Leads the paths of a user's record into the present home. `record.home` stays, to show that it has moved.
pub fn follow(store: &Store, files: &Files, record: &mut Record) {
    if record.home.is_none() {
        record.home = guess_home(store, files, record);
    }
    let Some(old) = record.home.clone() else { return };
    if Path::new(&old.path) == store.host.home {
        return;
    }

    let real_home = files.real(&store.host.home);
    let is_old_home_there = files.exists(Path::new(&old.path)) && files.real(Path::new(&old.path)) != real_home;
    // Two homes that share one store outside them are no move.
    if is_old_home_there && !store.own.starts_with(&store.host.home) {
        record.home = None;
        return;
    }

    let home = Move { old: &old, path: &store.host.home, real: &real_home };
    if is_old_home_there {
        // This is a copy. What lies outside the home is still the original's.
        record.claims.retain(|claim| home.holds(&claim.path));
    }
    home.apply(record);
}

struct Move<'a> {
    old: &'a Root,
    path: &'a Path,
    real: &'a Path,
}

impl Move<'_> {
    fn holds(&self, path: &str) -> bool {
        Path::new(path).starts_with(&self.old.path) || Path::new(path).starts_with(&self.old.real)
    }

    fn of(&self, path: &str) -> String {
        for (old, new) in [(&self.old.path, self.path), (&self.old.real, self.real)] {
            if let Ok(inner) = Path::new(path).strip_prefix(old) {
                let moved: PathBuf = new.components().chain(inner.components()).collect();
                return moved.to_string_lossy().into_owned();
            }
        }
        path.to_owned()
    }

    fn apply(&self, record: &mut Record) {
        for claim in &mut record.claims {
            claim.path = self.of(&claim.path);
        }

        let made = &mut record.owned.made;
        made.folders = made.folders.iter().map(|folder| self.of(folder)).collect();
        made.files = made.files.iter().map(|(file, additions)| (self.of(file), additions.clone())).collect();

        for profile in record.owned.harnesses.values_mut() {
            profile.inside = profile.inside.as_deref().map(|folder| self.of(folder));
            for root in &mut profile.roots {
                *root = Root { path: self.of(&root.path), real: self.of(&root.real) };
            }
        }

        if let Some(origin) = &mut record.chosen.origin
            && let Place::Folder(folder) = &mut origin.place
        {
            *folder = self.of(&folder.to_string_lossy()).into();
        }
    }
}

/// Format 1 did not record the home. If no claim is in this one, it was the folder whose claims are found in this one.
fn guess_home(store: &Store, files: &Files, record: &Record) -> Option<Root> {
    let home = &store.host.home;
    if record.claims.iter().any(|claim| Path::new(&claim.path).starts_with(home)) {
        return None;
    }

    for old in Path::new(&record.claims.first()?.path).ancestors().skip(1) {
        let is_here = |claim: &&Claim| match Path::new(&claim.path).strip_prefix(old) {
            Ok(inner) => is_at(files, &home.join(inner), claim, &record.name),
            Err(_) => false,
        };
        if record.claims.iter().filter(is_here).count() * 2 > record.claims.len() {
            let old = old.to_string_lossy().into_owned();
            return Some(Root { path: old.clone(), real: old });
        }
    }
    None
}

fn is_at(files: &Files, path: &Path, claim: &Claim, plugin: &str) -> bool {
    if let Some(digest) = claim.holds.file() {
        return files.hash(path).is_ok_and(|hash| hash == Some(digest.hash));
    }

    let Ok(Some(bytes)) = files.read_on_disk(path) else { return false };
    let format = claim.holds.entry().map(|entry| entry.format);
    let found = Editing::open(Some(&bytes), format, &FileAdditions::default())
        .and_then(|mut editing| editing.find(&claim.holds, plugin));
    matches!(found, Ok(Some(found)) if found.is(&claim.holds))
}
