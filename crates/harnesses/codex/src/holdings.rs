//! The plugins that `codex plugin add` installed.

use tackroom_core::prelude::*;

use crate::HOME;

pub(crate) fn of(cx: &Context<'_>) -> Holdings {
    let mut holdings = Holdings::default();
    if cx.is_project() {
        return holdings;
    }

    let file = HOME.at("config.toml");
    let config = cx.read(&file);
    for (id, table) in config["plugins"].as_object().into_iter().flatten() {
        let Some((name, marketplace)) = id.split_once('@') else { continue };
        let mut leave = |why| holdings.left_behind.push((format!("the plugin {id}"), why, file.resolve(cx)));
        if table["enabled"] == false {
            leave("it is switched off");
            continue;
        }
        let Some(source) = config["marketplaces"][marketplace]["source"].as_str() else {
            leave("its marketplace is neither a folder nor a git repository");
            continue;
        };

        let mut plugin = HeldPlugin::new(name, source);
        let versions = HOME.at(format!("plugins/cache/{marketplace}/{name}")).resolve(cx);
        if let [only] = &cx.disk.names(&versions)[..] {
            plugin.copy = Some(versions.join(only));
        }
        holdings.plugins.push(plugin);
    }
    holdings
}
