use tackroom_core::prelude::*;

/// A subagent is not given the later tools along with the like of them.
pub(crate) const TOOLS: &[Tool] = ALL_TOOLS.split_at(7).0;

const ALL_TOOLS: &[Tool] = &[
    Tool::named("Bash", "launch-process"),
    Tool::named("Read", "view").keys(&[("file_path", "path")]),
    Tool::named("Write", "save-file").keys(&[("file_path", "path"), ("content", "file_content")]),
    Tool::named("Edit", "str-replace-editor")
        .keys(&[("file_path", "path"), ("old_string", "old_str_1"), ("new_string", "new_str_1")])
        .parts(Parts::Found(edits)),
    Tool::named("Edit", "apply_patch").parts(Parts::Patch),
    Tool::named("Grep", "grep-search").keys(&[("pattern", "query")]),
    Tool::named("WebFetch", "web-fetch"),
    Tool::named("Bash", "write-process").keys(&[("command", "input_text")]),
    Tool::named("Write", "apply_patch"),
    Tool::named("Write", "remove-files").parts(Parts::List("file_paths")),
    Tool::named("Edit", "remove-files"),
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
    .tools(ALL_TOOLS)
    .mcp_tool("{tool}_{server}")
    .fields(&[
        ("session_id", "/conversation_id"),
        ("cwd", "/workspace_roots/0"),
        ("prompt", "/user_prompt"),
        ("tool_response", "/tool_output"),
    ])
    .answer(answer)
    .timeout(600_000);

/// A call with several edits has a list of them, or numbers their keys. One with a single pair of keys is whole.
fn edits(input: &Value) -> Vec<Value> {
    let edit =
        |old: &Value, new: &Value| json!({ "file_path": input["file_path"], "old_string": old, "new_string": new });
    let mut edits = Vec::new();
    for (key, value) in input.as_object().into_iter().flatten() {
        if let Some(number) = key.strip_prefix("new_str").filter(|number| *number != "ing") {
            edits.push(edit(&input[format!("old_str{number}")], value));
        } else if key.ends_with("_entries") {
            edits
                .extend(value.as_array().into_iter().flatten().map(|entry| edit(&entry["old_str"], &entry["new_str"])));
        }
    }
    if !edits.is_empty() && input["new_string"].is_string() {
        edits.insert(0, edit(&input["old_string"], &input["new_string"]));
    }
    edits
}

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
