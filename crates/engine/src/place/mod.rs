//! Folders and names: where each piece of a plugin goes, and what it is called there. Nothing is rendered here.
//!
//! The disk is seen as the plugins before this one leave it, so their names are taken.

mod cover;
mod folders;
mod forms;
mod ground;
mod hooks;
mod imported;
mod instructions;
mod names;
mod rule_needs;
mod rules;
mod target;

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

pub use forms::{Form, batches, command_files, is_user_only};
pub use ground::{Clash, Ground, HeldFile, Served};
pub use imported::narrow;
pub use names::{Candidate, IsThere, Named};
pub use rule_needs::needs_instructions;
pub use target::{Had, Target};

use crate::paths::below;
use cover::{Choice, Reader};
use folders::Folders;
use forms::Batch;
use instructions::Instructions;
use names::{Namer, Room};

/// One prompt in one folder.
pub struct Slot<'a> {
    pub candidate: Candidate<'a>,
    pub folder: PathBuf,
    /// Whether the folder is the writer's own, which may need a manifest beside it.
    pub is_writers_own: bool,
    pub name: Result<Named, Clash>,
    pub served: Vec<Served>,
}

/// Where all pieces of one plugin go. Servers, the status line and a whole tree have one place each, in the layout.
#[derive(Default)]
pub struct Placement<'a> {
    pub slots: Vec<Slot<'a>>,
    pub instructions: Instructions,
    /// One for each of the plugin's path rules, in their order.
    pub rules: Vec<rules::Ways>,
    /// For each target, which of several places takes the hook of an event.
    hooks: Vec<Vec<(&'static str, usize)>>,
}

impl Placement<'_> {
    /// Which of a target's hook configs or script suffixes takes an event.
    pub fn hook_place(&self, target: usize, event: &str) -> usize {
        let chosen = self.hooks.get(target).and_then(|events| events.iter().find(|(known, _)| *known == event));
        chosen.map_or(0, |(_, index)| *index)
    }
}

/// What placing asks of the renderer, about things that are on disk and in no record.
pub struct Recognisers<'a> {
    pub piece: IsThere<'a>,
    pub hook_script: &'a dyn Fn(&Path) -> bool,
}

pub fn place<'a>(ground: &Ground<'a>, recognisers: &Recognisers<'_>) -> Placement<'a> {
    let mut placement = Placement::default();

    let mut namer = Namer::new(ground, recognisers.piece);
    for batch in forms::batches(ground.plugin).into_iter().flat_map(|batch| batch.by_holders(ground.targets)) {
        let folders = folders::choose(ground, &batch);
        for choice in &folders.choices {
            placement.slots.extend(fill_folder(ground, &mut namer, &batch, &folders, choice));
        }
    }

    let plugin = ground.plugin;
    if plugin.instructions.is_some() || plugin.foreign.instructions.is_some() || !plugin.rules.is_empty() {
        placement.instructions = instructions::place(ground);
    }
    for rule in &plugin.rules {
        placement.rules.push(rules::place(ground, rule, &placement.instructions));
    }

    // A plugin without hooks may still need the runner for its prompts.
    let has_hooks = !plugin.hooks.is_empty() || !plugin.permissions.is_empty() || !plugin.rules.is_empty();
    for target in ground.targets {
        let may_register = has_hooks || target.backend.info().skills.shown_to_hooks;
        placement.hooks.push(if may_register {
            hooks::place(ground, target, recognisers.hook_script)
        } else {
            Vec::new()
        });
    }
    placement
}

/// Names each prompt of a batch in one of its folders.
fn fill_folder<'a>(
    ground: &Ground<'_>,
    namer: &mut Namer<'_>,
    batch: &Batch<'a>,
    folders: &Folders,
    choice: &Choice,
) -> Vec<Slot<'a>> {
    let writer = &folders.readers[choice.writer];
    let mut room = Room {
        folder: &choice.spot,
        neighbours: folders::neighbours(ground, batch.form, &folders.readers, choice),
        command_file_reader: None,
    };
    if batch.form == Form::CommandAsSkill {
        room.command_file_reader = folders::command_file_reader(ground, &choice.spot);
    }

    let readers: Rc<[usize]> = choice.served.iter().map(|index| folders.readers[*index].target).collect();
    let mut slots = Vec::new();
    for &prompt in &batch.prompts {
        let candidate = Candidate {
            form: batch.form,
            surface: batch.surface,
            prompt,
            writer: writer.target,
            readers: readers.clone(),
        };
        let mut slot = Slot {
            name: namer.name(&candidate, &room),
            candidate,
            folder: choice.spot.path.clone(),
            is_writers_own: writer.own.as_ref() == Some(&choice.spot),
            served: Vec::new(),
        };
        for index in &choice.served {
            let served = serve(ground, &slot, &folders.readers[*index], choice, &folders.choices);
            slot.served.push(served);
        }
        slots.push(slot);
    }
    slots
}

/// What one reader makes of a slot, and what else of that name it finds.
fn serve(ground: &Ground<'_>, slot: &Slot<'_>, reader: &Reader, choice: &Choice, choices: &[Choice]) -> Served {
    let Candidate { form, prompt, writer, .. } = slot.candidate;
    let through_link = !reader.sources().any(|source| source.path == choice.spot.path);
    let mut served = Served { target: reader.target, doubles: Vec::new(), shadow: None, through_link };
    let Ok(named) = &slot.name else { return served };

    let entry = form.entry(&ground.targets[writer], &named.name);
    for folder in reader.doubles(&choice.spot, choices) {
        served.doubles.push(below(folder, &entry));
    }
    if form == Form::Skill
        && let Some(file) = &prompt.file
    {
        for tree in folders::linked_trees(ground, reader) {
            served.doubles.push(below(&tree.real, file.trim_end_matches("SKILL.md")));
        }
    }

    let ours = below(&choice.spot.real, &entry);
    let mut above = form.places(&ground.targets[reader.target]).into_iter().flat_map(|places| &places.above);
    served.shadow = above.find_map(|folder| ground.shadow(below(&folder.resolve(ground.cx), &entry), &ours));
    served
}
