//! The agent of the Warp terminal.

use tackroom_core::prelude::*;

const HOME: Root = Root::new("~/.warp");
const SETTINGS: Root = Root::each("~/.config/warp-terminal", "~/.warp", "%LOCALAPPDATA%/warp/Warp")
    .moved_by(&[Override::var("XDG_CONFIG_HOME").then("warp-terminal").on(&[Platform::Linux]).absolute_only(true)]);

static INFO: Info = Info::new("warp", "Warp")
    .evidence(Evidence::Source)
    .binaries(&["warp-terminal"])
    .markers(&[HOME.marker(""), SETTINGS.marker("")])
    // The program opens a window.
    .version(Version::Unknown)
    .project_markers(&[".warp", "WARP.md"])
    .roots(&[SETTINGS])
    .skills(Skills::STANDARD.fills_arguments(true).numbering(Numbering::FromZero))
    .gates(&["A project's servers wait until the user starts them, which cannot be read: their state is `unknown`."])
    .limits(&[
        "A remote server cannot refer to a variable, since one that is unset would cost every server in the file.",
        "It reads the skills of several other agents too, and shows a skill once.",
    ]);

const MCP: Mcp = Mcp::STANDARD.http_type(None).sse_type(None).cwd(true).finish(Some(finish_server));

fn finish_server(_name: &str, entry: &mut Map<String, Value>) -> Result<(), &'static str> {
    if let Some(folder) = entry.remove("cwd") {
        entry.insert("working_directory".into(), folder);
    }

    // It fills in variables before it parses the file, and gives up on the file if one is unset.
    if entry.values().any(|value| value.to_string().contains("${")) {
        return Err("it would act on the `${` in text that must stay as it is");
    }
    Ok(())
}

/// The folders of other agents from which it takes skills.
const OTHERS: [&str; 8] = [".claude", ".codex", ".cursor", ".gemini", ".copilot", ".factory", ".opencode", ".kiro"];

struct Warp;

impl Backend for Warp {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let base = cx.either(Root::HOME.at(""), "");
        let root = cx.either(HOME.at(""), ".warp");
        let others = OTHERS.map(|folder| base.join(folder).join("skills").note("another tool's, which it reads too"));
        let skills = Places::new(root.join("skills")).also([base.join(".agents/skills")]).maybe(others).unique_names();

        let mut instructions = Places::new(cx.either(Root::HOME.at(".agents/AGENTS.md"), "AGENTS.md"));
        if cx.is_project() {
            instructions = instructions.first_of(["WARP.md", "AGENTS.md"].map(|file| Root::PROJECT.at(file)));
        }

        Ok(Layout::new()
            .mcp(Servers::new(Config::new(root.join(".mcp.json"), Json::STRICT), MCP))
            .commands_as_skills()
            .skills(skills)
            .instructions_block(instructions)
            .without(Surface::Hooks, "it has no hooks")
            .without(Surface::Subagents, "it reads no subagent files")
            .without(Surface::StatusLine, "it has no status line"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        vec![(Category::Config, SETTINGS.at("/"))]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        if !cx.is_project() || piece.surface != Surface::Mcp {
            return Vec::new();
        }
        let detail = "it starts no server of a project unasked, and its choices cannot be read";
        vec![Gate::new(GateKind::Unreadable, detail, "start the server in Warp's MCP settings")]
    }
}

register!(Warp);
