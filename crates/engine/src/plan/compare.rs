//! The one comparison: a want, the ledger and the disk.

use std::{
    fs,
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashMapExt, HashSet};
use tackroom_core::{Error, ErrorKind};

use super::{
    entries::{Found, is_alike, steps},
    shared::SharedFiles,
};
use crate::{
    digest::{FileDigest, OnDisk},
    disk,
    ledger::{Claim, ClaimKind, Identity, Neighbours, Record},
    render::DesiredItem,
    store::Store,
};

#[derive(Clone, Debug)]
pub enum Standing {
    /// Not there, and never written.
    New,
    /// Written once, and gone.
    Missing,
    /// Ours, and as wanted.
    Current,
    /// Ours, and not as wanted.
    Stale,
    /// Ours once, and changed by somebody else.
    Edited,
    /// As wanted, but the user's own. It is used and left alone.
    Theirs,
    /// Somebody else's: the user's, or that of the named plugin.
    Taken(Option<String>),
    Failed(Error),
}

#[derive(Clone, Debug)]
pub struct Look {
    pub standing: Standing,
    pub found: Option<Found>,
}

/// What is on disk in the place of one claim.
enum Present<'a> {
    File(OnDisk<'a>),
    Entry(Found),
}

impl Present<'_> {
    fn is(&mut self, holds: &ClaimKind) -> bool {
        match (self, holds) {
            (Self::File(file), ClaimKind::File(sum)) => file.holds(sum),
            (Self::Entry(found), ClaimKind::Key(entry) | ClaimKind::Element(entry)) => is_alike(entry, &found.value),
            (Self::Entry(found), ClaimKind::Block(sum)) => {
                found.value.as_str().is_some_and(|body| FileDigest::of_bytes(body.as_bytes(), false).hash == sum.hash)
            }
            _ => false,
        }
    }

    fn into_found(self) -> Option<Found> {
        if let Self::Entry(found) = self { Some(found) } else { None }
    }
}

pub struct Comparer<'a> {
    pub store: &'a Store,
    pub record: &'a Record,
    pub neighbours: &'a Neighbours<'a>,
    pub files: &'a mut SharedFiles,
    /// The record's claims. An interrupted run leaves the old and the new one of a place.
    pub held: HashMap<Identity, Vec<&'a Claim>>,
    /// Places where an interrupted run had not yet replaced what is the user's, or had already put it back.
    pub undisplaced: HashSet<Identity>,
    /// For each folder looked at: whether it exists, or why nothing can be created in it.
    folders: HashMap<PathBuf, Result<bool, Error>>,
}

impl<'a> Comparer<'a> {
    pub fn new(
        store: &'a Store,
        record: &'a Record,
        neighbours: &'a Neighbours<'a>,
        files: &'a mut SharedFiles,
    ) -> Self {
        let mut held: HashMap<_, Vec<_>> = HashMap::with_capacity(record.claims.len());
        for claim in &record.claims {
            held.entry(record.identity_of(store, claim)).or_default().push(claim);
        }
        let mut undisplaced = HashSet::default();
        held.retain(|identity, claims| {
            let is_theirs = record.phase.is_interrupted()
                && store.confine(&identity.0).is_ok()
                && claims.iter().any(|claim| has_displaced(files, &identity.0, claim));
            undisplaced.extend(is_theirs.then(|| identity.clone()));
            !is_theirs
        });
        Self { store, record, neighbours, files, held, undisplaced, folders: HashMap::default() }
    }

    pub fn claims(&self, identity: &Identity) -> &[&'a Claim] {
        self.held.get(identity).map_or(&[], Vec::as_slice)
    }

    pub fn look(&mut self, want: &DesiredItem) -> Look {
        self.try_look(want).unwrap_or_else(|error| Look { standing: Standing::Failed(error), found: None })
    }

    fn try_look(&mut self, want: &DesiredItem) -> Result<Look, Error> {
        let real = &want.identity.0;
        if let Some((config, entry)) = want.config.as_ref().zip(want.holds.entry()) {
            self.store.confine(real)?;
            self.files.validate(real, config, entry.format)?;
        }
        let claims = self.claims(&want.identity).to_vec();
        let Some(mut present) = self.present(real, &want.holds, &claims)? else {
            real.parent().map_or(Ok(true), |folder| {
                if matches!(want.holds, ClaimKind::File(_)) { self.folder(folder) } else { Ok(true) }
            })?;
            return Ok(Look {
                standing: if claims.is_empty() { Standing::New } else { Standing::Missing },
                found: None,
            });
        };
        let is_wanted = present.is(&want.holds);
        let standing = if claims.is_empty() {
            match self.neighbours.holder(&want.identity) {
                Some(_) if is_wanted => Standing::Current,
                Some((plugin, _)) => Standing::Taken(Some(plugin.to_owned())),
                None if self.is_scaffolding(want) => Standing::New,
                None if is_wanted => Standing::Theirs,
                None => Standing::Taken(None),
            }
        } else if is_wanted && !needs_rewriting(&present, &want.holds, &claims) {
            Standing::Current
        } else if !is_wanted && !claims.iter().any(|claim| present.is(&claim.holds)) {
            Standing::Edited
        } else {
            match self.neighbours.holder(&want.identity).filter(|_| !is_wanted) {
                Some((plugin, _)) => Standing::Taken(Some(plugin.to_owned())),
                None => Standing::Stale,
            }
        };
        Ok(Look { standing, found: present.into_found() })
    }

