//! The one comparison: a desired item, the ledger and the disk.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use tackroom_core::{Error, ErrorKind};

use super::input::Input;
use crate::{
    config::{Found, steps},
    digest::FileDigest,
    ledger::{Claim, ClaimKind, Identity},
    render::DesiredItem,
    world::{Holder, Kind, Stat},
};

#[derive(Clone, Debug)]
pub enum ItemState {
    /// Not there, and never written.
    New,
    /// Written once, and gone.
    Missing,
    /// Ours, and as desired.
    Current,
    /// Ours, and not as desired.
    Stale,
    /// Ours once, and changed by somebody else.
    Edited,
    /// As desired, but the user's own. It is used and left alone.
    Theirs,
    /// Something else of the user's is there.
    Taken,
    /// Something else of this other plugin's is there.
    TakenBy(String),
    /// Ours and this other plugin's together, and that one needs it as it is.
    SharedWith(String),
    Failed(Error),
}

#[derive(Clone, Debug)]
pub struct Observed {
    pub state: ItemState,
    /// The entry or the block that is there.
    pub found: Option<Found>,
}

impl Observed {
    fn failed(error: Error) -> Self {
        Self { state: ItemState::Failed(error), found: None }
    }
}

/// What is on disk in the place of one item.
enum Present {
    File(Stat),
    Entry(Found),
}

pub struct Observer<'a> {
    input: &'a Input<'a>,
    /// The record's claims. An interrupted run leaves the old and the new one of a place.
    pub held: HashMap<&'a Identity, Vec<&'a Claim>>,
    /// Places where an interrupted run had not yet replaced what is the user's, or had already put it back.
    pub undisplaced: HashSet<&'a Identity>,
}

