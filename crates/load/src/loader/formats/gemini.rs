//! Gemini extensions: `gemini-extension.json`.

use serde_json::{Value, json};
use tackroom_core::Surface;

use super::{
    declared::{Declared, Format, HookStyle, Source, Translated},
    gemini_command,
};
use crate::{
    json::{self, Object},
    loader::reader::{Loader, Site, flaw},
    tree,
};

pub(super) const FORMAT: Format = Format {
    harness: "gemini",
    title: "Gemini CLI",
    manifests: &["gemini-extension.json"],
    is_manifest: Loader::has_file,
    read,
    variables: &[
        ("${extensionPath}", "${CLAUDE_PLUGIN_ROOT}"),
        ("${workspacePath}", "${CLAUDE_PROJECT_DIR}"),
        ("${pathSeparator}", "/"),
        ("${/}", "/"),
    ],
    hooks: HookStyle::Events(&[
        "BeforeTool",
        "AfterTool",
        "BeforeAgent",
        "AfterAgent",
        "BeforeModel",
        "AfterModel",
        "BeforeToolSelection",
        "PreCompress",
    ]),
    server,
    command: gemini_command::read,
    command_suffix: ".toml",
    subagent,
};

/// Gemini's names for its tools, each with the plugin format's.
const TOOLS: &[(&str, &str)] = &[
    ("run_shell_command", "Bash"),
    ("read_file", "Read"),
    ("read_many_files", "Read"),
    ("write_file", "Write"),
    ("replace", "Edit"),
    ("glob", "Glob"),
    ("list_directory", "Glob"),
    ("grep_search", "Grep"),
    ("search_file_content", "Grep"),
    ("web_fetch", "WebFetch"),
    ("google_web_search", "WebSearch"),
    ("write_todos", "TodoWrite"),
    ("activate_skill", "Skill"),
];

fn read(loader: &mut Loader, written: &Object, declared: &mut Declared) {
    declared.home = json::string(written, "name").map(|name| format!("~/.gemini/extensions/{name}/"));
    declared.commands = declared.places(loader, Surface::Commands, None, &["commands"]);
    declared.subagents = declared.places(loader, Surface::Subagents, None, &["agents"]);
    declared.context = declared.places(loader, Surface::Instructions, written.get("contextFileName"), &["GEMINI.md"]);
    if loader.has_file("hooks/hooks.json") {
        declared.hooks.push(Source::File("hooks/hooks.json".into()));
    }
    match written.get("mcpServers") {
        Some(Value::Object(servers)) => declared.servers.push(Source::Inline(servers.clone())),
        Some(_) => loader
            .fault(Site::file(declared.file).near("mcpServers"), flaw("`mcpServers` is not an object", "make it one")),
        None => {}
    }

    declared.passes_options = true;
    for setting in written.get("settings").map(json::one_or_many).unwrap_or_default() {
        if let Some(variable) = setting["envVar"].as_str() {
            declared.add_option(variable, setting["sensitive"] == true, None);
        }
    }

    let excluded = written.get("excludeTools").and_then(json::strings).unwrap_or_default();
    declared.denied = excluded.into_iter().filter_map(deny_rule).collect();
    for key in ["excludeTools", "themes", "plan"] {
        declared.settings.extend(written.get(key).map(|value| (key.to_owned(), value.clone())));
    }
    let policies = tree::below(&loader.plugin.files, "policies").filter(|path| path.ends_with(".toml"));
    declared.files = policies.map(|path| tree::join("policies", path)).collect();
    if let Some(address) = json::string(written, "migratedTo") {
        let flaw = flaw(format!("the extension has moved to {address}"), "install it from there");
        loader.warn(Site::file(declared.file).near("migratedTo"), flaw);
    }
}

/// `run_shell_command(rm)` excludes each command that starts so.
fn deny_rule(excluded: &str) -> Option<String> {
    if let Some(start) = excluded.strip_prefix("run_shell_command(").and_then(|rest| rest.strip_suffix(')')) {
        return Some(format!("Bash({start} *)"));
    }
    // To deny all of `Read` or `Glob` for one of these would go too far.
    if matches!(excluded, "read_many_files" | "list_directory") {
        return None;
    }
    TOOLS.iter().find(|(theirs, _)| *theirs == excluded).map(|(_, ours)| (*ours).to_owned())
}

fn server(entry: &mut Object) {
    if let Some(url) = entry.remove("httpUrl") {
        entry.insert("url".into(), url);
        entry.insert("type".into(), json!("http"));
    }
    // Gemini ignores `trust` in an extension, and it is not ours to grant.
    entry.remove("trust");
    entry.remove("description");

    for key in ["env", "headers"] {
        let values = entry.get_mut(key).and_then(Value::as_object_mut).into_iter().flat_map(|map| map.values_mut());
        values.for_each(brace_variables);
    }
    entry.get_mut("args").and_then(Value::as_array_mut).into_iter().flatten().for_each(brace_variables);
}

/// Gemini also expands a bare `$NAME`.
fn brace_variables(value: &mut Value) {
    let Some(text) = value.as_str() else { return };
    let mut stretches = text.split('$');
    let mut braced = stretches.next().unwrap_or_default().to_owned();
    for stretch in stretches {
        let end = stretch.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(stretch.len());
        let (name, rest) = stretch.split_at(end);
        if crate::names::is_identifier(name) {
            braced += &format!("${{{name}}}{rest}");
        } else {
            braced += &format!("${stretch}");
        }
    }
    *value = braced.into();
}

fn subagent(subagent: &mut Translated) {
    subagent.rename_tools(TOOLS);
    if let Some(turns) = subagent.front.remove("max_turns") {
        subagent.front.insert("maxTurns".into(), turns);
    }
    if subagent.front.get("model").is_some_and(|model| model != "inherit") {
        subagent.keep_for_own_agent(&["model"]);
    }
    subagent.keep_for_own_agent(&[
        "kind",
        "display_name",
        "temperature",
        "timeout_mins",
        "agent_card_url",
        "mcp_servers",
    ]);
}
