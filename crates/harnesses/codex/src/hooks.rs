use tackroom_core::{family::entry_checks::each_handler, prelude::*};

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[Can::Context]),
        Event::same("UserPromptSubmit", &[Can::Block, Can::Context]),
        Event::same("PreToolUse", &[Can::Block, Can::Context, Can::Rewrite]),
        Event::same("PermissionRequest", &[Can::Block]),
        Event::same("PostToolUse", &[Can::Block, Can::Context]),
        Event::same("PreCompact", &[]),
        Event::same("PostCompact", &[]),
        Event::same("SubagentStart", &[Can::Context]),
        Event::same("SubagentStop", &[Can::Block]),
        Event::same("Stop", &[Can::Block]),
        Event::same("SessionEnd", &[]),
    ])
    .tools(&[
        Tool::named("Edit", "apply_patch").parts(Parts::Patch),
        Tool::named("Write", "apply_patch"),
        Tool::named("Read", "view_image").keys(&[("file_path", "path")]),
        Tool::named("Agent", "spawn_agent"),
        Tool::named("Task", "spawn_agent"),
    ])
    .last_message(LastMessage::InPayload)
    .answer(answer)
    .windows_shell(Shell::PowerShell);

/// A bare `allow` counts as a failed hook, and so does a new input without one. That `allow` approves nothing: the
/// user's own rules still decide.
fn answer(answer: &Answer) -> Reply {
    let mut answer = answer.clone();
    if answer.input.is_some() {
        answer.decision = Decision::Allow;
    } else if answer.permission() == Some("allow") {
        answer.decision = Decision::None;
    }
    Reply::json(answer.standard())
}

/// How long it really waits for a handler that asks for `timeout`.
pub(crate) fn seconds(event: &str, timeout: Option<u64>) -> u64 {
    if event == "SessionEnd" { timeout.unwrap_or(1).clamp(1, 3) } else { timeout.unwrap_or(600).max(1) }
}

pub(crate) fn group(call: &HookCall) -> Value {
    let mut call = call.clone();
    call.timeout = seconds(call.event, Some(call.timeout));
    call.group()
}

/// Any of these faults voids all of `hooks.json`.
pub(crate) fn loads(file: &Value) -> Result<(), String> {
    if let Some((key, _)) =
        file.as_object().into_iter().flatten().find(|(key, _)| *key != "description" && *key != "hooks")
    {
        return Err(format!("it has the unknown key `{key}`"));
    }
    each_handler(&file["hooks"], |handler| {
        let fractional = handler["timeout"].is_f64().then_some("has a fractional `timeout`");
        fractional.or((handler["type"] == "http").then_some("has the type `http`"))
    })
}
