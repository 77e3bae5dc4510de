//! Which files the pieces of a plugin refer to, by the paths in their text.

use std::collections::BTreeSet;

use serde_json::Value;
use tackroom_core::plugin::{Plugin, Transport, Tree};

use crate::{limits, names, template::spell, tree};

const SCRIPT_ENDINGS: &[&str] = &["sh", "bash", "cmd", "bat", "ps1", "py", "js", "cjs", "mjs", "ts", "rb", "pl", "php"];

/// The files that the plugin's pieces need: their own, and all that those name in turn.
///
/// A file of `spare` is not needed merely for lying in a skill's folder.
pub(crate) fn needed_files(plugin: &Plugin, spare: &BTreeSet<String>) -> BTreeSet<String> {
    let names = plugin.files.keys().flat_map(|path| path.split('/')).chain([".", ".."]).collect();
    let mut search = Search { files: &plugin.files, names, spare, found: BTreeSet::new(), unread: Vec::new() };
    for prompt in plugin.commands.iter().chain(&plugin.subagents).chain(&plugin.skills) {
        match &prompt.file {
            Some(file) => search.add(file.clone()),
            None => search.follow(&prompt.body, ""),
        }
    }
    for folder in plugin.skills.iter().filter_map(|skill| skill.file.as_deref()).map(tree::parent) {
        for path in tree::below(&plugin.files, folder).map(|path| tree::join(folder, path)) {
            if !spare.contains(&path) {
                search.add(path);
            }
        }
    }
    for text in texts_without_a_file(plugin) {
        search.follow(&text, "");
    }

    while let Some(path) = search.unread.pop() {
        search.read(&path);
    }
    search.found
}

fn texts_without_a_file(plugin: &Plugin) -> Vec<String> {
    let mut texts: Vec<String> = plugin.instructions.iter().chain(&plugin.status_line).cloned().collect();
    texts.push(Value::from(plugin.hook_extras.clone()).to_string());
    for hook in &plugin.hooks {
        texts.push(Value::from(hook.handler.clone()).to_string());
    }
    texts.extend(plugin.foreign.hooks.iter().map(|hook| hook.entry.to_string()));
    texts.extend(plugin.foreign.instructions.iter().map(|instructions| instructions.text.clone()));
    for server in &plugin.servers {
        texts.push(Value::from(server.extras.clone()).to_string());
        if let Transport::Stdio(process) = &server.transport {
            texts.push(spell(&process.command));
            texts.extend(process.args.iter().chain(process.env.values()).chain(&process.cwd).map(spell));
        }
    }
    texts
}

struct Search<'a> {
    files: &'a Tree,
    /// The name of every file and folder. Most words with a dot in them end in none of these.
    names: BTreeSet<&'a str>,
    spare: &'a BTreeSet<String>,
    found: BTreeSet<String>,
    unread: Vec<String>,
}

impl Search<'_> {
    fn add(&mut self, path: String) {
        if self.found.insert(path.clone()) {
            self.unread.push(path);
        }
    }

    fn read(&mut self, path: &str) {
        let Some(file) = self.files.get(path) else { return };
        if is_script(path) {
            self.add_what_a_script_may_load(path);
        }
        if file.size <= limits::TEXT_BYTES
            && !path.contains("node_modules/")
            && let Ok(bytes) = tree::read(file)
            && let Ok(text) = str::from_utf8(&bytes)
        {
            self.follow(text, tree::parent(path));
        }
    }

    /// A script imports its neighbours and its packages by names that are no paths.
    fn add_what_a_script_may_load(&mut self, script: &str) {
        if script.contains("node_modules/") {
            return;
        }
        let folder = tree::parent(script);
        if !folder.is_empty() {
            self.add_folder(folder, is_code);
        }
        if script.ends_with("js") || script.ends_with(".ts") {
            self.add_folder("node_modules", |_| true);
        }
    }

    fn add_folder(&mut self, folder: &str, is_wanted: fn(&str) -> bool) {
        for path in tree::below(self.files, folder).filter(|path| is_wanted(path)) {
            self.add(tree::join(folder, path));
        }
    }

    /// Adds each file that a word of `text` names, counted from `folder` or from a folder above it.
    fn follow(&mut self, text: &str, folder: &str) {
        let is_separator = |c: char| c.is_whitespace() || "\"'`()[]{}<>,;:=|#@*\\".contains(c);
        let words = text.split(is_separator).map(|word| word.trim_end_matches(['.', '!', '?']));
        let paths: BTreeSet<&str> = words.filter(|word| word.contains(['/', '.'])).collect();
        for word in paths {
            if word.rsplit('/').find(|name| !name.is_empty()).is_some_and(|name| !self.names.contains(name)) {
                continue;
            }
            // `$ROOT/x` and `${ROOT}/x` count from some folder of the plugin too.
            let relative = word.strip_prefix('$').and_then(|rest| Some(rest.split_once('/')?.1)).unwrap_or(word);
            let mut base = folder;
            loop {
                if let Some(path) = names::inside(&tree::join(base, relative.trim_start_matches('/'))) {
                    self.add_named(path);
                }
                if base.is_empty() {
                    break;
                }
                base = tree::parent(base);
            }
        }
    }

    fn add_named(&mut self, path: String) {
        if self.files.contains_key(&path) {
            return self.add(path);
        }
        // To name a folder that also holds chosen pieces or other skills, such as `skills/`, is not to need them all.
        let is_part_of_one =
            |inner: &str| !inner.ends_with("/SKILL.md") && self.spare.contains(&tree::join(&path, inner));
        if !path.is_empty()
            && !matches!(&*path, "commands" | "agents")
            && tree::below(self.files, &path).all(is_part_of_one)
        {
            self.add_folder(&path, |inner| !is_hidden(inner));
        }
    }
}

fn is_script(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending))
}

fn is_code(path: &str) -> bool {
    !is_hidden(path) && !path.ends_with(".md")
}

fn is_hidden(path: &str) -> bool {
    path.starts_with('.') || path.contains("/.")
}
