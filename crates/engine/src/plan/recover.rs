//! With the record lost, what is as desired becomes ours again.

use std::path::Path;

use foldhash::HashSet;
use tackroom_edit::{Document, Scaffold};

use super::{
    input::{Input, Standing},
    observe::{ItemState, Observed},
};
use crate::{
    config::{mentions, steps},
    ledger::{ClaimKind, CreatedPaths, FileAdditions},
    render::DesiredItem,
};

/// Turns `Theirs` into `Current`, and gives what must have been made around those items.
pub fn take_over(input: &Input<'_>, observed: &mut [Observed]) -> CreatedPaths {
    let mut made = CreatedPaths::default();
    if input.standing != Standing::Lost && !input.wish.leeway.adopts && !shows_a_lost_record(input, observed) {
        return made;
    }

    let store = &input.world.store;
    let paths = input.desired.items.iter().map(|item| &item.identity.real);
    let skills: HashSet<&Path> = paths.filter(|path| path.ends_with("SKILL.md")).filter_map(|it| it.parent()).collect();

    for (item, observed) in input.desired.items.iter().zip(observed) {
        let real = &item.identity.real;
        if !matches!(observed.state, ItemState::Theirs) || input.is_source(real) {
            continue;
        }
        observed.state = ItemState::Current;

        let ours = real.ancestors().skip(1).take_while(|folder| must_be_ours(input, folder, &skills));
        let folders: Vec<_> = ours.map(|folder| store.to_stored(folder)).collect();
        if !folders.is_empty()
            && let Some(additions) = as_if_created(item)
        {
            made.files.entry(store.to_stored(real)).or_default().merge(&additions);
        }
        made.folders.extend(folders);
    }
    made
}

/// An entry that names our folder or the runner was written by us, whatever the ledger says.
fn shows_a_lost_record(input: &Input<'_>, observed: &[Observed]) -> bool {
    let own_folder = input.world.store.to_stored(&input.world.store.folder.0);
    let names_us = |item: &DesiredItem| {
        let value = item.holds.entry().map(|entry| &entry.value);
        value.is_some_and(|value| mentions(value, &own_folder) || mentions(value, tackroom_runner::VERB))
    };

    let mut items = input.desired.items.iter().zip(observed);
    input.record().claims.is_empty()
        && items.any(|(item, observed)| matches!(observed.state, ItemState::Theirs) && names_us(item))
}

/// Folders named after the plugin or a skill cannot have been there before us, nor can what is in them.
fn must_be_ours(input: &Input<'_>, folder: &Path, skills: &HashSet<&Path>) -> bool {
    let store = &input.world.store;
    let inner = folder.strip_prefix(store.project().unwrap_or(&store.host.home)).unwrap_or(Path::new(""));
    let mut rests = inner.iter().skip(1).filter_map(|part| part.to_str()?.strip_prefix(input.name()));
    rests.any(|rest| rest.is_empty() || rest.starts_with('-')) || folder.ancestors().any(|it| skills.contains(it))
}

/// What would have been recorded of a shared file that was created for `item`.
fn as_if_created(item: &DesiredItem) -> Option<FileAdditions> {
    let ClaimKind::Key(entry) = &item.holds else { return None };
    let mut document = Document::parse(Vec::new(), entry.format, Scaffold::default()).ok()?;
    document.set(&steps(&entry.key), &entry.value).ok()?;

    let seeds = item.config.iter().flat_map(|config| &config.seeds).map(|(key, _)| (*key).to_owned()).collect();
    Some(FileAdditions { created: true, scaffold: document.scaffold().clone(), seeds, ..FileAdditions::default() })
}
