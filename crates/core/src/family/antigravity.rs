//! Antigravity, editor and terminal. A plugin is one flat folder, and hooks fire around each invocation of the model.

use crate::prelude::*;

const EDIT: &[(&str, &str)] =
    &[("file_path", "TargetFile"), ("old_string", "TargetContent"), ("new_string", "ReplacementContent")];

/// Its hook protocol. A tool call is denied on `{}` and on a crash, so every call gets a spelled-out answer.
pub static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::named("UserPromptSubmit", "PreInvocation", &[Can::Block, Can::Context]),
        Event::same("PreToolUse", &[Can::Block, Can::Ask]),
        Event::same("PostToolUse", &[]),
        Event::same("Stop", &[Can::Block]),
    ])
    .tools(&[
        Tool::named("Bash", "run_command").keys(&[("command", "CommandLine")]),
        Tool::named("Read", "view_file").keys(&[("file_path", "AbsolutePath")]),
        Tool::named("Write", "write_to_file").keys(&[("file_path", "TargetFile"), ("content", "CodeContent")]),
        Tool::named("Edit", "replace_file_content").keys(EDIT).parts(Parts::List("ReplacementChunks")),
        Tool::named("Edit", "multi_replace_file_content").keys(EDIT).parts(Parts::List("ReplacementChunks")),
        Tool::named("Grep", "grep_search").keys(&[("pattern", "Query"), ("path", "SearchPath")]),
        Tool::named("Glob", "find_by_name").keys(&[("pattern", "Pattern"), ("path", "SearchDirectory")]),
        Tool::named("WebFetch", "read_url_content").keys(&[("url", "Url")]),
        Tool::named("WebSearch", "search_web"),
        Tool::named("Agent", "invoke_subagent"),
    ])
    .fields(&[
        ("session_id", "/conversationId"),
        // A hook starts in the plugin's folder, so the working folder is no stand-in.
        ("cwd", "/workspacePaths/0"),
        ("transcript_path", "/transcriptPath"),
        ("tool_name", "/toolCall/name"),
        ("tool_input", "/toolCall/args"),
        ("tool_use_id", "/toolCall/id"),
        ("prompt", "/lastUserInput"),
        ("stop_hook_active", "/continuationActive"),
    ])
    .read(Some(read))
    .tool_output(false)
    .answer(answer)
    // Only recent builds have a SessionStart.
    .opens_at(Some("UserPromptSubmit"))
    .guard(Guard::Answer);

/// Old builds know no key for the address but `serverUrl`.
const RULES: Rules = Rules::STANDARD
    .key("globs")
    .form(GlobForm::Quoted)
    .scoped_line(Some("trigger: glob"))
    .always_line(Some("trigger: always_on"));

const MCP: Mcp =
    Mcp::STANDARD.http_type(None).sse(false).url_key("serverUrl").their_keys(&["disabled", "disabledTools"]);

fn read(payload: &mut Value) -> bool {
    // Every MCP tool is called through this one.
    if payload["tool_name"] == "call_mcp_tool"
        && let Some(server) = payload["tool_input"]["ServerName"].as_str()
        && let Some(tool) = payload["tool_input"]["ToolName"].as_str()
    {
        payload["tool_name"] = json!(format!("mcp__{server}__{tool}"));
        payload["tool_input"] = payload["tool_input"]["Arguments"].take();
    }
    !is_later_invocation(payload)
}

/// PreInvocation fires before every call of the model. Only the one numbered 0 follows a prompt.
fn is_later_invocation(payload: &Value) -> bool {
    let is_other_event = ["tool_name", "stepIdx", "terminationReason"].iter().any(|key| payload.get(key).is_some());
    !is_other_event && payload["invocationNum"].as_u64().is_some_and(|number| number > 0)
}

fn answer(answer: &Answer) -> Reply {
    let reason = &answer.reason;
    Reply::json(match (answer.event.as_str(), answer.decision, &answer.context) {
        ("PreToolUse", Decision::Block, _) => json!({ "decision": "deny", "reason": reason }),
        ("PreToolUse", Decision::Ask, _) => json!({ "decision": "force_ask", "reason": reason }),
        ("PreToolUse", Decision::Allow, _) => json!({ "decision": "allow" }),
        // `ask` leaves the call to the user's saved grants, which is the nearest to having no opinion.
        ("PreToolUse", ..) => json!({ "decision": "ask" }),
        ("Stop", Decision::Block, _) => json!({ "decision": "continue", "reason": reason }),
        ("UserPromptSubmit", Decision::Block, _) => json!({
            "terminationBehavior": "terminate",
            "injectSteps": [{ "errorMessage": { "userMessage": reason } }],
        }),
        ("UserPromptSubmit", _, Some(text)) => json!({ "injectSteps": [{ "ephemeralMessage": text }] }),
        _ => return Reply::text("{}"),
    })
}

