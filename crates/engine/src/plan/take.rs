//! Desired items become claims, and writes where the disk differs.

use tackroom_core::{Surface, plugin::Content};

use super::{
    changes::{FileAction, FileChange},
    demand::{Demand, text_in_the_way},
    draft::Draft,
    observe::{ItemState, Observed},
};
use crate::{
    config::{Action, Found, mentions},
    ledger::{Claim, ClaimKind, Owners},
    render::DesiredItem,
    setup::StoredSurface,
    world::Kind,
};

impl Draft<'_> {
    pub fn take(&mut self, index: usize, observed: &Observed, demand: Demand) {
        let item = &self.input.desired.items[index];
        let old = self.observer.claims(&item.identity);
        let owners = self.owners_after(old, &demand);

        let stays_edited = matches!(observed.state, ItemState::Edited) && !demand.is_forced;
        if demand.owners.is_empty() || demand.is_frozen || stays_edited {
            return self.leave_as_it_is(item, owners);
        }
        if matches!(observed.state, ItemState::Theirs | ItemState::Failed(_)) {
            return;
        }

        let mut claim = self.new_claim(item, owners, demand);
        if matches!(observed.state, ItemState::Taken | ItemState::Edited | ItemState::SharedWith(_)) {
            self.plan.overriding.insert(index);
        }
        self.bring_about(item, observed, &mut claim);

        let is_newcomer = |owner: &&String| !old.iter().any(|claim| claim.owners.contains(*owner));
        self.plan.changed.extend(claim.owners.iter().filter(is_newcomer).cloned());
        self.claims.push((item.identity.clone(), claim));
    }

    fn owners_after(&self, old: &[&Claim], demand: &Demand) -> Owners {
        let mut owners = demand.owners.clone();
        for claim in old {
            for owner in &claim.owners {
                if !owners.contains(owner) && (demand.holders.contains(owner) || !self.input.releases(owner, claim)) {
                    owners.insert(owner.clone());
                }
            }
        }
        owners
    }

    fn leave_as_it_is(&mut self, item: &DesiredItem, owners: Owners) {
        for claim in self.observer.claims(&item.identity) {
            let mut claim = (*claim).clone();
            if !owners.is_empty() {
                claim.owners.clone_from(&owners);
            }
            self.claims.push((item.identity.clone(), claim));
        }
    }

    /// It carries on what an earlier claim of this place, ours or another plugin's, keeps for the user.
    fn new_claim(&self, item: &DesiredItem, owners: Owners, demand: Demand) -> Claim {
        let old = self.observer.claims(&item.identity);
        let others = self.observer.other_holders(&item.identity);
        let mut earlier = old.iter().copied().chain(others.iter().map(|holder| holder.claim()));
        let keeper = earlier.find(|claim| claim.displaced.is_some());

        Claim {
            path: self.input.world.store.to_stored(&item.path),
            holds: item.holds.clone(),
            owners,
            surface: demand.surface.map(StoredSurface::Known),
            pieces: demand.pieces,
            displaced: keeper.and_then(|claim| claim.displaced.clone()),
            displaced_mode: keeper.and_then(|claim| claim.displaced_mode),
            unknown: old.first().map(|claim| claim.unknown.clone()).unwrap_or_default(),
        }
    }

    fn bring_about(&mut self, item: &DesiredItem, observed: &Observed, claim: &mut Claim) {
        match observed.state {
            ItemState::Current => return,
            ItemState::Taken if matches!(item.holds, ClaimKind::Key(_)) => return self.displace_entry(item, claim),
            ItemState::Edited if self.comes_back(item, observed.found.as_ref()) => {
                return self.displace_entry(item, claim);
            }
            ItemState::Taken if item.holds.is_file() => self.displace_file(item, claim),
            // Also an element or a block that has our mark but no record.
            ItemState::Taken | ItemState::Edited => self.save(&item.identity.real, observed.found.as_ref()),
            _ => {}
        }

        if !self.observer.other_holders(&item.identity).is_empty() {
            self.rewritten.push((item.identity.clone(), item.holds.clone()));
        }
        self.put(item, &observed.state, claim);
    }

    /// Whether the user's edit of an entry should be there again after the uninstall. What runs our files should not.
    fn comes_back(&self, item: &DesiredItem, found: Option<&Found>) -> bool {
        let (ClaimKind::Key(_), Some(found)) = (&item.holds, found) else { return false };
        let store = &self.input.world.store;
        let copy = store.to_stored(&store.folder.plugin(self.input.name()));
        let is_in_our_folder = item.identity.real.parent().is_some_and(|folder| {
            self.input.world.ledger.index().is_our_folder(folder) && folder.ends_with(self.input.name())
        });
        !is_in_our_folder && !mentions(&found.value, &copy) && !mentions(&found.value, tackroom_runner::VERB)
    }

    /// `settle` notes in the claim what the entry was.
    fn displace_entry(&mut self, item: &DesiredItem, claim: &mut Claim) {
        if let Some(earlier) = claim.displaced.take() {
            self.save_text(&item.identity.real, earlier);
        }
        self.add_op(&item.identity.real, &item.holds, Action::Displace, &claim.owners).changes_an_entry = true;
        self.plan.displaces = true;
    }

    fn displace_file(&mut self, item: &DesiredItem, claim: &mut Claim) {
        if let Some((text, mode)) = text_in_the_way(self.input, item) {
            claim.displaced = Some(text);
            claim.displaced_mode = mode;
            self.plan.displaces = true;
        }
    }

    fn put(&mut self, item: &DesiredItem, state: &ItemState, claim: &Claim) {
        let action = match (&item.holds, &item.content) {
            (ClaimKind::File(digest), Some(content)) => {
                let action = match state {
                    ItemState::New | ItemState::Missing => FileAction::Create(content.clone(), *digest),
                    _ => FileAction::Replace(content.clone(), *digest),
                };
                let path = self.file_to_write(item, state);
                let registers = claim.surface() == Some(Surface::Hooks);
                return self.plan.files.push(FileChange { path, action, owners: claim.owners.clone(), registers });
            }
            (ClaimKind::Block(_), Some(Content::Bytes(body))) => Action::PutBlock(String::from_utf8_lossy(body).into()),
            (ClaimKind::Key(_) | ClaimKind::Element(_), _) => Action::Put,
            // Known from the ledger alone, there is nothing to write it from.
            (ClaimKind::File(_) | ClaimKind::Block(_), _) => return,
        };
        self.add_op(&item.identity.real, &item.holds, action, &claim.owners).changes_an_entry = true;
    }

    /// A file of ours that the user has moved behind a link is updated there, and the link stays.
    fn file_to_write(&self, item: &DesiredItem, state: &ItemState) -> std::path::PathBuf {
        let world = self.input.world;
        let path = &item.identity.real;
        if matches!(state, ItemState::Stale) && world.files.kind(path) == Some(Kind::Link) {
            let end = world.files.real(path);
            if world.store.confine(&end).is_ok() && !self.input.is_source(&end) {
                return end;
            }
        }
        path.clone()
    }
}
