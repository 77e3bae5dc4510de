//! What the pieces ask of each desired item. A piece lands whole, or not at all.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use tackroom_core::Surface;

use super::{
    changes::Vacancy,
    input::Input,
    observe::{ItemState, Observed, Observer},
};
use crate::{
    ledger::{Claim, Owners, Phase},
    place::Target,
    render::{DesiredItem, Piece},
    world::Kind,
};

/// The largest file of the user's that a record keeps for them. A larger one stays where it is.
const MAX_DISPLACED_BYTES: u64 = 4 * 1024 * 1024;

/// A piece that the user edited, by surface, name and harness. All its files stay as they are.
pub type Frozen = HashSet<(Surface, String, String)>;

#[derive(Clone, Default)]
pub struct Demand {
    /// The harnesses that ask for it to be written.
    pub owners: Owners,
    /// The harnesses that keep their share of it without asking for a write.
    pub holders: Owners,
    pub surface: Option<Surface>,
    pub pieces: BTreeSet<String>,
    /// Some piece that has it is to stay as it is.
    pub is_frozen: bool,
    pub is_forced: bool,
}

#[derive(Default)]
pub struct Demands {
    /// One for each desired item.
    pub items: Vec<Demand>,
    pub frozen: Frozen,
    pub vacated: BTreeMap<&'static str, Vacancy>,
}

pub fn gather(input: &Input<'_>, observer: &Observer<'_>, observed: &[Observed]) -> Demands {
    let demands = Demands { items: vec![Demand::default(); observed.len()], ..Demands::default() };
    let mut gatherer = Gatherer { input, observer, observed, demands };

    gatherer.mark_forced();
    let groups = &input.desired.groups;
    let blocked: Vec<bool> = groups.iter().map(|group| group.iter().any(|item| gatherer.is_blocked(*item))).collect();
    for (which, target) in input.targets.iter().enumerate() {
        gatherer.ask_for_share(which, target, &blocked);
    }
    gatherer.demands
}

struct Gatherer<'a> {
    input: &'a Input<'a>,
    observer: &'a Observer<'a>,
    observed: &'a [Observed],
    demands: Demands,
}

