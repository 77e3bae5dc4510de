//! The forms that a prompt can take in a harness, and what each means for folders and names.

use std::collections::BTreeMap;

use tackroom_core::{
    Surface,
    dialect::Commands,
    feature::Reader,
    layout::{CommandRoute, Places},
    plugin::{Plugin, Prompt},
};

use super::target::Target;
use crate::paths::{is_plain_name, slug};

/// How a command, subagent or skill is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Command,
    Subagent,
    Skill,
    CommandAsSkill,
}

/// Prompts that take one form, and so go into the same folders.
pub struct Batch<'a> {
    pub form: Form,
    /// The surface that they have in the plugin.
    pub surface: Surface,
    /// Whether no model may find them.
    pub is_user_only: bool,
    pub prompts: Vec<&'a Prompt>,
}

/// The batches of a plugin. An earlier one has the first pick of names.
pub fn batches(plugin: &Plugin) -> Vec<Batch<'_>> {
    let commands: Vec<_> = plugin.commands.iter().collect();
    let (hidden_commands, open_commands) = plugin.commands.iter().partition(|command| is_user_only(command));
    let (hidden_skills, open_skills): (Vec<_>, Vec<_>) = plugin.skills.iter().partition(|skill| is_user_only(skill));
    let all = [
        (Form::Command, Surface::Commands, false, commands),
        (Form::Subagent, Surface::Subagents, false, plugin.subagents.iter().collect()),
        (Form::Skill, Surface::Skills, false, open_skills),
        (Form::Skill, Surface::Skills, true, hidden_skills.clone()),
        (Form::Command, Surface::Skills, true, hidden_skills),
        (Form::CommandAsSkill, Surface::Commands, false, open_commands),
        (Form::CommandAsSkill, Surface::Commands, true, hidden_commands),
    ];

    let mut batches = Vec::new();
    for (form, surface, is_user_only, prompts) in all {
        if !prompts.is_empty() {
            batches.push(Batch { form, surface, is_user_only, prompts });
        }
    }
    batches
}

impl Batch<'_> {
    /// Divides it so that each harness has either all prompts of a batch already, or none.
    pub fn by_holders(self, targets: &[Target]) -> Vec<Self> {
        if targets.iter().all(|target| target.has.is_empty()) {
            return vec![self];
        }

        let mut groups: BTreeMap<Vec<bool>, Vec<_>> = BTreeMap::new();
        for prompt in &self.prompts {
            let holders = targets.iter().map(|target| target.has_piece(self.surface, &prompt.name)).collect();
            groups.entry(holders).or_default().push(*prompt);
        }
        groups.into_values().map(|prompts| Self { prompts, ..self }).collect()
    }

    pub fn is_held_by(&self, target: &Target) -> bool {
        self.prompts.first().is_some_and(|prompt| target.has_piece(self.surface, &prompt.name))
    }

    /// The folders of a harness that takes this batch.
    pub fn places<'t>(&self, target: &'t Target) -> Option<&'t Places> {
        let is_either_or = self.is_user_only && self.surface == Surface::Skills;
        if is_either_or && hides_as_commands(target) != (self.form == Form::Command) {
            return None;
        }
        self.form.places(target)
    }
}

/// Whether the model must not start this command or skill.
pub fn is_user_only(prompt: &Prompt) -> bool {
    prompt.front.get("disable-model-invocation").is_some_and(|value| value == true || value == "true")
}

/// Whether a harness offers each skill to the model, and so gets one that is for the user alone as a command.
pub fn hides_as_commands(target: &Target) -> bool {
    let reader = Reader { info: target.backend.info(), layout: &target.layout, surface: Surface::Skills };
    target.layout.skills.is_some() && command_files(target).is_some() && !reader.hides_skills()
}

/// The folders and the dialect of a harness that takes commands as files.
pub fn command_files(target: &Target) -> Option<(&Places, &Commands)> {
    match &target.layout.commands {
        Some(CommandRoute::Files(places, dialect)) => Some((places, dialect)),
        _ => None,
    }
}

impl Form {
    /// The folders of a harness that takes this form.
    pub fn places(self, target: &Target) -> Option<&Places> {
        let layout = &target.layout;
        match self {
            Self::Command => command_files(target).map(|(places, _)| places),
            Self::Subagent => layout.subagents.as_ref().map(|(places, _)| places),
            Self::Skill => layout.skills.as_ref(),
            Self::CommandAsSkill if matches!(layout.commands, Some(CommandRoute::Skills)) => layout.skills.as_ref(),
            Self::CommandAsSkill => None,
        }
    }

    /// Whether it is a folder with a `SKILL.md`. One rendering of those can serve several harnesses.
    pub fn is_skill(self) -> bool {
        matches!(self, Self::Skill | Self::CommandAsSkill)
    }

    /// The name that a prompt has in a harness when nothing is in its way.
    pub fn plain_name(self, plugin: &Plugin, target: &Target, prompt: &Prompt) -> String {
        let name = slug(&prompt.name);
        match self {
            Self::Command => command_name(target, prompt),
            Self::CommandAsSkill if plugin.skills.iter().any(|skill| slug(&skill.name) == name) => {
                slug(&format!("{name}-command"))
            }
            Self::Subagent | Self::Skill | Self::CommandAsSkill => name,
        }
    }

    /// The names that the harness has for itself.
    pub fn reserved(self, target: &Target) -> &'static [&'static str] {
        match self {
            Self::Command => command_files(target).map_or(&[], |(_, dialect)| dialect.reserved),
            Self::Subagent => target.layout.subagents.as_ref().map_or(&[], |(_, dialect)| dialect.reserved),
            Self::Skill | Self::CommandAsSkill => &[],
        }
    }

    /// The file, or for a skill the folder, that a piece of this name takes up.
    pub fn entry(self, target: &Target, name: &str) -> String {
        let suffix = match self {
            Self::Command => command_files(target).map_or("", |(_, dialect)| dialect.suffix),
            Self::Subagent => target.layout.subagents.as_ref().map_or("", |(_, dialect)| dialect.suffix),
            Self::Skill | Self::CommandAsSkill => "",
        };
        format!("{}{suffix}", name.replace(':', "/"))
    }

    /// The file by which a harness finds a piece of this name.
    pub fn main_file(self, target: &Target, name: &str) -> String {
        let entry = self.entry(target, name);
        if self.is_skill() { format!("{entry}/SKILL.md") } else { entry }
    }
}

fn command_name(target: &Target, prompt: &Prompt) -> String {
    let is_nested = command_files(target).is_some_and(|(_, dialect)| dialect.nested);

    let mut parts = Vec::new();
    for part in prompt.name.split(':') {
        parts.push(if is_plain_name(part) { part.to_owned() } else { slug(part) });
    }
    parts.join(if is_nested { ":" } else { "-" })
}
