use tackroom_core::prelude::*;

const PATH: &[(&str, &str)] = &[("file_path", "path")];

pub(crate) const TOOLS: &[Tool] = &[
    Tool::named("Bash", "Bash"),
    Tool::named("Read", "Read").keys(PATH),
    Tool::named("Read", "ReadMediaFile").keys(PATH),
    Tool::named("Write", "Write").keys(PATH),
    Tool::named("Edit", "Edit").keys(PATH),
    Tool::named("Glob", "Glob"),
    Tool::named("Grep", "Grep"),
    Tool::named("Agent", "Agent"),
    Tool::named("Task", "Agent"),
    Tool::named("Skill", "Skill"),
    Tool::named("WebFetch", "FetchURL"),
];

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("UserPromptSubmit", &[Can::Block, Can::Context]),
        Event::same("PreToolUse", &[Can::Block]),
        Event::same("PermissionRequest", &[]),
        Event::same("PostToolUse", &[]),
        Event::same("PostToolUseFailure", &[]),
        Event::same("Notification", &[]),
        Event::same("SubagentStart", &[]),
        Event::same("SubagentStop", &[]),
        Event::same("PreCompact", &[]),
        Event::same("PostCompact", &[]),
        Event::same("Stop", &[Can::Block]),
        Event::same("StopFailure", &[]),
        Event::same("SessionEnd", &[]),
    ])
    .opens_at(Some("UserPromptSubmit"))
    .tools(TOOLS)
    .fields(&[("tool_use_id", "/tool_call_id"), ("tool_response", "/tool_output")])
    .read(Some(|payload| {
        if let Some(parts) = payload["prompt"].as_array() {
            payload["prompt"] =
                json!(parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"));
        }
        true
    }))
    .answer(|answer| {
        answer.blocked().map_or_else(|| Reply::json(json!({ "message": answer.context })), Reply::refusal)
    });

/// Events of its own, which the user's hooks may have.
const OTHER_EVENTS: &[&str] = &[
    "SessionStart",
    "PermissionResult",
    "UserPromptQueued",
    "TurnStarted",
    "Interrupt",
    "SessionHeartbeat",
    "TaskStarted",
];

pub(crate) fn entry(call: &HookCall) -> Value {
    json!({ "event": call.event, "command": call.command, "timeout": call.timeout })
}

/// One unknown key or event drops every hook.
pub(crate) fn load(hooks: &Value) -> Result<(), String> {
    for hook in hooks.as_array().into_iter().flatten() {
        let event = hook["event"].as_str().unwrap_or_default();
        if PROTOCOL.event(event).is_none() && !OTHER_EVENTS.contains(&event) {
            return Err(format!("a hook has the unknown event `{event}`"));
        }
        let mut keys = hook.as_object().into_iter().flat_map(Map::keys);
        if let Some(key) = keys.find(|key| !matches!(key.as_str(), "event" | "matcher" | "command" | "timeout")) {
            return Err(format!("a {event} hook has the unknown key `{key}`"));
        }
        if hook.get("timeout").is_some_and(|timeout| !matches!(timeout.as_u64(), Some(1..=600))) {
            return Err(format!("a {event} hook has a `timeout` outside 1 to 600"));
        }
    }
    Ok(())
}
