//! oh-my-pi, a fork of Pi.

mod gates;
mod roots;

mod tools;

use roots::{AGENT, BASE, SUBAGENTS};
use tackroom_core::{
    family::{bridge, pi},
    prelude::*,
};

static PROTOCOL: Protocol = bridge::PROTOCOL
    .events(&pi::events(bridge::GUARD, "session_stop"))
    .tools(tools::ALL)
    .last_message(LastMessage::InPayload)
    .mcp_tool("mcp__{server}_{tool}");

static INFO: Info = Info::new("omp", "oh-my-pi")
    .aliases(&["oh-my-pi"])
    .evidence(Evidence::Ran)
    .checked(Some("18.2.3"))
    .binaries(&["omp"])
    .markers(&[BASE.marker("")])
    .package(Some("@oh-my-pi/pi-coding-agent"))
    .env_signals(&["OMPCODE"])
    .borrowed_signals(&["CLAUDECODE"])
    .project_markers(&[".omp"])
    .roots(&[AGENT, SUBAGENTS, BASE])
    .protocol(Some(&PROTOCOL))
    .gates(&["`disabledServers` in `mcp.json`, and `disabledExtensions` in `config.yml`, switch pieces off by name."])
    .limits(&[
        "It finds a project's servers and rules only when started in the project's root.",
        "It gives a hook 30 seconds, and 2 at the end of a session. A hook that would ask the user blocks the call.",
        "In print mode a hook cannot refuse a prompt.",
        "A value in a server's `env` that is the name of a set variable is replaced by that variable's value.",
        "With `claude` in `enabledProviders`, or with CLAUDE_CONFIG_DIR set, it may load Claude Code's copy of a plugin too.",
"Code that its `eval` tool runs passes a hook on Bash.",
]);

const MCP: Mcp = pi::MCP.expands(Field::ALL).defaults(true);

// A command's body is a template with no escape, but a helper can print the braces.
const COMMANDS: Commands = pi::COMMANDS.defuse(&[("{{", r#"{{default "" "{{"}}"#)]);

const SUBAGENT: Subagents =
    Subagents::STANDARD.tool_list(ToolList::Commas("tools")).tools(tools::OF_SUBAGENTS).reserved(&["main", "sub"]);

/// A rule file of our own, since a new `AGENTS.md` in its folder would hide the user's other instructions.
fn instructions(cx: &Context<'_>, folder: &Location) -> Places {
    let native = folder.join("AGENTS.md").note("hides every other instructions file of its level");
    let shared = cx.either(Root::HOME.at(".agents/AGENTS.md"), "AGENTS.md");
    let mut chain = vec![native.clone(), shared.clone()];
    chain.extend(cx.is_project().then(|| Root::PROJECT.at("CLAUDE.md")));
    let shared = (!cx.is_theirs(&native)).then_some(shared);
    Places::new(folder.join(format!("rules/{}.md", cx.plugin.name)))
        .also([native])
        .also(shared)
        .maybe(chain[2..].to_vec())
        .first_of(chain)
}

struct Omp;

impl Backend for Omp {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let folder = cx.either(AGENT.at(""), ".omp");
        let servers = Servers::new(Config::new(folder.join("mcp.json"), Json::STRICT), MCP)
            .layers([AGENT.at("mcp.json"), Root::PROJECT.at(".omp/mcp.json")]);
        let foreign = |path| cx.either(Root::HOME.at(path).note("read only when `enabledProviders` opts in"), path);
        let skills = Places::new(folder.join("skills"))
            .also([cx.either(Root::HOME.at(".agents/skills"), ".agents/skills")])
            .also(cx.is_project().then(|| foreign(".claude/skills")))
            .maybe((!cx.is_project()).then(|| foreign(".claude/skills")));
        let commands = Places::new(folder.join("commands")).maybe([foreign(".claude/commands")]);
        let subagents = cx.either(SUBAGENTS.at("agents").note("not moved by PI_CODING_AGENT_DIR"), ".omp/agents");
        Ok(Layout::new()
            .mcp(servers)
            .hooks(pi::hooks(cx, &folder))
            .commands(commands.unique_names(), COMMANDS)
            .subagents(Places::new(subagents).unique_names(), SUBAGENT)
            .skills(skills.unique_names())
            .instructions_file(instructions(cx, &folder), "---\nalwaysApply: true\n---\n\n")
            .without(Surface::StatusLine, "its status line only arranges built-in segments"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        vec![
            (Category::Config, AGENT.at("config.yml")),
            (Category::Config, BASE.at("plugins/installed_plugins.json")),
            (Category::Config, Root::PROJECT.at(".omp/config.yml")),
            (
                Category::Mcp,
                Root::PROJECT.at(".mcp.json").note("read with other tools' project files; omp's own entry wins"),
            ),
            (Category::Sessions, AGENT.at("sessions/<encoded-cwd>/*.jsonl").note("named after the working folder")),
            (Category::Sessions, AGENT.at("agent.db").note("SQLite; under $XDG_DATA_HOME/omp if that folder exists")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        gates::in_settings(cx, piece).into_iter().chain(gates::in_user_servers(cx, piece)).collect()
    }
}

register!(Omp);
