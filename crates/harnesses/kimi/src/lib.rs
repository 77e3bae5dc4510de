//! Kimi Code CLI.

mod gates;
mod hooks;

use tackroom_core::{
    family::{entry_checks, field_types::mistyped},
    prelude::*,
};

// With an empty value, its config lands in the working folder.
const HOME: Root = Root::new("~/.kimi-code").moved_by(&[Override::var("KIMI_CODE_HOME").empty(Empty::Refused)]);

static INFO: Info = Info::new("kimi", "Kimi Code CLI")
    .aliases(&["kimi-code"])
    .evidence(Evidence::Ran)
    .checked(Some("2.1.0"))
    .binaries(&["kimi"])
    // The older Python program has the same name and another layout.
    .binary_is_proof(false)
    .markers(&[HOME.marker("")])
    .package(Some("@moonshot-ai/kimi-code"))
    .project_markers(&[".kimi-code"])
    .roots(&[HOME])
    .protocol(Some(&hooks::PROTOCOL))
    .skills(Skills::STANDARD.prefix("/skill:").fills_arguments(true))
    .gates(&["A project's MCP servers load once that exact folder is trusted."])
    .limits(&[
        "SessionStart hooks run at a session's first prompt, since only that event can add context.",
        "A project's MCP servers load only in a session that starts in the project's root.",
        "A command is a skill, typed as `/skill:name`, and is not expanded under `-p`.",
        "A remote server can take a variable only as a bearer token.",
        "The status line gets 300 ms and one line.",
    ]);

const MCP: Mcp = Mcp::STANDARD.type_key("transport").cwd(true).bearer_key(Some("bearerTokenEnvVar"));
const SUBAGENTS: Subagents = Subagents::STANDARD
    .tool_list(ToolList::Commas("tools"))
    .tools(hooks::TOOLS)
    .reserved(&["agent", "coder", "explore", "plan"]);

struct Kimi;

impl Backend for Kimi {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".kimi-code");
        let shared = cx.either(Root::HOME.at(".agents"), ".agents");
        let in_project = |rest| (!cx.is_project()).then(|| Root::PROJECT.at(".kimi-code").join(rest));
        let places = |rest| Places::new(root.join(rest)).above(in_project(rest)).unique_names();
        let servers = Config::new(root.join("mcp.json"), Json::STRICT).valid_if(MCP.key, servers_load);
        let layers = [HOME.at("mcp.json"), Root::PROJECT.at(".mcp.json"), Root::PROJECT.at(".kimi-code/mcp.json")];
        let instructions = Places::new(root.join("AGENTS.md")).also([cx.either(shared.join("AGENTS.md"), "AGENTS.md")]);
        let layout = Layout::new()
            .mcp(Servers::new(servers, MCP).layers(layers))
            .commands_as_skills()
            .subagents(places("agents").maybe([shared.join("agents")]), SUBAGENTS)
            .skills(places("skills").also([shared.join("skills")]))
            .instructions_block(instructions);
        if cx.is_project() {
            return Ok(layout
                .without(Surface::Hooks, "it reads hooks only from the user's config")
                .without(Surface::StatusLine, "its status line is a setting of the user's"));
        }
        let config = Config::new(HOME.at("config.toml"), Syntax::Toml).valid_if(&["hooks"], hooks::load);
        let tui = Config::new(HOME.at("tui.toml").evidence(Evidence::Source), Syntax::Toml);
        Ok(layout.hooks(Hooks::InList(config, &["hooks"], hooks::entry)).status_line_as(
            tui,
            &["status_line", "command"],
            |command| json!(command),
        ))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        vec![
            (Category::Config, HOME.at("config.toml")),
            (Category::Config, HOME.at("tui.toml").note("rewritten from a template whenever a preference is saved")),
            (Category::Config, HOME.at("workspace-trust/").note("one file for each trusted folder")),
            (Category::Mcp, Root::PROJECT.at(".kimi-code/mcp.json").note("read only from the exact working folder")),
            (Category::Sessions, HOME.at("sessions/")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        Vec::from_iter((piece.surface == Surface::Mcp).then(|| gates::of_servers(cx)).flatten())
    }
}

/// One bad entry loses every server.
fn servers_load(servers: &Value) -> Result<(), String> {
    entry_checks::each_server(servers, |entry| mistyped(entry, Value::is_string).or(entry_checks::lacks_target(entry)))
}

register!(Kimi);
