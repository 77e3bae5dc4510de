//! Claims that nothing desires any more. They go, unless somebody else has them or the user has edited the piece.

use foldhash::HashSet;
use serde_json::Value;
use tackroom_core::Surface;

use super::{
    changes::{FileAction, FileChange, Released, Shift},
    draft::Draft,
    observe::{ItemState, is_torn},
};
use crate::{
    config::{Action, steps},
    ledger::{Claim, Identity, Owners},
    world::Kind,
};

impl Draft<'_> {
    pub fn release(&mut self, taken: &HashSet<&Identity>) {
        let held = self.observer.held.iter();
        let mut undesired: Vec<_> = held.filter(|(identity, _)| !taken.contains(**identity)).collect();
        undesired.sort_by(|(a, _), (b, _)| (a.real.as_os_str(), &a.selector).cmp(&(b.real.as_os_str(), &b.selector)));

        let mut going = Vec::new();
        for (identity, claims) in undesired {
            if let Some(released) = self.give_up(identity, claims) {
                going.push((*identity, released));
            }
        }

        // An edit holds back the other files of its piece, so all are weighed before any goes.
        for (_, released) in &mut going {
            self.weigh_edit(released);
        }
        for (identity, released) in going {
            self.dispose(identity, released);
        }
    }

    /// Takes the owners that leave off the claims at one place. Gives the claim, if nobody is left who has it.
    fn give_up(&mut self, identity: &Identity, claims: &[&Claim]) -> Option<Released> {
        let mut leaving = Owners::new();
        let mut staying = Owners::new();
        for claim in claims {
            for owner in &claim.owners {
                let side = if self.input.releases(owner, claim) { &mut leaving } else { &mut staying };
                side.insert(owner.clone());
            }
        }

        if staying.is_empty() && self.observer.other_holders(identity).is_empty() {
            let observed = self.observer.observe_undesired(identity, claims);
            return Some(Released { claim: claims[0].clone(), real: identity.real.clone(), owners: leaving, observed });
        }

        self.unshare(claims[0], leaving);
        if !staying.is_empty() {
            for claim in claims {
                self.claims.push((identity.clone(), Claim { owners: staying.clone(), ..(*claim).clone() }));
            }
        }
        None
    }

    fn unshare(&mut self, claim: &Claim, leaving: Owners) {
        if let Some(surface) = claim.surface() {
            for owner in &leaving {
                self.plan.unshared.extend(claim.pieces.iter().map(|name| (owner.clone(), surface, name.clone())));
            }
        }
        self.plan.changed.extend(leaving);
    }

    /// Under `--force` an edit is saved and then counts as ours. Otherwise its piece stays.
    fn weigh_edit(&mut self, released: &mut Released) {
        let Released { claim, observed, real, .. } = released;
        if !matches!(observed.state, ItemState::Edited) {
            return;
        }

        if self.input.forces(claim) && self.input.world.files.kind(real) != Some(Kind::Folder) {
            self.save(real, observed.found.as_ref());
            observed.state = ItemState::Current;
        } else if let Some(surface) = claim.surface() {
            for name in &claim.pieces {
                self.frozen.extend(claim.owners.iter().map(|owner| (surface, name.clone(), owner.clone())));
            }
        }
    }

    fn dispose(&mut self, identity: &Identity, released: Released) {
        match released.observed.state {
            ItemState::Current if self.stays_with_an_edit(&released.claim) => return self.keep_claims(identity),
            ItemState::Edited | ItemState::Failed(_) => self.keep_claims(identity),
            _ => {
                self.plan.changed.extend(released.owners.iter().cloned());
                if released.claim.holds.is_file() { self.remove_file(&released) } else { self.remove_entry(&released) }
            }
        }
        self.plan.released.push(released);
    }

    /// Whether a claim is part of an edited piece, or one of the files that an edited hook or server runs.
    fn stays_with_an_edit(&self, claim: &Claim) -> bool {
        let mut edited = self.frozen.iter().filter(|(_, _, owner)| claim.owners.contains(owner));
        edited.any(|(surface, name, _)| match claim.surface() {
            Some(own) => own == *surface && claim.pieces.contains(name) && claim.holds.is_file(),
            None => matches!(surface, Surface::Hooks | Surface::Mcp),
        })
    }

    fn remove_file(&mut self, released: &Released) {
        let Released { claim, real, owners, observed } = released;
        let files = &self.input.world.files;
        let is_torn = files.stat(real).ok().flatten().is_some_and(|stat| is_torn(&stat, &[claim]));
        let is_there = matches!(observed.state, ItemState::Current) || is_torn;
        let has_folder = real.parent().is_some_and(|folder| files.kind(folder).is_some());

        let action = match claim.displaced.clone() {
            Some(text) if has_folder => FileAction::PutBack(text, claim.displaced_mode),
            Some(text) => return self.save_text(real, text),
            None if is_there => FileAction::Remove,
            None => return,
        };
        let registers = claim.surface() == Some(Surface::Hooks);
        self.plan.files.push(FileChange { path: real.clone(), action, owners: owners.clone(), registers });
    }

    fn remove_entry(&mut self, released: &Released) {
        let Released { claim, real, owners, observed } = released;
        self.note_shift(released);

        let action = match claim.displaced.clone() {
            Some(theirs) if self.input.world.files.kind(real).is_some() => Action::Restore(theirs),
            // Its file has gone, perhaps only for a while, so there is nowhere to put it back.
            Some(theirs) => return self.save_text(real, theirs),
            // Even for an entry that is gone: the containers and the file that we made for it may not be.
            None => Action::Remove,
        };
        let changes_an_entry = observed.found.is_some() || claim.displaced.is_some();
        self.add_op(real, &claim.holds, action, owners).changes_an_entry |= changes_an_entry;
    }

    fn note_shift(&mut self, released: &Released) {
        let Some(found) = released.observed.found.as_ref().filter(|found| !found.in_company) else { return };
        let (Some(entry), Some((removed, _))) = (released.claim.holds.entry(), found.position) else { return };
        let Ok(file) = self.input.world.shared(&released.real) else { return };

        let list = file.borrow_mut().with_document(entry.format, |document| document.get(&steps(&entry.key)));
        if let Ok(Some(Ok(Some(Value::Array(list))))) = list
            && removed + 1 < list.len()
        {
            let file = self.input.world.first_value(&released.real);
            self.plan.shifts.push(Shift { claim: released.claim.clone(), file, list, removed });
        }
    }
}
