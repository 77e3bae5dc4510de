use tackroom_core::prelude::*;

const FOLDER: (&str, &str) = ("path", "dir_path");

pub(crate) const TOOLS: &[Tool] = &[
    Tool::named("Bash", "run_shell_command"),
    Tool::named("Read", "read_file"),
    Tool::named("Read", "read_many_files").parts(Parts::List("include")),
    Tool::named("Write", "write_file"),
    Tool::named("Edit", "replace").keys(&[("replace_all", "allow_multiple")]),
    Tool::named("Glob", "glob").keys(&[FOLDER]),
    Tool::named("Grep", "grep_search").keys(&[FOLDER, ("glob", "include_pattern")]),
    Tool::named("LS", "list_directory").keys(&[FOLDER]),
    Tool::named("WebFetch", "web_fetch"),
    Tool::named("WebSearch", "google_web_search"),
    Tool::named("TodoWrite", "write_todos"),
    Tool::named("Skill", "activate_skill").keys(&[("skill", "name")]),
    Tool::named("Agent", "invoke_agent").keys(&[("subagent_type", "agent_name")]),
    Tool::named("Task", "invoke_agent"),
];

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[Can::Context]),
        Event::named("UserPromptSubmit", "BeforeAgent", &[Can::Block, Can::Context]),
        Event::named("PreToolUse", "BeforeTool", &[Can::Block, Can::Rewrite]),
        Event::named("PostToolUse", "AfterTool", &[Can::Block, Can::Context]),
        Event::named("Stop", "AfterAgent", &[Can::Block]),
        Event::named("PreCompact", "PreCompress", &[]),
        Event::same("Notification", &[]),
        Event::same("SessionEnd", &[]),
    ])
    .tools(TOOLS)
    .mcp_tool("mcp_{server}_{tool}")
    .fields(&[("last_assistant_message", "/prompt_response"), ("tool_response", "/tool_response/llmContent")])
    .last_message(LastMessage::AfterEarlierOnes)
    .answer(answer)
    .windows_shell(Shell::PowerShell)
    // "Command not found" denies the tool.
    .guard(Guard::ExitZero)
    .timeout(600_000);

fn answer(answer: &Answer) -> Reply {
    let event = &answer.their_event;
    let context = answer.context.as_ref().map(|text| json!({ "hookEventName": event, "additionalContext": text }));
    let input = answer.input.as_ref().map(|input| json!({ "hookEventName": event, "tool_input": input }));
    Reply::json(json!({
        "decision": answer.blocked().and(Some("deny")),
        "reason": answer.blocked(),
        "systemMessage": answer.notice,
        "hookSpecificOutput": input.or(context),
    }))
}

/// The name is what `/hooks` shows, and what `hooksConfig.disabled` lists.
pub(crate) fn group(call: &HookCall) -> Value {
    let mut handler = call.handler();
    handler["name"] = json!(call.plugin);
    json!({ "hooks": [handler] })
}
