use std::path::Path;

use tackroom_core::{
    digest,
    family::{expanded_entry::expanded, layered_settings::holds, trust_store::untrusted},
    prelude::*,
};

use crate::DATA;

pub(crate) fn of(cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
    let gates = match piece.surface {
        Surface::Mcp => [switched_off(cx, piece), unapproved(cx, piece)],
        Surface::Hooks if cx.is_project() => [distrust(cx), linked(cx)],
        Surface::Instructions if !cx.is_project() => [outside_home(cx), None],
        _ => [None, None],
    };
    gates.into_iter().flatten().collect()
}

/// A file in which the CLI keeps something about one folder.
fn state(cx: &Context<'_>, folder: &Path, name: &str) -> Location {
    let path = cx.disk.real(folder).to_string_lossy().into_owned();
    let words: Vec<_> = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    DATA.at(format!("projects/{}/{name}", words.join("-")))
}

fn switched_off(cx: &Context<'_>, piece: &Placed<'_>) -> Option<Gate> {
    let store = state(cx, cx.project, "mcp-disabled.json");
    let gate = || Gate::new(GateKind::OffSwitch, "this server is disabled in Cursor", enable(piece));
    piece.is_in(&cx.read(&store)).then(|| gate().at(store.resolve(cx)))
}

fn enable(piece: &Placed<'_>) -> String {
    format!("run `cursor-agent mcp enable {}` in the project", piece.name)
}

fn unapproved(cx: &Context<'_>, piece: &Placed<'_>) -> Option<Gate> {
    let entry = expanded(piece.entry.filter(|_| cx.is_project())?, "env:", cx.host);
    // It hashes the keys that it knows, in the order of its schema.
    let known = ["type", "command", "args", "env", "envFile", "cwd", "url", "headers"];
    let pairs: Vec<_> = known.into_iter().filter_map(|key| Some((key, entry.get(key)?))).collect();
    let path = json!(cx.disk.real(cx.project).to_string_lossy());
    let hash = digest::sha256(format!(r#"{{"path":{path},"server":{}}}"#, digest::ordered_json(&pairs)));
    let store = state(cx, cx.project, "mcp-approvals.json");
    let approved = holds(&cx.read(&store), &format!("{}-{hash:.16}", piece.name));
    let gate = || Gate::new(GateKind::ContentHash, "Cursor's CLI has not approved this server", enable(piece));
    (!approved).then(|| gate().at(store.resolve(cx)))
}

/// Trust covers subfolders, but is not inherited from the home folder or above.
fn distrust(cx: &Context<'_>) -> Option<Gate> {
    let marker = |folder| state(cx, folder, ".workspace-trusted");
    let mut folders =
        cx.project.ancestors().filter(|folder| *folder == cx.project || !cx.host.home.starts_with(folder));
    let fix = "start `cursor-agent` there and trust the workspace; the editor asks for itself";
    (!folders.any(|folder| cx.exists(&marker(folder)))).then(|| untrusted(cx, marker(cx.project).resolve(cx), fix))
}

/// The CLI finds the user's rules only on its way up from the project. The editor may differ.
fn outside_home(cx: &Context<'_>) -> Option<Gate> {
    let detail =
        format!("Cursor finds the user's rules only below the home folder, and {} is not", cx.project.display());
    (!cx.disk.real(cx.project).starts_with(cx.disk.real(&cx.host.home)))
        .then(|| Gate::new(GateKind::Unreadable, detail, "install with `--project` there"))
}

fn linked(cx: &Context<'_>) -> Option<Gate> {
    let file = cx.disk.real(cx.project).join(".cursor").join("hooks.json");
    let detail = "Cursor refuses a project's hooks.json that is reached through a link";
    (cx.disk.real(&file) != file)
        .then(|| Gate::new(GateKind::OffSwitch, detail, "replace the link with the file").at(file))
}
