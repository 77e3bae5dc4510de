//! GitHub Copilot CLI. It gets loose files, which the editors read too: a plugin folder would load twice.

use tackroom_core::{
    family::{copilot, layered_settings::Settings, trust_store},
    prelude::*,
};

const HOME: Root = Root::new("~/.copilot").moved_by(&[Override::var("COPILOT_HOME").empty(Empty::Disputed)]);

static INFO: Info = Info::new("copilot-cli", "GitHub Copilot CLI")
    .aliases(&["copilot", "github-copilot"])
    .evidence(Evidence::Ran)
    .checked(Some("1.0.102"))
    .binaries(&["copilot"])
    .package(Some("@github/copilot"))
    .floor(Some("1.0.71"))
    .env_signals(&["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID", "COPILOT_CLI_BINARY_VERSION"])
    .project_markers(&[".github/copilot"])
    .roots(&[HOME])
    .protocol(Some(&copilot::PROTOCOL))
    .skills(SKILLS)
    .gates(&["A project's hooks and MCP servers load once the folder is trusted."])
    .limits(&[
        "The keys of its tools `write_bash`, `write_powershell` and `str_replace_editor` were not checked.",
        "A command is a skill, and is not expanded under `-p`.",
        "A hook cannot refuse a prompt.",
        "1.0.71 does not send a path rule. It lists the rule's file and paths, for the model to read.",
        "It does not read `.github/mcp.json` once the project has a `.mcp.json`; run `update` after adding one.",
    ]);

const MCP: Mcp = Mcp::STANDARD.expands(Field::ALL).defaults(true).inherits_env(false).their_keys(&["tools", "timeout"]);

const SKILLS: Skills = Skills::STANDARD
    .keys(&["disable-model-invocation", "user-invocable", "argument-hint"])
    .fills_arguments(true)
    .numbering(Numbering::FromZero)
    .at_any_depth(true)
    .shown_to_hooks(true)
    .invocation(Some(invoked_skill));

/// A hook gets the skill's text in an element, with the arguments at its end if no placeholder took them.
fn invoked_skill(prompt: &str) -> Option<(&str, &str)> {
    let (_, element) = prompt.strip_prefix("The user explicitly invoked")?.split_once("<skill-context name=\"")?;
    let (name, rest) = element.split_once('"')?;
    let (text, _) = rest.rsplit_once("</skill-context>")?;
    let arguments = text.rsplit_once("\nARGUMENTS: ").map_or("", |(_, arguments)| arguments);
    Some((name, arguments))
}

struct CopilotCli;

impl Backend for CopilotCli {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".github");
        let user_servers = HOME.at("mcp-config.json");
        // Creating `.mcp.json` would hide the other file, and several harnesses would read it.
        let project_servers = cx.first_existing(&Root::PROJECT.at(""), &[".mcp.json"], ".github/mcp.json");
        let (layout, servers) = if cx.is_project() {
            let rule = format!(".claude/rules/{}.md", cx.plugin.name);
            let files = [".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", &rule];
            let instructions = files.map(|file| Root::PROJECT.at(file)).into();
            let layout = copilot::prompts(cx, &root, copilot::project_skills(".claude/skills"), instructions);
            (layout.without(Surface::StatusLine, "its status line is a setting of the user's"), &project_servers)
        } else {
            // With `COPILOT_HOME` set, it no longer reads the shared folder.
            let skills = Vec::from_iter(HOME.moved(cx).is_none().then(|| Root::HOME.at(".agents/skills")));
            let layout = copilot::prompts(cx, &root, skills, vec![HOME.at("copilot-instructions.md")]);
            let settings = Config::new(HOME.at("settings.json"), Json::JSONC.bom(true));
            (layout.status_line(settings, &["statusLine"]), &user_servers)
        };
        // VS Code reads these files too, and takes no `cwd` from a project's.
        let servers = Servers::new(Config::new(servers.clone(), Json::STRICT), MCP.cwd(!cx.is_project()));
        Ok(layout.mcp(servers.layers([user_servers, project_servers])).hooks(copilot::hooks(cx, &root)))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let project = |rest| Root::PROJECT.at(rest);
        vec![
            (Category::Config, HOME.at("settings.json")),
            (Category::Config, HOME.at("config.json").note("its own state, folder trust included; no settings")),
            (Category::Config, project(".github/copilot/settings.json")),
            (Category::Config, project(".github/copilot/settings.local.json").evidence(Evidence::Docs)),
            (Category::Mcp, project(".mcp.json")),
            (Category::Mcp, project(".github/mcp.json").note("read only while the project has no .mcp.json")),
            (Category::Hooks, project(".claude/settings.json").note("Claude Code's file, which it reads natively")),
            (Category::Commands, project(".claude/commands/").note("Claude Code's folder, loaded as skills")),
            (Category::Subagents, project(".claude/agents/").note("Claude Code's folder, which it reads natively")),
            (Category::Sessions, HOME.at("session-state/<session-id>/events.jsonl")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        let store = HOME.at("config.json");
        let state = cx.read(&store);
        let mut folders = state["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let trusted = cx.host.var("COPILOT_ALLOW_ALL") == Some("true")
            || folders.any(|folder| trust_store::covers(cx, folder.as_ref()));
        let in_project =
            ["settings.json", "settings.local.json"].map(|name| Root::PROJECT.at(".github/copilot").join(name));
        let files = [HOME.at("settings.json")].into_iter().chain(in_project);
        let settings = Settings::read(cx, &files.map(|file| file.resolve(cx)).collect::<Vec<_>>());
        let off = match piece.surface {
            Surface::Mcp => settings.off_if_listed(&["disabledMcpServers"], piece.name),
            Surface::Hooks => settings.off_when(&["disableAllHooks"], true),
            Surface::Skills | Surface::Commands => settings.off_if_listed(&["disabledSkills"], piece.name),
            _ => None,
        };
        let held_back = cx.is_project() && !trusted && piece.is_on(&[Surface::Mcp, Surface::Hooks]);
        let fix = "start `copilot` there, trust the folder, and have it remember that";
        off.into_iter().chain(held_back.then(|| trust_store::untrusted(cx, store.resolve(cx), fix))).collect()
    }
}

register!(CopilotCli);
