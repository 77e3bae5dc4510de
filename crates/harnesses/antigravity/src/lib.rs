//! Google Antigravity: the IDE and the desktop app. They share their engine and their config with the CLI.

use tackroom_core::{family::antigravity, prelude::*};

const HOME: Root = Root::new("~/.gemini");

static INFO: Info = Info::new("antigravity", "Google Antigravity")
    .aliases(&["antigravity-ide"])
    // `config` alone may be the CLI's.
    .markers(&[HOME.marker("antigravity-ide"), HOME.marker("antigravity")])
    .version(Version::Unknown)
    .env_signals(&["ANTIGRAVITY_AGENT"])
    .protocol(Some(&antigravity::PROTOCOL))
    .gates(&["A plugin that is switched off in `~/.gemini/config/config.json` stays off."])
    .limits(&[
        "Remote servers need streamable HTTP, and cannot refer to variables.",
        "A PreToolUse hook with no opinion answers `ask`, since an empty answer denies the call.",
        "SessionStart hooks run with the first prompt, and their context is an ephemeral message.",
        "A command is a skill, and no placeholder for arguments is known.",
        "PostToolUse hooks get no tool result.",
        "Subagents lose their `tools` and `model`.",
        "A skill or a rule may hold about 24 KB.",
        "The names of its tools are the maker's. Their keys come from third parties' reports, and were not checked.",
    ]);

struct Antigravity;

impl Backend for Antigravity {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        if cx.is_project() {
            return Err(Skip("it is served at user scope only"));
        }
        Ok(antigravity::layout(cx, HOME, "GEMINI.md").without(Surface::StatusLine, "only its CLI has a status line"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let mut paths = antigravity::paths(HOME);
        paths.extend([
            (Category::Mcp, old_servers()),
            (Category::Sessions, HOME.at("antigravity-ide/").note("the IDE's transcripts are below this")),
            (Category::Sessions, HOME.at("antigravity/").note("the desktop app's transcripts are below this")),
        ]);
        paths
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        let has_new_config = cx.is_theirs(&HOME.at("config")) || cx.exists(&HOME.at("config/config.json"));
        let maybe_old = (cx.exists(&old_servers()) && !has_new_config).then(|| {
            let detail = "this may be Antigravity 1.x, which does not read ~/.gemini/config";
            Gate::new(GateKind::Unreadable, detail, "update to Antigravity 2.0").at(old_servers().resolve(cx))
        });
        antigravity::off_switch(cx, HOME, piece).into_iter().chain(maybe_old).collect()
    }
}

fn old_servers() -> Location {
    HOME.at("antigravity/mcp_config.json").note("for Antigravity 1.x only").evidence(Evidence::Reported)
}

register!(Antigravity);