impl Gatherer<'_> {
    fn mark_forced(&mut self) {
        let Input { wish, targets, desired, .. } = self.input;
        let forced = &wish.leeway.forced;

        for (_, share) in targets.iter().zip(&desired.shares).filter(|(target, _)| forced.covers(target.id())) {
            // Whether an edit in a group is reset too. For a prompt, the group's files are only neighbours.
            let mut groups: BTreeMap<usize, bool> = BTreeMap::new();
            for group in &share.extras {
                groups.insert(*group, forced.surfaces.is_none());
            }
            for piece in share.pieces.iter().filter(|piece| forced.covers_surface(Some(piece.surface))) {
                piece.items.iter().for_each(|item| self.force(*item));
                for group in &piece.needs {
                    *groups.entry(*group).or_default() |= forced.surfaces.is_none() || piece.runs_files();
                }
            }

            for (group, resets_edits) in groups {
                for item in &desired.groups[group] {
                    if resets_edits || !matches!(self.observed[*item].state, ItemState::Edited) {
                        self.force(*item);
                    }
                }
            }
        }
    }

    /// Nothing forces a folder of the user's out of the way.
    fn force(&mut self, item: usize) {
        let real = &self.input.desired.items[item].identity.real;
        self.demands.items[item].is_forced = self.input.world.files.kind(real) != Some(Kind::Folder);
    }

    fn is_blocked(&self, index: usize) -> bool {
        let item = &self.input.desired.items[index];
        let is_forced = self.demands.items[index].is_forced;
        match &self.observed[index].state {
            ItemState::Taken => {
                let was_forced = self.input.record().phase() == Phase::Installing
                    && self.observer.undisplaced.contains(&item.identity);
                let can_be_put_back = || !item.holds.is_file() || text_in_the_way(self.input, item).is_some();
                !((is_forced || was_forced) && can_be_put_back())
            }
            ItemState::SharedWith(_) => !is_forced,
            ItemState::TakenBy(_) | ItemState::Failed(_) => true,
            _ => false,
        }
    }

    fn ask_for_share(&mut self, which: usize, target: &Target, blocked_groups: &[bool]) {
        let desired = self.input.desired;
        let share = &desired.shares[which];
        let vacancy = self.vacancy(target);
        if let Some(vacancy) = vacancy {
            self.demands.vacated.insert(target.id(), vacancy);
        }

        // For each group, whether some piece that needs it lands.
        let mut groups: BTreeMap<usize, bool> = BTreeMap::new();
        for group in &share.extras {
            groups.insert(*group, vacancy.is_none() && !blocked_groups[*group]);
        }
        for piece in &share.pieces {
            let is_blocked = piece.items.iter().any(|item| self.is_blocked(*item))
                || piece.needs.iter().any(|group| blocked_groups[*group]);
            let lands = !is_blocked && vacancy.is_none() && piece.refusal.is_none();
            self.ask_for_piece(target.id(), piece, lands);
            for group in &piece.needs {
                *groups.entry(*group).or_default() |= lands;
            }
        }

        for (group, lands) in groups {
            for item in &desired.groups[group] {
                self.demands.items[*item].ask(target.id(), lands);
            }
        }
    }

    fn ask_for_piece(&mut self, id: &str, piece: &Piece, lands: bool) {
        let is_edited = piece.items.iter().any(|item| {
            matches!(self.observed[*item].state, ItemState::Edited) && !self.demands.items[*item].is_forced
        });
        if is_edited {
            self.demands.frozen.insert((piece.surface, piece.name.clone(), id.to_owned()));
        }

        for item in &piece.items {
            let demand = &mut self.demands.items[*item];
            demand.ask(id, lands);
            demand.is_frozen |= is_edited;
            if *demand.surface.get_or_insert(piece.surface) == piece.surface {
                demand.pieces.insert(piece.name.clone());
            }
        }
    }

    /// Why the plugin stays out of a harness from which all of it is gone.
    fn vacancy(&self, target: &Target) -> Option<Vacancy> {
        let Input { world, wish, is_detected, .. } = self.input;
        let record = self.input.record();
        let id = target.id();
        if record.phase() != Phase::Installed || wish.leeway.assumed.covers(id) {
            return None;
        }
        let gone = self.gone_from(id)?;

        let can_go_away = world.store.project().is_none() && !target.backend.info().named_only;
        if can_go_away && gone.has_own_pieces() && !is_detected(target) {
            return Some(Vacancy::Away);
        }
        let is_back = record.owned.harnesses.get(id).is_some_and(|profile| profile.away);
        if is_back || wish.leeway.restored.covers(id) || !gone.was_on_purpose() {
            return None;
        }
        Some(Vacancy::Removed)
    }

    /// What is gone from a harness, if all is that the harness had for itself.
    fn gone_from(&self, id: &str) -> Option<Gone<'_>> {
        if !self.observed.iter().any(|observed| matches!(observed.state, ItemState::Missing)) {
            return None;
        }

        let mut gone = Gone::default();
        for (item, observed) in self.input.desired.items.iter().zip(self.observed) {
            let claims = self.observer.claims(&item.identity).iter();
            for claim in claims.filter(|claim| claim.surface.is_some() && claim.owners.contains(id)) {
                match (matches!(observed.state, ItemState::Missing), claim.owners.len() == 1) {
                    (false, true) => return None,
                    (false, false) => gone.is_shared_left = true,
                    (true, _) => gone.claims.push(claim),
                }
            }
        }
        Some(gone)
    }
}

#[derive(Default)]
struct Gone<'a> {
    claims: Vec<&'a Claim>,
    /// Something that other harnesses read too is still there.
    is_shared_left: bool,
}

impl Gone<'_> {
    fn has_own_pieces(&self) -> bool {
        self.claims.iter().any(|claim| claim.owners.len() == 1)
    }

    /// Entries of one config may have been saved over by the harness, and one piece of several may be an accident.
    fn was_on_purpose(&self) -> bool {
        let paths: BTreeSet<_> = self.claims.iter().map(|claim| &claim.path).collect();
        let is_one_config = paths.len() == 1 && !self.claims[0].holds.is_file();

        let mut own_pieces = BTreeSet::new();
        for claim in self.claims.iter().filter(|claim| claim.owners.len() == 1) {
            own_pieces.extend(claim.pieces.iter().map(|name| (claim.surface(), name)));
        }
        !paths.is_empty() && !is_one_config && (!self.is_shared_left || own_pieces.len() > 1)
    }
}

impl Demand {
    fn ask(&mut self, id: &str, lands: bool) {
        let harnesses = if lands { &mut self.owners } else { &mut self.holders };
        harnesses.insert(id.to_owned());
    }
}

/// The user's file in an item's place, if a record can keep it.
pub fn text_in_the_way(input: &Input<'_>, item: &DesiredItem) -> Option<(String, Option<u32>)> {
    let files = &input.world.files;
    let stat = files.stat(&item.identity.real).ok()??;
    if stat.kind != Kind::File || stat.size > MAX_DISPLACED_BYTES {
        return None;
    }
    let text = String::from_utf8(files.read(&item.identity.real).ok()??).ok()?;
    Some((text, stat.mode))
}
