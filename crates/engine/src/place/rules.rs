//! How each path rule reaches each harness: as a file of its own kind, from a hook, or with the instructions.

use std::path::PathBuf;

use tackroom_core::{Surface, plugin::Rule};

use super::{
    cover::{self, Options},
    ground::{Ground, Served},
    instructions::Instructions,
    rule_needs::{has_hook_for, needs_instructions},
};

/// One folder that takes a rule, in the dialect of the target `writer`.
pub struct RuleFile {
    pub folder: PathBuf,
    pub writer: usize,
    pub served: Vec<Served>,
}

/// The ways of one rule. Each target is on one of them at most.
#[derive(Default)]
pub struct Ways {
    pub files: Vec<RuleFile>,
    pub by_hook: Vec<usize>,
    /// Each file of instructions that holds it, by its index, with the targets that get the rule from there.
    pub with_instructions: Vec<(usize, Vec<usize>)>,
}

pub fn place(ground: &Ground<'_>, rule: &Rule, instructions: &Instructions) -> Ways {
    let mut ways = Ways::default();
    let targets = ground.targets;
    let mut waiting: Vec<usize> = (0..targets.len()).collect();
    waiting.retain(|target| targets[*target].takes_piece(Surface::Rules, &rule.name));

    // Whoever reads a file that has the rule for another's sake must not get it a second time.
    for (index, file) in instructions.files.iter().enumerate() {
        if file.served.iter().any(|served| needs_instructions(&targets[served.target], rule)) {
            let is_served = |target: &usize| file.served.iter().any(|served| served.target == *target);
            let gets_it_here = |target: &usize| {
                is_served(target) || (file.read_by.contains(target) && !needs_instructions(&targets[*target], rule))
            };
            let (readers, others) = waiting.into_iter().partition(gets_it_here);
            ways.with_instructions.push((index, readers));
            waiting = others;
        }
    }

    let mut readers = Vec::new();
    for index in waiting {
        match &targets[index].layout.rules {
            Some((places, _)) => readers.extend(ground.reader(index, Surface::Rules, places)),
            None if has_hook_for(&targets[index], rule) => ways.by_hook.push(index),
            None => {}
        }
    }

    let choices = cover::choose(&readers, &Options::default());
    for choice in &choices {
        let folder = choice.spot.path.clone();
        let mut file = RuleFile { folder, writer: readers[choice.writer].target, served: Vec::new() };
        for reader in choice.served.iter().map(|index| &readers[*index]) {
            let doubles = reader.doubles(&choice.spot, &choices).into_iter().map(Into::into).collect();
            file.served.push(Served { target: reader.target, doubles, shadow: None, through_link: false });
        }
        ways.files.push(file);
    }
    ways
}
