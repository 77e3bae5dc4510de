//! Pi and its forks, whose extensions are modules that subscribe to events with `on(event, handler)`.

use super::bridge::BLOCK_OR_ADD;
use crate::{
    Context, Location,
    dialect::{Commands, Mcp, Numbering},
    layout::Hooks,
    protocol::{Can, Event, Parts, Tool},
};

/// Their tools. Searching for files by name is `glob` in one and `find` in another.
pub const TOOLS: &[Tool] = &[
    Tool::named("Bash", "bash"),
    Tool::named("Read", "read").keys(&[("file_path", "path")]),
    Tool::named("Write", "write").keys(&[("file_path", "path")]),
    Tool::named("Edit", "edit")
        .keys(&[("file_path", "path"), ("old_string", "oldText"), ("new_string", "newText")])
        .parts(Parts::List("edits")),
    Tool::named("Grep", "grep"),
    Tool::named("Glob", "glob"),
    Tool::named("Glob", "find"),
    Tool::named("Agent", "task"),
    Tool::named("Task", "task"),
    Tool::named("WebSearch", "web_search"),
    Tool::named("Bash", "powershell"),
    Tool::named("LS", "ls"),
];

/// What the bridge hears, given what it can do before a tool call and the harness's name for the end of a turn.
pub const fn events(guard: &'static [Can], stop: &'static str) -> [Event; 6] {
    [
        Event::named("UserPromptSubmit", "input", BLOCK_OR_ADD),
        Event::named("PreToolUse", "tool_call", guard),
        Event::named("PostToolUse", "tool_result", BLOCK_OR_ADD),
        Event::named("PostToolUseFailure", "tool_result", &[Can::Context]),
        Event::named("Stop", stop, &[Can::Block]),
        Event::named("SessionEnd", "session_shutdown", &[]),
    ]
}

/// What their `mcp.json` files have in common.
pub const MCP: Mcp = Mcp::STANDARD.cwd(true).runs_bang(true).their_keys(&["enabled", "timeout"]);

/// What their commands have in common.
pub const COMMANDS: Commands = Commands::STANDARD.keys(&["description", "argument-hint"]).numbering(Numbering::FromOne);

/// The bridge, among the extensions of `folder`.
pub fn hooks(cx: &Context<'_>, folder: &Location) -> Hooks {
    Hooks::Bridge(folder.join(format!("extensions/{}.js", cx.plugin.name)), include_str!("pi.js"))
}
