//! Its marketplace plugins, and the servers that it keeps for one folder alone.

use std::path::{Path, PathBuf};

use tackroom_core::{family::trust_store::entry_for, prelude::*};

use crate::{HOME, PLUGINS, STATE};

pub(crate) fn of(cx: &Context<'_>) -> Holdings {
    let settings_file = cx.either(HOME.at(""), ".claude").join("settings.json");
    let settings = cx.read(&settings_file);
    let mut holdings = Holdings::default();

    for (id, enabled) in settings["enabledPlugins"].as_object().into_iter().flatten() {
        let Some((name, marketplace)) = id.split_once('@') else { continue };
        if matches!(marketplace, "skills-dir" | "builtin") {
            continue;
        }
        let found = if enabled == true { plugin(cx, &settings, name, marketplace) } else { Err("it is switched off") };
        match found {
            Ok(plugin) => holdings.plugins.push(plugin),
            Err(why) => holdings.left_behind.push((format!("the plugin {id}"), why, settings_file.resolve(cx))),
        }
    }

    let state = cx.read(&STATE.at(""));
    let local_servers = &entry_for(cx, &state["projects"], cx.session_folder())["mcpServers"];
    for name in local_servers.as_object().into_iter().flat_map(Map::keys) {
        let why = "it is private to this folder; add it with `claude mcp add --scope user` or `--scope project`";
        holdings.left_behind.push((format!("the server {name}"), why, STATE.at("").resolve(cx)));
    }

    let local_settings = Root::PROJECT.at(".claude/settings.local.json");
    if cx.is_project() && cx.exists(&local_settings) {
        let why = "they are personal, and a project's pieces are committed";
        holdings.left_behind.push(("local settings".to_owned(), why, local_settings.resolve(cx)));
    }

    holdings.configs = vec![settings_file, PLUGINS.at("known_marketplaces.json"), PLUGINS.at("installed_plugins.json")];
    holdings
}

fn plugin(cx: &Context<'_>, settings: &Value, name: &str, marketplace: &str) -> Result<HeldPlugin, &'static str> {
    let known = cx.read(&PLUGINS.at("known_marketplaces.json"));
    let known = &known[marketplace];
    let source = known.get("source").unwrap_or(&settings["extraKnownMarketplaces"][marketplace]["source"]);
    let text = |key: &str| source[key].as_str().ok_or("its marketplace is not known");

    let mut typed = match text("source")? {
        // Such a plugin runs from the marketplace's folder, and its copy may be stale.
        "directory" => return Ok(HeldPlugin::new(name, &cx.session_folder().join(text("path")?).to_string_lossy())),
        "file" => {
            let root = Path::new(text("path")?).ancestors().nth(2).ok_or("its marketplace is a lone file")?;
            return Ok(HeldPlugin::new(name, &root.to_string_lossy()));
        }
        "github" => text("repo")?.to_owned(),
        "git" => text("url")?.to_owned(),
        _ => return Err("its marketplace is neither a folder nor a git repository"),
    };
    if let Ok(reference) = text("ref") {
        typed = format!("{typed}#{reference}");
    }

    let installed = cx.read(&PLUGINS.at("installed_plugins.json"));
    let is_at_scope = |row: &&Value| match row["projectPath"].as_str() {
        Some(project) => cx.is_project() && cx.disk.real(project.as_ref()) == cx.disk.real(cx.project),
        None => !cx.is_project(),
    };
    let rows = installed["plugins"][format!("{name}@{marketplace}")].as_array();
    let row = rows.into_iter().flatten().find(is_at_scope).unwrap_or(&Value::Null);

    let mut plugin = HeldPlugin::new(name, &typed);
    plugin.marketplace_copy = known["installLocation"].as_str().map(PathBuf::from);
    plugin.copy = row["installPath"].as_str().map(PathBuf::from);
    plugin.commit = row["gitCommitSha"].as_str().map(str::to_owned);
    Ok(plugin)
}