    /// The standing of claims that nothing wants any more: `Current`, `Missing`, `Edited` or `Failed`.
    pub fn look_back(&mut self, identity: &Identity, claims: &[&Claim]) -> Look {
        match self.present(&identity.0, &claims[0].holds, claims) {
            Err(error) => Look { standing: Standing::Failed(error), found: None },
            Ok(None) => Look { standing: Standing::Missing, found: None },
            Ok(Some(mut present)) => {
                let is_ours = claims.iter().any(|claim| present.is(&claim.holds));
                Look {
                    standing: if is_ours { Standing::Current } else { Standing::Edited },
                    found: present.into_found(),
                }
            }
        }
    }

    fn present<'p>(
        &mut self,
        real: &'p Path,
        holds: &ClaimKind,
        claims: &[&Claim],
    ) -> Result<Option<Present<'p>>, Error> {
        self.store.confine(real)?;
        let ClaimKind::File(_) = holds else {
            return Ok(self.files.find(real, holds, &self.record.name)?.map(Present::Entry));
        };
        let is_torn = |file: &OnDisk<'_>| {
            !claims.is_empty()
                && claims.iter().all(|claim| matches!(&claim.holds, ClaimKind::File(sum) if file.is_torn(sum)))
        };
        Ok(OnDisk::at(real).filter(|file| !is_torn(file)).map(Present::File))
    }

    /// Whether what is in the way is only something that we made around other claims.
    fn is_scaffolding(&self, want: &DesiredItem) -> bool {
        let (made, path) = (&self.record.made, self.store.to_stored(&want.identity.0));
        match want.holds.entry() {
            Some(entry) => {
                entry.key.len() == 1 && made.files.get(&path).is_some_and(|file| file.seeds.contains(&entry.key[0]))
            }
            None => made.folders.contains(&path),
        }
    }

    /// Whether `folder` exists. An error if files cannot be created in it, or in the nearest folder above that does.
    pub fn folder(&mut self, folder: &Path) -> Result<bool, Error> {
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let refuse = |cause: &str, hint| Err(Error::new(ErrorKind::Config, cause).with_path(folder).with_hint(hint));
        let answer = match fs::metadata(folder) {
            Ok(found) if found.is_dir() && cfg!(unix) && found.permissions().readonly() => {
                refuse("the folder is read-only", "make it writable, then run again")
            }
            Ok(found) if found.is_dir() => Ok(true),
            Ok(_) if !self.held.contains_key(&Identity(folder.to_path_buf(), String::new())) => {
                refuse("a file is where a folder should be", "move it out of the way, then run again")
            }
            _ => folder.parent().map_or(Ok(false), |parent| self.folder(parent)).map(|_| false),
        };
        self.folders.insert(folder.to_path_buf(), answer.clone());
        answer
    }
}

/// Whether the place of a claim holds what the claim displaced.
fn has_displaced(files: &mut SharedFiles, real: &Path, claim: &Claim) -> bool {
    claim.displaced.as_ref().is_some_and(|displaced| match claim.holds.entry() {
        Some(entry) => {
            files.document(real, entry.format).is_ok_and(|file| file.has_displaced(&steps(&entry.key), displaced))
        }
        None => real.is_file() && disk::is_exactly(real, Some(displaced.as_bytes())),
    })
}

/// Whether something that counts as the wanted must be written all the same.
fn needs_rewriting(present: &Present<'_>, wanted: &ClaimKind, claims: &[&Claim]) -> bool {
    let is_recorded = claims.iter().any(|claim| claim.holds == *wanted);
    match (present, wanted) {
        (Present::File(file), ClaimKind::File(sum)) => {
            let lost_the_bit = claims
                .iter()
                .any(|claim| matches!(claim.holds, ClaimKind::File(old) if old.executable && !sum.executable));
            file.lacks_exec_bit(sum) || (!is_recorded && (lost_the_bit || file.metadata.len() != sum.size))
        }
        (Present::Entry(found), ClaimKind::Key(entry) | ClaimKind::Element(entry)) => {
            !is_recorded && found.value != entry.value
        }
        _ => false,
    }
}
