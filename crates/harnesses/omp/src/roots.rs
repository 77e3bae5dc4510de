//! The user's folder, which a profile or one of two variables moves.

use std::path::PathBuf;

use tackroom_core::prelude::*;

/// Its value is joined under the home, even when it is absolute.
const CONFIG_DIR: Override =
    Override::var("PI_CONFIG_DIR").by(Some(|cx, name| Some(cx.host.home.join(name?.trim_start_matches(['/', '\\'])))));
const PROFILE: Override = Override::var("OMP_PROFILE").then("agent").by(Some(profile));
/// Even an empty OMP_PROFILE cancels it.
const OLD_PROFILE: Override = PROFILE
    .name("PI_PROFILE")
    .by(Some(|cx, name| profile(cx, name.filter(|_| cx.host.raw_var("OMP_PROFILE").is_none()))));

pub(crate) const BASE: Root = Root::new("~/.omp").moved_by(&[CONFIG_DIR]);
pub(crate) const AGENT: Root = Root::new("~/.omp/agent").moved_by(&[
    PROFILE,
    OLD_PROFILE,
    Override::var("PI_CODING_AGENT_DIR"),
    CONFIG_DIR.then("agent"),
]);
pub(crate) const SUBAGENTS: Root = AGENT.moved_by(&[PROFILE, OLD_PROFILE, CONFIG_DIR.then("agent")]);

fn profile(cx: &Context<'_>, name: Option<&str>) -> Option<PathBuf> {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_valid = |name: &str| name.starts_with(plain) && name.chars().all(|c| plain(c) || "._-".contains(c));
    let name = name.filter(|name| *name != "default" && name.len() <= 64 && is_valid(name))?;
    Some(BASE.at("profiles").join(name).resolve(cx))
}
