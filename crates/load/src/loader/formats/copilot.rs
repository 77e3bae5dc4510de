//! Copilot plugins: `.github/plugin/plugin.json`, or a root `plugin.json` without `$schema`.

use serde_json::json;

use super::declared::{Declared, Format, HookStyle, Translated};
use crate::{
    json::{self, Object},
    loader::{
        fields::markdown,
        reader::{Loader, Site, flaw},
    },
    names,
};

pub(super) const FORMAT: Format = Format {
    harness: "copilot-cli",
    title: "Copilot CLI",
    manifests: &[".github/plugin/plugin.json", ".plugin/plugin.json", "plugin.json"],
    is_manifest,
    read,
    variables: &[("${COPILOT_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}"), ("${workspaceFolder}", "${CLAUDE_PROJECT_DIR}")],
    hooks: HookStyle::SmallEvents,
    server,
    command: |text| Ok(markdown(text)),
    command_suffix: ".md",
    subagent,
};

/// Copilot's names for its tools and groups of tools, each with the plugin format's.
const TOOLS: &[(&str, &str)] = &[
    ("execute", "Bash"),
    ("shell", "Bash"),
    ("bash", "Bash"),
    ("powershell", "Bash"),
    ("runCommands", "Bash"),
    ("read", "Read"),
    ("view", "Read"),
    ("edit", "Edit"),
    ("edit", "Write"),
    ("editFiles", "Edit"),
    ("edit/editFiles", "Edit"),
    ("create", "Write"),
    ("search", "Grep"),
    ("search", "Glob"),
    ("codebase", "Read"),
    ("codebase", "Grep"),
    ("grep", "Grep"),
    ("glob", "Glob"),
    ("web", "WebFetch"),
    ("web", "WebSearch"),
    ("fetch", "WebFetch"),
    ("web/fetch", "WebFetch"),
    ("agent", "Agent"),
    ("todo", "TodoWrite"),
];

/// Many programs have a `plugin.json`. Copilot's has a name and no schema, and says or shows where its pieces are.
fn is_manifest(loader: &Loader, file: &str) -> bool {
    if file != "plugin.json" {
        return loader.has_file(file);
    }
    let Some(written) = loader.peek_text(file).and_then(|text| json::object(&text).ok()) else { return false };

    let has_pieces =
        ["agents", "skills", "commands", "hooks", "mcpServers"].iter().any(|key| written.contains_key(*key));
    let has_folders = loader.has_folder("agents") || loader.has_folder("skills");
    let has_files =
        ["hooks.json", "hooks/hooks.json", ".mcp.json", ".github/mcp.json"].iter().any(|path| loader.has_file(path));
    let is_named = json::string(&written, "name").is_some_and(names::is_plugin_name);
    is_named && !written.contains_key("$schema") && (has_pieces || has_folders || has_files)
}

fn read(loader: &mut Loader, written: &Object, declared: &mut Declared) {
    declared.read_components(loader, written, &[".mcp.json", ".github/mcp.json"], &["hooks.json", "hooks/hooks.json"]);
    if written.contains_key("lspServers") || loader.has_file("lsp.json") {
        let flaw = flaw("its language servers are not installed", "add them to Copilot's `lsp-config.json`");
        loader.warn(Site::file(declared.file).near("lspServers"), flaw);
    }
}

fn server(entry: &mut Object) {
    if entry.get("tools") == Some(&json!(["*"])) {
        entry.remove("tools");
    }
}

fn subagent(subagent: &mut Translated) {
    // Its `name` is a title for people. The file's name is what calls it.
    subagent.front.remove("name");
    subagent.rename_tools(TOOLS);
    subagent.keep_for_own_agent(&[
        "model",
        "target",
        "infer",
        "handoffs",
        "user-invocable",
        "disable-model-invocation",
    ]);
}
