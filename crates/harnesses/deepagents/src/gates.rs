use tackroom_core::{
    digest::{sha256, sorted_json},
    family::{layered_settings::holds, trust_store},
    prelude::*,
};

use crate::HOME;

pub(crate) const HOOK_TRUST: &str = ".state/hooks_trust.json";

pub(crate) fn of_project_hooks(cx: &Context<'_>) -> Option<Gate> {
    let store = HOME.at(HOOK_TRUST);
    if trust_store::entry_for(cx, &cx.read(&store)["projects"], cx.project).is_object() {
        return None;
    }
    Some(trust_store::untrusted(cx, store.resolve(cx), "start `dcode` there and always allow the project's hooks"))
}

/// An approval holds for one project, one name, and the entry exactly as it stands.
pub(crate) fn of_project_server(cx: &Context<'_>, piece: &Placed<'_>) -> Option<Gate> {
    let file = HOME.at("config.toml");
    let config = cx.read(&file);
    if holds(&config["mcp"]["disabled_project_servers"], piece.name) {
        return Some(Gate::off("mcp.disabled_project_servers", file.resolve(cx)));
    }

    let fingerprint = format!("sha256:{}", sha256(sorted_json(piece.entry?)));
    for approval in config["mcp"]["enabled_project_server_approvals"].as_array().into_iter().flatten() {
        // A remote server's approval names the repository's `.git`.
        let folder = approval["project_root"].as_str().unwrap_or_default().trim_end_matches(".git");
        let is_for_this_entry = approval["name"] == piece.name && approval["fingerprint"] == fingerprint;
        if is_for_this_entry && is_the_project(cx, folder) {
            return None;
        }
    }

    let fix = "start `dcode` there and always allow the server";
    Some(Gate::new(GateKind::ContentHash, "this entry has not been approved", fix).at(file.resolve(cx)))
}

fn is_the_project(cx: &Context<'_>, folder: &str) -> bool {
    trust_store::spelling(cx, folder.as_ref()) == trust_store::spelling(cx, &cx.disk.real(cx.project))
}
