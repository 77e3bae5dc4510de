//! The hooks file of a whole tree, which the harness runs itself.

use std::path::Path;

use serde_json::{Map, Value, json};
use tackroom_core::{
    Surface,
    plugin::{Hook, Part, Plugin, Problem, Template},
    protocol::Shell,
};
use tackroom_runner::{quote, shell::quote_references};

use super::{
    desired::{Piece, names_on},
    renderer::{Draft, Renderer, json_text},
};
use crate::{paths::below, place::Target};

pub const HOOKS: &str = "hooks/hooks.json";

impl Renderer<'_> {
    pub(super) fn native_hooks(&mut self, target: &Target, folder: &Path) -> Vec<Piece> {
        let plugin = self.input.plugin;
        let mut names = names_on(plugin, Surface::Hooks);
        if plugin.hook_extras.contains_key("modules") {
            names.push("modules");
        }
        names.retain(|event| target.takes_piece(Surface::Hooks, event));
        if names.is_empty() {
            return Vec::new();
        }

        let item = self.add_file(below(folder, HOOKS), Draft::text(json_text(&self.hooks_file(&names))));
        let uses_runner = plugin.hooks.iter().any(|hook| json!(hook.handler).to_string().contains("TACKROOM_PROGRAM"));
        let piece = |event| Piece { items: vec![item], uses_runner, ..Piece::new(Surface::Hooks, event) };
        names.into_iter().map(piece).collect()
    }

    fn hooks_file(&self, taken: &[&str]) -> Value {
        let mut events = Map::new();
        for hook in self.input.plugin.hooks.iter().filter(|hook| taken.contains(&hook.event.as_str())) {
            let mut group = json!({ "hooks": [self.native_handler(hook)] });
            if let Some(matcher) = &hook.matcher {
                group["matcher"] = json!(matcher);
            }
            if let Value::Array(groups) = events.entry(&hook.event).or_insert(json!([])) {
                groups.push(group);
            }
        }

        let mut file = self.input.plugin.hook_extras.clone();
        file.insert("hooks".to_owned(), Value::Object(events));
        Value::Object(file)
    }

    /// The handler as written, with what the harness does not know of: our program, and the plugin's options.
    fn native_handler(&self, hook: &Hook) -> Map<String, Value> {
        let mut handler = hook.handler.clone();
        if let Some(line) = posix_line(hook) {
            handler.insert("command".to_owned(), json!(self.native_line(line)));
        } else if let Some(Value::Array(args)) = handler.get_mut("args") {
            args.iter_mut().for_each(|word| self.name_program(word));
            handler.entry("command").and_modify(|word| self.name_program(word));
        }
        handler
    }

    fn name_program(&self, word: &mut Value) {
        if let Value::String(text) = word {
            *text = text.replace("${TACKROOM_PROGRAM}", &self.runner);
        }
    }

    /// A shell line whose paths stay one word in a home with a space in its name.
    fn native_line(&self, line: &str) -> String {
        let mut exports = Vec::new();
        if line.contains("TACKROOM_PROGRAM") {
            exports.push(format!("TACKROOM_PROGRAM={}", quote(&self.runner, Shell::Posix)));
        }
        for (key, value) in &self.input.plugin.options {
            exports.push(format!("CLAUDE_PLUGIN_OPTION_{}={}", key.to_ascii_uppercase(), shell_word(value)));
        }

        let line = quote_references(line);
        if exports.is_empty() { line } else { format!("export {}; {line}", exports.join(" ")) }
    }
}

/// A warning for each hook that Claude Code, installing the plugin itself, cannot start from a path with a space.
pub fn unquoted_paths(plugin: &Plugin) -> Vec<Problem> {
    let file = if plugin.files.contains_key(HOOKS) { HOOKS } else { ".claude-plugin/plugin.json" };
    let mut problems = Vec::new();
    for hook in &plugin.hooks {
        let Some(line) = posix_line(hook) else { continue };
        let quoted = quote_references(line);
        if quoted == line {
            continue;
        }

        let message = format!("the hook `{line}` fails in Claude Code where a folder's name has a space");
        let mut problem = Problem::new(file, message, format!("write `{quoted}`, as tackroom does in its own copy"));
        problem.surface = Some(Surface::Hooks);
        problem.piece = Some(hook.event.clone());
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    problems
}

/// The command of a handler that a POSIX shell runs.
fn posix_line(hook: &Hook) -> Option<&str> {
    let has_args = hook.handler.get("args").is_some_and(Value::is_array);
    if has_args || hook.handler.get("shell").is_some_and(|shell| shell == "powershell") {
        return None;
    }
    hook.handler.get("command")?.as_str()
}

fn shell_word(value: &Template) -> String {
    let mut word = String::new();
    for part in &value.0 {
        match part {
            Part::Var { name, .. } => word += &format!("\"${name}\""),
            Part::Text(text) => word += &quote(text, Shell::Posix),
            _ => {}
        }
    }
    word
}
