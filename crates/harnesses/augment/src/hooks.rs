use tackroom_core::prelude::*;

pub(crate) const TOOLS: &[Tool] = &[
    Tool::named("Bash", "launch-process"),
    Tool::named("Read", "view").keys(&[("file_path", "path")]),
    Tool::named("Write", "save-file").keys(&[("file_path", "path"), ("content", "file_content")]),
    Tool::named("Edit", "str-replace-editor").keys(&[
        ("file_path", "path"),
        ("old_string", "old_str_1"),
        ("new_string", "new_str_1"),
    ]),
    Tool::named("Edit", "apply_patch"),
    Tool::named("Grep", "grep-search").keys(&[("pattern", "query")]),
    Tool::named("WebFetch", "web-fetch"),
];

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[Can::Context]),
        Event::named("UserPromptSubmit", "PromptSubmit", &[]),
        Event::same("PreToolUse", &[Can::Block, Can::Rewrite]),
        Event::same("PostToolUse", &[Can::Block, Can::Context]),
        Event::same("Notification", &[]),
        Event::same("Stop", &[Can::Block]),
        Event::same("SessionEnd", &[]),
    ])
    .tools(TOOLS)
    .mcp_tool("{tool}_{server}")
    .fields(&[
        ("session_id", "/conversation_id"),
        ("cwd", "/workspace_roots/0"),
        ("prompt", "/user_prompt"),
        ("tool_response", "/tool_output"),
    ])
    .answer(answer)
    .timeout(600_000);

/// The plugin format's answer, but with a block inside `hookSpecificOutput`.
fn answer(answer: &Answer) -> Reply {
    let mut specific = answer.standard()["hookSpecificOutput"].take();
    if let (Some(reason), None) = (answer.blocked(), answer.permission()) {
        specific["hookEventName"] = json!(answer.their_event);
        specific["decision"] = json!("block");
        specific["reason"] = json!(reason);
    }
    Reply::json(json!({ "hookSpecificOutput": specific, "systemMessage": answer.notice }))
}

/// `*` is no regular expression, and one bad entry drops the event's whole list.
pub(crate) fn voided_list(cx: &Context<'_>, piece: &Placed<'_>) -> Option<Gate> {
    let settings = cx.disk.value(piece.path);
    let groups = settings["hooks"][piece.name].as_array().filter(|_| piece.name.ends_with("ToolUse"))?;
    groups.iter().any(|group| group["matcher"] == "*").then(|| {
        let detail = format!("another hook has the matcher `*`, so Auggie drops all {} hooks of this file", piece.name);
        Gate::new(GateKind::Shadow, detail, "change that matcher to `.*`").at(piece.path.to_path_buf())
    })
}
