//! Gemini CLI. At user scope the plugin becomes an extension, so no shared file is edited.

mod gates;
mod hooks;

use tackroom_core::{
    family::{gemini, layered_settings::holds},
    prelude::*,
};

const HOME: Root = Root::new("~/.gemini").moved_by(&[Override::var("GEMINI_CLI_HOME").then(".gemini")]);
const SHARED: Root = Root::new("~/.agents").moved_by(&[Override::var("GEMINI_CLI_HOME").then(".agents")]);
const TRUST: Root = Root::new("~/.gemini/trustedFolders.json").moved_by(&[
    Override::var("GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
    Override::var("GEMINI_CLI_HOME").then(".gemini/trustedFolders.json"),
]);
const SYSTEM: Root = Root::each(
    "/etc/gemini-cli/settings.json",
    "/Library/Application Support/GeminiCli/settings.json",
    "%PROGRAMDATA%/gemini-cli/settings.json",
)
.moved_by(&[Override::var("GEMINI_CLI_SYSTEM_SETTINGS_PATH")]);

static INFO: Info = Info::new("gemini", "Gemini CLI")
    .aliases(&["gemini-cli"])
    .evidence(Evidence::Ran)
    .checked(Some("0.72.0"))
    .binaries(&["gemini"])
    // Antigravity keeps its files in the same folder.
    .markers(&[HOME.marker("").foreign(&["antigravity", "antigravity-ide", "antigravity-cli", "config"]).proof(&[
        "settings.json",
        "projects.json",
        "trustedFolders.json",
    ])])
    .package(Some("@google/gemini-cli"))
    .env_signals(&["GEMINI_CLI", "GEMINI_SESSION_ID"])
    .project_markers(&[".gemini", "GEMINI.md"])
    .roots(&[HOME, SHARED, TRUST, SYSTEM])
    .protocol(Some(&hooks::PROTOCOL))
    .skills(Skills::STANDARD.shown_to_hooks(true))
    .gates(&[
        "An untrusted folder holds back all of a project's pieces, and the user's MCP servers and commands too.",
        "A project's subagent must be acknowledged, and again after each change.",
    ])
    .limits(&[
        "A project's pieces load only in a session that starts in the project's root.",
        "With `-p`, a slash command is not expanded once a SessionStart hook has added context.",
    ]);

// It keeps variables that look like secrets from a server unless the entry names them.
const MCP: Mcp = Mcp::STANDARD
    .cwd(true)
    .expands(Field::ALL)
    .defaults(true)
    .expands_bare(true)
    .inherits_env(false)
    .their_keys(&["trust", "timeout", "includeTools", "excludeTools"]);

const COMMANDS: Commands = gemini::COMMANDS.form(CommandForm::Toml).suffix(".toml");

// An unknown key or tool drops the subagent.
const SUBAGENTS: Subagents = Subagents::STANDARD
    .renames(&[("maxTurns", "max_turns")])
    .tool_list(ToolList::List("tools"))
    .tools(hooks::TOOLS)
    .mcp_tool(Some("mcp_{server}_{tool}"))
    .all_mcp_tools(Some("mcp_*"))
    .has_inputs(true)
    .reserved(&["generalist"]);

struct Gemini;

impl Backend for Gemini {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let layout = if cx.is_project() { project(cx) } else { extension(cx) };
        Ok(layout.without(Surface::StatusLine, "it has no status line to set"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let [user, project, system] = settings_files();
        vec![
            (Category::Config, user.clone()),
            (Category::Config, project.note("read only from the exact working folder, once it is trusted")),
            (Category::Config, system.evidence(Evidence::Source)),
            (Category::Hooks, user),
            (Category::Commands, HOME.at("commands/")),
            (Category::Sessions, HOME.at("tmp/<project-id>/chats/").note("the id is a slug kept in projects.json")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        gates::of(cx, piece)
    }
}

fn settings_files() -> [Location; 3] {
    [HOME.at("settings.json"), Root::PROJECT.at(".gemini/settings.json"), SYSTEM.at("")]
}

/// The folder and the name of our extension. A name has only letters, digits and hyphens.
fn extension_of(cx: &Context<'_>) -> (Location, String) {
    let folder = |name| HOME.at(format!("extensions/{name}"));
    let taken = cx.is_theirs(&folder(cx.plugin.name).join("gemini-extension.json"));
    let name = format!("{}{}", cx.plugin.name, if taken { "-plugin" } else { "" });
    (folder(&name), name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
}

/// The folders of all extensions, in the order in which they load. They share one set of names.
fn extensions(cx: &Context<'_>) -> impl Iterator<Item = Location> + use<> {
    let all = HOME.at("extensions");
    cx.disk.names(&all.resolve(cx)).into_iter().map(move |name| all.join(name))
}

fn extension(cx: &Context<'_>) -> Layout {
    const FILES: &[Surface] =
        &[Surface::Hooks, Surface::Commands, Surface::Subagents, Surface::Skills, Surface::Instructions];
    let (root, name) = extension_of(cx);
    let manifest = Config::new(root.join("gemini-extension.json"), Json::STRICT)
        .seed("name", name.as_str())
        .seed("version", cx.plugin.version);
    let key = |key: &str, value: &str| Support::Key(manifest.clone(), vec![key.into()], json!(value));
    let subagents = Places::new(root.join("agents")).above([HOME.at("agents"), Root::PROJECT.at(".gemini/agents")]);
    let skills = Places::new(root.join("skills")).also([HOME.at("skills"), SHARED.at("skills")]);
    let in_each = |kind| extensions(cx).map(move |root| root.join(kind));
    Layout::new()
        .support(FILES, key("name", &name))
        .support(FILES, key("version", cx.plugin.version))
        .mcp(Servers::new(manifest, MCP).layers(settings_files()))
        .hooks(Hooks::File(
            root.join("hooks/hooks.json"),
            |calls| json!({ "hooks": HookCall::by_event(calls, hooks::group) }),
        ))
        .commands(root.join("commands"), COMMANDS)
        .subagents(subagents.rivals(in_each("agents")).unique_names(), SUBAGENTS)
        .skills(skills.above([Root::PROJECT.at(".gemini/skills")]).rivals(in_each("skills")).unique_names())
        .instructions_file(Places::new(root.join("GEMINI.md")).also([HOME.at("GEMINI.md")]), "")
}

fn project(cx: &Context<'_>) -> Layout {
    let at = |rest| Root::PROJECT.at(rest);
    let settings = Config::new(at(".gemini/settings.json"), Json::COMMENTS);
    let names = &cx.read(&settings.location)["context"]["fileName"];
    let reads_shared = names == "AGENTS.md" || holds(names, "AGENTS.md");
    Layout::new()
        .mcp(Servers::new(settings.clone(), MCP).layers(settings_files()))
        .hooks(Hooks::ByEvent(vec![(settings, &["hooks"])], hooks::group))
        .commands(at(".gemini/commands"), COMMANDS)
        .subagents(Places::new(at(".gemini/agents")).unique_names(), SUBAGENTS)
        .skills(Places::new(at(".gemini/skills")).also([at(".agents/skills")]).unique_names())
        .instructions_block(Places::new(at("GEMINI.md")).also(reads_shared.then(|| at("AGENTS.md"))))
}

register!(Gemini);
