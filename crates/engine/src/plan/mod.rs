//! The plan: what must change so that the disk holds what is wanted, and no more of ours than that.
//!
//! Install, update, uninstall, heal, dry run and status all read this one result.

mod compare;
use crate::entries;
mod recover;
mod release;
mod settle;
mod shared;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use foldhash::{HashMap, HashSet, HashSetExt};
use serde_json::Value;
use tackroom_core::{Error, Surface, plugin::Content};

pub use crate::entries::{handlers, is_switched_off, mentions};
pub use compare::{Look, Standing};
pub use shared::{Job, SharedFiles};

use crate::{
    digest::FileDigest,
    disk,
    ledger::{Claim, ClaimKind, Identity, Made, Names, Neighbours, Phase, Record},
    render::{Desired, DesiredItem, Piece, Target},
    report::Removed,
    store::Store,
};
use compare::Comparer;
use shared::{Action, Op};

/// The largest file of the user's that a record keeps for them. A larger one stays where it is.
const MAX_DISPLACED_BYTES: u64 = 4 * 1024 * 1024;

pub type Owners = Names;

pub struct Input<'a> {
    pub store: &'a Store,
    pub record: &'a Record,
    pub neighbours: &'a Neighbours<'a>,
    pub wanted: &'a Desired,
    pub targets: &'a [Target],
    /// Whether an owner gives up a claim that it no longer wants.
    pub releases: &'a dyn Fn(&str, &Claim) -> bool,
    /// Whether a harness from which all of the plugin is gone stays without it.
    pub respects_removal: &'a dyn Fn(&str) -> bool,
    pub force: bool,
    /// The record is lost, so what equals a want is taken to be ours.
    pub recovering: bool,
}

/// A file that is ours alone, to be written.
pub struct Write {
    pub path: PathBuf,
    pub content: Content,
    pub sum: FileDigest,
    pub owners: Owners,
    /// It registers hooks, so it is written after the scripts and removed before them.
    pub registers: bool,
    pub is_new: bool,
}

pub struct Removal {
    pub path: PathBuf,
    pub owners: Owners,
    pub registers: bool,
    /// The user's text to put back, and its mode.
    pub displaced: Option<String>,
    pub mode: Option<u32>,
}

/// A shared file, before and after.
pub struct Edit {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    pub job: Job,
    pub owners: Owners,
}

/// A claim that nothing wants, and what becomes of it.
pub struct Released {
    pub claim: Claim,
    pub real: PathBuf,
    pub owners: Owners,
    /// `Current` is removed, `Missing` is forgotten, `Edited` and `Failed` are kept.
    pub look: Look,
}

/// Elements of the user's that move up in their list because one of ours goes.
pub struct Shift {
    pub claim: Claim,
    pub list: Vec<Value>,
    pub removed: usize,
}

#[derive(Default)]
pub struct Plan {
    /// One for each want.
    pub looks: Vec<Look>,
    pub writes: Vec<Write>,
    pub edits: Vec<Edit>,
    pub removals: Vec<Removal>,
    /// Folders that we made and no longer use, deepest first.
    pub prunes: Vec<PathBuf>,
    pub claims: Vec<Claim>,
    pub made: Made,
    pub released: Vec<Released>,
    /// Pieces that a harness gives up while their files stay for others.
    pub unshared: Vec<(String, Removed)>,
    /// The wants that replace something of the user's.
    pub displacing: HashSet<usize>,
    pub shifts: Vec<Shift>,
    /// Harnesses from which the user removed the plugin.
    pub removed_by_user: BTreeSet<&'static str>,
    /// Harnesses that gain or lose a claim, even one that needs no write.
    pub changed: Owners,
    /// By real path, why a file cannot be changed.
    pub failures: HashMap<PathBuf, Error>,
}

/// What the pieces ask of one want.
#[derive(Clone, Default)]
struct Demand {
    owners: Owners,
    surface: Option<Surface>,
    pieces: Names,
    /// Some piece that has it is to stay as it is.
    is_frozen: bool,
    /// Harnesses that keep their share of it without asking for a write.
    holders: Owners,
}

struct Planner<'a> {
    input: &'a Input<'a>,
    comparer: Comparer<'a>,
    plan: Plan,
    jobs: BTreeMap<PathBuf, (Job, Owners)>,
    /// The claims after the run, with their real place.
    claims: Vec<(Identity, Claim)>,
    /// Real paths at which a claim is new.
    entered: BTreeSet<PathBuf>,
    /// Pieces that the user edited, as (surface, name, owner). All their files stay.
    frozen: HashSet<(Surface, String, String)>,
}

