//! The plan of one plugin while it is being made. `take`, `release` and `settle` each add their part.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use tackroom_core::plugin::Content;

use super::{
    changes::{Keepsake, PluginPlan},
    demand::Frozen,
    input::Input,
    observe::Observer,
};
use crate::{
    config::{Action, Found, Op, Task},
    ledger::{Claim, ClaimKind, CreatedPaths, Identity, Owners},
    world::Kind,
};

pub struct Draft<'a> {
    pub input: &'a Input<'a>,
    pub observer: &'a Observer<'a>,
    pub plan: PluginPlan,
    /// By real path, what is to be done to each shared file.
    pub tasks: BTreeMap<PathBuf, PendingTask>,
    /// The claims after the run.
    pub claims: Vec<(Identity, Claim)>,
    pub frozen: Frozen,
    /// What a lost record would have said was made.
    pub recovered: CreatedPaths,
    /// The things that are rewritten although other plugins hold them too, as they will be.
    pub rewritten: Vec<(Identity, ClaimKind)>,
}

#[derive(Default)]
pub struct PendingTask {
    pub task: Task,
    /// False while it only clears up after entries that are gone already.
    pub changes_an_entry: bool,
}

impl<'a> Draft<'a> {
    pub fn new(input: &'a Input<'a>, observer: &'a Observer<'a>) -> Self {
        Self {
            input,
            observer,
            plan: PluginPlan { name: input.name().to_owned(), ..PluginPlan::default() },
            tasks: BTreeMap::new(),
            claims: Vec::new(),
            frozen: Frozen::default(),
            recovered: CreatedPaths::default(),
            rewritten: Vec::new(),
        }
    }

    pub fn add_op(&mut self, real: &Path, holds: &ClaimKind, action: Action, owners: &Owners) -> &mut PendingTask {
        let pending = self.tasks.entry(real.to_owned()).or_default();
        pending.task.ops.push(Op { holds: holds.clone(), action });
        pending.task.owners.extend(owners.iter().cloned());
        pending
    }

    /// Leaves the claims at one place as they are.
    pub fn keep_claims(&mut self, identity: &Identity) {
        for claim in self.observer.claims(identity) {
            self.claims.push((identity.clone(), (*claim).clone()));
        }
    }

    /// Saves what the user made of a file, an entry or a block, which is about to go.
    pub fn save(&mut self, real: &Path, found: Option<&Found>) {
        match found {
            Some(found) => match found.value.as_str() {
                Some(body) => self.save_text(real, format!("{body}\n")),
                None => self.save_text(real, format!("{:#}\n", found.value)),
            },
            None => self.plan.keepsakes.extend(keepsake_of_file(self.input, real)),
        }
    }

    pub fn save_text(&mut self, real: &Path, text: String) {
        let kept = self.input.world.store.kept(self.input.name());
        self.plan.keepsakes.push(Keepsake::of_text(&kept, real, text));
    }
}

/// None for a link, since what that leads to is not touched.
pub fn keepsake_of_file(input: &Input<'_>, real: &Path) -> Option<Keepsake> {
    let files = &input.world.files;
    if files.kind(real) != Some(Kind::File) {
        return None;
    }
    // A file that cannot be read cannot be saved either. The commit finds that out, and changes nothing.
    let hash = files.hash(real).ok().flatten().unwrap_or_default();
    Some(Keepsake::new(&input.world.store.kept(input.name()), real, hash, Content::Disk(real.to_owned())))
}
