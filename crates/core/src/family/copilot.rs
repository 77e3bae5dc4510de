//! GitHub Copilot in the terminal, VS Code and JetBrains. All three read a folder with `hooks/`, `agents/`, `skills/`
//! and `instructions/`, such as `.github`. One hook file serves the three, so its protocol tells their payloads apart.

use serde_json::{Value, json};

use crate::{
    Context, Layout, Location, Root,
    dialect::{GlobForm, Rules, Subagents, ToolList},
    layout::{HookCall, Hooks, Places},
    protocol::{Answer, Can, Event, Guard, LastMessage, Parts, Protocol, Reply, Shell, Tool},
};

const PATH: &[(&str, &str)] = &[("file_path", "path")];
const FILE_PATH: &[(&str, &str)] = &[("file_path", "filePath")];
const REPLACEMENT: &[(&str, &str)] =
    &[("file_path", "filePath"), ("old_string", "oldString"), ("new_string", "newString")];

/// The hooks of all three agents. Events are in camel case, the one spelling that each of them loads.
pub static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::named("SessionStart", "sessionStart", &[Can::Context]),
        Event::named("UserPromptSubmit", "userPromptSubmitted", &[Can::Context]),
        Event::named("PreToolUse", "preToolUse", &[Can::Block, Can::Context, Can::Rewrite]),
        Event::named("PostToolUse", "postToolUse", &[Can::Context]),
        Event::named("PostToolUseFailure", "postToolUseFailure", &[]),
        Event::named("PermissionRequest", "permissionRequest", &[]),
        Event::named("Notification", "notification", &[]),
        Event::named("SubagentStart", "subagentStart", &[]),
        Event::named("SubagentStop", "subagentStop", &[Can::Block]),
        Event::named("PreCompact", "preCompact", &[]),
        Event::named("Stop", "agentStop", &[Can::Block]),
        Event::named("SessionEnd", "sessionEnd", &[]),
    ])
    .tools(&[
        Tool::named("Bash", "bash"),
        Tool::named("Bash", "powershell"),
        Tool::named("Bash", "write_bash").keys(&[("command", "input")]),
        Tool::named("Bash", "write_powershell").keys(&[("command", "input")]),
        Tool::named("Bash", "run_in_terminal"),
        Tool::named("Bash", "send_to_terminal"),
        Tool::named("Bash", "create_and_run_task"),
        Tool::named("Read", "view").keys(PATH),
        Tool::named("Read", "read_file").keys(FILE_PATH),
        Tool::named("Write", "create").keys(&[("file_path", "path"), ("content", "file_text")]),
        Tool::named("Write", "create_file").keys(FILE_PATH),
        Tool::named("Edit", "edit").keys(&[
            ("file_path", "path"),
            ("old_string", "old_str"),
            ("new_string", "new_str"),
        ]),
        Tool::named("Edit", "replace_string_in_file").keys(REPLACEMENT),
        Tool::named("Edit", "insert_edit_into_file").keys(FILE_PATH),
        Tool::named("Edit", "multi_replace_string_in_file").keys(REPLACEMENT).parts(Parts::List("replacements")),
        Tool::named("Edit", "apply_patch").parts(Parts::Patch),
        Tool::named("Write", "apply_patch"),
        Tool::named("Grep", "grep"),
        Tool::named("Grep", "grep_search").keys(&[("pattern", "query"), ("glob", "includePattern")]),
        Tool::named("Grep", "rg"),
        Tool::named("Glob", "glob"),
        Tool::named("Glob", "file_search").keys(&[("pattern", "query")]),
        Tool::named("WebFetch", "web_fetch"),
        Tool::named("WebFetch", "fetch_webpage").keys(&[("prompt", "query")]),
        Tool::named("Agent", "runSubagent").keys(&[("subagent_type", "agentName")]),
        Tool::named("Task", "runSubagent"),
        Tool::named("Agent", "task"),
        Tool::named("Task", "task"),
    ])
    .mcp_tool("{server}-{tool}")
    // VS Code's Local agent.
    .other_mcp_tool(Some(("mcp_{server}_{tool}", 13)))
    .fields(&[
        ("session_id", "/sessionId"),
        ("transcript_path", "/transcriptPath"),
        ("agent_id", "/agentId"),
        ("agent_type", "/agentType"),
        ("last_assistant_message", "/response"),
        ("tool_name", "/toolName"),
        ("tool_input", "/toolArgs"),
        ("tool_response", "/toolResult/textResultForLlm"),
    ])
    .read(Some(read))
    .last_message(LastMessage::InTranscript(message_in))
    // The terminal agent logs the start of each hook with its payload.
    .transcript_mark(|payload| Some(format!("\"timestamp\":{}", payload["timestamp"].as_u64()?)))
    .answer(answer)
    .windows_shell(Shell::PowerShell)
    // For the terminal agent, any failing hook denies the tool.
    .guard(Guard::ExitZero);

fn read(payload: &mut Value) -> bool {
    // One editor names an MCP tool `<server>/<tool>`.
    if let Some(Value::String(tool)) = payload.get_mut("tool_name") {
        *tool = tool.replacen('/', "-", 1);
    }

    if payload["tool_name"] == "create_and_run_task" && payload["tool_input"].is_object() {
        payload["tool_input"]["command"] = json!(command_of_task(&payload["tool_input"]["task"]));
    }
    if payload["tool_name"] == "fetch_webpage" && payload["tool_input"].is_object() {
        payload["tool_input"]["url"] = payload["tool_input"]["urls"][0].clone();
    }
    // Three tools in one.
    if payload["tool_name"] == "str_replace_editor" {
        payload["tool_name"] = match payload["tool_input"]["command"].as_str() {
            Some(tool @ ("view" | "create")) => json!(tool),
            _ => json!("edit"),
        };
    }
    !is_a_subagents_turn(payload)
}

