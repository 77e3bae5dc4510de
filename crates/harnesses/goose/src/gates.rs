use tackroom_core::{family::layered_settings::holds, prelude::*};

use crate::{AGENTS, CONFIG, SETTINGS};

/// The first of these that lists a plugin decides.
pub(crate) fn plugin_settings() -> [Location; 3] {
    let project = Root::PROJECT.at(".config/goose");
    [project.join("settings.local.json"), project.join("settings.json"), SETTINGS.at("settings.json")]
}

pub(crate) fn plugin_off(cx: &Context<'_>, name: &str) -> Option<Gate> {
    let (config, folder) = (CONFIG.at("config.yaml"), AGENTS.at("plugins").join(name).resolve(cx));
    if cx.read(&config)["plugins"][&*folder.to_string_lossy()]["enabled"] == false {
        return Some(Gate::off(&format!("plugins.{}.enabled", folder.display()), config.resolve(cx)));
    }
    let lists = |file: &Location, key| holds(&cx.read(file)[key], name);
    let decider =
        plugin_settings().into_iter().find(|file| lists(file, "disabledPlugins") || lists(file, "enabledPlugins"));
    if let Some(file) = decider.filter(|file| lists(file, "disabledPlugins")) {
        return Some(Gate::off("disabledPlugins", file.resolve(cx)));
    }
    let rival = cx.session_folder().join(".agents").join("plugins").join(name);
    (cx.disk.exists(&rival) && cx.disk.real(&rival) != cx.disk.real(&folder)).then(|| {
        Gate::new(GateKind::Shadow, "a project plugin has the same folder name", "rename or remove it").at(rival)
    })
}

pub(crate) fn replaced_extensions(cx: &Context<'_>) -> Option<Gate> {
    let detail = "the variable EXTENSIONS replaces the servers of config.yaml";
    cx.host.var("EXTENSIONS").map(|_| Gate::new(GateKind::Shadow, detail, "unset EXTENSIONS"))
}

/// `CONTEXT_FILE_NAMES`, as a variable or else as a setting, replaces the names of the hint files.
pub(crate) fn unread_hints(cx: &Context<'_>, piece: &Placed<'_>) -> Option<Gate> {
    const KEY: &str = "CONTEXT_FILE_NAMES";
    let (config, name) = (CONFIG.at("config.yaml"), piece.path.file_name()?.to_str()?);
    if let Some(names) = cx.host.var(KEY) {
        let detail = format!("the variable {KEY} does not list {name}");
        return (!names.contains(name)).then(|| Gate::new(GateKind::OffSwitch, detail, format!("add {name} to it")));
    }
    let is_listed = cx.read(&config)[KEY].as_array()?.contains(&json!(name));
    (!is_listed).then(|| Gate::off(KEY, config.resolve(cx)))
}
