//! The files that take a plugin's instructions. No file of ours may hide one of the user's.

use std::path::PathBuf;

use tackroom_core::Surface;

use super::{
    cover::{self, Choice, Options, Reader, Spot},
    ground::{Clash, Ground, Served},
    rule_needs::needs_instructions,
};

/// One file that takes the instructions, in the manner of the target `writer`.
pub struct InstructionsFile {
    pub path: PathBuf,
    pub writer: usize,
    pub served: Vec<Served>,
    /// Every target that may read it, whether it is meant for that one or not.
    pub read_by: Vec<usize>,
}

#[derive(Default)]
pub struct Instructions {
    pub files: Vec<InstructionsFile>,
    /// The targets that no file can serve.
    pub refused: Vec<(usize, Clash)>,
}

pub fn place(ground: &Ground<'_>) -> Instructions {
    let mut readers = readers(ground);

    let mut clashes = Vec::new();
    for reader in &readers {
        clashes.push(reader.own.as_ref().and_then(|own| hiding(ground, own, &readers)));
    }
    for (reader, clash) in readers.iter_mut().zip(&clashes) {
        if clash.is_some() {
            reader.own = None;
        }
    }

    let choices = cover::choose(&readers, &Options::default());
    let mut placed = Instructions::default();
    for choice in &choices {
        let served = choice.served.iter().map(|index| serve(ground, &readers[*index], choice, &choices)).collect();
        placed.files.push(InstructionsFile {
            path: choice.spot.path.clone(),
            writer: readers[choice.writer].target,
            served,
            read_by: read_by(ground, &choice.spot),
        });
    }

    for (index, (reader, clash)) in readers.iter().zip(clashes).enumerate() {
        let is_served = choices.iter().any(|choice| choice.served.contains(&index));
        if let Some(clash) = clash
            && !is_served
            && !reader.lends_only
        {
            placed.refused.push((reader.target, clash));
        }
    }
    placed
}

fn readers(ground: &Ground<'_>) -> Vec<Reader> {
    let mut readers = Vec::new();
    for (index, target) in ground.targets.iter().enumerate() {
        let surface = if ground.plugin.rules.iter().any(|rule| needs_instructions(target, rule)) {
            Surface::Rules
        } else if target.departed || target.takes_instructions(ground.plugin) {
            Surface::Instructions
        } else {
            continue;
        };
        readers.extend(reader(ground, index, surface));
    }
    readers
}

fn reader(ground: &Ground<'_>, index: usize, surface: Surface) -> Option<Reader> {
    let instructions = ground.targets[index].layout.instructions.as_ref()?;
    let mut reader = ground.reader(index, surface, &instructions.places)?;
    follow_chain(ground, &mut reader);
    Some(reader)
}

fn read_by(ground: &Ground<'_>, file: &Spot) -> Vec<usize> {
    let mut targets = Vec::new();
    for index in 0..ground.targets.len() {
        if reader(ground, index, Surface::Rules).is_some_and(|reader| reader.is_served_by(file)) {
            targets.push(index);
        }
    }
    targets
}

fn serve(ground: &Ground<'_>, reader: &Reader, choice: &Choice, choices: &[Choice]) -> Served {
    let instructions = &ground.targets[reader.target].layout.instructions;
    let mut above = instructions.iter().flat_map(|instructions| &instructions.places.above);
    Served {
        target: reader.target,
        doubles: reader.doubles(&choice.spot, choices).into_iter().map(Into::into).collect(),
        shadow: above.find_map(|file| ground.shadow(file.resolve(ground.cx), &choice.spot.real)),
        through_link: false,
    }
}

/// Of a chain, a harness reads the first file that exists.
fn winner(ground: &Ground<'_>, reader: &Reader) -> Option<usize> {
    reader.chain.iter().position(|link| ground.cx.disk.exists(&link.real))
}

/// The file that wins takes the block, and the others of its chain are not read.
fn follow_chain(ground: &Ground<'_>, reader: &mut Reader) {
    let Some(winner) = winner(ground, reader) else { return };
    let winner = &reader.chain[winner];
    let in_chain = |spot: &Spot| reader.chain.iter().any(|link| link.is(spot));

    reader.also.retain(|spot| !in_chain(spot) || spot.is(winner));
    reader.maybe.retain(|spot| !in_chain(spot) || spot.is(winner));
    if reader.own.as_ref().is_some_and(in_chain) {
        reader.own = Some(winner.clone());
    }
}

/// Why `file` may not be created: some harness would read it instead of a file of the user's.
fn hiding(ground: &Ground<'_>, file: &Spot, readers: &[Reader]) -> Option<Clash> {
    if ground.cx.disk.exists(&file.real) {
        return None;
    }

    for reader in readers.iter().filter(|reader| !reader.lends_only) {
        let Some(winner) = winner(ground, reader) else { continue };
        let hidden = &reader.chain[winner].path;
        let comes_first = reader.chain[..winner].iter().any(|link| link.is(file));
        if comes_first && !ground.cx.disk.is_ours(hidden) {
            let new = file.path.display();
            let hidden = hidden.display();
            return Some(Clash {
                detail: format!("creating {new} would hide {hidden} from {}", ground.targets[reader.target].name()),
                fix: format!("create {new} yourself, for example as a link to {hidden}, and install again"),
            });
        }
    }
    None
}
