//! The folders that one batch of prompts goes into.

use std::path::PathBuf;

use tackroom_core::Surface;

use super::{
    cover::{self, Choice, Options, Reader, Spot},
    forms::{Batch, Form, command_files, hides_as_commands},
    ground::Ground,
};

/// Who reads a batch from where, and the folders that were chosen for it.
pub struct Folders {
    pub readers: Vec<Reader>,
    pub choices: Vec<Choice>,
}

pub fn choose(ground: &Ground<'_>, batch: &Batch<'_>) -> Folders {
    let mut readers = Vec::new();
    let mut read_by_holders = Vec::new();
    for (index, target) in ground.targets.iter().enumerate() {
        match batch.places(target) {
            Some(places) if batch.is_held_by(target) => read_by_holders.extend(ground.spots(&places.also)),
            Some(places) => readers.extend(ground.reader(index, batch.surface, places)),
            None => {}
        }
    }

    // A harness that has the pieces already would find a second copy in a folder that it shares.
    for reader in &mut readers {
        reader.also.retain(|spot| !read_by_holders.iter().any(|read| read.is(spot)));
    }

    if batch.is_user_only && batch.form.is_skill() {
        keep_from_models(ground, &mut readers);
    }

    let mut options = Options {
        in_use: in_use(ground, batch, &readers),
        stays_put: ground.cx.is_project(),
        // In a shared folder a command may need a longer name, which is worse than a second small file.
        saves_space: batch.form == Form::Skill,
        shared: Vec::new(),
    };
    if batch.form.is_skill() {
        options.shared = shared(ground, &readers, &options.in_use);
    }

    let choices = cover::choose(&readers, &options);
    Folders { readers, choices }
}

/// Takes from the readers each shared folder whose skills some harness offers to its model, whatever they say.
fn keep_from_models(ground: &Ground<'_>, readers: &mut [Reader]) {
    let offering = ground.targets.iter().filter(|target| hides_as_commands(target));
    for places in offering.filter_map(|target| target.layout.skills.as_ref()) {
        for read in ground.spots(&places.also) {
            for reader in &mut *readers {
                if let Some(index) = reader.also.iter().position(|spot| spot.is(&read)) {
                    reader.maybe.push(reader.also.remove(index));
                }
            }
        }
    }
}

fn in_use(ground: &Ground<'_>, batch: &Batch<'_>, readers: &[Reader]) -> Vec<Spot> {
    let names: Vec<&str> = batch.prompts.iter().map(|prompt| prompt.name.as_str()).collect();
    let mut seen: Vec<&Spot> = Vec::new();
    for spot in readers.iter().flat_map(Reader::sources) {
        if !seen.iter().any(|known| known.is(spot)) {
            seen.push(spot);
        }
    }
    seen.into_iter().filter(|spot| ground.holds_most_of(batch.surface, &names, spot)).cloned().collect()
}

/// The skill folders that several harnesses read and none has for its own, most widely read first.
fn shared(ground: &Ground<'_>, readers: &[Reader], in_use: &[Spot]) -> Vec<Spot> {
    let mut found: Vec<(usize, Spot)> = Vec::new();
    for spot in readers.iter().flat_map(|reader| &reader.also) {
        let is_known = found.iter().any(|(_, known)| known.is(spot));
        let is_own = readers.iter().filter_map(|reader| reader.own.as_ref()).any(|own| own.is(spot));
        let holds_a_tree = ground.trees.iter().any(|(_, tree)| tree.real.starts_with(&spot.real));
        if is_known || is_own || holds_a_tree {
            continue;
        }

        let reach = readers.iter().filter(|reader| reader.is_served_by(spot)).count();
        if in_use.iter().any(|used| used.is(spot)) || (reach > 1 && !reaches_one_left_out(ground, spot)) {
            found.push((reach, spot.clone()));
        }
    }

    found.sort_by(|(one, a), (other, b)| other.cmp(one).then(a.real.cmp(&b.real)));
    found.into_iter().map(|(_, spot)| spot).collect()
}

/// Whether a harness that the user left out would find skills in this folder.
fn reaches_one_left_out(ground: &Ground<'_>, folder: &Spot) -> bool {
    let left_out = ground.targets.iter().filter(|target| target.departed);
    let mut places = left_out.filter_map(|target| target.layout.skills.as_ref());
    places.any(|places| [&places.own].into_iter().chain(&places.also).any(|read| ground.spot(read).is(folder)))
}

/// A harness that has commands as files and reads skills from `folder`. It may expand neither of two with one name.
pub fn command_file_reader(ground: &Ground<'_>, folder: &Spot) -> Option<&'static str> {
    for target in ground.targets {
        let has_files = target.takes(Surface::Commands) && command_files(target).is_some();
        if has_files
            && let Some(skills) = &target.layout.skills
            && [&skills.own].into_iter().chain(&skills.also).any(|read| ground.spot(read).is(folder))
        {
            return Some(target.name());
        }
    }
    None
}

/// The other folders in which the readers of `choice` would meet a piece of the same name.
pub fn neighbours(ground: &Ground<'_>, form: Form, readers: &[Reader], choice: &Choice) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for reader in choice.served.iter().map(|index| &readers[*index]) {
        folders.extend(reader.sources().map(|spot| spot.real.clone()));
        if let Some(places) = form.places(&ground.targets[reader.target]) {
            folders.extend(places.rivals.iter().map(|rival| rival.resolve(ground.cx)));
        }
    }

    folders.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    folders.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
    folders.retain(|folder| *folder != choice.spot.real && ground.cx.disk.exists(folder));
    folders
}

/// The whole plugins that a link has led into one of the skill folders that `reader` loads from.
pub fn linked_trees<'g>(ground: &'g Ground<'_>, reader: &Reader) -> Vec<&'g Spot> {
    let mut trees = Vec::new();
    for (target, tree) in &ground.trees {
        let is_found = reader.sources().any(|read| tree.real.starts_with(&read.real));
        let is_expected = reader.sources().chain(&reader.maybe).any(|read| tree.path.starts_with(&read.path));
        if is_found && !is_expected && !reader.unique_names && ground.targets[*target].takes(Surface::Skills) {
            trees.push(tree);
        }
    }
    trees
}