impl<'a> Observer<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        let mut observer = Self { input, held: HashMap::default(), undisplaced: HashSet::default() };

        for (identity, claim) in input.old.claims() {
            if input.record().is_interrupted() && observer.shows_displaced(identity, claim) {
                observer.undisplaced.insert(identity);
            }
            observer.held.entry(identity).or_default().push(claim);
        }
        observer.held.retain(|identity, _| !observer.undisplaced.contains(identity));
        observer
    }

    pub fn claims(&self, identity: &Identity) -> &[&'a Claim] {
        self.held.get(identity).map_or(&[], Vec::as_slice)
    }

    /// The other plugins that claim the same thing.
    pub fn other_holders(&self, identity: &Identity) -> Vec<Holder> {
        let index = self.input.world.ledger.index();
        index.holders(identity).iter().filter(|holder| holder.plugin() != self.input.name()).cloned().collect()
    }

    pub fn observe(&self, item: &DesiredItem) -> Observed {
        self.try_observe(item).unwrap_or_else(Observed::failed)
    }

    fn try_observe(&self, item: &DesiredItem) -> Result<Observed, Error> {
        let real = &item.identity.real;
        if let (Some(config), Some(entry)) = (&item.config, item.holds.entry()) {
            self.input.world.shared(real)?.borrow_mut().validate(config, entry.format)?;
        }

        let claims = self.claims(&item.identity);
        let Some(present) = self.present(real, &item.holds, claims)? else {
            if item.holds.is_file() {
                self.check_folder_of(real)?;
            }
            let state = if claims.is_empty() { ItemState::New } else { ItemState::Missing };
            return Ok(Observed { state, found: None });
        };

        let state = if claims.is_empty() {
            self.state_unclaimed(item, &present)?
        } else {
            self.state_claimed(item, &present, claims)?
        };
        Ok(Observed { state, found: present.into_found() })
    }

    fn state_unclaimed(&self, item: &DesiredItem, present: &Present) -> Result<ItemState, Error> {
        let is_desired = self.seems_to_be(&item.identity.real, present, &item.holds)?;
        Ok(match self.other_holders(&item.identity).last() {
            Some(_) if is_desired => ItemState::Current,
            Some(holder) => ItemState::TakenBy(holder.plugin().to_owned()),
            None if self.is_scaffolding(item) => ItemState::New,
            None if is_desired => ItemState::Theirs,
            None => ItemState::Taken,
        })
    }

    fn state_claimed(&self, item: &DesiredItem, present: &Present, claims: &[&Claim]) -> Result<ItemState, Error> {
        let real = &item.identity.real;
        let is_desired = self.seems_to_be(real, present, &item.holds)?;
        if is_desired && !needs_rewriting(present, &item.holds, claims) {
            return Ok(ItemState::Current);
        }

        let known = claims.iter().map(|claim| &claim.holds).chain([&item.holds]);
        if !self.is_surely_one_of(real, present, known)? {
            return Ok(ItemState::Edited);
        }

        let others = self.other_holders(&item.identity);
        Ok(match others.iter().find(|holder| !is_desired && !self.wants_the_same(holder)) {
            Some(holder) => ItemState::SharedWith(holder.plugin().to_owned()),
            None => ItemState::Stale,
        })
    }

    /// Whether another plugin that holds a server with this one has changed it in the same way.
    fn wants_the_same(&self, holder: &Holder) -> bool {
        let claim = holder.claim();
        let is_server = claim.surface() == Some(tackroom_core::Surface::Mcp);
        is_server && claim.pieces.iter().all(|server| (self.input.has_same_server)(holder.plugin(), server))
    }

    /// The state of claims that nothing desires any more: `Current`, `Missing`, `Edited` or `Failed`.
    pub fn observe_undesired(&self, identity: &Identity, claims: &[&Claim]) -> Observed {
        let observe = || {
            let Some(present) = self.present(&identity.real, &claims[0].holds, claims)? else {
                return Ok(Observed { state: ItemState::Missing, found: None });
            };
            let is_ours = self.is_surely_one_of(&identity.real, &present, claims.iter().map(|claim| &claim.holds))?;
            let state = if is_ours { ItemState::Current } else { ItemState::Edited };
            Ok(Observed { state, found: present.into_found() })
        };
        observe().unwrap_or_else(Observed::failed)
    }

    fn present(&self, real: &Path, holds: &ClaimKind, claims: &[&Claim]) -> Result<Option<Present>, Error> {
        let world = self.input.world;
        if !holds.is_file() {
            return Ok(world.find(real, holds, self.input.name())?.map(Present::Entry));
        }

        world.store.confine(real)?;
        Ok(match world.files.stat(real)? {
            Some(stat) if is_torn(&stat, claims) => None,
            stat => stat.map(Present::File),
        })
    }

    fn seems_to_be(&self, real: &Path, present: &Present, holds: &ClaimKind) -> Result<bool, Error> {
        match (present, holds) {
            (Present::File(_), ClaimKind::File(digest)) => self.input.world.files.seems_to_hold(real, digest),
            (Present::File(_), _) => Ok(false),
            (Present::Entry(found), _) => Ok(found.is(holds)),
        }
    }

    /// What this is true of may be overwritten or removed, so a file is read whatever its time says.
    fn is_surely_one_of<'k>(
        &self,
        real: &Path,
        present: &Present,
        mut known: impl Iterator<Item = &'k ClaimKind>,
    ) -> Result<bool, Error> {
        match present {
            Present::Entry(found) => Ok(known.any(|holds| found.is(holds))),
            Present::File(_) => {
                let hash = self.input.world.files.hash(real)?;
                Ok(known.filter_map(ClaimKind::file).any(|digest| Some(digest.hash) == hash))
            }
        }
    }

    /// Whether what is in the way is only something that we made around other claims.
    fn is_scaffolding(&self, item: &DesiredItem) -> bool {
        let made = &self.input.record().owned.made;
        let path = self.input.world.store.to_stored(&item.identity.real);
        match item.holds.entry() {
            Some(entry) => {
                entry.key.len() == 1 && made.files.get(&path).is_some_and(|file| file.seeds.contains(&entry.key[0]))
            }
            None => made.folders.contains(&path),
        }
    }

    /// Refuses a file that could not be created, going by the nearest thing above it that exists.
    pub fn check_folder_of(&self, real: &Path) -> Result<(), Error> {
        for folder in real.ancestors().skip(1) {
            let refuse =
                |cause: &str, hint| Err(Error::new(ErrorKind::Config, cause).with_path(folder).with_hint(hint));
            match self.input.world.files.stat(folder)? {
                Some(Stat { kind: Kind::Folder, mode: Some(mode), .. }) if mode & 0o222 == 0 => {
                    return refuse("the folder is read-only", "make it writable, then run again");
                }
                Some(Stat { kind: Kind::Folder, .. }) => break,
                Some(_) if !self.held.contains_key(&Identity::of_file(folder)) => {
                    return refuse("a file is where a folder should be", "move it out of the way, then run again");
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the place of a claim holds what the claim displaced.
    fn shows_displaced(&self, identity: &Identity, claim: &Claim) -> bool {
        let world = self.input.world;
        let Some(displaced) = &claim.displaced else { return false };
        if world.store.confine(&identity.real).is_err() {
            return false;
        }

        let Some(entry) = claim.holds.entry() else {
            return world.files.read(&identity.real).is_ok_and(|bytes| bytes.as_deref() == Some(displaced.as_bytes()));
        };
        let Ok(file) = world.shared(&identity.real) else { return false };
        let has_it =
            file.borrow_mut().with_document(entry.format, |it| it.has_displaced(&steps(&entry.key), displaced));
        matches!(has_it, Ok(Some(true)))
    }
}

impl Present {
    fn into_found(self) -> Option<Found> {
        match self {
            Self::Entry(found) => Some(found),
            Self::File(_) => None,
        }
    }
}

/// Whether this is what a power cut leaves of a file that had content. That is nobody's edit.
pub fn is_torn(stat: &Stat, claims: &[&Claim]) -> bool {
    let had_content = |claim: &&Claim| claim.holds.file().is_some_and(|digest| digest.size > 0);
    stat.is_empty_file() && !claims.is_empty() && claims.iter().all(had_content)
}

/// Whether something that counts as the desired item must be written all the same.
fn needs_rewriting(present: &Present, desired: &ClaimKind, claims: &[&Claim]) -> bool {
    let is_recorded = claims.iter().any(|claim| claim.holds == *desired);
    match (present, desired) {
        (Present::File(stat), ClaimKind::File(digest)) if stat.kind == Kind::File => {
            let lacks_the_bit = digest.executable && !stat.may_be_run();
            let was_executable = |old: &FileDigest| old.executable;
            let drops_the_bit =
                !digest.executable && claims.iter().filter_map(|it| it.holds.file()).any(was_executable);
            lacks_the_bit || (!is_recorded && (drops_the_bit || stat.size != digest.size))
        }
        (Present::Entry(found), ClaimKind::Key(entry) | ClaimKind::Element(entry)) => {
            !is_recorded && found.value != entry.value
        }
        _ => false,
    }
}
