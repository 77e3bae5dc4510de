//! Cline's CLI.

mod hooks;
mod servers;

use tackroom_core::{family::layered_settings::holds, prelude::*};

const DIR: Root = Root::new("~/.cline").moved_by(&[Override::var("CLINE_DIR")]);
const DATA: Root =
    Root::new("~/.cline/data").moved_by(&[Override::var("CLINE_DATA_DIR"), Override::var("CLINE_DIR").then("data")]);
const SETTINGS: Root = Root::new("~/.cline/data/settings/global-settings.json").moved_by(&[
    Override::var("CLINE_GLOBAL_SETTINGS_PATH"),
    Override::var("CLINE_DATA_DIR").then("settings/global-settings.json"),
    Override::var("CLINE_DIR").then("data/settings/global-settings.json"),
]);
/// Read whatever the variables say.
const DOCUMENTS: Root = Root::new("~/Documents/Cline");
const EDITOR: Root = Root::each("~/.config/Code", "~/Library/Application Support/Code", "%APPDATA%/Code");

static INFO: Info = Info::new("cline", "Cline")
    .evidence(Evidence::Ran)
    .checked(Some("3.0.76"))
    .binaries(&["cline"])
    .markers(&[DIR.marker(""), DOCUMENTS.marker(""), EDITOR.marker("User/globalStorage/saoudrizwan.claude-dev")])
    .package(Some("cline"))
    .env_signals(&["CLINE_CONNECTOR_CLI_LAUNCH"])
    .project_markers(&[".cline", ".clinerules"])
    .roots(&[DIR, DATA, SETTINGS, servers::FILE])
    .protocol(Some(&hooks::PROTOCOL))
    .limits(&[
        "The CLI is served. The editor extension keeps its servers elsewhere.",
        "Remote servers cannot refer to variables.",
        "SessionStart hooks run with the first tool call, and UserPromptSubmit does not fire in a one-shot run.",
        "A hook that refuses an MCP tool or a subagent ends the whole run. A built-in tool is refused alone.",
        "A refused call counts as a failed one, and three failures in a row end a one-shot run.",
        "Hooks get a batch of commands as one script, and the first file of a batch of reads as `file_path`.",
        "A plugin's hooks for one event have two minutes in all.",
        "On Windows one plugin can hook each event at user scope, and project hooks need `sh` on PATH.",
        "Project rules are read from the working folder alone, not from the git root.",
    ]);

/// A `.md` file is ignored, though the content is Markdown with front matter.
const SUBAGENTS: Subagents = Subagents::STANDARD.suffix(".yml").tool_list(ToolList::List("tools")).tools(&[
    Tool::named("Bash", "run_commands"),
    Tool::named("Read", "read_files"),
    Tool::named("Edit", "editor"),
    Tool::named("Write", "editor"),
    Tool::named("Grep", "search_codebase"),
    Tool::named("Glob", "search_codebase"),
    Tool::named("WebFetch", "fetch_web_content"),
    Tool::named("Skill", "skills"),
]);

struct Cline;

impl Backend for Cline {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(DIR.at(""), ".cline");
        let skills =
            Places::new(root.join("skills")).also([cx.either(Root::HOME.at(".agents/skills"), ".agents/skills")]).also(
                cx.is_project().then(|| Root::PROJECT.at(".claude/skills").note("read in a project, not in the home")),
            );
        let agents =
            Places::new(root.join("agents")).above((!cx.is_project()).then(|| Root::PROJECT.at(".cline/agents")));
        let rules = Places::new(root.join(format!("rules/{}.md", cx.plugin.name)))
            .also([cx.either(Root::HOME.at(".agents/AGENTS.md"), "AGENTS.md")]);
        let layout = Layout::new()
            .hooks(Hooks::Scripts(root.join("hooks").note("each script is named after its event"), hooks::suffixes(cx)))
            .commands(root.join("workflows"), Commands::STANDARD.arguments(None))
            .subagents(agents, SUBAGENTS)
            .skills(skills)
            .instructions_file(rules, "")
            .without(Surface::Mcp, "it reads no servers from a project")
            .without(Surface::StatusLine, "it has no status line");
        Ok(if cx.is_project() { layout } else { layout.mcp(servers::servers()) })
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let read = |category, location: Location| (category, location.evidence(Evidence::Source));
        vec![
            read(Category::Config, SETTINGS.at("")),
            (Category::Config, Root::HOME.at(".agents/plugins/").note("Agent Plugins load from here on presence")),
            read(Category::Hooks, DOCUMENTS.at("Hooks/")),
            read(Category::Hooks, Root::PROJECT.at(".clinerules/hooks/")),
            read(Category::Commands, DOCUMENTS.at("Workflows/")),
            read(Category::Commands, Root::PROJECT.at(".clinerules/workflows/")),
            read(Category::Skills, Root::PROJECT.at(".clinerules/skills/")),
            (Category::Instructions, DOCUMENTS.at("Rules/")),
            read(Category::Instructions, Root::HOME.at("Cline/Rules/")),
            read(Category::Instructions, Root::PROJECT.at(".clinerules").note("a file, or a folder of rules")),
            (Category::Sessions, DATA.at("sessions/")),
            (Category::Sessions, DATA.at("db/")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        let mut gates = Vec::new();
        let is_markdown = piece.is_on(&[Surface::Commands, Surface::Skills, Surface::Instructions]);
        if is_markdown && cx.disk.text(piece.path).is_some_and(|text| says_disabled(&text)) {
            gates.push(Gate::off("disabled", piece.path.to_path_buf()));
        }
        let tool = match piece.surface {
            Surface::Subagents => format!("subagent_{}", piece.name.replace('-', "_")),
            Surface::Skills => "skills".to_owned(),
            _ => return gates,
        };
        if holds(&cx.read(&SETTINGS.at(""))["disabledTools"], &tool) {
            gates.push(Gate::off("disabledTools", SETTINGS.at("").resolve(cx)));
        }
        gates
    }
}

fn says_disabled(markdown: &str) -> bool {
    let mut lines = markdown.lines().map(str::trim_end);
    lines.next() == Some("---") && lines.take_while(|line| *line != "---").any(|line| line == "disabled: true")
}

register!(Cline);
