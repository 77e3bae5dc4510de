//! The files of a plugin, as a skill's text refers to them.

use super::Part;
use crate::plugin::{Prompt, Tree};

/// A skill's folder in the plugin: empty, or with a slash at its end. None for any other piece.
pub fn skill_folder(prompt: &Prompt) -> Option<&str> {
    prompt.file.as_deref()?.strip_suffix("SKILL.md")
}

/// The files beside a skill's `SKILL.md`: their path in the plugin, and in the skill's folder.
pub fn companions<'p>(files: &'p Tree, skill: &'p Prompt) -> Vec<(&'p str, &'p str)> {
    let Some(folder) = skill_folder(skill) else { return Vec::new() };
    let mut found = Vec::new();
    for (path, _) in files.range(folder.to_owned()..) {
        let Some(inner) = path.strip_prefix(folder) else { break };
        // A skill at the plugin's root must not take the manifest along, or it would load as a plugin again.
        if inner != "SKILL.md" && !inner.starts_with(".claude-plugin/") {
            found.push((path.as_str(), inner));
        }
    }
    found
}

/// Whether this is a file that Claude Code sends along. It looks in the project, so it misses one beside a skill.
pub fn is_attachment(part: &Part, prompt: &Prompt, files: &Tree) -> bool {
    let Part::File(path) = part else { return false };
    match (&path[..], skill_folder(prompt)) {
        ([Part::Text(path)], Some(folder)) => locate(files, folder, path).is_none(),
        _ => true,
    }
}

/// The file or folder of the plugin that `relative` leads to from `folder`.
pub fn locate(files: &Tree, folder: &str, relative: &str) -> Option<String> {
    let mut steps = Vec::new();
    for step in folder.split('/').chain(relative.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            _ => steps.push(step),
        }
    }

    let path = steps.join("/");
    let below = format!("{path}/");
    let is_folder = files.range(below.clone()..).next().is_some_and(|(first, _)| first.starts_with(&below));
    (is_folder || files.contains_key(&path)).then_some(path)
}
