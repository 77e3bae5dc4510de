use std::path::PathBuf;

use tackroom_core::{
    digest,
    family::{expanded_entry::expanded, layered_settings::Settings, trust_store},
    prelude::*,
};

use crate::{HOME, SYSTEM};

pub(crate) fn of(cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
    let system = SYSTEM.at("").resolve(cx);
    let defaults = named_by(cx, "QWEN_CODE_SYSTEM_DEFAULTS_PATH", system.with_file_name("system-defaults.json"));
    let mut files = vec![defaults, HOME.at("settings.json").resolve(cx), system];
    let store = named_by(cx, "QWEN_CODE_TRUSTED_FOLDERS_PATH", HOME.at("trustedFolders.json").resolve(cx));
    let trusted = !Settings::read(cx, &files).is(&["security", "folderTrust", "enabled"], true)
        || trust_store::verdict_of_rules(cx, &cx.disk.value(&store), |_, folder| folder.iter().count()) == Some(true);
    if trusted {
        files.insert(2, cx.session_folder().join(".qwen").join("settings.json"));
    }
    let settings = Settings::read(cx, &files);
    let needs_trust =
        piece.surface == Surface::Mcp || (cx.is_project() && piece.is_on(&[Surface::Hooks, Surface::Instructions]));
    let fix = "start `qwen` there and trust the folder";
    let mut gates = vec![(needs_trust && !trusted).then(|| trust_store::untrusted(cx, store, fix))];
    match piece.surface {
        Surface::Mcp => gates.extend([
            settings.off_if_listed(&["mcp", "excluded"], piece.name),
            settings.off_unless_listed(&["mcp", "allowed"], piece.name),
            unapproved(cx, piece),
        ]),
        Surface::Hooks => gates.push(settings.off_when(&["disableAllHooks"], true)),
        Surface::StatusLine => gates.push(settings.outranks(cx, &["ui", "statusLine"], piece.path)),
        _ => {}
    }
    gates.into_iter().flatten().collect()
}

fn named_by(cx: &Context<'_>, variable: &str, usual: PathBuf) -> PathBuf {
    cx.host.var(variable).map_or(usual, |path| cx.host.absolute(path))
}

fn unapproved(cx: &Context<'_>, piece: &Placed<'_>) -> Option<Gate> {
    let mut entry = expanded(piece.entry.filter(|_| cx.is_project())?, "", cx.host);
    entry.as_object_mut()?.retain(|key, _| !matches!(key.as_str(), "scope" | "extensionName" | "description"));
    let store = named_by(cx, "QWEN_CODE_MCP_APPROVALS_PATH", HOME.at("mcpApprovals.json").resolve(cx));
    let approvals = cx.disk.value(&store);
    let record = &trust_store::entry_for(cx, &approvals, cx.project)[piece.name];
    let is_for_ours = record["hash"] == digest::sha256(digest::sorted_json(&entry));
    let (kind, detail) = match record["status"].as_str().filter(|_| is_for_ours) {
        Some("approved") => return None,
        Some("rejected") => (GateKind::OffSwitch, "this server was rejected in Qwen Code"),
        _ => (GateKind::ContentHash, "Qwen Code has not approved this server"),
    };
    Some(Gate::new(kind, detail, format!("run `qwen mcp approve {}` in the project", piece.name)).at(store))
}