/// One group, named after the plugin. The tool events take groups of handlers, and the others a flat list.
fn hooks_file(calls: &[HookCall]) -> Value {
    let events = HookCall::by_event(calls, |call| match call.event {
        "PreToolUse" | "PostToolUse" => json!({ "matcher": "*", "hooks": [call.handler()] }),
        _ => call.handler(),
    });
    json!({ calls.first().map_or("", |call| call.plugin.as_str()): events })
}

fn plugin_folder(cx: &Context<'_>, home: Root) -> Location {
    cx.either(home.at("config"), ".agents").join("plugins").join(cx.plugin.name)
}

/// Every surface but the status line, in one plugin folder. `memory` is the instructions file read beside `AGENTS.md`.
pub fn layout(cx: &Context<'_>, home: Root, memory: &str) -> Layout {
    let folder = plugin_folder(cx, home);
    let loose = cx.either(home.at("config"), ".agents");
    let words = cx.plugin.name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let manifest = json!({ "name": words.collect::<Vec<_>>().join("-").to_lowercase() });
    let memory_folders = if cx.is_project() { vec![Root::PROJECT.at("")] } else { vec![loose.clone(), home.at("")] };
    let memories = memory_folders.iter().flat_map(|folder| [folder.join("AGENTS.md"), folder.join(memory)]);
    let skills = Places::new(folder.join("skills")).also([loose.join("skills")]);
    let in_folder =
        &[Surface::Mcp, Surface::Hooks, Surface::Commands, Surface::Subagents, Surface::Skills, Surface::Instructions];
    Layout::new()
        .mcp(Servers::new(Config::new(folder.join("mcp_config.json"), Json::STRICT), MCP))
        .hooks(Hooks::File(folder.join("hooks.json"), hooks_file))
        .commands_as_skills()
        .subagents(Places::new(folder.join("agents")).maybe([loose.join("agents")]), Subagents::STANDARD)
        .skills(skills.above((!cx.is_project()).then(|| Root::PROJECT.at(".agents/skills"))))
        .rules(loose.join("rules").evidence(Evidence::Reported), RULES)
        .instructions_file(Places::new(folder.join("rules/AGENTS.md")).also(memories), "")
        .support(in_folder, Support::File(folder.join("plugin.json"), manifest))
}

/// The settings, and the places for pieces that belong to no plugin.
pub fn paths(home: Root) -> Vec<(Category, Location)> {
    let mut paths = vec![(Category::Config, home.at("config/config.json").note("says which plugins are enabled"))];
    for folder in [home.at("config"), Root::PROJECT.at(".agents")] {
        paths.extend([
            (Category::Config, folder.join("plugins/")),
            (Category::Config, folder.join("plugins.json").note("registers more folders of plugins")),
            (Category::Config, folder.join("skills.json").note("registers more folders of skills")),
            (Category::Mcp, folder.join("mcp_config.json")),
            (Category::Hooks, folder.join("hooks.json").note("its top-level keys name groups of hooks")),
            (Category::Subagents, folder.join("agents/")),
            (Category::Skills, folder.join("skills/")),
            (Category::Instructions, folder.join("rules/").note("a rule needs `trigger: always_on` to be always on")),
        ]);
    }
    paths
}

/// The user's switch for the plugin folder or for its group of hooks, if one is off.
pub fn off_switch(cx: &Context<'_>, home: Root, piece: &Placed<'_>) -> Option<Gate> {
    let (name, folder) = (cx.plugin.name, plugin_folder(cx, home));
    if !piece.path.starts_with(folder.resolve(cx)) {
        return None;
    }
    let (settings, manifest, hooks) =
        (home.at("config/config.json"), folder.join("plugin.json"), folder.join("hooks.json"));
    match cx.read(&settings)["plugins"][name]["enabled"].as_bool() {
        Some(false) => Some(Gate::off(&format!("plugins.{name}.enabled"), settings.resolve(cx))),
        None if cx.read(&manifest)["disabled"] == true => Some(Gate::off("disabled", manifest.resolve(cx))),
        _ => (piece.surface == Surface::Hooks && cx.read(&hooks)[name]["enabled"] == false)
            .then(|| Gate::off(&format!("{name}.enabled"), hooks.resolve(cx))),
    }
}
