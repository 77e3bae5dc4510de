//! Factory Droid.

mod gates;

use tackroom_core::{family::entry_checks::each_handler, prelude::*};

const HOME: Root = Root::new("~/.factory").moved_by(&[Override::var("FACTORY_HOME_OVERRIDE").then(".factory")]);
const SHARED: Root = Root::new("~/.agents").moved_by(&[Override::var("FACTORY_HOME_OVERRIDE").then(".agents")]);
const SYSTEM: Root = Root::each("/etc/factory", "/Library/Application Support/Factory", "C:/Program Files/Factory");

/// The later tools exist only for some models, so a subagent does not name them.
const TOOLS: &[Tool] = ALL_TOOLS.split_at(10).0;

const EDIT: &[(&str, &str)] = &[("old_string", "old_str"), ("new_string", "new_str")];

const ALL_TOOLS: &[Tool] = &[
    Tool::named("Bash", "Execute"),
    Tool::named("Read", "Read"),
    Tool::named("Write", "Create"),
    Tool::named("Edit", "Edit").keys(EDIT),
    Tool::named("LS", "LS"),
    Tool::named("Grep", "Grep"),
    Tool::named("Glob", "Glob"),
    Tool::named("Skill", "Skill"),
    Tool::named("WebFetch", "FetchUrl"),
    Tool::named("WebSearch", "WebSearch"),
    Tool::named("Edit", "MultiEdit").keys(EDIT).parts(Parts::List("changes")),
    Tool::named("MultiEdit", "MultiEdit"),
    Tool::named("Edit", "ApplyPatch").parts(Parts::Patch),
    Tool::named("Write", "ApplyPatch"),
];

static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[Can::Context]),
        Event::same("UserPromptSubmit", &[Can::Block, Can::Context]),
        Event::same("PreToolUse", &[Can::Block, Can::Ask]),
        Event::same("PostToolUse", &[Can::Block, Can::Context]),
        Event::same("Notification", &[]),
        Event::same("SubagentStop", &[Can::Block]),
        Event::same("PreCompact", &[]),
        Event::same("Stop", &[Can::Block]),
        Event::same("SessionEnd", &[]),
    ])
    .tools(ALL_TOOLS)
    .mcp_tool("{server}___{tool}");

static INFO: Info = Info::new("droid", "Factory Droid")
    .aliases(&["factory", "factory-droid"])
    .evidence(Evidence::Ran)
    .checked(Some("0.215.0"))
    .binaries(&["droid"])
    .markers(&[HOME.marker("")])
    .package(Some("droid"))
    .env_signals(&["DROID_PROJECT_DIR", "FACTORY_PROJECT_DIR", "FACTORY_EXEC_TARGET_AUTONOMY"])
    .project_markers(&[".factory"])
    .roots(&[HOME, SHARED])
    .protocol(Some(&PROTOCOL))
    .skills(Skills::STANDARD.keys(&["disable-model-invocation"]))
    .gates(&[
        "Its terminal UI starts no hook, MCP server or status line until the folder is trusted; `droid exec` does.",
    ])
    .limits(&[
        "`droid exec` does not fire UserPromptSubmit.",
        "Code that its `Script` tool runs was not checked against hooks.",
    ]);

const MCP: Mcp = Mcp::STANDARD.expands(&[Field::Env, Field::Headers]).their_keys(&["disabledTools"]);
const COMMANDS: Commands = Commands::STANDARD.keys(&["description", "argument-hint"]);
const SUBAGENTS: Subagents =
    Subagents::STANDARD.tool_list(ToolList::List("tools")).tools(TOOLS).reserved(&["worker", "explorer"]);

struct Droid;

impl Backend for Droid {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".factory");
        let config = |name| Config::new(root.join(name), Json::COMMENTS);
        // An event in the hooks file replaces that event in the settings, so ours joins whichever has it.
        let hooks = vec![
            (Config::new(hooks_file(cx, &root), Json::COMMENTS).valid_if(&[], hooks_load), &[][..]),
            (config("settings.json"), &["hooks"]),
        ];
        let commands =
            Places::new(root.join("commands")).above((!cx.is_project()).then(|| Root::PROJECT.at(".factory/commands")));
        let instructions = Places::new(cx.either(HOME.at("AGENTS.md"), "AGENTS.md"));
        Ok(Layout::new()
            .mcp(Servers::new(config("mcp.json"), MCP).layers(server_files(cx)))
            .hooks(Hooks::ByEvent(hooks, HookCall::group))
            .commands(commands.unique_names(), COMMANDS)
            .subagents(root.join("droids"), SUBAGENTS)
            .skills(Places::new(root.join("skills")).also([cx.either(SHARED.at("skills"), ".agents/skills")]))
            .instructions_block(instructions.also([cx.either(SHARED.at("AGENTS.md"), "CLAUDE.md")]))
            .status_line(config("settings.json"), &["statusLine"]))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let older = "the older place, read only while the folder above has no hooks.json";
        let mut paths = vec![(
            Category::Sessions,
            HOME.at("sessions/<dash-encoded-cwd>/*.jsonl").note("the folder's name is derived from the working folder"),
        )];
        for root in [HOME.at(""), Root::PROJECT.at(".factory")] {
            paths.extend(["settings.json", "settings.local.json"].map(|name| (Category::Config, root.join(name))));
            paths.push((
                Category::Hooks,
                root.join("hooks.json").note("events are at the top level, with no `hooks` key"),
            ));
            paths.push((Category::Hooks, root.join("hooks/hooks.json").note(older).evidence(Evidence::Source)));
        }
        paths.push((Category::Config, SYSTEM.at("settings.json").evidence(Evidence::Source)));
        paths
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        gates::of(cx, piece)
    }
}

/// Creating `hooks.json` would hide the older file.
fn hooks_file(cx: &Context<'_>, root: &Location) -> Location {
    cx.first_existing(root, &["hooks.json", "hooks/hooks.json"], "hooks.json")
}

fn hooks_load(events: &Value) -> Result<(), String> {
    each_handler(events, |handler| (handler["type"] == "prompt").then_some("has the type `prompt`"))
}

/// The user's file, then one for each folder from the project's root down to the working folder.
fn server_files(cx: &Context<'_>) -> Vec<Location> {
    let mut folders = vec![Root::PROJECT.at("")];
    for name in cx.host.cwd.strip_prefix(cx.project).into_iter().flatten() {
        folders.extend(folders.last().map(|parent| parent.join(name.to_string_lossy())));
    }
    [HOME.at("mcp.json")].into_iter().chain(folders.iter().map(|folder| folder.join(".factory/mcp.json"))).collect()
}

register!(Droid);
