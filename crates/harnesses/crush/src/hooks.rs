use tackroom_core::prelude::*;

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[Event::same("PreToolUse", &[Can::Block, Can::Context, Can::Rewrite])])
    .tools(&[
        Tool::named("Bash", "bash"),
        Tool::named("Read", "view"),
        Tool::named("Write", "write"),
        Tool::named("Edit", "edit"),
        Tool::named("Edit", "multiedit").parts(Parts::List("edits")),
        Tool::named("MultiEdit", "multiedit"),
        Tool::named("Write", "download"),
        Tool::named("WebFetch", "download"),
        Tool::named("LS", "ls"),
        Tool::named("Glob", "glob"),
        Tool::named("Grep", "grep"),
        Tool::named("WebFetch", "fetch"),
        Tool::named("WebFetch", "agentic_fetch"),
        Tool::named("Agent", "agent"),
        Tool::named("Task", "agent"),
    ])
    .mcp_tool("mcp_{server}_{tool}")
    .answer(|answer| {
        Reply::json(json!({
            "decision": answer.permission(),
            "reason": answer.blocked(),
            "context": answer.context,
            "updated_input": answer.input,
        }))
    })
    .in_subagents(false)
    .opens_at(Some("PreToolUse"))
    // It has a POSIX shell built in.
    .windows_shell(Shell::Posix);

/// A flat entry: a nested `hooks` list would stop the config from loading.
pub(crate) fn entry(call: &HookCall) -> Value {
    json!({ "name": call.plugin, "command": call.command, "timeout": call.timeout })
}
