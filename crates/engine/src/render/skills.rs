//! Skills, and commands that become skills. One rendering serves every harness, so one copy can.

use serde_json::{Map, json};
use tackroom_core::plugin::{Plugin, Prompt};
use tackroom_load::front_matter;

use super::{
    renderer::{Draft, Drafted, Renderer},
    text::{description, note_lost_keys},
};
use crate::place::Form;

/// Keys that name the plugin format's own tools, models and hooks. Elsewhere they would be dead or wrong.
const UNPORTABLE: &[&str] =
    &["allowed-tools", "disallowed-tools", "model", "effort", "hooks", "context", "agent", "shell"];

impl Renderer<'_> {
    pub(super) fn skill(&self, prompt: &Prompt, name: &str) -> Drafted {
        let mut drafted = self.skill_file(prompt, name, false);
        for (path, inner) in companions(self.input.plugin, prompt) {
            if let Some(copy) = self.copy_of(path) {
                drafted.files.push((format!("{name}/{inner}"), copy));
            }
        }
        drafted
    }

    pub(super) fn command_as_skill(&self, prompt: &Prompt, name: &str) -> Drafted {
        let mut drafted = self.skill_file(prompt, name, true);
        for target in self.input.targets {
            if Form::CommandAsSkill.places(target).is_none() {
                continue;
            }
            for (file, text) in target.layout.command_skill_files {
                drafted.files.push((format!("{name}/{file}"), Draft::text((*text).to_owned())));
            }
        }

        let mut note = "served as a skill".to_owned();
        if prompt.body.contains("$ARGUMENTS") {
            note += ", where `$ARGUMENTS` may stay as text beside the arguments";
        }
        drafted.notes.push(note);
        drafted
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
