//! Devin CLI, and the local agent of Devin Desktop.

mod hooks;

use tackroom_core::{family::trust_store, prelude::*};

const UNIX: &[Platform] = &[Platform::Linux, Platform::Darwin];
const CONFIG: Root =
    Root::each("~/.config/devin", "~/.config/devin", "%APPDATA%/devin")
        .moved_by(&[Override::var("XDG_CONFIG_HOME").then("devin").on(UNIX)]);
const DATA: Root = Root::each("~/.local/share/devin", "~/.local/share/devin", "%APPDATA%/devin")
    .moved_by(&[Override::var("XDG_DATA_HOME").then("devin").on(UNIX)]);
const SYSTEM: Root = Root::each("/etc/devin", "/Library/Application Support/Devin", "%PROGRAMDATA%/Devin");

static INFO: Info = Info::new("devin", "Devin CLI")
    .aliases(&["devin-cli"])
    .binaries(&["devin"])
    .markers(&[CONFIG.marker(""), Root::PROJECT.marker(".devin"), Root::PROJECT.marker(".cognition")])
    // Older versions keep their servers in `config.json`.
    .surface_floors(&[(Surface::Mcp, "3000.3.0")])
    .env_signals(&["DEVIN_PROJECT_DIR"])
    .project_markers(&[".devin", ".cognition"])
    .roots(&[CONFIG, DATA])
    .protocol(Some(&hooks::PROTOCOL))
    .skills(Skills::STANDARD.keys(&["argument-hint"]))
    .gates(&["Project pieces need the folder, or one above it, to be trusted."])
    .limits(&[
        "Remote servers cannot refer to variables: expansion is documented for OAuth fields only.",
        "A command is a skill that the model may invoke too, and `$ARGUMENTS` is not known to be filled in.",
        "A team's settings can forbid servers, and are not on disk.",
        "It imports other agents' loose hooks, skills and rules unless `read_config_from` says not to.",
        "The keys of its file tools are not documented, and were not checked. Its list of tools may be longer.",
    ]);

const MCP: Mcp = Mcp::STANDARD.type_key("transport").their_keys(&["disabled", "disabledTools"]);

/// Only new builds take `<name>.md`.
const SUBAGENTS: Subagents =
    Subagents::STANDARD.suffix("/AGENT.md").tool_list(ToolList::List("allowed-tools")).tools(hooks::TOOLS);

fn trusted_workspaces() -> Location {
    DATA.at("cli/trusted_workspaces.json").evidence(Evidence::Reported)
}

fn is_trusted(cx: &Context<'_>) -> bool {
    let store = cx.read(&trusted_workspaces());
    let mut trusted = store["trusted_paths"].as_array().into_iter().flatten().filter_map(Value::as_str);
    trusted.any(|folder| trust_store::covers(cx, folder.as_ref()))
}

struct Devin;

impl Backend for Devin {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(CONFIG.at(""), ".devin");
        let config = |name| Config::new(root.join(name), Json::COMMENTS);
        let at = |path| cx.either(Root::HOME.at(path), path);
        let imported = |place: Location| place.note("imported unless `read_config_from` says not to");
        let copilot_skills = cx.either(Root::HOME.at(".copilot/skills"), ".github/skills");
        let skills = Places::new(root.join("skills"))
            .also([at(".agents/skills")])
            .maybe([at(".claude/skills"), copilot_skills].map(imported));
        let agents = Places::new(root.join("agents"))
            .maybe([imported(at(".claude/agents"))])
            .maybe(cx.is_project().then(|| at(".agents/agents")));
        let layout = Layout::new()
            .mcp(Servers::new(config("mcp_config.json"), MCP).layers([
                CONFIG.at("mcp_config.json"),
                Root::PROJECT.at(".devin/mcp_config.json"),
                Root::PROJECT.at(".devin/mcp_config.local.json").note("where `devin mcp add` writes"),
            ]))
            // Reports differ on whether `hooks.v1.json` is read.
            .hooks(Hooks::groups(config("config.json"), &["hooks"]))
            .commands_as_skills()
            .subagents(agents, SUBAGENTS)
            .skills(skills)
            .without(Surface::StatusLine, "it has no status line");
        let name = cx.plugin.name;
        if !cx.is_project() {
            let memory = Places::new(root.join("AGENTS.md")).maybe([imported(at(".claude/CLAUDE.md"))]);
            return Ok(layout.instructions_block(memory));
        }
        let rules = Places::new(root.join(format!("rules/{name}.md")).evidence(Evidence::Reported))
            .also([at("AGENTS.md")])
            .maybe([at("CLAUDE.md"), Root::PROJECT.at(format!(".cursor/rules/{name}.mdc"))].map(imported));
        Ok(layout.instructions_file(rules, "---\ntrigger: always_on\n---\n\n"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        vec![
            (Category::Config, CONFIG.at("config.json")),
            (Category::Config, Root::PROJECT.at(".devin/config.json")),
            (Category::Config, SYSTEM.at("system.json").note("policy only")),
            (Category::Config, trusted_workspaces()),
            (Category::Hooks, Root::PROJECT.at(".devin/hooks.v1.json").note("the events are its top-level keys")),
            (
                Category::Hooks,
                Root::HOME.at(".claude/settings.json").note("Claude Code's file, which it reads natively"),
            ),
            (
                Category::Hooks,
                Root::PROJECT.at(".claude/settings.json").note("Claude Code's file, which it reads natively"),
            ),
            (Category::Instructions, Root::HOME.at(".devin/rules/").evidence(Evidence::Reported)),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        let mut gates = Vec::new();
        let config = CONFIG.at("config.json");
        if piece.surface == Surface::Subagents && cx.read(&config)["subagents_enabled"] == false {
            gates.push(Gate::off("subagents_enabled", config.resolve(cx)));
        }
        if cx.is_project() && !is_trusted(cx) {
            let fix = "start `devin` there and trust the folder";
            gates.push(trust_store::untrusted(cx, trusted_workspaces().resolve(cx), fix));
        }
        gates
    }
}

register!(Devin);
