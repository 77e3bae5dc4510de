//! Zoo Code, the extension that continues Roo Code and keeps its folders.

use tackroom_core::{
    family::{entry_checks, vscode},
    prelude::*,
};

const HOME: Root = Root::new("~/.roo");
const STORAGE: &str = "globalStorage/zoocodeorganization.zoo-code";

static INFO: Info = Info::new("zoo-code", "Zoo Code")
    .aliases(&["zoo"])
    .evidence(Evidence::Source)
    .markers(&[vscode::USER.marker(STORAGE), HOME.marker("")])
    .version(Version::Unknown)
    .project_markers(&[".roo", ".roomodes"])
    .roots(&[vscode::USER])
    .gates(&[
        "The user's servers are `unknown` until it has run in VS Code, since each other editor has its own storage.",
    ])
    .limits(&[
        "A command has no placeholder: its arguments are sent beside it.",
        "How it reads skills, rules and variables is known from the source of Roo Code.",
    ]);

const MCP: Mcp = Mcp::STANDARD
    .http_type(Some("streamable-http"))
    .cwd(true)
    .vars(Vars::EnvBraces)
    .expands(Field::ALL)
    .inherits_env(false)
    .their_keys(&["alwaysAllow", "disabledTools", "timeout", "watchPaths"]);

const COMMANDS: Commands = Commands::STANDARD.keys(&["description", "argument-hint"]).arguments(None);

struct ZooCode;

impl Backend for ZooCode {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".roo");
        let servers =
            Config::new(cx.either(user_servers(), ".roo/mcp.json"), Json::STRICT).valid_if(MCP.key, servers_load);
        let shared_skills = cx.either(Root::HOME.at(".agents/skills"), ".agents/skills");

        let mut commands = Places::new(root.join("commands")).unique_names();
        let mut skills = Places::new(root.join("skills")).also([shared_skills]).unique_names();
        let mut rule = Places::new(root.join(format!("rules/{}.md", cx.plugin.name)));
        if cx.is_project() {
            rule = rule.also([Root::PROJECT.at("AGENTS.md")]);
        } else {
            commands = commands.above([Root::PROJECT.at(".roo/commands")]);
            skills = skills.above([Root::PROJECT.at(".roo/skills")]);
        }

        Ok(Layout::new()
            .mcp(Servers::new(servers, MCP).layers([user_servers(), Root::PROJECT.at(".roo/mcp.json")]))
            .commands(commands, COMMANDS)
            .skills(skills)
            .instructions_file(rule, "")
            .without(Surface::Hooks, "it has no hooks")
            .without(Surface::Subagents, "it has modes, which the user selects, and no subagents")
            .without(Surface::StatusLine, "it has no status line"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let storage = vscode::USER.at(STORAGE);
        vec![
            (Category::Config, storage.join("settings/custom_modes.yaml")),
            (Category::Config, Root::PROJECT.at(".roomodes")),
            (Category::Sessions, storage.join("tasks/")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        if cx.is_project() || piece.surface != Surface::Mcp || has_run_in_vscode(cx) {
            return Vec::new();
        }
        let detail = "it has not run in VS Code, and another editor has its own storage";
        vec![Gate::new(GateKind::Unreadable, detail, "open Zoo Code in VS Code, or install into the project")]
    }
}

fn user_servers() -> Location {
    vscode::USER.at(STORAGE).join("settings/mcp_settings.json").note("in VS Code; each other editor has its own")
}

fn has_run_in_vscode(cx: &Context<'_>) -> bool {
    let storage = vscode::USER.at(STORAGE);
    cx.is_theirs(&storage) || cx.exists(&storage.join("settings/custom_modes.yaml"))
}

/// One such entry fails the whole file.
fn servers_load(servers: &Value) -> Result<(), String> {
    entry_checks::each_server(servers, |entry| match entry["type"].as_str() {
        None | Some("stdio" | "sse" | "streamable-http") => entry_checks::lacks_target(entry),
        Some(_) => Some("has a `type` other than stdio, sse and streamable-http"),
    })
}

register!(ZooCode);
