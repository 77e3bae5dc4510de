//! Qoder CLI.

use tackroom_core::{
    family::{layered_settings::Settings, trust_store},
    prelude::*,
};

const HOME: Root = Root::new("~/.qoder")
    .moved_by(&[Override::var("QODER_CONFIG_DIR"), Override::var("QODER_CLI_HOME").then(".qoder")]);

static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[Can::Context]),
        Event::same("UserPromptSubmit", &[Can::Block, Can::Context]),
        Event::same("PreToolUse", &[Can::Block, Can::Context]),
        Event::same("PermissionRequest", &[]),
        Event::same("PostToolUse", &[Can::Context]),
        Event::same("PostToolUseFailure", &[]),
        Event::same("Notification", &[]),
        Event::same("SubagentStart", &[]),
        Event::same("SubagentStop", &[Can::Block]),
        Event::same("PreCompact", &[]),
        Event::same("PostCompact", &[]),
        Event::same("Stop", &[Can::Block]),
        Event::same("StopFailure", &[]),
        Event::same("SessionEnd", &[]),
    ])
    .answer(answer)
    .windows_shell(Shell::Posix);

/// Exit 2 is the one way to refuse that its guide gives for every event.
fn answer(answer: &Answer) -> Reply {
    match answer.blocked() {
        Some(reason) => Reply::refusal(reason),
        None => Reply::json(answer.standard()),
    }
}

static INFO: Info = Info::new("qoder", "Qoder CLI")
    .aliases(&["qodercli"])
    .evidence(Evidence::Source)
    .checked(Some("1.1.52"))
    .binaries(&["qodercli"])
    .markers(&[HOME.marker("")])
    .package(Some("@qoder-ai/qodercli"))
    .env_signals(&["QODER_CLI", "QODER_PROJECT_DIR"])
    .project_markers(&[".qoder"])
    .roots(&[HOME])
    .protocol(Some(&PROTOCOL))
    .skills(Skills::STANDARD.fills_arguments(true).numbering(Numbering::FromZero))
    .gates(&["A project's servers, hooks and status line need a trusted folder."])
    .limits(&[
        "A turn needs an account, so only its lists of servers, skills and subagents were seen in the program.",
        "The edition for China, which uses `~/.qoder-cn`, is served when `QODER_CONFIG_DIR` names that folder.",
    ]);

const MCP: Mcp = Mcp::STANDARD.cwd(true).expands(Field::ALL).defaults(true).expands_bare(true);
const COMMANDS: Commands = Commands::STANDARD.keys(&["description", "argument-hint"]).numbering(Numbering::FromZero);
const SUBAGENTS: Subagents =
    Subagents::STANDARD.denied_key(Some("disallowedTools")).tool_list(ToolList::Commas("tools")).tools(&[
        Tool::named("Bash", "Bash"),
        Tool::named("Read", "Read"),
        Tool::named("Write", "Write"),
        Tool::named("Edit", "Edit"),
        Tool::named("Glob", "Glob"),
        Tool::named("Grep", "Grep"),
        Tool::named("WebFetch", "WebFetch"),
        Tool::named("WebSearch", "WebSearch"),
    ]);

struct Qoder;

impl Backend for Qoder {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".qoder");
        let settings = Config::new(root.join("settings.json"), Json::COMMENTS);
        let shared_skills = cx.either(Root::HOME.at(".agents/skills"), ".agents/skills");
        let rule = root.join(format!("rules/{}.md", cx.plugin.name));

        Ok(Layout::new()
            // It reads a project's `.mcp.json` too, but Claude Code would start a server that is there twice.
            .mcp(Servers::new(settings.clone(), MCP).layers(settings_files()))
            .hooks(Hooks::groups(settings.clone(), &["hooks"]))
            .commands(Places::new(root.join("commands")).unique_names(), COMMANDS)
            .subagents(Places::new(root.join("agents")).unique_names(), SUBAGENTS)
            .skills(Places::new(root.join("skills")).also([shared_skills]).unique_names())
            .instructions_file(Places::new(rule).also([cx.either(HOME.at("AGENTS.md"), "AGENTS.md")]), "")
            .rules(root.join("rules"), Rules::STANDARD)
            .status_line(settings, &["statusLine"]))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let mut paths = Vec::from(settings_files().map(|file| (Category::Config, file)));
        paths.push((Category::Mcp, Root::PROJECT.at(".mcp.json").note("shared with other tools")));
        paths
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        if !piece.is_on(&[Surface::Mcp, Surface::Hooks, Surface::StatusLine]) {
            return Vec::new();
        }
        let settings = Settings::read(cx, &settings_files().map(|file| file.resolve(cx)));
        let mut gates = Vec::new();

        if piece.surface == Surface::Mcp {
            gates.extend(settings.off_if_listed(&["mcp", "excluded"], piece.name));
        } else {
            gates.extend(settings.off_when(&["disableAllHooks"], true));
        }
        if piece.surface == Surface::StatusLine {
            gates.extend(settings.outranks(cx, &["statusLine"], piece.path));
        }

        if cx.is_project() && !is_trusted(cx) {
            let store = HOME.at("settings.json").resolve(cx);
            gates.push(trust_store::untrusted(cx, store, "start `qodercli` there and trust the folder"));
        }
        gates
    }
}

/// Lowest rank first.
fn settings_files() -> [Location; 3] {
    let project = Root::PROJECT.at(".qoder");
    [HOME.at("settings.json"), project.join("settings.json"), project.join("settings.local.json")]
}

fn is_trusted(cx: &Context<'_>) -> bool {
    let user = cx.read(&HOME.at("settings.json"));
    if user["security"]["folderTrust"]["enabled"] == false {
        return true;
    }

    let lists = ["trustDirectories", "additionalDirectories"].map(|key| user["permissions"][key].as_array());
    let mut folders = lists.into_iter().flatten().flatten().filter_map(Value::as_str);
    folders.any(|folder| trust_store::covers(cx, folder.as_ref()))
}

register!(Qoder);
