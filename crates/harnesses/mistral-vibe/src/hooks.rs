use tackroom_core::prelude::*;

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::named("PreToolUse", "pre_tool", &[Can::Block, Can::Rewrite]),
        Event::named("PostToolUse", "post_tool", &[Can::Context]),
        Event::named("Stop", "post_agent", &[Can::Block]),
    ])
    .opens_at(Some("PostToolUse"))
    .tools(&[
        Tool::named("Bash", "file_system.bash"),
        Tool::named("Bash", "process.start"),
        Tool::named("Read", "file_system.read_file"),
        Tool::named("Write", "file_system.write_file"),
        Tool::named("Edit", "file_system.search_replace"),
        Tool::named("Skill", "skill.read").keys(&[("skill", "name")]),
        Tool::named("Agent", "agents.spawn").keys(&[("subagent_type", "config_name"), ("prompt", "message")]),
        Tool::named("Task", "agents.spawn"),
        // Its guide has the names without their group.
        Tool::named("Bash", "bash"),
        Tool::named("Bash", "git_bash"),
        Tool::named("Bash", "powershell"),
        Tool::named("Read", "read_file"),
        Tool::named("Write", "write_file"),
        Tool::named("Edit", "edit"),
        Tool::named("Grep", "grep"),
        Tool::named("Agent", "task").keys(&[("subagent_type", "agent")]),
        Tool::named("Task", "task"),
    ])
    .mcp_tool("mcp_{server}.{tool}")
    .fields(&[("tool_use_id", "/tool_call_id"), ("tool_response", "/tool_output")])
    .read(Some(is_the_event))
    .answer(answer);

/// `post_tool` also fires after a call that failed or was cancelled.
fn is_the_event(payload: &mut Value) -> bool {
    payload["tool_status"] != "failure" && payload["tool_status"] != "cancelled"
}

/// Exit 2 and plain text are only warnings.
fn answer(answer: &Answer) -> Reply {
    let mut reply = json!({ "system_message": answer.notice });
    if let Some(reason) = answer.blocked() {
        reply["decision"] = json!("deny");
        reply["reason"] = json!(reason);
    }
    if let Some(context) = &answer.context {
        reply["hook_specific_output"]["additional_context"] = json!(context);
    }
    if let Some(input) = &answer.input {
        reply["hook_specific_output"]["tool_input"] = input.clone();
    }
    Reply::json(reply)
}

/// A name may stand only once in the file.
pub(crate) fn entry(call: &HookCall) -> Value {
    let name = format!("{}-{}", call.plugin, call.event);
    json!({ "name": name, "type": call.event, "command": call.command, "timeout": call.timeout })
}
