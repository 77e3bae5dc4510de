//! Cursor, the editor and its CLI.

mod gates;
mod hooks;

use tackroom_core::{
    family::{entry_checks, field_types::mistyped},
    prelude::*,
};

const HOME: Root = Root::new("~/.cursor");
// These variables move the CLI's settings and its state, and nothing else.
const CLI: Root = HOME.moved_by(&[Override::var("CURSOR_CONFIG_DIR"), Override::var("XDG_CONFIG_HOME").then("cursor")]);
const DATA: Root = HOME.moved_by(&[Override::var("CURSOR_DATA_DIR")]);
const SYSTEM: Root = Root::each("/etc/cursor", "/Library/Application Support/Cursor", "%PROGRAMDATA%/Cursor");

static INFO: Info = Info::new("cursor", "Cursor")
    .aliases(&["cursor-agent", "cursor-cli"])
    .evidence(Evidence::Source)
    .checked(Some("@cursor/sdk 1.5.3"))
    .binaries(&["cursor-agent", "cursor"])
    .markers(&[HOME.marker("")])
    .env_signals(&["CURSOR_AGENT", "CURSOR_PROJECT_DIR"])
    .project_markers(&[".cursor", ".cursorrules"])
    .roots(&[CLI, DATA])
    .protocol(Some(&hooks::PROTOCOL))
    .skills(Skills::STANDARD.keys(&["disable-model-invocation"]))
    .gates(&[
        "A project's hooks need workspace trust, and each of its MCP servers an approval.",
        "Both are read from the CLI's state; the editor keeps its own, which cannot be read.",
    ])
    .limits(&[
        "What a hook tells the model at a tool call is cut to 10,000 characters.",
        "The user's instructions reach only projects below the home folder.",
        "A command has no placeholder: its arguments are appended.",
        "A hook learns the name of an MCP tool but not of its server.",
        "Only the CLI has a status line.",
        "Its SDK takes a rule and a subagent from a project, but not from the user's folder.",
        "In its SDK, a project's hooks find `tackroom` only if it is on the PATH of a login shell.",
        "It cannot apply new text for a file, so a hook that rewrites that text blocks the write.",
        "Hooks see its `Delete` tool as Write and Edit. The keys of that tool were not checked.",
    ]);

const MCP: Mcp = Mcp::STANDARD.stdio_type(Some("stdio")).cwd(true).vars(Vars::EnvBraces).expands(Field::ALL);

const COMMANDS: Commands = Commands::STANDARD.form(CommandForm::Plain).keys(&[]).arguments(None);

const SUBAGENTS: Subagents = Subagents::STANDARD
    .renames(&[("background", "is_background")])
    .finish(Some(|facts, keys| keys.extend(facts.read_only.then(|| ("readonly".into(), json!(true))))));

const RULES: Rules = Rules::STANDARD
    .suffix(".mdc")
    .key("globs")
    .form(GlobForm::Bare)
    .scoped_line(Some("alwaysApply: false"))
    .always_line(Some("alwaysApply: true"));

const THIRD_PARTY: &str = "another tool's, read natively while third-party import is on";

struct Cursor;

impl Backend for Cursor {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".cursor");
        let beside = |rest| cx.either(Root::HOME.at(rest), rest);
        let imported = |rest| beside(rest).note(THIRD_PARTY);
        let servers = Config::new(root.join("mcp.json"), Json::JSONC)
            .valid_if(MCP.key, |servers| entry_checks::each_server(servers, server_fault));
        let hooks = Config::new(root.join("hooks.json"), Json::COMMENTS.escape_slashes(true))
            .seed("version", 1)
            .valid_if(&[], hooks::loads);
        let subagents = Places::new(root.join("agents").evidence(Evidence::Docs)).maybe([imported(".claude/agents")]);
        let skills = Places::new(root.join("skills"))
            .also([beside(".agents/skills")])
            .maybe([".claude/skills", ".codex/skills", ".grok/skills"].map(imported));
        let rule = root.join(format!("rules/{}.mdc", cx.plugin.name));
        let layout = Layout::new()
            .mcp(Servers::new(servers, MCP).layers([HOME.at("mcp.json"), Root::PROJECT.at(".cursor/mcp.json")]))
            .hooks(Hooks::ByEvent(
                vec![(hooks, &["hooks"])],
                |call| json!({ "command": call.command, "timeout": call.timeout }),
            ))
            .commands(root.join("commands").evidence(Evidence::Reported), COMMANDS)
            .subagents(subagents, SUBAGENTS)
            .skills(skills);
        let header = "---\nalwaysApply: true\n---\n\n";
        Ok(if cx.is_project() {
            // The user's own rules reach only projects below the home folder, so there a hook brings path rules.
            layout
                .rules(root.join("rules"), RULES)
                .instructions_file(Places::new(rule).also([beside("AGENTS.md")]).maybe([imported("CLAUDE.md")]), header)
                .without(Surface::StatusLine, "its status line is a setting of the user's")
        } else {
            layout
                .instructions_file(rule.note("reaches only projects below the home folder"), header)
                .status_line(Config::new(CLI.at("cli-config.json"), Json::STRICT).seed("version", 1), &["statusLine"])
        })
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        vec![
            (Category::Config, CLI.at("cli-config.json").note("the CLI's settings, not the editor's")),
            (Category::Config, HOME.at("plugins/local/")),
            (Category::Hooks, SYSTEM.at("hooks.json")),
            (Category::Hooks, Root::HOME.at(".claude/settings.json").note(THIRD_PARTY)),
            (Category::Hooks, Root::PROJECT.at(".claude/settings.json").note(THIRD_PARTY)),
            (
                Category::Sessions,
                DATA.at("projects/<slug>/").note("the CLI's state; the slug is the project's path with dashes"),
            ),
        ]
    }

    fn holdings(&self, _: &Context<'_>) -> Holdings {
        let mut holdings = Holdings::default();
        holdings.configs.push(Root::HOME.at(".claude/plugins/installed_plugins.json").note(THIRD_PARTY));
        holdings
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        gates::of(cx, piece)
    }
}

/// One such entry empties the whole file.
fn server_fault(entry: &Value) -> Option<&'static str> {
    if entry.get("type").is_some_and(|kind| !matches!(kind.as_str(), Some("stdio" | "http" | "sse"))) {
        return Some("has a `type` other than stdio, http and sse");
    }
    mistyped(entry, Value::is_string)
}

register!(Cursor);
