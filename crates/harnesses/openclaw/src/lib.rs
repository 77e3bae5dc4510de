//! OpenClaw.

mod extensions;
mod roots;

use roots::{CONFIG, DIR, HOME, STATE, WORKSPACE};
use tackroom_core::{family::entry_checks::each_server, prelude::*};

static INFO: Info = Info::new("openclaw", "OpenClaw")
    .aliases(&["clawdbot"])
    .evidence(Evidence::Ran)
    .checked(Some("2026.9.6"))
    .binaries(&["openclaw"])
    .markers(&[STATE.marker(""), CONFIG.marker(""), HOME.marker(".clawdbot")])
    .package(Some("openclaw"))
    .env_signals(&["OPENCLAW_SHELL", "OPENCLAW_CLI"])
    .roots(&[CONFIG, DIR, WORKSPACE, STATE])
    .protocol(Some(&extensions::PROTOCOL))
    .gates(&["Where `plugins.allow` is set, it must name `<plugin>-hooks` and `<plugin>-commands`."])
    .limits(&[
        "Instructions that are installed before its first turn keep it from writing its default AGENTS.md: run one turn first.",
        "Instructions reach the default workspace alone, whose AGENTS.md is cut at 20,000 characters.",
        "Hooks need an entry in its config that lets their extension read the conversation.",
        "A hook's context lasts for one turn, SessionStart's too, and a PostToolUse hook can only watch.",
        "A Stop hook cannot keep a turn going once a tool with side effects has run in it.",
        "The flag `--profile` moves its folder; set OPENCLAW_STATE_DIR to install there.",
    ]);

// Without `transport`, a `url` means SSE.
const MCP: Mcp = Mcp::STANDARD
    .key(&["mcp", "servers"])
    .type_key("transport")
    .http_type(Some("streamable-http"))
    .cwd(true)
    .expands(&[Field::Args, Field::Env, Field::Headers])
    .inherits_env(false)
    .drops_env(&["NODE_OPTIONS", "PYTHONSTARTUP", "PYTHONPATH", "PERL5OPT", "RUBYOPT", "BASH_*", "LD_*", "DYLD_*"])
    .their_keys(&["enabled"]);

/// Two common slips, either of which stops it from running.
fn validate(config: &Value) -> Result<(), String> {
    if config.get("mcpServers").is_some() {
        return Err("servers belong under `mcp.servers`, not `mcpServers`".into());
    }
    each_server(&config["mcp"]["servers"], |entry| {
        (entry["transport"] == "http").then_some("must have the transport `streamable-http`, not `http`")
    })
}

struct OpenClaw;

impl Backend for OpenClaw {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        if cx.is_project() {
            return Err(Skip("it has a workspace of its own, and reads nothing from a project"));
        }
        let config = Config::new(roots::config_file(cx), Json::JSON5).valid_if(&[], validate).stamps(&["meta"]);
        let layout = Layout::new()
            .mcp(Servers::new(config.clone(), MCP))
            .without(Surface::Subagents, "it loads no subagents from files")
            .without(Surface::StatusLine, "it has no status line");
        if roots::is_legacy(cx) {
            let reason = "creating ~/.openclaw would hide its state in ~/.clawdbot; move that folder first";
            let rest = [Surface::Hooks, Surface::Commands, Surface::Skills, Surface::Instructions];
            return Ok(rest.into_iter().fold(layout, |layout, surface| layout.without(surface, reason)));
        }
        let (workspace, shared) = (roots::workspace(cx), Root::HOME.at(".agents/skills"));
        let skills = Places::new(DIR.at("skills"))
            .also([shared.clone()])
            .above([workspace.at("skills"), workspace.at(".agents/skills"), shared])
            .unique_names();
        let layout = layout
            .skills(skills)
            .instructions_block(workspace.at("AGENTS.md").note("`agents.defaults.workspace` moves it"));
        Ok(extensions::with_hooks(extensions::with_commands(layout, cx), cx, config))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        vec![
            (Category::Config, CONFIG.at("").note("JSON5; one unknown key makes it invalid")),
            (Category::Config, HOME.at(".clawdbot/").note("its old folder, used while ~/.openclaw is absent")),
            (Category::Config, DIR.at("extensions/")),
            (Category::Sessions, STATE.at("agents/<id>/agent/openclaw-agent.sqlite").note("one for each agent")),
            (Category::Sessions, STATE.at("state/openclaw.sqlite")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        let file = roots::config_file(cx);
        let gate = match piece.surface {
            Surface::Hooks | Surface::Commands => extensions::off_switch(cx, piece.surface),
            Surface::Skills => (cx.read(&file)["skills"]["entries"][piece.name]["enabled"] == false)
                .then(|| Gate::off(&format!("skills.entries.{}.enabled", piece.name), file.resolve(cx))),
            _ => None,
        };
        gate.into_iter().collect()
    }
}

register!(OpenClaw);
