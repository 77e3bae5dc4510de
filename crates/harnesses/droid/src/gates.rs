use tackroom_core::{
    family::{layered_settings::Settings, trust_store},
    prelude::*,
};

use crate::{HOME, SYSTEM, hooks_file};

pub(crate) fn of(cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
    if !piece.is_on(&[Surface::Mcp, Surface::Hooks, Surface::StatusLine]) {
        return Vec::new();
    }
    let read = |files: &[Location]| Settings::read(cx, &files.iter().map(|file| file.resolve(cx)).collect::<Vec<_>>());
    let pair = |root: &Location| ["settings.json", "settings.local.json"].map(|name| root.join(name));
    let tiers = [HOME.at(""), Root::PROJECT.at(".factory")];
    let settings = read(tiers.each_ref().map(pair).as_flattened());
    let mut gates = Vec::new();

    // Declining the prompt ends the session, so no session runs without the user's own pieces.
    let store = HOME.at("settings.json");
    let user = cx.read(&store);
    let mut folders = user["trustedFolders"].as_object().into_iter().flatten();
    if cx.is_project() && !folders.any(|(folder, _)| trust_store::covers(cx, folder.as_ref())) {
        gates.push(trust_store::untrusted(cx, store.resolve(cx), "start `droid` there and trust the folder"));
    }
    if piece.surface == Surface::StatusLine {
        gates.extend(settings.outranks(cx, &["statusLine"], piece.path));
    }
    if piece.surface == Surface::Hooks {
        let hooks = read(&tiers.each_ref().map(|root| hooks_file(cx, root)));
        gates.extend(hooks.off_when(&["hooksDisabled"], true));
        gates.extend(
            [&["hooks", "hooksDisabled"][..], &["hooksDisabled"]]
                .iter()
                .filter_map(|keys| settings.off_when(keys, true)),
        );
        gates.extend(read(&[SYSTEM.at("settings.json")]).off_when(&["allowManagedHooksOnly"], true));
        let root = cx.either(HOME.at(""), ".factory");
        gates.extend(read(&[hooks_file(cx, &root)]).outranks(cx, &[piece.name], piece.path));
    }
    gates
}
