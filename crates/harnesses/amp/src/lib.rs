//! Amp.

mod gates;

use tackroom_core::{family::bridge, prelude::*};

const USER: Root = Root::new("~/.config/amp").moved_by(&[Override::var("XDG_CONFIG_HOME").then("amp")]);
const SETTINGS: Root = Root::new("~/.config/amp/settings.json")
    .moved_by(&[Override::var("AMP_SETTINGS_FILE"), Override::var("XDG_CONFIG_HOME").then("amp/settings.json")]);
const MANAGED: Root = Root::each("/etc/ampcode", "/Library/Application Support/ampcode", "%PROGRAMDATA%/ampcode");

static PROTOCOL: Protocol = bridge::PROTOCOL
    .last_message(LastMessage::InPayload)
    .events(&[
        Event::named("UserPromptSubmit", "agent.start", bridge::BLOCK_OR_ADD),
        Event::named("PreToolUse", "tool.call", bridge::GUARD_OR_ASK),
        Event::named("PostToolUse", "tool.result", bridge::BLOCK_OR_ADD),
        Event::named("PostToolUseFailure", "tool.result", &[Can::Context]),
        Event::named("Stop", "agent.end", &[Can::Block]),
    ])
    .tools(&[
        Tool::named("Bash", "shell_command"),
        Tool::named("Bash", "Bash").keys(&[("command", "cmd")]),
        Tool::named("Read", "Read").keys(&[("file_path", "path")]),
        Tool::named("Write", "create_file").keys(&[("file_path", "path")]),
        Tool::named("Edit", "edit_file").keys(&[
            ("file_path", "path"),
            ("old_string", "old_str"),
            ("new_string", "new_str"),
        ]),
        Tool::named("Edit", "apply_patch").parts(Parts::Patch),
        Tool::named("Write", "apply_patch"),
    ]);

static INFO: Info = Info::new("amp", "Amp")
    .aliases(&["ampcode"])
    .evidence(Evidence::Source)
    .checked(Some("0.0.1790142911-g7618fb"))
    .binaries(&["amp"])
    .markers(&[USER.marker("")])
    .package(Some("@sourcegraph/amp"))
    .env_signals(&["AMP_CURRENT_THREAD_ID", "AGENT=amp"])
    .project_markers(&[".amp"])
    .roots(&[SETTINGS, USER])
    .protocol(Some(&PROTOCOL))
    .gates(&[
        "A project's server starts only after `amp mcp approve NAME`, and again after each change to it.",
        "`amp.mcpPermissions` and an account's MCP registry can block any server.",
    ])
    .limits(&[
        "A turn needs an account, so hooks follow its plugin documentation and were not seen in one.",
        "It has no event for the end of a session, and under `amp -x` it may skip prompt and Stop hooks unless given `--plugin-ready-timeout`.",
"Its tools are chosen by its service, so the list that hooks know may be incomplete.",
]);

// A `url` is tried as streamable HTTP and then as SSE.
const MCP: Mcp = Mcp::STANDARD
    .key(&["amp.mcpServers"])
    .http_type(None)
    .sse_type(None)
    .expands(&[Field::Command, Field::Args, Field::Env, Field::Url, Field::Headers])
    .their_keys(&["includeTools", "excludeTools"]);

/// The user's settings, then the project's. A `.json` hides the `.jsonc` beside it, so the one that exists is taken.
fn settings(cx: &Context<'_>) -> [Location; 2] {
    let commented = USER.at("settings.jsonc");
    let is_usual = cx.host.var("AMP_SETTINGS_FILE").is_some() || cx.exists(&SETTINGS.at("")) || !cx.exists(&commented);
    let project = cx.first_existing(&Root::PROJECT.at(".amp"), &["settings.json", "settings.jsonc"], "settings.json");
    [if is_usual { SETTINGS.at("") } else { commented }, project]
}

fn skills(cx: &Context<'_>) -> Places {
    let home = |path| Root::HOME.at(path).note("not moved by XDG_CONFIG_HOME");
    let (own, shared) = (home(".config/amp/skills"), [home(".config/agents/skills"), Root::HOME.at(".agents/skills")]);
    let claude =
        cx.either(Root::HOME.at(".claude/skills"), ".claude/skills").note("Claude Code's, which it reads natively");
    let is_read = |place: &Location| gates::skill_switch(cx, &place.resolve(cx)).is_none();
    let places = if cx.is_project() {
        Places::new(Root::PROJECT.at(".agents/skills"))
            .also([claude])
            .above(shared.into_iter().filter(is_read))
            .above([own])
    } else {
        let shared: Vec<_> = shared.into_iter().filter(is_read).collect();
        Places::new(own).also(shared.clone()).also(Some(claude).filter(is_read)).above(shared)
    };
    places.unique_names()
}

struct Amp;

impl Backend for Amp {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let [user, project] = settings(cx);
        let ours = Config::new(if cx.is_project() { project.clone() } else { user.clone() }, Json::JSONC);
        let bridge = cx.either(USER.at(""), ".amp").join(format!("plugins/{}.ts", cx.plugin.name));
        let file = |name| cx.either(USER.at(name), name);
        let fallbacks = ["Agents.md", "agents.md", "AGENT.md", "Agent.md", "agent.md", "CLAUDE.md"]
            .map(|name| file(name).note("only a folder's first instructions file is read"));
        let instructions = Places::new(file("AGENTS.md"))
            .also((!cx.is_project()).then(|| Root::HOME.at(".config/AGENTS.md")))
            .first_of([file("AGENTS.md")])
            .first_of(fallbacks);
        Ok(Layout::new()
            .mcp(Servers::new(ours, MCP).layers([user, project, MANAGED.at("managed-settings.json")]))
            .hooks(Hooks::Bridge(bridge.evidence(Evidence::Docs), include_str!("plugin.js")))
            .commands_as_skills()
            .skills(skills(cx))
            .instructions_block(instructions)
            .without(Surface::Subagents, "only a TypeScript plugin can define a subagent")
            .without(Surface::StatusLine, "it runs no status line command"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let files = [
            SETTINGS.at("").note("under ~/.config on macOS and Windows too; it also holds approvals of servers"),
            USER.at("settings.jsonc").note("read only while settings.json is absent"),
            Root::PROJECT.at(".amp/settings.json").note("only the nearest one up to the git root is read"),
            MANAGED.at("managed-settings.json"),
        ];
        let data =
            (Category::Sessions, Root::HOME.at(".local/share/amp/").note("local state; threads live in its service"));
        files.into_iter().map(|file| (Category::Config, file.evidence(Evidence::Ran))).chain([data]).collect()
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        match piece.surface {
            Surface::Mcp => gates::approval(cx, piece).into_iter().chain(gates::permissions(cx)).collect(),
            Surface::Skills | Surface::Commands => gates::skill_switch(cx, piece.path).into_iter().collect(),
            _ => Vec::new(),
        }
    }
}

register!(Amp);
