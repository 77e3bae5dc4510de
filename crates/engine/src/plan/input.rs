//! What the plan of one plugin is made from.

use std::{collections::BTreeMap, path::Path};

use tackroom_core::backend;

use crate::{
    ledger::{Claim, Record, Root, harness_of},
    place::Target,
    render::Desired,
    resolve::Resolved,
    setup::{Goal, Program, Wish},
    world::{Located, World},
};

pub struct Input<'a> {
    pub world: &'a World,
    /// Its record so far; an empty one if it has none.
    pub old: &'a Located,
    pub standing: Standing,
    pub wish: &'a Wish,
    /// None where the ledger alone says what should be there.
    pub resolved: Option<&'a Resolved>,
    pub targets: &'a [Target],
    pub desired: &'a Desired,
    /// The running program.
    pub program: &'a Program,
    /// Whether the plan is to be carried out. Otherwise it only describes the disk, and the next plugin does not see it.
    pub is_applied: bool,
    /// For each target, its roots in this run.
    pub roots: &'a BTreeMap<&'static str, Vec<Root>>,
    pub is_detected: &'a dyn Fn(&Target) -> bool,
    /// Whether another plugin has the same server as this one has now. Takes the names of that plugin and the server.
    pub has_same_server: &'a dyn Fn(&str, &str) -> bool,
}

/// What the ledger has on a plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Unknown,
    Recorded,
    /// It was installed, but its record is gone or damaged. What equals a desired item is taken to be ours.
    Lost,
}

impl Input<'_> {
    pub fn record(&self) -> &Record {
        &self.old.record
    }

    pub fn name(&self) -> &str {
        &self.old.record.name
    }

    pub fn active_targets(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(|target| !target.departed)
    }

    /// Whether the plugin is to leave a harness, or another profile of one, on the surfaces in question.
    pub fn leaves(&self, owner: &str) -> bool {
        let id = harness_of(owner);
        // A harness that this program was not built with is left to one that was.
        let is_known = backend(id).is_some();
        match &self.wish.goal {
            Goal::TakenOut(selection) => selection.covers(id) && (is_known || self.wish.leeway.forced.covers(id)),
            Goal::Installed(_) => is_known && !self.wish.choices.admits(id),
        }
    }

    /// Whether an owner gives up a claim that is not desired for it.
    pub fn releases(&self, owner: &str, claim: &Claim) -> bool {
        match &self.wish.goal {
            Goal::TakenOut(selection) => self.leaves(owner) && selection.covers_surface(claim.surface()),
            Goal::Installed(_) if self.leaves(owner) => true,
            // This version cannot tell whether what a later one wrote is still wanted.
            Goal::Installed(_) if claim.is_on_unknown_surface() => false,
            Goal::Installed(_) => self.active_targets().any(|target| target.id() == owner),
        }
    }

    /// Whether `--force` reaches a claim.
    pub fn forces(&self, claim: &Claim) -> bool {
        let forced = &self.wish.leeway.forced;
        forced.covers_surface(claim.surface()) && claim.owners.iter().any(|owner| forced.covers(harness_of(owner)))
    }

    /// Whether a real path is one of the files that the plugin is installed from. Those are never ours.
    pub fn is_source(&self, real: &Path) -> bool {
        let Some(Resolved { folder: Some(folder), tree, .. }) = self.resolved else { return false };
        real.strip_prefix(folder).is_ok_and(|inner| tree.contains_key(&crate::paths::with_slashes(inner)))
    }
}
