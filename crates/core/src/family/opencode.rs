//! OpenCode and its forks. A plugin is a module that exports `{ id, server }`, and the config is a stack of JSON files.

use serde_json::{Map, Value};

use super::{
    bridge::{self, BLOCK_OR_ADD, GUARD},
    entry_checks::each_server,
};
use crate::{
    Context, Gate, GateKind, Location, Placed, Root, Surface,
    dialect::{Commands, Field, Json, Layering, Mcp, Numbering, Skills, SubagentFacts, Subagents, ToolList, Vars},
    layout::{Config, Hooks, Layout, Places},
    protocol::{Can, Event, LastMessage, Parts, Protocol, Tool},
};

const PATH: (&str, &str) = ("file_path", "filePath");

const TOOLS: &[Tool] = &[
    Tool::named("Bash", "bash"),
    Tool::named("Read", "read").keys(&[PATH]),
    Tool::named("Write", "write").keys(&[PATH]),
    Tool::named("Edit", "edit").keys(&[
        PATH,
        ("old_string", "oldString"),
        ("new_string", "newString"),
        ("replace_all", "replaceAll"),
    ]),
    // Some models get this in place of the two above.
    Tool::named("Edit", "apply_patch").parts(Parts::Patch),
    Tool::named("Write", "apply_patch"),
    Tool::named("Glob", "glob"),
    Tool::named("Grep", "grep").keys(&[("glob", "include")]),
    Tool::named("Agent", "task"),
    Tool::named("Task", "task"),
    Tool::named("WebFetch", "webfetch"),
    Tool::named("WebSearch", "websearch"),
    Tool::named("TodoWrite", "todowrite"),
    Tool::named("Skill", "skill").keys(&[("skill", "name")]),
    Tool::named("AskUserQuestion", "question"),
];

/// What the bridge hears, and can do.
pub static PROTOCOL: Protocol =
    bridge::PROTOCOL.tools(TOOLS).mcp_tool("{server}_{tool}").last_message(LastMessage::InPayload).events(&[
        Event::named("UserPromptSubmit", "chat.message", BLOCK_OR_ADD),
        Event::named("PreToolUse", "tool.execute.before", GUARD),
        Event::named("PostToolUse", "tool.execute.after", BLOCK_OR_ADD),
        Event::named("SubagentStart", "chat.message", &[Can::Context]),
        Event::named("SubagentStop", "session.idle", &[]),
        Event::named("PreCompact", "experimental.session.compacting", &[]),
        Event::named("Stop", "session.idle", &[Can::Block]),
        Event::named("SessionEnd", "dispose", &[]),
    ]);

/// A server under `mcp`. A remote one is tried as streamable HTTP and then as SSE.
pub const MCP: Mcp = Mcp::STANDARD
    .key(&["mcp"])
    .stdio_type(Some("local"))
    .http_type(Some("remote"))
    .sse_type(Some("remote"))
    .command_is_list(true)
    .env_key("environment")
    .vars(Vars::EnvCurly)
    .expands(Field::ALL)
    .their_keys(&["enabled", "timeout", "oauth"])
    .layering(Layering::MergesKeys)
    .finish(Some(|_, entry| without_text(entry, "{file:", "it would replace `{file:…}` with a file's content")));

const COMMANDS: Commands = Commands::STANDARD
    .numbering(Numbering::FromOne)
    .last_takes_rest(true)
    .inline_shell(Some(("!`", "`")))
    .inline_file(Some(("@", "")))
    // Placeholders are filled in before shell commands run.
    .nothing(Some("!`true`"))
    .nested(true)
    .reserved(&["init", "review"]);

/// Each skill is a command too.
pub const SKILLS: Skills = Skills::STANDARD.at_any_depth(true).invocation(Some(invoked_skill));

/// What it installs into each config folder for the plugins there.
pub const INSTALLED: &[&str] = &["node_modules", "package.json", "package-lock.json", "bun.lock"];

/// A skill that is typed as a command ends in two lines about its folder, and then the arguments.
fn invoked_skill(prompt: &str) -> Option<(&str, &str)> {
    let (_, end) = prompt.rsplit_once("\nBase directory for this skill: ")?;
    let (folder, end) = end.split_once('\n')?;
    let arguments = end.split_once('\n').map_or("", |(_, arguments)| arguments);
    Some((folder.rsplit(['/', '\\']).next()?, arguments))
}

/// Fails with `reason` if `text` is anywhere in a server's entry.
pub fn without_text(entry: &Map<String, Value>, text: &str, reason: &'static str) -> Result<(), &'static str> {
    if entry.values().any(|value| value.to_string().contains(text)) { Err(reason) } else { Ok(()) }
}

/// One file of the stack.
pub fn config(file: Location) -> Config {
    Config::new(file, Json::JSONC.bom(true)).stamps(&["$schema"]).valid_if(&["mcp"], |servers| {
        each_server(servers, |entry| {
            let known_type = entry["type"].as_str().is_none_or(|kind| matches!(kind, "local" | "remote"));
            let misshapen = !entry["enabled"].is_boolean() && (!known_type || entry["command"].is_string());
            misshapen.then_some("must be `local` with a list as `command`, or `remote`")
        })
    })
}

/// `true` would also lift the user's permission prompts for a tool, so the limit is spelled with denials alone.
fn finish_subagent(_: SubagentFacts, keys: &mut Map<String, Value>) {
    keys.insert("mode".into(), "subagent".into());
    let Some(Value::Object(switches)) = keys.get_mut("tools") else { return };
    if switches.remove("*") != Some(Value::Bool(false)) {
        return;
    }
    // The three tools that change files share one permission.
    let permission = |tool| if matches!(tool, "write" | "apply_patch") { "edit" } else { tool };
    let wanted = std::mem::take(switches);
    let is_wanted = |tool: &str| wanted.get(tool) == Some(&Value::Bool(true));
    // The last match counts, so the pattern for MCP tools goes first, where sorting puts it too.
    switches.insert("*_*".into(), false.into());
    for denied in TOOLS.iter().map(|tool| permission(tool.theirs)) {
        if !TOOLS.iter().any(|tool| permission(tool.theirs) == denied && is_wanted(tool.theirs)) {
            switches.insert(denied.into(), false.into());
        }
    }
    switches.extend(wanted.into_iter().filter(|(name, _)| TOOLS.iter().all(|tool| tool.theirs != name)));
}

/// The names in which one such harness differs from another.
#[derive(Clone, Copy, Debug)]
pub struct Names {
    /// What its variables start with.
    pub prefix: &'static str,
    /// Its built-in agents.
    pub agents: &'static [&'static str],
    /// Other programs' skill folders that it reads, each with the ends of the variables that stop it doing so.
    pub foreign_skills: &'static [(&'static str, &'static [&'static str])],
}

