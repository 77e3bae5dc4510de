//! Marks the files that a plugin starts directly as executable, since archives and embedding lose that bit.

use tackroom_core::plugin::{Part, Template, Transport};

use super::reader::Loader;
use crate::{json, names, template::template};

/// Words after which a shell still expects a program.
const PREFIXES: &[&str] = &["!", "{", "command", "do", "elif", "else", "env", "exec", "if", "nohup", "then", "time"];

impl Loader {
    pub(super) fn mark_programs(&mut self) {
        let plugin = &mut self.plugin;
        let mut programs = plugin.status_line.as_deref().map(shell_programs).unwrap_or_default();
        for hook in &plugin.hooks {
            match json::string(&hook.handler, "command") {
                Some(program) if hook.handler.contains_key("args") => programs.push(template(program)),
                Some(command) => programs.extend(shell_programs(command)),
                None => {}
            }
        }
        for hook in &plugin.foreign.hooks {
            programs.extend(hook.commands().flat_map(shell_programs));
        }
        for server in &plugin.servers {
            if let Transport::Stdio(process) = &server.transport {
                programs.push(process.command.clone());
            }
            programs.extend(json::string(&server.extras, "headersHelper").map(shell_programs).unwrap_or_default());
        }
        for program in programs {
            if let [Part::Root, Part::Text(rest)] = program.0.as_slice()
                && let Some(file) = names::inside(&format!(".{rest}")).and_then(|path| plugin.files.get_mut(&path))
            {
                file.executable = true;
            }
        }
    }
}

/// The first word of each simple command in a shell line, unquoted.
fn shell_programs(line: &str) -> Vec<Template> {
    let mut programs = Vec::new();
    let mut word = String::new();
    let mut quote = None;
    let mut expects_program = true;
    let mut chars = line.chars().chain(['\n']);
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '\\') => word.extend(chars.next()),
            (None, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')') => {
                let is_assignment = word.split_once('=').is_some_and(|(name, _)| names::is_identifier(name));
                if expects_program && !word.is_empty() && !is_assignment && !PREFIXES.contains(&word.as_str()) {
                    let braced = word.replace("$CLAUDE_PLUGIN_ROOT/", "${PLUGIN_ROOT}/");
                    programs.push(template(&braced.replace("$PLUGIN_ROOT/", "${PLUGIN_ROOT}/")));
                    expects_program = false;
                }
                expects_program |= !matches!(c, ' ' | '\t');
                word.clear();
            }
            _ => word.push(c),
        }
    }
    programs
}
