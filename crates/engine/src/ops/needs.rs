//! For doctor: the programs and variables that a plugin needs of the machine, and whether its servers start.

use std::{collections::BTreeSet, path::Path, process::Command};

use serde_json::Value;
use tackroom_core::plugin::{Part, Plugin, Process, Template, Transport};

use super::handshake::handshake;
use crate::{ledger::Record, paths::is_plain_name, report::Check, store::Store, world::find_program};

/// Words that start a shell line without being a program on PATH.
const SHELL_WORDS: &[&str] = &[
    "if", "for", "while", "case", "cd", "echo", "exec", "exit", "export", "set", "source", ".", "test", "[", "[[",
    "true", "false", "printf", "command", "read", "eval", "trap", "unset", "type",
];

pub struct Needs<'a> {
    pub store: &'a Store,
    pub record: &'a Record,
    pub plugin: &'a Plugin,
}

impl Needs<'_> {
    /// Starts each local server, and completes the MCP handshake.
    pub fn probe_servers(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        for (server, process) in self.local_servers() {
            let subject = format!("{}: server `{server}`", self.record.name);
            checks.push(match handshake(self.command(process)) {
                Ok(()) => Check::ok(format!("{subject} completed the MCP handshake")),
                Err(cause) => Check::fail(format!("{subject}: {cause}"), "start it by hand to see what it prints"),
            });
        }
        checks
    }

    pub fn check_programs(&self) -> Vec<Check> {
        let name = &self.record.name;
        let mut checks = Vec::new();
        for program in self.programs() {
            let is_a_file = Path::new(&program).is_absolute() && Path::new(&program).is_file();
            checks.push(if is_a_file || find_program(&self.store.host, &program).is_some() {
                Check::ok(format!("{name}: `{program}` is there"))
            } else {
                Check::fail(format!("{name} needs `{program}`, which is not on PATH"), format!("install {program}"))
            });
        }
        checks
    }

    pub fn check_variables(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        for part in self.templates().into_iter().flat_map(|template| &template.0) {
            if let Part::Var { name, default: None } = part
                && self.store.host.var(name).is_none()
            {
                let message = format!("{} refers to {name}, which is not set", self.record.name);
                checks.push(Check::warn(message, Some(format!("set {name} where the agent starts"))));
            }
        }
        checks
    }

    fn local_servers(&self) -> impl Iterator<Item = (&str, &Process)> {
        self.plugin.servers.iter().filter_map(|server| match &server.transport {
            Transport::Stdio(process) => Some((server.name.as_str(), process)),
            _ => None,
        })
    }

    fn programs(&self) -> BTreeSet<String> {
        let handlers = self.plugin.hooks.iter().filter_map(|hook| hook.handler.get("command").and_then(Value::as_str));
        let lines = handlers.chain(self.plugin.status_line.as_deref());

        let mut programs = BTreeSet::new();
        for word in lines.filter_map(|line| line.split_whitespace().next()) {
            if is_plain_name(word) && !SHELL_WORDS.contains(&word) {
                programs.insert(word.to_owned());
            }
        }
        for (_, process) in self.local_servers() {
            // A program that a variable names is not looked for, since the variable's value is never shown.
            if !process.command.0.iter().any(|part| matches!(part, Part::Var { .. })) {
                programs.insert(self.expand(&process.command));
            }
        }
        programs
    }

    fn templates(&self) -> Vec<&Template> {
        let mut templates: Vec<&Template> = self.plugin.options.values().collect();
        for server in &self.plugin.servers {
            match &server.transport {
                Transport::Stdio(process) => {
                    templates.push(&process.command);
                    templates.extend(process.args.iter().chain(process.env.values()));
                }
                Transport::Http(remote) | Transport::Sse(remote) | Transport::Ws(remote) => {
                    templates.extend(remote.headers.values());
                    templates.push(&remote.url);
                }
            }
        }
        templates
    }

    fn expand(&self, template: &Template) -> String {
        template.expand(|part| self.value_of(part))
    }

    fn value_of(&self, part: &Part) -> String {
        let Self { store, record, .. } = self;
        match part {
            Part::Root => store.folder.plugin(&record.name).display().to_string(),
            Part::Data => store.folder.data(&record.name).display().to_string(),
            Part::Program if store.project().is_some() => record.program.clone(),
            Part::Program => store.runner(&record.program).display().to_string(),
            Part::Project => store.project().unwrap_or(&store.host.cwd).display().to_string(),
            Part::Text(text) => text.clone(),
            Part::Var { name, default } => match store.host.var(name).or(default.as_deref()) {
                Some(value) => value.to_owned(),
                None => format!("${{{name}}}"),
            },
        }
    }

    fn command(&self, process: &Process) -> Command {
        let host = &self.store.host;
        let program = self.expand(&process.command);
        let mut command = Command::new(find_program(host, &program).unwrap_or_else(|| program.into()));
        command.args(process.args.iter().map(|argument| self.expand(argument)));
        command.current_dir(process.cwd.as_ref().map_or_else(|| self.value_of(&Part::Project), |cwd| self.expand(cwd)));

        command.env_clear().envs(&host.vars);
        command.env("HOME", &host.home);
        command.env("PATH", std::env::join_paths(&host.path).unwrap_or_default());
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command.env("CLAUDE_PLUGIN_ROOT", self.value_of(&Part::Root));
        command.env("CLAUDE_PLUGIN_DATA", self.value_of(&Part::Data));
        command.env("CLAUDE_PROJECT_DIR", self.value_of(&Part::Project));
        command.envs(process.env.iter().map(|(name, value)| (name, self.expand(value))));
        command
    }
}
