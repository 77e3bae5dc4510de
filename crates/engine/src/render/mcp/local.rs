//! The entry of a server that is a program.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use tackroom_core::{
    Platform,
    dialect::{Field, Mcp},
    feature::{Note, Weight},
    plugin::{Part, Process, Template},
    protocol::Shell,
};

use super::speller::{Spelled, Speller};

/// Launchers that are `.cmd` files on Windows.
const CMD_SHIMS: &[&str] = &["npx", "npm", "pnpm", "pnpx", "yarn"];

impl Speller<'_> {
    /// An entry that starts the server itself if the dialect can say it, and else starts the runner.
    pub(super) fn local(&mut self, name: &str, process: &Process) -> Spelled<Map<String, Value>> {
        let has_stored_secrets = self.renderer.input.plugin.stored_secrets.contains_key(name);
        if !has_stored_secrets && let Ok(entry) = self.process(&with_plugin_vars(process, self.dialect)) {
            return Ok(entry);
        }

        self.piece.uses_copy = true;
        self.piece.uses_runner = true;
        let launcher = self.launcher(name, process);
        self.process(&launcher)
    }

    fn process(&mut self, process: &Process) -> Spelled<Map<String, Value>> {
        let dialect = self.dialect;
        let words = self.command_line(process)?;

        let mut entry = Map::new();
        if dialect.command_is_list {
            entry.insert(dialect.command_key.to_owned(), json!(words));
        } else {
            entry.insert(dialect.command_key.to_owned(), json!(words[0]));
            entry.insert("args".to_owned(), json!(words[1..]));
        }

        if let Some(cwd) = &process.cwd {
            if !dialect.cwd {
                return Err("it takes no working folder".to_owned());
            }
            entry.insert("cwd".to_owned(), json!(self.spell(cwd, Field::Cwd)?));
        }

        entry.extend(self.environment(process)?);
        Ok(entry)
    }

    fn command_line(&mut self, process: &Process) -> Spelled<Vec<String>> {
        let mut words = vec![self.word(&process.command, Field::Command)?];
        for argument in &process.args {
            words.push(self.word(argument, Field::Args)?);
        }

        let program = words[0].to_ascii_lowercase();
        let is_shim = CMD_SHIMS.contains(&program.as_str()) || program.ends_with(".cmd") || program.ends_with(".bat");
        if is_shim && self.dialect.needs_cmd_shim { self.through_cmd(&program, words) } else { Ok(words) }
    }

    /// On Windows, the words that start a `.cmd` file for a harness that cannot start one itself.
    fn through_cmd(&mut self, program: &str, words: Vec<String>) -> Spelled<Vec<String>> {
        let store = self.renderer.input.store;
        if store.project().is_some() && store.host.platform == Platform::Win32 {
            let text = format!(
                "on Windows it cannot start `{program}` without `cmd /c`, which a file shared with other systems \
                 cannot have; install it at user scope there"
            );
            self.piece.note(Note::new(Weight::Loss, text));
        }
        if store.platform() != Platform::Win32 {
            return Ok(words);
        }

        if words.iter().any(|word| word.contains(['&', '|', '<', '>', '^', '%', '"'])) {
            return Err("cmd would act on an argument".to_owned());
        }
        Ok([vec!["cmd".to_owned(), "/c".to_owned()], words].concat())
    }

    fn word(&mut self, template: &Template, field: Field) -> Spelled<String> {
        if !self.dialect.shell_joined {
            return self.spell(template, field);
        }
        if template.0.iter().any(|part| matches!(part, Part::Var { .. })) {
            return Err("a variable's value would become shell code".to_owned());
        }

        let shell = if self.renderer.input.store.platform() == Platform::Win32 { Shell::Cmd } else { Shell::Posix };
        Ok(tackroom_runner::quote(&self.spell(template, field)?, shell))
    }

    /// The keys that set the server's variables, and that pass on the user's.
    fn environment(&mut self, process: &Process) -> Spelled<Map<String, Value>> {
        let dialect = self.dialect;
        let mut set = Map::new();
        let mut passed = BTreeSet::new();
        for (name, value) in &process.env {
            if dialect.drops_env.iter().any(|pattern| fits(pattern, name)) {
                return Err(format!("it drops the variable {name}"));
            }
            if dialect.pass_key.is_some() && value.0 == [Part::Var { name: name.clone(), default: None }] {
                passed.insert(name);
            } else {
                set.insert(name.clone(), json!(self.spell(value, Field::Env)?));
            }
        }

        let mut keys = Map::new();
        if !set.is_empty() {
            keys.insert(dialect.env_key.to_owned(), Value::Object(set));
        }
        if let Some(key) = dialect.pass_key
            && !passed.is_empty()
        {
            keys.insert(key.to_owned(), json!(passed));
        }
        Ok(keys)
    }

    /// The runner as the server's launcher, with the variables that the server refers to.
    fn launcher(&mut self, name: &str, process: &Process) -> Process {
        let args = self.renderer.invocation().server_args(name).into_iter().map(Template::text).collect();
        let mut launcher = Process { command: self.runner(), args, ..Process::default() };
        if self.dialect.inherits_env {
            return launcher;
        }

        // The runner has these values itself, but a teammate's has not.
        let input = self.renderer.input;
        let stored = if input.cx.is_project() { None } else { input.plugin.stored_secrets.get(name) };
        for part in parts(process) {
            let Part::Var { name, default } = part else { continue };
            if stored.is_some_and(|names| names.contains(name)) {
                continue;
            }

            // The runner applies the real default to an empty value.
            let default = if default.is_some() && self.dialect.defaults { Some(String::new()) } else { None };
            launcher.env.insert(name.clone(), Template(vec![Part::Var { name: name.clone(), default }]));
        }
        launcher
    }

    /// The runner's path. Where the harness would expand part of the home's own name, it can expand HOME instead.
    fn runner(&mut self) -> Template {
        let renderer = self.renderer;
        let path = Template(vec![Part::Program]);
        let home = renderer.input.store.host.home.to_string_lossy();
        match renderer.runner.strip_prefix(&*home) {
            Some(rest) if self.word(&path, Field::Command).is_err() => {
                Template(vec![Part::Var { name: "HOME".to_owned(), default: None }, Part::Text(rest.to_owned())])
            }
            _ => path,
        }
    }
}

/// A pattern is a name, or the start of one and a `*`.
fn fits(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == pattern,
    }
}

fn parts(process: &Process) -> impl Iterator<Item = &Part> {
    let templates = [&process.command].into_iter().chain(&process.args).chain(process.env.values()).chain(&process.cwd);
    templates.flat_map(|template| &template.0)
}

/// A server that runs the plugin's own files may also look for them in its environment.
fn with_plugin_vars(process: &Process, dialect: &Mcp) -> Process {
    let is_rooted = parts(process).any(|part| match part {
        Part::Root | Part::Data => true,
        Part::Text(text) => text.contains("CLAUDE_PLUGIN_"),
        _ => false,
    });

    let mut process = process.clone();
    if is_rooted && !dialect.native {
        for (name, part) in [("CLAUDE_PLUGIN_ROOT", Part::Root), ("CLAUDE_PLUGIN_DATA", Part::Data)] {
            process.env.entry(name.to_owned()).or_insert_with(|| Template(vec![part]));
        }
    }
    process
}
