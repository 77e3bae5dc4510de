//! Codex plugins: `.codex-plugin/plugin.json`.

use serde_json::json;

use super::declared::{Declared, Format, HookStyle};
use crate::{
    json::{self, Object},
    loader::{
        fields::markdown,
        reader::{Loader, Site, flaw},
    },
};

pub(super) const FORMAT: Format = Format {
    harness: "codex",
    title: "Codex",
    manifests: &[".codex-plugin/plugin.json"],
    is_manifest: Loader::has_file,
    read,
    variables: &[("${CODEX_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}")],
    hooks: HookStyle::Shared,
    server,
    command: |text| Ok(markdown(text)),
    command_suffix: ".md",
    subagent: |_| {},
};

fn read(loader: &mut Loader, written: &Object, declared: &mut Declared) {
    declared.read_components(loader, written, &[".mcp.json"], &["hooks/hooks.json", "hooks.json"]);
    if written.contains_key("apps") {
        let message = "its `apps` are connectors that OpenAI hosts, which only Codex's own plugin manager can set up";
        loader.warn(Site::file(declared.file).near("apps"), flaw(message, "add the plugin in Codex for those"));
    }
}

fn server(entry: &mut Object) {
    let mut headers = entry.remove("http_headers").and_then(|headers| headers.as_object().cloned()).unwrap_or_default();
    for (name, variable) in
        entry.remove("env_http_headers").and_then(|map| map.as_object().cloned()).unwrap_or_default()
    {
        headers.extend(variable.as_str().map(|variable| (name, json!(format!("${{{variable}}}")))));
    }
    if let Some(variable) = json::string(entry, "bearer_token_env_var") {
        headers.insert("Authorization".into(), json!(format!("Bearer ${{{variable}}}")));
        entry.remove("bearer_token_env_var");
    }
    merge(entry, "headers", headers);

    let passed = entry.remove("env_vars").unwrap_or_default();
    let names = json::strings(&passed).unwrap_or_default();
    merge(entry, "env", names.iter().map(|name| ((*name).to_owned(), json!(format!("${{{name}}}")))).collect());
    entry.remove("note");
}

fn merge(entry: &mut Object, key: &str, more: Object) {
    if !more.is_empty()
        && let Some(map) = entry.entry(key).or_insert_with(|| json!({})).as_object_mut()
    {
        map.extend(more);
    }
}
