use tackroom_core::prelude::*;

pub(crate) const TOOLS: &[Tool] = &[
    Tool::named("Bash", "run_shell_command"),
    Tool::named("Bash", "monitor"),
    Tool::named("Read", "read_file"),
    Tool::named("Write", "write_file"),
    Tool::named("Edit", "edit"),
    Tool::named("NotebookEdit", "notebook_edit"),
    Tool::named("Glob", "glob"),
    Tool::named("Grep", "grep_search"),
    Tool::named("LS", "list_directory"),
    Tool::named("WebFetch", "web_fetch"),
    Tool::named("TodoWrite", "todo_write"),
    Tool::named("Skill", "skill"),
    Tool::named("Agent", "agent"),
    Tool::named("WebSearch", "web_search"),
    Tool::named("Task", "agent"),
];

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[Can::Context]),
        Event::same("UserPromptSubmit", &[Can::Block, Can::Context]),
        Event::same("PreToolUse", &[Can::Block, Can::Ask]),
        Event::same("PermissionRequest", &[Can::Block]),
        Event::same("PostToolUse", &[Can::Block, Can::Context]),
        Event::same("PostToolUseFailure", &[]),
        Event::same("PostToolBatch", &[]),
        Event::same("Notification", &[]),
        Event::same("SubagentStart", &[Can::Context]),
        Event::same("SubagentStop", &[Can::Block]),
        Event::same("PreCompact", &[]),
        Event::same("PostCompact", &[]),
        Event::same("Stop", &[Can::Block]),
        Event::same("StopFailure", &[]),
        Event::same("SessionEnd", &[]),
    ])
    .tools(TOOLS)
    .last_message(LastMessage::InPayload)
    .fields(&[("tool_response", "/tool_response/llmContent")])
    // UserPromptSubmit fires again after each tool result, with no prompt.
    .read(Some(|payload| payload["prompt"] != "" || !payload["submitted_prompt"].is_null()))
    // Every version reads a value of 1000 or more as milliseconds.
    .timeout(600_000);
