//! Skills, and commands that become skills. One rendering serves every harness, so one copy can.

use std::path::Path;

use serde_json::{Map, json};
use tackroom_core::{
    Surface,
    layout::{CommandRoute, Places},
    plugin::{Plugin, Prompt},
};
use tackroom_load::front_matter;

use super::{
    Draft, Renderer, Target,
    prompts::{Drafted, Kind},
    text::{description, note_lost_keys, slug},
};

/// Keys that name the plugin format's own tools, models and hooks. Elsewhere they would be dead or wrong.
const UNPORTABLE: &[&str] =
    &["allowed-tools", "disallowed-tools", "model", "effort", "hooks", "context", "agent", "shell"];

impl Renderer<'_> {
    pub(super) fn skills(&mut self) {
        let plugin = self.input.plugin;
        self.prompts(Surface::Skills, &plugin.skills, &Skill);
        self.prompts(Surface::Commands, &plugin.commands, &CommandAsSkill);
    }

    fn skill_file(&self, prompt: &Prompt, name: &str, user_only: bool) -> Drafted {
        let mut notes = Vec::new();
        let is_carried = |key: &str| !UNPORTABLE.contains(&key);
        let mut front: Map<_, _> = prompt
            .front
            .iter()
            .filter(|(key, _)| is_carried(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        front.insert("name".to_owned(), json!(name));
        front.insert("description".to_owned(), json!(description(prompt, &mut notes)));
        front.extend(user_only.then(|| ("disable-model-invocation".to_owned(), json!(true))));
        note_lost_keys(prompt, &is_carried, &mut notes);
        let text = front_matter::render(&front, &self.with_variables(&prompt.body, prompt));
        Drafted { files: vec![(format!("{name}/SKILL.md"), Draft::text(text))], notes }
    }
}

/// The files beside a skill's `SKILL.md`: their path in the plugin, and in the skill's folder.
pub fn companions<'p>(plugin: &'p Plugin, skill: &'p Prompt) -> impl Iterator<Item = (&'p str, &'p str)> {
    let folder = skill.file.as_deref().and_then(|file| file.strip_suffix("SKILL.md"));
    let files = folder.into_iter().flat_map(|folder| {
        plugin
            .files
            .range(folder.to_owned()..)
            .map_while(move |(path, _)| Some((path.as_str(), path.strip_prefix(folder)?)))
    });
    // A skill at the plugin's root must not take the manifest along, or it would load as a plugin again.
    files.filter(|(_, inner)| *inner != "SKILL.md" && !inner.starts_with(".claude-plugin/"))
}

struct Skill;

impl Kind for Skill {
    fn is_universal(&self) -> bool {
        true
    }

    fn places<'t>(&self, target: &'t Target) -> Option<&'t Places> {
        target.layout.skills.as_ref()
    }

    fn draft(&self, renderer: &Renderer<'_>, _: &Target, prompt: &Prompt, name: &str) -> Option<Drafted> {
        let mut drafted = renderer.skill_file(prompt, name, false);
        let copies = companions(renderer.input.plugin, prompt);
        drafted
            .files
            .extend(copies.filter_map(|(path, inner)| Some((format!("{name}/{inner}"), renderer.copy_of(path)?))));
        Some(drafted)
    }
}

struct CommandAsSkill;

impl Kind for CommandAsSkill {
    fn is_universal(&self) -> bool {
        true
    }

    fn places<'t>(&self, target: &'t Target) -> Option<&'t Places> {
        target.layout.skills.as_ref().filter(|_| matches!(target.layout.commands, Some(CommandRoute::Skills)))
    }

    fn name(&self, renderer: &Renderer<'_>, _: &Target, prompt: &Prompt) -> String {
        let name = slug(&prompt.name);
        let is_a_skill = renderer.input.plugin.skills.iter().any(|skill| slug(&skill.name) == name);
        if is_a_skill { slug(&format!("{name}-command")) } else { name }
    }

    /// A harness that has the command as a file, and finds a skill of its name too, may then expand neither.
    fn clashes(&self, renderer: &Renderer<'_>, folder: &Path) -> bool {
        let has_files = |target: &&Target| {
            target.takes(Surface::Commands) && matches!(target.layout.commands, Some(CommandRoute::Files(..)))
        };
        let skills = renderer.input.targets.iter().filter(has_files).filter_map(|target| target.layout.skills.as_ref());
        let mut read = skills.flat_map(|places| [&places.own].into_iter().chain(&places.also));
        let folder = renderer.real(folder);
        read.any(|location| renderer.spot(location).is_at(&folder))
    }

    fn draft(&self, renderer: &Renderer<'_>, _: &Target, prompt: &Prompt, name: &str) -> Option<Drafted> {
        let mut drafted = renderer.skill_file(prompt, name, true);
        let readers = renderer.input.targets.iter().filter(|target| self.places(target).is_some());
        let extras = readers.flat_map(|target| target.layout.command_skill_files);
        drafted.files.extend(extras.map(|(file, text)| (format!("{name}/{file}"), Draft::text((*text).to_owned()))));
        let caveat = if prompt.body.contains("$ARGUMENTS") {
            ", where `$ARGUMENTS` may stay as text beside the arguments"
        } else {
            ""
        };
        drafted.notes.push(format!("served as a skill{caveat}"));
        Some(drafted)
    }
}