/// The terminal agent fires the events of a prompt and a stop inside a subagent too, under that one's own session.
fn is_a_subagents_turn(payload: &Value) -> bool {
    let is_inside = payload["agentId"].is_string() && payload["agentId"] == payload["sessionId"];
    is_inside && (payload["prompt"].is_string() || payload["stopReason"].is_string())
}

/// VS Code gives a task's command and arguments to a shell.
fn command_of_task(task: &Value) -> String {
    let mut words = Vec::from_iter(task["command"].as_str());
    words.extend(task["args"].as_array().into_iter().flatten().filter_map(Value::as_str));
    words.join(" ")
}

/// The model's text in a line of `events.jsonl`.
fn message_in(line: &Value) -> Option<String> {
    if line["type"] == "assistant.message" { line["data"]["content"].as_str().map(str::to_owned) } else { None }
}

/// One editor agent has the plugin format's payloads and wants its nesting. The other two send their time as a number,
/// and take flat keys.
fn answer(answer: &Answer) -> Reply {
    let names_event = ["hook_event_name", "hookEventName"].iter().any(|key| answer.payload[key].is_string());
    if names_event && !answer.payload["timestamp"].is_number() {
        let mut nested = Answer { their_event: answer.event.clone(), ..answer.clone() }.standard();
        if let Some(reason) = answer.blocked().filter(|_| answer.event == "Stop") {
            nested["hookSpecificOutput"] = json!({ "hookEventName": "Stop", "decision": "block", "reason": reason });
        }
        return Reply::json(nested);
    }
    let (at_tool, elsewhere) =
        if answer.permission().is_some() { (answer.blocked(), None) } else { (None, answer.blocked()) };
    // One editor may ignore a new input, and an approval was meant for that input alone.
    let permission = if answer.input.is_some() { None } else { answer.permission() };
    Reply::json(json!({
        "permissionDecision": permission,
        "modifiedArgs": answer.input,
        "permissionDecisionReason": at_tool,
        "decision": elsewhere.and(Some("block")),
        "reason": elsewhere,
        "additionalContext": answer.context,
    }))
}

/// The plugin's hook file in `folder`, in the one form that all three load.
pub fn hooks(cx: &Context<'_>, folder: &Location) -> Hooks {
    Hooks::File(
        folder.join(format!("hooks/{}.json", cx.plugin.name)),
        |calls| json!({ "version": 1, "hooks": HookCall::by_event(calls, entry) }),
    )
}

fn entry(call: &HookCall) -> Value {
    json!({ "type": "command", "bash": call.posix, "powershell": call.powershell, "timeoutSec": call.timeout })
}

const SUBAGENTS: Subagents = Subagents::STANDARD.suffix(".agent.md").tool_list(ToolList::List("tools")).tools(&[
    Tool::named("Bash", "execute"),
    Tool::named("Read", "read"),
    Tool::named("Edit", "edit"),
    Tool::named("Write", "edit"),
    Tool::named("Grep", "search"),
    Tool::named("Glob", "search"),
    Tool::named("WebFetch", "web"),
    Tool::named("WebSearch", "web"),
    Tool::named("Agent", "agent"),
    Tool::named("Task", "agent"),
    Tool::named("TodoWrite", "todo"),
]);

const RULES: Rules = Rules::STANDARD
    .suffix(".instructions.md")
    .key("applyTo")
    .form(GlobForm::Quoted)
    .always_line(Some("applyTo: \"**\""));

/// Serves commands, subagents, skills, rules and instructions from `folder`, beside the other places of the last two.
pub fn prompts(cx: &Context<'_>, folder: &Location, skills: Vec<Location>, instructions: Vec<Location>) -> Layout {
    let own = folder.join(format!("instructions/{}.instructions.md", cx.plugin.name));
    let other_rules = cx.is_project().then(|| Root::PROJECT.at(".claude/rules"));
    Layout::new()
        .rules(Places::new(folder.join("instructions")).also(other_rules), RULES)
        .commands_as_skills()
        .subagents(Places::new(folder.join("agents")).unique_names(), SUBAGENTS)
        .skills(Places::new(folder.join("skills")).also(skills).unique_names())
        // The editors apply no file that lacks `applyTo`.
        .instructions_file(Places::new(own).also(instructions), "---\napplyTo: \"**\"\n---\n\n")
}

/// The places in a project from which they take skills besides their own: the common one, and one other tool's.
pub fn project_skills(other_tools: &str) -> Vec<Location> {
    let native = Root::PROJECT.at(other_tools).note("another tool's folder, which it reads natively");
    vec![Root::PROJECT.at(".agents/skills"), native]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Decision;

    fn denial(payload: Value) -> Value {
        let denied = Answer {
            decision: Decision::Block,
            reason: "no".into(),
            payload,
            ..Answer::new("PreToolUse", "preToolUse")
        };
        answer(&denied).stdout.parse().unwrap()
    }

    #[test]
    fn each_agent_gets_the_denial_that_it_reads() {
        assert_eq!(
            denial(json!({ "timestamp": 1 })),
            json!({ "permissionDecision": "deny", "permissionDecisionReason": "no" })
        );
        let nested =
            json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no" });
        assert_eq!(denial(json!({ "hook_event_name": "PreToolUse" })), json!({ "hookSpecificOutput": nested }));
    }
}
