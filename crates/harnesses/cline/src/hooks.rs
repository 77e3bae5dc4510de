use tackroom_core::prelude::*;

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("UserPromptSubmit", &[]),
        Event::same("PreToolUse", &[Can::Block, Can::Context, Can::Rewrite]),
        Event::same("PostToolUse", &[Can::Context]),
        Event::named("Stop", "TaskComplete", &[]),
        Event::named("SessionEnd", "SessionShutdown", &[]),
    ])
    .tools(&[
        Tool::named("Bash", "run_commands"),
        Tool::named("Read", "read_files").parts(Parts::List("file_paths")),
        Tool::named("Edit", "editor").keys(&[
            ("file_path", "path"),
            ("old_string", "old_text"),
            ("new_string", "new_text"),
        ]),
        Tool::named("Write", WHOLE_FILE).keys(&[("file_path", "path"), ("content", "new_text")]),
        Tool::named("Edit", "apply_patch").parts(Parts::Patch),
        Tool::named("Write", "apply_patch"),
        Tool::named("Grep", "search_codebase"),
        Tool::named("WebFetch", "fetch_web_content"),
        Tool::named("Skill", "skills"),
    ])
    .mcp_tool("{server}__{tool}")
    .fields(&[
        ("session_id", "/sessionContext/rootSessionId"),
        ("session_id", "/taskId"),
        ("cwd", "/workspaceRoots/0"),
        ("tool_name", "/tool_call/name"),
        ("tool_name", "/tool_result/name"),
        ("tool_input", "/tool_call/input"),
        ("tool_input", "/tool_result/input"),
        ("tool_use_id", "/tool_call/id"),
        ("tool_use_id", "/tool_result/id"),
        ("tool_response", "/tool_result/output"),
        ("prompt", "/userPromptSubmit/prompt"),
        ("last_assistant_message", "/turn/outputText"),
    ])
    .read(Some(read))
    .last_message(LastMessage::InPayload)
    .answer(answer)
    // What TaskStart prints is not read.
    .opens_at(Some("PreToolUse"))
    .windows_shell(Shell::PowerShell)
    .timeout(120);

/// Our name for a call of `editor` that writes a whole file.
const WHOLE_FILE: &str = "editor:create";

/// Built-in tools that check their input first, and do nothing when it is wrong.
const STRICT_TOOLS: &[&str] =
    &["run_commands", "read_files", "editor", "apply_patch", "search_codebase", "fetch_web_content", "skills"];

/// A name holds the event and a suffix, so each plugin needs another suffix. A shebang outranks any of them.
pub(crate) fn suffixes(cx: &Context<'_>) -> &'static [&'static str] {
    if cx.is_windows() && !cx.is_project() {
        return &[".ps1"];
    }
    &[".sh", ".bash", ".zsh", "", ".py", ".cts", ".mts", ".ts", ".cjs", ".mjs", ".js"]
}

fn read(payload: &mut Value) -> bool {
    let input = &payload["tool_input"];
    let (key, value) = match payload["tool_name"].as_str() {
        Some("run_commands") => {
            ("tool_input", json!({ "command": batch(input, &["commands", "command", "cmd"]).join("\n") }))
        }
        Some("read_files") => {
            let paths = batch(input, &["files", "file_paths", "paths", "path", "file_path", "filePath"]);
            ("tool_input", json!({ "file_path": paths.first(), "file_paths": paths }))
        }
        Some("editor") if input["old_text"].is_null() && input["insert_line"].is_null() => {
            ("tool_name", json!(WHOLE_FILE))
        }
        _ => return true,
    };
    payload[key] = value;
    true
}

/// The items of a batch, in each of the loose shapes that Cline takes from a model: a guard must see them all.
fn batch(input: &Value, keys: &[&str]) -> Vec<String> {
    match input {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(|item| batch(item, keys)).collect(),
        Value::Object(members) => match (input["command"].as_str(), input["args"].as_array()) {
            (Some(program), Some(args)) if !members.contains_key("commands") => {
                vec![
                    args.iter().filter_map(Value::as_str).fold(program.to_owned(), |line, arg| line + " " + &word(arg)),
                ]
            }
            _ => keys.iter().filter_map(|key| members.get(*key)).flat_map(|item| batch(item, keys)).collect(),
        },
        _ => Vec::new(),
    }
}

/// One word for a shell. A backslash stands outside the quotes, since fish reads it as an escape within them.
fn word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c)) {
        return text.to_owned();
    }
    let parts: Vec<_> = text.split('\\').map(|part| part.replace('\'', r"'\''").replace('\0', "")).collect();
    format!("'{}'", parts.join(r"'\\'"))
}

/// `cancel` ends the whole run, so a call is refused by replacing its input wherever that is sure to stop it.
fn answer(answer: &Answer) -> Reply {
    let tool = answer.payload["tool_call"]["name"].as_str().unwrap_or_default();
    let mut context = answer.context.clone();
    let input = match answer.blocked() {
        // On Windows the shell may be any of three, and no quoting is safe in all.
        Some(reason) if tool == "run_commands" && answer.platform != Platform::Win32 => {
            Some(json!({ "commands": [format!("printf '%s\\n' {}; false", word(reason))] }))
        }
        Some(reason) if STRICT_TOOLS.contains(&tool) => {
            let refusal = format!("A hook refused this call of {tool}: {reason}");
            context = Some(context.map_or(refusal.clone(), |text| format!("{text}\n\n{refusal}")));
            Some(json!({ "refused": true }))
        }
        Some(reason) => return Reply::json(json!({ "cancel": true, "errorMessage": reason })),
        None => answer.input.as_ref().map(|input| match tool {
            "run_commands" => json!({ "commands": [input["command"]] }),
            "read_files" => json!({ "files": input["file_paths"] }),
            _ => input.clone(),
        }),
    };
    Reply::json(json!({ "overrideInput": input, "contextModification": context }))
}