impl Names {
    /// Hooks, commands, subagents and skills in `folder`. `more_skills` are its other folders of its own.
    pub fn layout(&self, cx: &Context<'_>, folder: &Location, more_skills: Vec<Location>) -> Layout {
        let mut skills = Places::new(folder.join("skills")).also(more_skills).unique_names();
        for (path, switches) in self.foreign_skills {
            let place =
                [cx.either(Root::HOME.at(*path), path).note("another program's folder, which it reads natively")];
            // What a project gets must not depend on one teammate's variables.
            let is_read = cx.is_project() || self.first_on(cx, switches).is_none();
            skills = if is_read { skills.also(place) } else { skills.maybe(place) };
        }
        let subagents = Subagents::STANDARD
            .tool_list(ToolList::Switches("tools"))
            .tools(TOOLS)
            .reserved(self.agents)
            .finish(Some(finish_subagent));
        let bridge = folder.join(format!("plugins/{}.js", cx.plugin.name));
        Layout::new()
            .hooks(Hooks::Bridge(bridge, include_str!("opencode.js")))
            .commands(Places::new(folder.join("commands")).unique_names(), COMMANDS)
            .subagents(Places::new(folder.join("agents")).unique_names(), subagents)
            .skills(skills)
            .without(Surface::StatusLine, "it has no status line")
    }

    /// Its off switches, in variables and in the files of `stack`, lowest rank first.
    pub fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>, stack: fn(&Context<'_>) -> Vec<Location>) -> Vec<Gate> {
        let holds_piece = |folder: &str| piece.path.ancestors().any(|parent| parent.ends_with(folder));
        let foreign = self.foreign_skills.iter().find(|(folder, _)| holds_piece(folder));
        let mut switches = foreign.map(|(_, switches)| switches.to_vec()).unwrap_or_default();
        switches.extend((cx.is_project() && foreign.is_none()).then_some("DISABLE_PROJECT_CONFIG"));
        switches.extend((piece.surface == Surface::Hooks).then_some("PURE"));
        let by_variable = self.first_on(cx, &switches).map(|name| {
            Gate::new(GateKind::OffSwitch, format!("switched off by the variable {name}"), format!("unset {name}"))
        });
        let by_config = match piece.surface {
            Surface::Mcp => self.inline_server(cx, piece.name),
            Surface::Subagents => disabled_agent(cx, piece.name, &stack(cx)),
            _ => None,
        };
        by_variable.into_iter().chain(by_config).collect()
    }

    fn first_on(&self, cx: &Context<'_>, switches: &[&str]) -> Option<String> {
        let is_on = |value: &str| value == "1" || value.eq_ignore_ascii_case("true");
        switches.iter().map(|end| format!("{}_{end}", self.prefix)).find(|name| cx.host.var(name).is_some_and(is_on))
    }

    /// A variable can hold a whole layer, which outranks the user's files and the project's.
    fn inline_server(&self, cx: &Context<'_>, server: &str) -> Option<Gate> {
        let name = format!("{}_CONFIG_CONTENT", self.prefix);
        let layer: Value = cx.host.var(&name)?.parse().ok()?;
        let entry = layer["mcp"].get(server)?;
        let (kind, verb) = match (&entry["enabled"], entry.get("type")) {
            (Value::Bool(false), _) => (GateKind::OffSwitch, "switches off"),
            (_, Some(_)) => (GateKind::Shadow, "defines"),
            (_, None) => return None,
        };
        Some(Gate::new(kind, format!("the variable {name} {verb} `{server}`"), format!("remove it from {name}")))
    }
}

fn disabled_agent(cx: &Context<'_>, name: &str, stack: &[Location]) -> Option<Gate> {
    let verdict = |file| Some((cx.read(file)["agent"][name]["disable"].as_bool()?, file));
    let (disabled, file) = stack.iter().rev().find_map(verdict)?;
    disabled.then(|| Gate::off(&format!("agent.{name}.disable"), file.resolve(cx)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tool_limit_grants_no_built_in_tool() {
        let mut keys = Map::from_iter([("tools".into(), json!({ "*": false, "bash": true, "write": true }))]);
        finish_subagent(SubagentFacts::default(), &mut keys);
        let switches = keys["tools"].as_object().unwrap();
        assert!(switches.values().all(|on| on == false));
        assert!(["read", "task", "*_*"].iter().all(|tool| switches.contains_key(*tool)));
        assert!(["*", "bash", "write", "edit"].iter().all(|tool| !switches.contains_key(*tool)));
    }
}