pub fn plan(input: &Input<'_>, configs: &mut SharedFiles) -> Plan {
    let mut comparer = Comparer::new(input.store, input.record, input.neighbours, configs);
    let looks = input.wanted.items.iter().map(|want| comparer.look(want)).collect();
    let (jobs, entered, frozen) = Default::default();
    let claims = Vec::with_capacity(input.wanted.items.len());
    let mut planner =
        Planner { input, comparer, plan: Plan { looks, ..Plan::default() }, jobs, claims, entered, frozen };
    planner.recover();
    planner.spread_failures();
    let demands = planner.demands();
    let mut dealt_with = HashSet::with_capacity(demands.len());
    for (index, (want, demand)) in input.wanted.items.iter().zip(demands).enumerate() {
        if !demand.owners.is_empty() || !demand.holders.is_empty() {
            dealt_with.insert(&want.identity);
            planner.take(index, want, demand);
        }
    }
    planner.release(&dealt_with);
    planner.settle()
}

impl Plan {
    pub fn is_idle(&self) -> bool {
        self.writes.is_empty() && self.edits.is_empty() && self.removals.is_empty()
    }
}

impl Planner<'_> {
    /// A file in which one entry cannot be placed is left untouched as a whole.
    fn spread_failures(&mut self) {
        let wants = &self.input.wanted.items;
        let failed = wants.iter().zip(&self.plan.looks).filter_map(|(want, look)| match &look.standing {
            Standing::Failed(error) => Some((&want.identity.0, error.clone())),
            _ => None,
        });
        let failed: HashMap<_, _> = failed.collect();
        for (want, look) in wants.iter().zip(&mut self.plan.looks) {
            if let (Some(error), Standing::New | Standing::Missing | Standing::Stale | Standing::Taken(_)) =
                (failed.get(&want.identity.0), &look.standing)
            {
                look.standing = Standing::Failed(error.clone());
            }
        }
    }

    fn demands(&mut self) -> Vec<Demand> {
        let Input { wanted, targets, force, .. } = *self.input;
        let mut demands = vec![Demand::default(); wanted.items.len()];
        let blocked_groups: Vec<_> =
            wanted.groups.iter().map(|group| group.iter().any(|want| self.blocks(*want))).collect();
        let is_any_missing = self.plan.looks.iter().any(|look| matches!(look.standing, Standing::Missing));
        for (target, share) in targets.iter().zip(&wanted.shares) {
            let pieces = &share.pieces;
            let id = target.id();
            let is_removed = is_any_missing && (self.input.respects_removal)(id) && self.is_all_gone(id);
            self.plan.removed_by_user.extend(is_removed.then_some(id));
            let mut groups: BTreeMap<usize, bool> =
                share.extras.iter().map(|group| (*group, !is_removed && !blocked_groups[*group])).collect();
            for piece in pieces {
                let is_blocked = piece.items.iter().any(|want| self.blocks(*want))
                    || piece.needs.iter().any(|group| blocked_groups[*group]);
                let lands = !is_blocked && !is_removed && piece.refusal.is_none();
                let is_edited = !force
                    && piece.items.iter().any(|want| matches!(self.plan.looks[*want].standing, Standing::Edited));
                if is_edited {
                    self.frozen.insert((piece.surface, piece.name.clone(), id.to_owned()));
                }
                piece.items.iter().for_each(|want| demands[*want].ask(id, lands, Some(piece), is_edited));
                piece.needs.iter().for_each(|group| *groups.entry(*group).or_default() |= lands);
            }
            for (group, lands) in groups {
                wanted.groups[group].iter().for_each(|want| demands[*want].ask(id, lands, None, false));
            }
        }
        demands
    }

    fn blocks(&self, want: usize) -> bool {
        match &self.plan.looks[want].standing {
            Standing::Taken(None) => {
                let want = &self.input.wanted.items[want];
                let was_forced =
                    self.input.record.phase == Phase::Installing && self.comparer.undisplaced.contains(&want.identity);
                !(self.input.force || was_forced) || !can_be_put_back(want)
            }
            standing => matches!(standing, Standing::Taken(_) | Standing::Failed(_)),
        }
    }

    /// Whether the user has taken the whole plugin out of a harness. What others still read says nothing about that.
    fn is_all_gone(&self, id: &str) -> bool {
        let (mut own_pieces, mut is_shared_left, mut any) = (HashSet::default(), false, false);
        for (want, look) in self.input.wanted.items.iter().zip(&self.plan.looks) {
            let claims = self.comparer.claims(&want.identity).iter();
            for claim in claims.filter(|claim| claim.surface.is_some() && claim.owners.contains(id)) {
                any = true;
                match (matches!(look.standing, Standing::Missing), claim.owners.len() == 1) {
                    (false, true) => return false,
                    (false, false) => is_shared_left = true,
                    (true, true) => own_pieces.extend(claim.pieces.iter().map(|name| (claim.surface, name))),
                    (true, false) => {}
                }
            }
        }
        any && (!is_shared_left || own_pieces.len() > 1)
    }

    fn take(&mut self, index: usize, want: &DesiredItem, mut demand: Demand) {
        let Input { store, force, releases, .. } = *self.input;
        let old = self.comparer.claims(&want.identity).to_vec();
        let staying = old.iter().flat_map(|claim| {
            claim.owners.iter().filter(|owner| !releases(owner, claim) || demand.holders.contains(*owner))
        });
        let is_asked_for = !demand.owners.is_empty();
        let mut owners = std::mem::take(&mut demand.owners);
        staying.for_each(|owner| _ = owners.insert(owner.clone()));
        let standing = self.plan.looks[index].standing.clone();
        let is_edited = matches!(standing, Standing::Edited) && !force;
        if !is_asked_for || demand.is_frozen || is_edited {
            let kept = old.iter().map(|claim| Claim {
                owners: if owners.is_empty() { claim.owners.clone() } else { owners.clone() },
                ..(*claim).clone()
            });
            return self.claims.extend(kept.map(|claim| (want.identity.clone(), claim)));
        }
        let kept_by = |claim: &Claim| Some((claim.displaced.clone()?, claim.displaced_mode));
        let mut displaced = old.iter().find_map(|claim| kept_by(claim));
        self.plan.displacing.extend(matches!(standing, Standing::Taken(_)).then_some(index));
        match standing {
            Standing::Theirs | Standing::Failed(_) => return,
            Standing::Current if old.is_empty() => {
                displaced = self.input.neighbours.holder(&want.identity).and_then(|(_, claim)| kept_by(claim));
            }
            Standing::Current => {}
            // An element or a block that has our mark is an earlier one of ours, whose record is lost.
            Standing::Taken(_) if matches!(want.holds, ClaimKind::Key(_)) => self.job(want, Action::Displace, &owners),
            Standing::Taken(_) | Standing::New | Standing::Missing | Standing::Stale | Standing::Edited => {
                if matches!(standing, Standing::Taken(_)) {
                    displaced = text_in_the_way(want).map(|text| (text, disk::mode(&want.identity.0)));
                }
                self.put(want, &demand, &owners, matches!(standing, Standing::New | Standing::Missing));
            }
        }
        if !matches!(standing, Standing::Current) || old.is_empty() {
            self.entered.insert(want.identity.0.clone());
        }
        let had = |owner: &&String| old.iter().any(|claim| claim.owners.contains(*owner));
        owners.iter().filter(|owner| !had(owner)).for_each(|owner| _ = self.plan.changed.insert(owner.clone()));
        let (surface, pieces) = (demand.surface, demand.pieces);
        let (path, holds, (displaced, mode)) = (store.to_stored(&want.path), want.holds.clone(), displaced.unzip());
        let claim = Claim { path, holds, owners, surface, pieces, displaced, displaced_mode: mode.flatten() };
        self.claims.push((want.identity.clone(), claim));
    }

    fn put(&mut self, want: &DesiredItem, demand: &Demand, owners: &Owners, is_new: bool) {
        match (&want.holds, &want.content) {
            (ClaimKind::File(sum), Some(content)) => self.plan.writes.push(Write {
                path: want.identity.0.clone(),
                content: content.clone(),
                sum: *sum,
                owners: owners.clone(),
                registers: demand.surface == Some(Surface::Hooks),
                is_new,
            }),
            (ClaimKind::Block(_), Some(Content::Bytes(body))) => {
                self.job(want, Action::Put(String::from_utf8_lossy(body).into_owned()), owners)
            }
            (ClaimKind::Key(_) | ClaimKind::Element(_), _) => self.job(want, Action::Put(String::new()), owners),
            // Known from the ledger alone, there is nothing to write it from.
            _ => {}
        }
    }

    fn job(&mut self, want: &DesiredItem, action: Action, owners: &Owners) {
        self.op(want.identity.0.clone(), Op { holds: want.holds.clone(), action }, owners);
    }

    fn op(&mut self, real: PathBuf, op: Op, owners: &Owners) {
        let (job, all_owners) = self.jobs.entry(real).or_default();
        job.ops.push(op);
        all_owners.extend(owners.iter().cloned());
    }
}

impl Demand {
    fn ask(&mut self, id: &str, lands: bool, piece: Option<&Piece>, is_edited: bool) {
        if lands { &mut self.owners } else { &mut self.holders }.insert(id.to_owned());
        self.is_frozen |= is_edited;
        if let Some(piece) = piece.filter(|piece| self.surface.is_none_or(|surface| surface == piece.surface)) {
            self.surface = Some(piece.surface);
            self.pieces.insert(piece.name.clone());
        }
    }
}

/// A block with our own marks is nobody else's, so only files need a look.
fn can_be_put_back(want: &DesiredItem) -> bool {
    !matches!(want.holds, ClaimKind::File(_)) || text_in_the_way(want).is_some()
}

fn text_in_the_way(want: &DesiredItem) -> Option<String> {
    let is_plain_file = matches!(want.holds, ClaimKind::File(_))
        && want.identity.0.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_DISPLACED_BYTES);
    String::from_utf8(is_plain_file.then(|| disk::read(&want.identity.0).ok()?)??).ok()
}
