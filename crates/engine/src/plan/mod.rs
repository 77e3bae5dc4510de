//! The plan: what must change so that the disk holds what is desired, and no more of ours than that.
//!
//! Install, update, uninstall, heal, dry run and status all read this one result. Nothing here does I/O: the disk is
//! behind `world`.

mod changes;
mod copy;
mod demand;
mod draft;
mod finish;
mod health;
mod input;
mod observe;
mod record;
mod recover;
mod release;
mod settle;
mod take;
#[cfg(test)]
mod tests;

use std::{path::Path, rc::Rc};

use foldhash::{HashMap, HashSet};
use tackroom_core::Error;

pub use changes::{CopyPlan, FileAction, FileChange, Plan, PluginPlan, RecordChange, Released, Shift, Vacancy};
pub use finish::{RecordsBefore, finish};
pub use health::{broken_manifest, broken_runner, is_runner};
pub use input::{Input, Standing};
pub use observe::{ItemState, Observed};

use crate::{
    ledger::{self, Record},
    world::Located,
};
use draft::Draft;
use observe::Observer;

/// Plans one plugin, and lays the result over the world. After an error, the world is not to be used again.
pub fn plugin(input: &Input<'_>) -> Result<PluginPlan, Error> {
    let observer = Observer::new(input);
    let mut observed: Vec<_> = input.desired.items.iter().map(|item| observer.observe(item)).collect();

    let mut draft = Draft::new(input, &observer);
    draft.recovered = recover::take_over(input, &mut observed);
    spread_failures(input, &mut observed);

    let demands = demand::gather(input, &observer, &observed);
    draft.frozen = demands.frozen;
    draft.plan.vacated = demands.vacated;

    let mut taken = HashSet::default();
    for (index, demand) in demands.items.into_iter().enumerate() {
        if !demand.owners.is_empty() || !demand.holders.is_empty() {
            taken.insert(&input.desired.items[index].identity);
            draft.take(index, &observed[index], demand);
        }
    }
    draft.plan.observed = observed;
    draft.release(&taken);
    draft.run_tasks();

    let record = draft.next_record()?;
    if input.is_applied
        && let Some(record) = record
    {
        lay_over_world(&mut draft, record)?;
    }
    Ok(draft.plan)
}

/// A file in which one entry cannot be placed is left untouched as a whole.
fn spread_failures(input: &Input<'_>, observed: &mut [Observed]) {
    let items = &input.desired.items;
    let mut failed: HashMap<&Path, Error> = HashMap::default();
    for (item, observed) in items.iter().zip(&*observed) {
        if let ItemState::Failed(error) = &observed.state {
            failed.insert(&item.identity.real, error.clone());
        }
    }
    if failed.is_empty() {
        return;
    }

    for (item, observed) in items.iter().zip(observed) {
        let stays = matches!(observed.state, ItemState::Current | ItemState::Theirs | ItemState::Edited);
        if !stays && let Some(error) = failed.get(item.identity.real.as_path()) {
            observed.state = ItemState::Failed(error.clone());
        }
    }
}

/// Completes the record with the claims, and shows it and the files to the plugins that are planned next.
fn lay_over_world(draft: &mut Draft<'_>, mut record: Record) -> Result<(), Error> {
    let world = draft.input.world;
    draft.pretend_files();
    record.owned.made = draft.account_for_folders();
    draft.plan.amended = draft.amended_records();

    let mut claims = std::mem::take(&mut draft.claims);
    claims.sort_by(|(a, first), (b, second)| (&first.path, &a.selector).cmp(&(&second.path, &b.selector)));
    let (identities, claims) = claims.into_iter().unzip();
    record.claims = claims;
    ledger::check_storable(&world.store, &record)?;

    let record = Rc::new(record);
    if finish::is_leaving(&record) {
        world.ledger.pretend_gone(&record.name);
    } else {
        world.ledger.pretend(Located { record: Rc::clone(&record), identities });
    }
    for amended in &draft.plan.amended {
        world.ledger.pretend(world.ledger.locate(amended));
    }
    draft.plan.record = Some(record);
    Ok(())
}
