//! The same host on agentgear. `cargo xtask bench` builds it outside the workspace.

use std::{env, error::Error};

use agentgear::{PluginHost, Scope, Source};

#[derive(PluginHost)]
#[cfg_attr(not(feature = "all"), plugin(name = "field-notes", agents = ["claude"]))]
#[cfg_attr(feature = "all", plugin(name = "field-notes", agents = [
    "amp", "antigravity", "antigravity-cli", "augment", "claude", "cline", "codex", "copilot-cli", "crush", "cursor",
    "devin", "droid", "gemini", "goose", "jetbrains-copilot", "kilo", "kimi", "kiro", "omp", "openclaw", "opencode",
    "pi", "qwen-code", "vscode-copilot", "zed",
]))]
struct Host;

fn main() -> Result<(), Box<dyn Error>> {
    let report = match env::args().nth(1).as_deref() {
        Some("install") => Host::install_report(Scope::User, Source::Embedded)?,
        Some("heal") => Host::self_heal_report()?,
        Some("uninstall") => Host::uninstall_report(Scope::User)?,
        _ => return Err("say install, heal or uninstall".into()),
    };
    println!("{report:?}");
    Ok(())
}
