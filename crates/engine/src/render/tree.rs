//! The whole plugin in its own format, for a harness that reads that.

use std::path::Path;

use foldhash::HashSet;
use serde_json::{Map, Value, json};
use tackroom_core::{
    Surface,
    plugin::{Hook, Part, Prompt},
    protocol::Shell,
};
use tackroom_load::front_matter;

use super::{
    desired::{Piece, names_on},
    renderer::{Draft, Renderer, json_text},
    skills::companions,
};
use crate::{paths::below, place::Target};

const MANIFEST: &str = ".claude-plugin/plugin.json";
const HOOKS: &str = "hooks/hooks.json";
/// Files that are written anew from the loaded plugin, or that would make the copy something else than one plugin.
const REPLACED: &[&str] = &[MANIFEST, HOOKS, ".mcp.json", ".claude-plugin/marketplace.json"];

impl Renderer<'_> {
    pub(super) fn tree(&mut self, which: usize, target: &Target) {
        let Some(folder) = target.layout.tree.as_ref().map(|folder| self.resolve(folder)) else { return };
        let plugin = self.input.plugin;
        let mut pieces = self.native_hooks(target, &folder);
        let mut spoken_for: HashSet<&str> = REPLACED.iter().copied().collect();
        let mut manifest = plugin.manifest.clone();
        for (surface, key, prompts) in [
            (Surface::Commands, "commands", &plugin.commands),
            (Surface::Subagents, "agents", &plugin.subagents),
            (Surface::Skills, "skills", &plugin.skills),
        ] {
            for prompt in prompts {
                // All of a plugin lies beside a skill at its root, and belongs to no one piece.
                let has_folder = surface == Surface::Skills && prompt.file.as_deref() != Some("SKILL.md");
                let beside = companions(plugin, prompt).map(|(path, _)| path).filter(|_| has_folder);
                let files: Vec<&str> = prompt.file.as_deref().into_iter().chain(beside).collect();
                spoken_for.extend(&files);
                if target.takes(surface) {
                    pieces.push(self.native_prompt(surface, prompt, &files, &folder));
                }
            }
            if !target.takes(surface) {
                manifest.remove(key);
            }
        }
        let has_servers =
            self.out.shares[which].pieces.iter().any(|piece| piece.surface == Surface::Mcp && piece.refusal.is_none());
        let has_parts = !plugin.native_parts.is_empty() && target.only.is_none();
        if pieces.is_empty() && !has_servers && !has_parts {
            return;
        }
        let manifest = self.add_file(below(&folder, MANIFEST), Draft::text(json_text(&Value::Object(manifest))));
        // Marketplace entries can share one `skills/` folder, each listing its own.
        let is_unlisted_skill =
            |path: &str| path.starts_with("skills/") && path.ends_with("/SKILL.md") && path.matches('/').count() == 2;
        let rest = plugin.files.keys().filter(|path| {
            !spoken_for.contains(path.as_str()) && !is_unlisted_skill(path) && !self.is_other_manifest(path)
        });
        let rest: Vec<_> = rest.filter_map(|path| Some((below(&folder, path), self.copy_of(path)?))).collect();
        let wants = rest.into_iter().map(|(path, draft)| self.add_file(path, draft)).chain([manifest]).collect();
        let needs = self.out.add_group(wants);
        if has_parts {
            self.out.shares[which].extras.push(needs);
        }
        for piece in pieces.iter_mut().filter(|piece| piece.items.is_empty()) {
            piece.items.push(manifest);
        }
        let servers = self.out.shares[which].pieces.iter_mut().filter(|piece| piece.surface == Surface::Mcp);
        servers.chain(&mut pieces).for_each(|piece| piece.needs.push(needs));
        self.out.shares[which].pieces.append(&mut pieces);
    }

    /// With a second manifest, some readers of this folder would take the other format and lose pieces.
    fn is_other_manifest(&self, path: &str) -> bool {
        let read = || tackroom_load::read(&self.input.plugin.files[path]).ok();
        path == "plugin.json"
            && read().is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains("agent-plugins.org"))
    }

    fn native_prompt(&mut self, surface: Surface, prompt: &Prompt, files: &[&str], folder: &Path) -> Piece {
        let mut piece = Piece::new(surface, &prompt.name);
        for (index, path) in files.iter().enumerate() {
            let draft =
                (index == 0).then(|| self.mended(surface, prompt, path)).flatten().or_else(|| self.copy_of(path));
            piece.items.extend(draft.map(|draft| self.add_file(below(folder, path), draft)));
        }
        piece
    }

    /// A prompt written anew, where the file as it is would not do.
    fn mended(&self, surface: Surface, prompt: &Prompt, path: &str) -> Option<Draft> {
        let plugin = self.input.plugin;
        // Other harnesses find the skills in here, and expand no variable.
        let is_read_by_others = surface == Surface::Skills && prompt.body.contains("PLUGIN_ROOT}");
        let has_foreign_variable =
            ["${PLUGIN_", "${TACKROOM_PROGRAM}"].iter().any(|variable| prompt.body.contains(variable));
        let is_loose = plugin.problems.iter().any(|problem| problem.file == path);
        let has_options = || {
            tackroom_load::read(&plugin.files[path])
                .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("${user_config."))
        };
        let rooted = is_read_by_others || has_foreign_variable;
        (rooted || is_loose || (!plugin.options.is_empty() && has_options())).then(|| {
            let body = if rooted { self.with_variables(&prompt.body, prompt) } else { prompt.body.clone() };
            Draft::text(front_matter::render(&prompt.front, &body))
        })
    }

    fn native_hooks(&mut self, target: &Target, folder: &Path) -> Vec<Piece> {
        let plugin = self.input.plugin;
        let has_modules = plugin.hook_extras.contains_key("modules");
        if !target.takes(Surface::Hooks) || (plugin.hooks.is_empty() && !has_modules) {
            return Vec::new();
        }
        let mut events = Map::new();
        for hook in &plugin.hooks {
            let mut group = json!({ "hooks": [self.native_handler(hook)] });
            if let Some(matcher) = &hook.matcher {
                group["matcher"] = json!(matcher);
            }
            if let Value::Array(groups) = events.entry(&hook.event).or_insert(json!([])) {
                groups.push(group);
            }
        }
        let mut file = plugin.hook_extras.clone();
        file.insert("hooks".to_owned(), Value::Object(events));
        let want = self.add_file(below(folder, HOOKS), Draft::text(json_text(&Value::Object(file))));
        let uses_runner = plugin.hooks.iter().any(|hook| json!(hook.handler).to_string().contains("TACKROOM_PROGRAM"));
        let names = names_on(plugin, Surface::Hooks).into_iter().chain(has_modules.then_some("modules"));
        names.map(|event| Piece { items: vec![want], uses_runner, ..Piece::new(Surface::Hooks, event) }).collect()
    }

    /// The handler as written, with what the harness does not know of: our program, and the plugin's options.
    fn native_handler(&self, hook: &Hook) -> Value {
        let mut handler = hook.handler.clone();
        let Some(command) = handler.get("command").and_then(Value::as_str).map(str::to_owned) else {
            return json!(handler);
        };
        if let Some(Value::Array(args)) = handler.get_mut("args") {
            let named = |text: &str| json!(text.replace("${TACKROOM_PROGRAM}", &self.runner));
            args.iter_mut().for_each(|argument| *argument = argument.as_str().map_or(argument.clone(), named));
            handler.insert("command".to_owned(), named(&command));
            return json!(handler);
        }
        let quote = |text: &str| tackroom_runner::quote(text, Shell::Posix);
        let options = self.input.plugin.options.iter().map(|(key, value)| {
            let parts = value.0.iter().map(|part| match part {
                Part::Var { name, .. } => format!("\"${name}\""),
                Part::Text(text) => quote(text),
                _ => String::new(),
            });
            format!("CLAUDE_PLUGIN_OPTION_{}={}", key.to_ascii_uppercase(), parts.collect::<String>())
        });
        let program = command.contains("TACKROOM_PROGRAM").then(|| format!("TACKROOM_PROGRAM={}", quote(&self.runner)));
        let exports: Vec<_> = program.into_iter().chain(options).collect();
        let command = quote_program(&command);
        let is_posix = handler.get("shell").is_none_or(|shell| shell != "powershell");
        if !exports.is_empty() && is_posix {
            handler.insert("command".to_owned(), json!(format!("export {}; {command}", exports.join(" "))));
        }
        json!(handler)
    }
}

/// Keeps a bare `${TACKROOM_PROGRAM}` one word, in a home with a space in its name.
fn quote_program(command: &str) -> String {
    command
        .split(' ')
        .map(|word| if word == "${TACKROOM_PROGRAM}" { "\"${TACKROOM_PROGRAM}\"" } else { word })
        .collect::<Vec<_>>()
        .join(" ")
}
