//! Claims that nothing wants any more. They go, unless somebody else has them or the user has edited the piece.

use foldhash::HashSet;
use tackroom_core::Surface;

use super::{
    Owners, Planner, Released, Removal, Shift, Standing,
    entries::steps,
    shared::{Action, Op},
};
use crate::{
    ledger::{Claim, ClaimKind, Identity},
    report::Removed,
};

impl Planner<'_> {
    pub(super) fn release(&mut self, dealt_with: &HashSet<&Identity>) {
        let unwanted = self.comparer.held.iter().filter(|(identity, _)| !dealt_with.contains(identity));
        let mut unwanted: Vec<(Identity, Vec<&Claim>)> =
            unwanted.map(|(identity, claims)| (identity.clone(), claims.clone())).collect();
        unwanted.sort_by(|a, b| a.0.cmp(&b.0));
        let mut going = Vec::new();
        for (identity, claims) in unwanted {
            let all = claims.iter().flat_map(|claim| claim.owners.iter().map(move |owner| (owner, claim)));
            let (mut leaving, mut staying) = (Owners::default(), Owners::default());
            for (owner, claim) in all {
                if (self.input.releases)(owner, claim) { &mut leaving } else { &mut staying }.insert(owner.clone());
            }
            if staying.is_empty() && self.input.neighbours.holder(&identity).is_none() {
                let look = self.comparer.look_back(&identity, &claims);
                going.push((
                    identity.clone(),
                    Released { claim: claims[0].clone(), real: identity.0, owners: leaving, look },
                ));
                continue;
            }
            let pieces = || {
                claims[0].surface.into_iter().flat_map(|surface| {
                    claims[0].pieces.iter().map(move |name| Removed { surface, name: name.clone() })
                })
            };
            self.plan
                .unshared
                .extend(leaving.iter().flat_map(|owner| pieces().map(move |piece| (owner.clone(), piece))));
            self.plan.changed.extend(leaving.iter().cloned());
            let kept = claims
                .iter()
                .filter(|_| !staying.is_empty())
                .map(|claim| Claim { owners: staying.clone(), ..(*claim).clone() });
            self.claims.extend(kept.map(|claim| (identity.clone(), claim)));
        }
        going.iter_mut().for_each(|(_, released)| self.weigh_edit(released));
        for (identity, mut released) in going {
            if matches!(released.look.standing, Standing::Current) && self.stays_with_an_edit(&released.claim) {
                self.keep(&identity);
                continue;
            }
            match released.look.standing {
                Standing::Edited | Standing::Failed(_) => self.keep(&identity),
                _ => self.remove(&mut released),
            }
            self.plan.released.push(released);
        }
    }

    fn weigh_edit(&mut self, released: &mut Released) {
        let Released { claim, look, real, .. } = released;
        if !matches!(look.standing, Standing::Edited) {
            return;
        }
        if self.input.force && !real.is_dir() {
            look.standing = Standing::Current;
        } else if let Some(surface) = claim.surface {
            let pieces = claim
                .pieces
                .iter()
                .flat_map(|name| claim.owners.iter().map(move |owner| (surface, name.clone(), owner.clone())));
            self.frozen.extend(pieces);
        }
    }

    /// Whether a claim is part of an edited piece, or one of the files that an edited hook or server runs.
    fn stays_with_an_edit(&self, claim: &Claim) -> bool {
        self.frozen.iter().filter(|(.., owner)| claim.owners.contains(owner)).any(|(surface, name, _)| {
            match claim.surface {
                Some(own) => {
                    own == *surface && claim.pieces.contains(name) && matches!(claim.holds, ClaimKind::File(_))
                }
                None => matches!(surface, Surface::Hooks | Surface::Mcp),
            }
        })
    }

    fn keep(&mut self, identity: &Identity) {
        let claims = self.comparer.claims(identity).iter().map(|claim| (identity.clone(), (*claim).clone()));
        self.claims.extend(claims.collect::<Vec<_>>());
    }

    fn remove(&mut self, released: &mut Released) {
        let Released { claim, real, owners, look } = released;
        self.plan.changed.extend(owners.iter().cloned());
        let displaced = claim.displaced.clone();
        if let ClaimKind::File(sum) = &claim.holds {
            let is_torn = || crate::digest::OnDisk::at(real).is_some_and(|file| file.is_torn(sum));
            if matches!(look.standing, Standing::Current) || is_torn() {
                let registers = claim.surface == Some(Surface::Hooks);
                let (path, owners, mode) = (real.clone(), owners.clone(), claim.displaced_mode);
                self.plan.removals.push(Removal { path, owners, registers, displaced, mode });
            }
            return;
        }
        let position = look.found.as_ref().filter(|found| !found.in_company).and_then(|found| found.position);
        if let Some((entry, (removed, _))) = claim.holds.entry().zip(position) {
            let list = self
                .comparer
                .files
                .document(real, entry.format)
                .ok()
                .and_then(|document| document.get(&steps(&entry.key)).ok()?);
            if let Some(serde_json::Value::Array(list)) = list.filter(|list| list.get(removed + 1).is_some()) {
                self.plan.shifts.push(Shift { claim: claim.clone(), list, removed });
            }
        }
        // Even for an entry that is gone: the containers and the file that we made for it may not be.
        self.op(real.clone(), Op { holds: claim.holds.clone(), action: Action::Remove(displaced) }, owners);
    }
}
