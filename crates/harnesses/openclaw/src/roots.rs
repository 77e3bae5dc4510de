//! Its config file, its folder of skills and extensions, and its workspace, which all move separately.

use std::path::{Path, PathBuf};

use tackroom_core::prelude::*;

const STATE_DIR: Override = Override::var("OPENCLAW_STATE_DIR");
const CONFIG_PATH: Override = Override::var("OPENCLAW_CONFIG_PATH");
const HOME_DIR: Override = Override::var("OPENCLAW_HOME");

pub(crate) const HOME: Root = Root::HOME.moved_by(&[HOME_DIR]);
pub(crate) const STATE: Root = Root::new("~/.openclaw").moved_by(&[STATE_DIR, HOME_DIR.then(".openclaw")]);
pub(crate) const CONFIG: Root = Root::new("~/.openclaw/openclaw.json").moved_by(&[
    CONFIG_PATH,
    STATE_DIR.then("openclaw.json"),
    HOME_DIR.then(".openclaw/openclaw.json"),
]);
pub(crate) const DIR: Root = STATE.moved_by(&[
    STATE_DIR,
    CONFIG_PATH.by(Some(|cx, file| cx.host.absolute(file?).parent().map(Path::to_path_buf))),
    HOME_DIR.then(".openclaw"),
]);
pub(crate) const WORKSPACE: Root = Root::new("~/.openclaw/workspace").moved_by(&[
    Override::var("OPENCLAW_WORKSPACE_DIR"),
    STATE_DIR.then("workspace"),
    Override::var("OPENCLAW_PROFILE").then("workspace").by(Some(|cx, profile| {
        let profile = profile.filter(|name| !name.eq_ignore_ascii_case("default"))?;
        Some(HOME.at(format!(".openclaw-{profile}")).resolve(cx))
    })),
    HOME_DIR.then(".openclaw/workspace"),
]);

/// Whether its state is still in `~/.clawdbot`, which creating `~/.openclaw` would hide.
pub(crate) fn is_legacy(cx: &Context<'_>) -> bool {
    cx.host.var(STATE_DIR.name).is_none() && !cx.exists(&STATE.at("")) && cx.exists(&HOME.at(".clawdbot"))
}

/// The config file that it reads, under its old name or in its old folder if that is where it is.
pub(crate) fn config_file(cx: &Context<'_>) -> Location {
    let usual = CONFIG.at("");
    if cx.host.var(CONFIG_PATH.name).is_some() || cx.exists(&usual) {
        return usual;
    }
    let mut older = vec![STATE.at("clawdbot.json")];
    if cx.host.var(STATE_DIR.name).is_none() {
        older.extend([HOME.at(".clawdbot/openclaw.json"), HOME.at(".clawdbot/clawdbot.json")]);
    }
    let fresh = if is_legacy(cx) { HOME.at(".clawdbot/openclaw.json") } else { usual };
    older.into_iter().find(|file| cx.exists(file)).unwrap_or(fresh)
}

/// The default agent's workspace, which a setting moves ahead of every variable.
pub(crate) fn workspace(cx: &Context<'_>) -> Root {
    const BY_SETTING: Root = WORKSPACE.moved_by(&[Override::var("agents.defaults.workspace").by(Some(configured))]);
    if configured(cx, None).is_some() { BY_SETTING } else { WORKSPACE }
}

fn configured(cx: &Context<'_>, _: Option<&str>) -> Option<PathBuf> {
    let config = cx.read(&config_file(cx));
    let path = config["agents"]["defaults"]["workspace"].as_str().map(str::trim).filter(|path| !path.is_empty())?;
    Some(path.strip_prefix("~/").map_or_else(|| cx.host.absolute(path), |below| HOME.at(below).resolve(cx)))
}
