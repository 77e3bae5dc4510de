use tackroom_core::prelude::*;

// No guard: a failing hook lets the tool run, and a here-document may be appended to the command.
pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::named("SessionStart", "sessionStart", &[Can::Context]),
        Event::named("UserPromptSubmit", "beforeSubmitPrompt", &[Can::Block, Can::Context]),
        Event::named("PreToolUse", "preToolUse", &[Can::Block, Can::Context, Can::Rewrite]),
        Event::named("PostToolUse", "postToolUse", &[Can::Context]),
        Event::named("PostToolUseFailure", "postToolUseFailure", &[Can::Context]),
        Event::named("SubagentStart", "subagentStart", &[]),
        Event::named("SubagentStop", "subagentStop", &[]),
        Event::named("PreCompact", "preCompact", &[]),
        Event::named("Stop", "stop", &[Can::Block]),
        Event::named("SessionEnd", "sessionEnd", &[]),
    ])
    .tools(&[
        Tool::named("Bash", "Shell"),
        Tool::named("Write", "Write"),
        Tool::named("Edit", "Write"),
        Tool::named("Write", "Delete"),
        Tool::named("Edit", "Delete"),
        Tool::named("Grep", "Grep").keys(&[("path", "file_path")]),
        Tool::named("WebFetch", "Fetch"),
        Tool::named("Agent", "Task"),
        Tool::named("Task", "Task"),
    ])
    .mcp_tool("MCP:{tool}")
    // The user's hooks start in `~/.cursor`, so only the payload knows the project.
    .fields(&[("cwd", "/workspace_roots/0"), ("session_id", "/conversation_id"), ("tool_response", "/tool_output")])
    .read(Some(read))
    .answer(answer)
    .windows_shell(Shell::PowerShell);

fn read(payload: &mut Value) -> bool {
    if let Some(loops) = payload["loop_count"].as_u64() {
        payload["stop_hook_active"] = json!(loops > 0);
    }
    // A tool's output is JSON in a string.
    if let Some(Ok(output @ Value::Object(_))) = payload["tool_response"].as_str().map(str::parse) {
        payload["tool_response"] = output;
    }
    // On Windows a folder is spelled `/c:/work`.
    if let Some(folder) = payload["cwd"].as_str().and_then(|folder| folder.strip_prefix('/'))
        && matches!(folder.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/', ..])
    {
        payload["cwd"] = json!(folder);
    }
    true
}

fn answer(answer: &Answer) -> Reply {
    let reason = answer.blocked();
    let mut reply = match answer.event.as_str() {
        "PreToolUse" if rewrites_content(answer) => {
            let why = "A hook changed the text to write, which Cursor cannot apply, so the file was not written.";
            json!({ "permission": "deny", "user_message": why, "agent_message": why })
        }
        "PreToolUse" => json!({
            "permission": answer.permission(),
            "user_message": reason,
            "agent_message": reason,
            "updated_input": answer.input,
        }),
        "Stop" => json!({ "followup_message": reason }),
        _ => json!({ "continue": reason.and(Some(false)), "user_message": reason }),
    };
    reply["additional_context"] = json!(context(answer));
    Reply::json(reply)
}

/// At a tool's events it drops a longer text whole, so the start of one is better.
fn context(answer: &Answer) -> Option<String> {
    const MOST_UNITS: usize = 10_000;
    const END: &str = "\n[cut short]";

    let text = answer.context.as_ref()?;
    let units: Vec<u16> = text.encode_utf16().collect();
    if !answer.event.contains("ToolUse") || units.len() <= MOST_UNITS {
        return Some(text.clone());
    }
    Some(String::from_utf16_lossy(&units[..MOST_UNITS - END.len()]) + END)
}

/// Of a new input for Write it takes only the path, and would write the text that the hook meant to replace.
fn rewrites_content(answer: &Answer) -> bool {
    let Some(input) = &answer.input else { return false };
    answer.payload["tool_name"] == "Write" && input["content"] != answer.payload["tool_input"]["content"]
}

/// Any of these faults voids all of `hooks.json`.
pub(crate) fn loads(file: &Value) -> Result<(), String> {
    if file.get("version").is_some_and(|version| !version.is_number()) {
        return Err("`version` is not a number".into());
    }
    for (event, entries) in file["hooks"].as_object().into_iter().flatten() {
        // Its shell, MCP, file and tab events grow in number, so they are known by how they start.
        let known = ["before", "after", "workspace"].iter().any(|start| event.starts_with(start));
        if !known && !PROTOCOL.events.iter().any(|row| row.theirs == event) {
            return Err(format!("`{event}` is not one of its events"));
        }
        let runs = |entry: &Value| entry["command"].is_string() || entry["prompt"].is_string();
        if !entries.as_array().is_some_and(|entries| entries.iter().all(runs)) {
            return Err(format!("a {event} hook has no `command`"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn context_after_a_tool_is_cut_to_what_it_keeps() {
        let sent = |event: &str| {
            let mut long = Answer::new(event, event);
            long.context = Some("🙂".repeat(6_000));
            context(&long).unwrap().encode_utf16().count()
        };
        assert_eq!((sent("PostToolUse"), sent("SessionStart")), (10_000, 12_000));
    }
}
