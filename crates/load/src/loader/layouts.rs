//! Where people keep skills and subagents when no manifest says so.

use std::collections::{BTreeMap, BTreeSet};

use tackroom_core::{Error, Surface, plugin::Tree};

use super::{
    manifest::Manifest,
    prompts::own_name,
    reader::{Loader, Site},
};
use crate::{choice, front_matter, limits, tree};

pub(super) const SKILL_FILE: &str = "SKILL.md";
/// What a repository tells the agents that work on it.
pub(crate) const AGENT_NOTES: &[&str] = &["AGENTS.md", "CLAUDE.md"];
/// How many folders may lie between a `skills` folder and a `SKILL.md`.
const CATEGORY_DEPTH: usize = 3;
/// How many folders may lie above a piece that is found by searching everything.
const SEARCH_DEPTH: usize = 5;
const NOT_SEARCHED: &[&str] = &["node_modules", "dist", "build"];

/// The `SKILL.md` of each skill below the root. One inside another skill's folder is only a file of that skill.
pub(super) fn all_skills(files: &Tree) -> Vec<String> {
    let has_skill = |folder: &str| folder != "skills" && files.contains_key(&tree::join(folder, SKILL_FILE));
    let mut found = Vec::new();
    for path in files.keys() {
        let Some(folder) = path.strip_suffix("/SKILL.md") else { continue };
        let is_inside_another = folder.match_indices('/').any(|(at, _)| has_skill(&folder[..at]));
        if !is_inside_another && !folder.split('/').any(|name| name == "node_modules") {
            found.push(path.clone());
        }
    }
    found
}

/// Whether a skill lies in `folder`, or in a category below it.
pub(super) fn is_in_categories(path: &str, folder: &str) -> bool {
    path.strip_prefix(&tree::join(folder, "")).is_some_and(|rest| (1..=CATEGORY_DEPTH).contains(&depth(rest)))
}

/// Whether a skill lies in an agent's own folder, such as `.agents/skills`.
pub(super) fn is_in_agent_folder(path: &str) -> bool {
    let Some((agent, _)) = path.split_once("/skills/") else { return false };
    agent.starts_with('.') && depth(agent) <= 1 && is_in_categories(path, &format!("{agent}/skills"))
}

/// Those of `all` that a repository of skills offers, the most telling place first.
pub(super) fn offered_skills(all: &[String]) -> Vec<String> {
    let places: [fn(&str) -> bool; 3] =
        [|path| is_in_categories(path, "skills"), |path| depth(path) == 1, is_in_agent_folder];
    let mut found = Vec::new();
    for is_there in places {
        found.extend(all.iter().filter(|path| is_there(path)).cloned());
    }
    if found.is_empty() {
        found.extend(all.iter().filter(|path| is_searched(path)).cloned());
    }
    found
}

/// The `SKILL.md` of every skill in a tree, under its folder's name and under its own. The most telling place wins.
pub(crate) fn skills_by_name(files: &Tree) -> BTreeMap<String, String> {
    let all = all_skills(files);
    let root = files.contains_key(SKILL_FILE).then(|| SKILL_FILE.to_owned());
    let mut by_name = BTreeMap::new();
    for path in offered_skills(&all).into_iter().chain(root).chain(all) {
        let bytes =
            files.get(&path).filter(|file| file.size <= limits::TEXT_BYTES).and_then(|file| tree::read(file).ok());
        let own = bytes.and_then(|bytes| own_name(&front_matter::parse(&String::from_utf8_lossy(&bytes))));
        let folder = path.rsplit('/').nth(1).map(str::to_owned);
        for name in folder.into_iter().chain(own) {
            by_name.entry(name).or_insert_with(|| path.clone());
        }
    }
    by_name
}

fn depth(path: &str) -> usize {
    path.matches('/').count()
}

fn is_searched(path: &str) -> bool {
    depth(path) <= SEARCH_DEPTH && !path.split('/').any(|name| NOT_SEARCHED.contains(&name))
}

impl Loader {
    /// Takes the commands and subagents of a tree that has no manifest, and no piece in a usual place.
    pub(super) fn loose_prompts(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let skills = self.plugin.skills.iter().filter_map(|skill| skill.file.as_deref());
        let in_agent_folders = skills.filter(|file| is_in_agent_folder(file)).count();
        let count = choice::pieces(&self.plugin).len();
        if self.settings.released_rules || !manifest.is_absent() || count > in_agent_folders {
            return Ok(());
        }

        for (surface, folder) in [(Surface::Commands, ".claude/commands"), (Surface::Subagents, ".claude/agents")] {
            for (path, by_file) in self.markdown_files(surface, &[folder.to_owned()]) {
                self.loose_prompt(surface, &path, by_file)?;
            }
        }
        if choice::pieces(&self.plugin).is_empty() {
            for path in self.files_that_look_like_subagents()? {
                self.loose_prompt(Surface::Subagents, &path, String::new())?;
            }
        }
        self.list_prompts_in_manifest();
        Ok(())
    }

    fn loose_prompt(&mut self, surface: Surface, path: &str, by_file: String) -> Result<(), Error> {
        let site = Site::on(surface, path);
        let Some(document) = self.document(site)? else { return Ok(()) };
        let name = match own_name(&document) {
            Some(name) if surface == Surface::Subagents => name,
            _ => by_file,
        };
        self.add(site.piece(&name), &name, Some(path), document);
        Ok(())
    }

    /// A subagent has a `name` and a `description`, which a README or a page of docs does not.
    fn files_that_look_like_subagents(&self) -> Result<BTreeSet<String>, Error> {
        let mut found = BTreeSet::new();
        for (path, file) in &self.plugin.files {
            let is_hidden = path.starts_with('.') || path.contains("/.");
            let is_skill = path.to_lowercase().ends_with("skill.md");
            if !path.ends_with(".md") || is_hidden || is_skill || !is_searched(path) || file.size > limits::TEXT_BYTES {
                continue;
            }
            let bytes = tree::read(file)?;
            self.count_text(bytes.len())?;
            let front = front_matter::parse(&String::from_utf8_lossy(&bytes)).front;
            if front.contains_key("name") && front.contains_key("description") {
                found.insert(path.clone());
            }
        }
        Ok(found)
    }
}
