//! Approvals of a project's servers, and the settings that hold back servers and skills.

use std::path::Path;

use tackroom_core::{digest, prelude::*};

use crate::settings;

/// What an approval is tied to: these keys in this order, with variables left unexpanded.
fn spec_hash(entry: &Value) -> String {
    let or = |key: &str, default: Value| entry.get(key).cloned().unwrap_or(default);
    let spec = match entry.get("command").cloned() {
        Some(command) => [
            ("type", json!("command")),
            ("command", command),
            ("args", or("args", json!([]))),
            ("env", or("env", json!({}))),
        ],
        None => [
            ("type", json!("url")),
            ("url", entry["url"].clone()),
            ("headers", or("headers", json!({}))),
            ("transport", or("transport", json!("http"))),
        ],
    };
    digest::sha256(digest::ordered_json(&spec.each_ref().map(|(key, value)| (*key, value))))
}

pub(crate) fn approval(cx: &Context<'_>, piece: &Placed<'_>) -> Option<Gate> {
    let hash = spec_hash(piece.entry.filter(|_| cx.is_project())?);
    let [file, _] = settings(cx);
    let user = cx.read(&file);
    let list = |key: &str| user[key].as_array().into_iter().flatten();
    let workspace = cx.disk.real(cx.project);
    let allows_all =
        |entry: &Value| entry["allowAllMcpServers"] == true && entry["path"].as_str() == workspace.to_str();
    let record =
        list("amp.mcpTrustedServers").find(|entry| entry["serverName"] == piece.name && entry["specHash"] == hash);
    let (kind, detail) = match record.and_then(|entry| entry["allow"].as_bool()) {
        Some(true) => return None,
        Some(false) => (GateKind::OffSwitch, "this server was denied in Amp"),
        None if list("amp.workspaces").any(allows_all) => return None,
        None => (GateKind::Approval, "Amp has not approved this server as it now stands"),
    };
    Some(Gate::new(kind, detail, format!("run `amp mcp approve {}` in the project", piece.name)).at(file.resolve(cx)))
}

/// Rules that reject are Amp's own patterns, so whether one hits a server is not worked out here.
pub(crate) fn permissions(cx: &Context<'_>) -> Option<Gate> {
    let rejects = |rules: &Vec<Value>| rules.iter().any(|rule| rule["action"] == "reject");
    let file =
        settings(cx).into_iter().find(|file| cx.read(file)["amp.mcpPermissions"].as_array().is_some_and(rejects))?;
    let detail = "a rule in `amp.mcpPermissions` may reject this server";
    Some(Gate::new(GateKind::Unreadable, detail, "check with `amp mcp doctor`").at(file.resolve(cx)))
}

/// The setting that keeps Amp from reading skills at `path`, if it is on.
pub(crate) fn skill_switch(cx: &Context<'_>, path: &Path) -> Option<Gate> {
    let is_below = |root: Root, folder: &str| path.starts_with(root.at(folder).resolve(cx));
    let setting = if is_below(Root::HOME, ".claude") || is_below(Root::PROJECT, ".claude") {
        "amp.skills.disableClaudeCodeSkills"
    } else if is_below(Root::HOME, ".agents") || is_below(Root::HOME, ".config/agents") {
        "amp.skills.disableGlobalAgentsSkills"
    } else {
        return None;
    };
    let (is_on, file) =
        settings(cx).into_iter().rev().find_map(|file| Some((cx.read(&file)[setting].as_bool()?, file)))?;
    is_on.then(|| Gate::off(setting, file.resolve(cx)))
}

#[cfg(test)]
mod tests {
    use super::*;

    // The answers are from `sha256sum`, on the JSON written out in Amp's order.
    #[test]
    fn the_hash_has_amps_order_and_defaults() {
        let local = json!({ "env": { "B": "2", "A": "${A}" }, "command": "notes" });
        assert_eq!(spec_hash(&local), "83a77d2911f345665fb4cbf50e8632c0fe577e9ad645619bc98662d9dff37c75");
        let remote = json!({ "url": "https://wiki.example/mcp" });
        assert_eq!(spec_hash(&remote), "5ae65a93e8e1731be1340012b5f3f7da1daf9eec84a7d46bd2747d764595442c");
    }
}
