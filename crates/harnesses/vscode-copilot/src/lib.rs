//! GitHub Copilot in Visual Studio Code. The files suit both of its agents, Local and Copilot.

use tackroom_core::{
    family::{copilot, layered_settings::Settings},
    prelude::*,
};

const USER: Root = Root::each("~/.config/Code/User", "~/Library/Application Support/Code/User", "%APPDATA%/Code/User")
    .moved_by(&[
        Override::var("VSCODE_PORTABLE").then("user-data/User"),
        Override::var("VSCODE_APPDATA").then("Code/User"),
        Override::var("XDG_CONFIG_HOME").then("Code/User").on(&[Platform::Linux]),
    ]);
const COPILOT: Root = Root::new("~/.copilot").moved_by(&[Override::var("COPILOT_HOME")]);

static INFO: Info = Info::new("vscode-copilot", "GitHub Copilot in VS Code")
    .aliases(&["vscode", "vs-code"])
    .evidence(Evidence::Docs)
    .checked(Some("1.142"))
    .binaries(&["code", "code-insiders"])
    .markers(&[Root::HOME.marker(".vscode")])
    .project_markers(&[".vscode/mcp.json"])
    .roots(&[USER, COPILOT])
    .protocol(Some(&copilot::PROTOCOL))
    .gates(&["MCP servers and hooks need Workspace Trust, which it keeps in a database: their state is `unknown`."])
    .limits(&[
        "Only projects are served. It does read what is installed for copilot-cli at user scope.",
        "A command is a skill.",
        "It may offer to move servers from `.vscode/mcp.json` to `.mcp.json`, where they are no longer tracked.",
    ]);

const MCP: Mcp =
    Mcp::STANDARD.key(&["servers"]).stdio_type(Some("stdio")).cwd(true).vars(Vars::EnvBraces).expands(Field::ALL);

struct VscodeCopilot;

impl Backend for VscodeCopilot {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        if !cx.is_project() {
            return Err(Skip("its user settings depend on the active profile, so only projects are served"));
        }
        let at = |rest: &str| Root::PROJECT.at(rest);
        let mut instructions =
            vec![at(".github/copilot-instructions.md"), at(&format!(".claude/rules/{}.md", cx.plugin.name))];
        let settings = cx.read(&at(".vscode/settings.json"));
        let switchable = [("chat.useAgentsMdFile", "AGENTS.md"), ("chat.useClaudeMdFile", "CLAUDE.md")];
        instructions
            .extend(switchable.iter().filter(|(switch, _)| settings[switch] != false).map(|(_, file)| at(file)));
        Ok(copilot::prompts(cx, &at(".github"), copilot::project_skills(".claude/skills"), instructions)
            .mcp(Servers::new(Config::new(at(".vscode/mcp.json"), Json::JSONC), MCP).beside([at(".mcp.json")]))
            .hooks(copilot::hooks(cx, &at(".github")))
            .without(Surface::StatusLine, "it has no status line"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let profile = "the default profile's; other profiles keep their own";
        vec![
            (Category::Config, USER.at("settings.json").note(profile)),
            (Category::Config, Root::PROJECT.at(".vscode/settings.json")),
            (Category::Mcp, USER.at("mcp.json").note(profile)),
            (Category::Mcp, COPILOT.at("mcp-config.json")),
            (Category::Mcp, Root::PROJECT.at(".mcp.json").note("shared with other tools; takes neither `cwd` nor SSE")),
            (Category::Hooks, COPILOT.at("hooks/")),
            (Category::Commands, Root::PROJECT.at(".github/prompts/").note("read by the Local agent only")),
            (Category::Subagents, COPILOT.at("agents/")),
            (Category::Skills, COPILOT.at("skills/")),
            (Category::Skills, Root::HOME.at(".agents/skills/")),
            (
                Category::Skills,
                Root::HOME.at(".claude/skills/").note("Claude Code's folder, which the Local agent reads"),
            ),
            (Category::Instructions, COPILOT.at("instructions/")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        if !piece.is_on(&[Surface::Mcp, Surface::Hooks]) {
            return Vec::new();
        }
        let user = USER.at("settings.json");
        let settings = Settings::read(cx, &[user.resolve(cx), Root::PROJECT.at(".vscode/settings.json").resolve(cx)]);
        let mut gates = Vec::new();
        if piece.surface == Surface::Mcp {
            let closed = settings.get(&["chat.mcp.access"]).filter(|(access, _)| *access != "all");
            gates.extend(closed.map(|(_, file)| Gate::off("chat.mcp.access", file.into())));
        } else {
            let files = [COPILOT.at("settings.json"), Root::PROJECT.at(".github/copilot/settings.json")];
            gates.extend(Settings::read(cx, &files.map(|file| file.resolve(cx))).off_when(&["disableAllHooks"], true));
            gates.extend(settings.off_when(&["chat.useHooks"], false));
        }
        if cx.read(&user)["security.workspace.trust.enabled"] != false {
            let detail = "it needs Workspace Trust, which VS Code keeps in a database";
            gates.push(Gate::new(GateKind::Unreadable, detail, "open the project in VS Code and trust it"));
        }
        gates
    }
}

register!(VscodeCopilot);
