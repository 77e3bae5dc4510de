use tackroom_core::prelude::*;

const PATH: &[(&str, &str)] = &[("file_path", "path")];

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[]),
        Event::same("UserPromptSubmit", &[Can::Block]),
        Event::same("PreToolUse", &[Can::Block]),
        Event::same("PermissionRequest", &[]),
        Event::same("PostToolUse", &[]),
        Event::same("Notification", &[]),
        Event::same("SubagentStart", &[]),
        Event::named("SubagentStop", "SubagentEnd", &[]),
        // Blocking a stop only shows an error.
        Event::same("Stop", &[]),
        Event::same("SessionEnd", &[]),
    ])
    .tools(&[
        Tool::named("Bash", "execute_command"),
        Tool::named("Read", "view").keys(PATH),
        Tool::named("Write", "write_file").keys(PATH),
        Tool::named("Edit", "string_replace_lsp").keys(PATH),
        Tool::named("Edit", "ast_smart_edit").keys(PATH),
        Tool::named("Write", "delete_file").keys(PATH),
        Tool::named("Edit", "delete_file"),
        Tool::named("Write", "mkdir").keys(PATH),
        Tool::named("Glob", "find_files"),
        Tool::named("Grep", "search_content"),
    ])
    .mcp_tool("{server}_{tool}")
    .fields(&[
        ("prompt", "/user_message"),
        ("tool_response", "/tool_output"),
        ("last_assistant_message", "/assistant_message"),
    ])
    .last_message(LastMessage::InPayload)
    .shows_reason(false)
    // Only the exit status is heeded.
    .answer(|answer| answer.blocked().map(Reply::refusal).unwrap_or_default())
    .timeout(600_000);
