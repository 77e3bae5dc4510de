//! Cursor plugins: `.cursor-plugin/plugin.json`.

use serde_json::{Value, json};
use tackroom_core::Surface;

use super::declared::{Declared, Format, HookStyle, Translated};
use crate::{
    json::{self, Object},
    loader::{fields::markdown, reader::Loader},
    names,
};

pub(super) const FORMAT: Format = Format {
    harness: "cursor",
    title: "Cursor",
    manifests: &[".cursor-plugin/plugin.json"],
    is_manifest: Loader::has_file,
    read,
    variables: &[
        ("${CURSOR_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}"),
        ("$CURSOR_PLUGIN_ROOT", "${CLAUDE_PLUGIN_ROOT}"),
        ("${workspaceFolder}", "${CLAUDE_PROJECT_DIR}"),
    ],
    hooks: HookStyle::SmallEvents,
    server,
    command: |text| Ok(markdown(text)),
    command_suffix: ".md",
    subagent,
};

fn read(loader: &mut Loader, written: &Object, declared: &mut Declared) {
    declared.read_components(loader, written, &["mcp.json", ".mcp.json"], &["hooks/hooks.json"]);

    let variables = written.get("variables").and_then(|schema| schema["properties"].as_object());
    for (name, schema) in variables.map(json::sorted).unwrap_or_default() {
        declared.add_option(name, names::sounds_secret(name), schema.get("default"));
    }

    declared.rules = declared.places(loader, Surface::Rules, written.get("rules"), &["rules"]);
}

/// `auth` goes to Cursor as written, where a plain server entry finds a variable only as `${env:NAME}`.
fn server(entry: &mut Object) {
    if let Some(auth) = entry.get_mut("auth") {
        json::for_each_string(auth, &mut |text| *text = text.replace("${env:", "${").replace("${", "${env:"));
    }
}

fn subagent(subagent: &mut Translated) {
    if subagent.front.get("model").is_some_and(|model| model != "inherit") {
        subagent.keep_for_own_agent(&["model"]);
    }
    if let Some(background) = subagent.front.remove("is_background") {
        subagent.front.insert("background".into(), background);
    }
    // Cursor lets such a subagent run commands that change nothing. No list of tools can say that, so it gets no shell.
    if subagent.front.remove("readonly") == Some(Value::Bool(true)) {
        subagent.front.insert("tools".into(), json!(["Read", "Grep", "Glob", "WebFetch", "WebSearch"]));
    }
}
