//! Google Antigravity CLI (`agy`). It shares its engine and its config with the desktop products.

use tackroom_core::{
    family::{antigravity, trust_store},
    prelude::*,
};

const HOME: Root = Root::new("~/.gemini");
const CLI: Root = Root::new("~/.gemini/antigravity-cli");

static INFO: Info = Info::new("antigravity-cli", "Google Antigravity CLI")
    .aliases(&["agy"])
    .checked(Some("1.5.4"))
    .binaries(&["agy"])
    .markers(&[CLI.marker("")])
    .project_markers(&[".antigravitycli"])
    .protocol(Some(&antigravity::PROTOCOL))
    .gates(&[
        "Project pieces need the very folder to be trusted: a trusted parent is not enough.",
        "A plugin that is switched off in `~/.gemini/config/config.json` stays off.",
    ])
    .limits(&[
        "It shares one plugin folder with `antigravity`, whose limits apply here too.",
        "It marks its children as the desktop products do, so detection from within names `antigravity`.",
        "UserPromptSubmit hooks get the prompt from 1.4.7 on, and can block it from 1.4.11 on.",
    ]);

struct AntigravityCli;

impl Backend for AntigravityCli {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let layout = antigravity::layout(cx, HOME, "GEMINI.md");
        if cx.is_project() {
            return Ok(layout.without(Surface::StatusLine, "its status line is a user setting"));
        }
        let slot = |command: &str| json!({ "command": command, "enabled": true });
        Ok(layout.status_line_as(Config::new(settings(), Json::STRICT), &["statusLine"], slot))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let mut paths = antigravity::paths(HOME);
        paths.extend([
            (Category::Config, settings()),
            (Category::Sessions, CLI.at("conversations/").evidence(Evidence::Reported)),
            (Category::Sessions, CLI.at("history.jsonl").note("prompts only").evidence(Evidence::Reported)),
            (Category::Sessions, CLI.at("conversation_summaries.db").evidence(Evidence::Reported)),
        ]);
        paths
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        let untrusted = (cx.is_project() && !is_trusted(cx))
            .then(|| trust_store::untrusted(cx, settings().resolve(cx), "start `agy` there and trust the folder"));
        antigravity::off_switch(cx, HOME, piece).into_iter().chain(untrusted).collect()
    }
}

fn settings() -> Location {
    CLI.at("settings.json").note("holds the trusted workspaces")
}

/// An entry must be spelled exactly as the folder is, and does not cover its subfolders.
fn is_trusted(cx: &Context<'_>) -> bool {
    let real = cx.disk.real(cx.project);
    let is_project = |entry: &str| cx.project.as_os_str() == entry || real.as_os_str() == entry;
    cx.read(&settings())["trustedWorkspaces"].as_array().into_iter().flatten().filter_map(Value::as_str).any(is_project)
}

register!(AntigravityCli);
