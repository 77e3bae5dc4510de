//! Leaves out of a project what only a plugin's makers need: its tests, its docs and the settings of their own tools.

use std::collections::BTreeSet;

use tackroom_core::plugin::{Plugin, Tree};

use crate::{limits, loader, tree};

const MAKERS_FOLDERS: &[&str] = &["__tests__", "docs", "test", "tests"];
/// What stands before a path that counts from the plugin's own files, and not from the user's project.
const ANCHORS: &[&str] = &["ROOT/", "ROOT}/", "ROOT}\"/", "DIR/", "DIR}/", "Path}/", "../"];

/// The files of `plugin` that a project can do without. None is named by a file that stays.
pub fn spare_files(plugin: &Plugin) -> BTreeSet<String> {
    let files = &plugin.files;
    let mut spare: BTreeSet<String> = files.keys().filter(|path| is_for_makers(path)).cloned().collect();
    for prompt in plugin.commands.iter().chain(&plugin.subagents).chain(&plugin.skills) {
        if let Some(file) = &prompt.file {
            let folder = file.strip_suffix("SKILL.md").unwrap_or(file);
            spare.retain(|path| !path.starts_with(folder));
        }
    }

    let runs_programs = !plugin.hooks.is_empty() || !plugin.servers.is_empty() || plugin.status_line.is_some();
    for (path, file) in files {
        if spare.is_empty() {
            break;
        }
        if !is_for_makers(path) && !is_for_readers(path) && file.size <= limits::TEXT_BYTES {
            let bytes = tree::read(file).unwrap_or_default();
            let is_program = runs_programs && !path.ends_with(".md");
            keep_named(&String::from_utf8_lossy(&bytes), is_program, &mut spare);
        }
    }

    spare.extend(files.keys().filter(|path| would_mislead_git(path, files)).cloned());
    spare
}

fn is_for_makers(path: &str) -> bool {
    let Some((top, _)) = path.split_once('/') else { return false };
    // A hidden folder's JSON may be the manifest for some agent.
    MAKERS_FOLDERS.contains(&top) || (top.starts_with('.') && !top.ends_with("-plugin") && !path.ends_with(".json"))
}

/// A README or a changelog links to the docs, and no agent follows it there.
fn is_for_readers(path: &str) -> bool {
    let names = ["README", "CHANGELOG", "RELEASE", "CONTRIBUTING"];
    names.iter().any(|name| path.starts_with(name)) || loader::AGENT_NOTES.contains(&path)
}

/// Takes out of `spare` each file that `text` names, and each folder that it names as the plugin's own.
///
/// A skill that says `docs/plans/` mostly means the user's project. A program may mean its own folder by any mention.
fn keep_named(text: &str, is_program: bool, spare: &mut BTreeSet<String>) {
    let tops: BTreeSet<String> = spare.iter().filter_map(|path| Some(path.split_once('/')?.0.to_owned())).collect();
    for top in tops {
        for (at, _) in text.match_indices(&top) {
            let before = &text[..at];
            let is_in_path = |letter: char| letter.is_alphanumeric() || "/._-".contains(letter);
            let named = text[at..].split(|letter| !is_in_path(letter)).next().unwrap_or_default();
            let named = named.trim_end_matches(['.', '/']);
            spare.remove(named);

            let is_anchored = ANCHORS.iter().any(|anchor| before.ends_with(anchor));
            if is_anchored || (is_program && before.ends_with(['"', '\'', '`', '/'])) {
                let folder = format!("{named}/");
                spare.retain(|path| !path.starts_with(&folder));
            }
        }
    }
}

/// Whether this is a file of git's that would outrank the project's own, and so change what a clone gets.
fn would_mislead_git(path: &str, files: &Tree) -> bool {
    if path == ".gitattributes" || path == ".gitignore" {
        return true;
    }
    let Some(folder) = path.strip_suffix("/.gitignore") else { return false };
    let bytes = tree::read(&files[path]).unwrap_or_default();
    let rules = String::from_utf8_lossy(&bytes);
    let names: BTreeSet<&str> = tree::below(files, folder).flat_map(|inner| inner.split('/')).collect();
    rules.lines().any(|rule| names.iter().any(|name| may_ignore(rule.trim(), name)))
}

/// Errs towards yes: only the last name of the rule counts, and only the text outside its wildcards.
fn may_ignore(rule: &str, name: &str) -> bool {
    let last = rule.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let mut literals = last.split(['*', '?', '[', ']']);
    match (literals.next(), literals.next_back()) {
        _ if rule.starts_with(['#', '!']) => false,
        (Some(start), Some(end)) => name.starts_with(start) && name.ends_with(end),
        _ => name == last,
    }
}
