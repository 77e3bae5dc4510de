//! Qwen Code. It began as a fork of Gemini CLI, but its hooks, remote servers and gates are its own.

mod gates;
mod hooks;

use std::path::PathBuf;

use tackroom_core::{family::gemini, prelude::*};

const HOME: Root = Root::new("~/.qwen").moved_by(&[Override::var("QWEN_HOME").by(Some(moved_home))]);
const SYSTEM: Root = Root::each(
    "/etc/qwen-code/settings.json",
    "/Library/Application Support/QwenCode/settings.json",
    "%PROGRAMDATA%/qwen-code/settings.json",
)
.moved_by(&[Override::var("QWEN_CODE_SYSTEM_SETTINGS_PATH")]);

static INFO: Info = Info::new("qwen-code", "Qwen Code")
    .aliases(&["qwen"])
    .evidence(Evidence::Ran)
    .checked(Some("0.24.4"))
    .binaries(&["qwen"])
    .markers(&[HOME.marker("")])
    .package(Some("@qwen-code/qwen-code"))
    .env_signals(&["QWEN_CODE", "QWEN_CODE_SESSION_ID"])
    .project_markers(&[".qwen", "QWEN.md"])
    .roots(&[HOME, SYSTEM])
    .protocol(Some(&hooks::PROTOCOL))
    .skills(
        Skills::STANDARD
            .keys(&["disable-model-invocation", "user-invocable", "argument-hint", "paths"])
            .shown_to_hooks(true),
    )
    .gates(&[
        "A project's MCP server needs `qwen mcp approve`, and again when its entry or a variable in it changes.",
        "With folder trust on, an untrusted folder holds back all MCP servers, and its own hooks and instructions.",
    ])
    .limits(&[
        "A project's pieces load only in a session that starts in the project's root.",
        "It drops a subagent whose prompt is shorter than ten characters.",
        "SessionEnd does not fire under `-p`.",
    ]);

// `url` means SSE, whatever `type` says.
const MCP: Mcp = Mcp::STANDARD
    .http_type(None)
    .sse_type(None)
    .url_key("httpUrl")
    .sse_url_key(Some("url"))
    .cwd(true)
    .expands(Field::ALL)
    .expands_bare(true)
    .their_keys(&["trust", "timeout", "includeTools", "excludeTools"]);

// Its model can start a command too.
const COMMANDS: Commands = gemini::COMMANDS.keys(&["description", "argument-hint", "disable-model-invocation"]);

const SUBAGENTS: Subagents = Subagents::STANDARD
    .keys(&["color", "maxTurns", "background"])
    .tool_list(ToolList::List("tools"))
    .tools(hooks::TOOLS)
    .denied_key(Some("disallowedTools"))
    .mcp_tool(Some("mcp__{server}__{tool}"))
    .has_inputs(true)
    .reserved(&["general-purpose", "explore"]);

struct QwenCode;

impl Backend for QwenCode {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".qwen");
        // It adds `$version` just by starting.
        let settings = Config::new(root.join("settings.json"), Json::COMMENTS.bom(true)).stamps(&["$version"]);
        let [user, project, system] = settings_files();
        let in_project = |rest| (!cx.is_project()).then(|| Root::PROJECT.at(".qwen").join(rest));
        let places = |rest| Places::new(root.join(rest)).above(in_project(rest)).unique_names();
        let rule = Places::new(root.join(format!("rules/{}.md", cx.plugin.name)));
        let layout = Layout::new()
            .mcp(Servers::new(settings.clone(), MCP).layers([user, Root::PROJECT.at(".mcp.json"), project, system]))
            .hooks(Hooks::groups(settings.clone(), &["hooks"]))
            .commands(places("commands"), COMMANDS)
            .subagents(places("agents"), SUBAGENTS)
            .skills(places("skills").also([cx.either(Root::HOME.at(".agents/skills"), ".agents/skills")]))
            .rules(root.join("rules"), Rules::STANDARD)
            .instructions_file(rule.also(["QWEN.md", "AGENTS.md"].map(|name| cx.either(HOME.at(name), name))), "")
            .without(Surface::StatusLine, "its status line is a setting of the user's");
        Ok(if cx.is_project() { layout } else { layout.status_line(settings, &["ui", "statusLine"]) })
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let [user, project, system] = settings_files();
        let sessions = HOME.at("projects/<dash-encoded-cwd>/chats/*.jsonl");
        vec![
            (Category::Config, user),
            (Category::Config, project.note("read only from the exact working folder")),
            (Category::Config, system.evidence(Evidence::Source)),
            (Category::Config, HOME.at("extensions/")),
            (Category::Sessions, sessions.note("the folder's name is derived from the working folder")),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        gates::of(cx, piece)
    }
}

fn settings_files() -> [Location; 3] {
    [HOME.at("settings.json"), Root::PROJECT.at(".qwen/settings.json"), SYSTEM.at("")]
}

/// Without the variable, it looks for it in two `.env` files.
fn moved_home(cx: &Context<'_>, value: Option<&str>) -> Option<PathBuf> {
    let in_file = |name| {
        let text = cx.disk.text(&Root::HOME.at(name).resolve(cx))?;
        let mut settings = text.lines().filter_map(|line| line.trim().trim_start_matches("export ").split_once('='));
        let value = settings.rfind(|(key, _)| key.trim() == "QWEN_HOME")?.1.trim();
        let mut bare = value.strip_prefix(['"', '\'']).map_or(value.split("#"), |rest| rest.split(&value[..1]));
        bare.next().map(str::trim).filter(|path| !path.is_empty()).map(|path| cx.host.absolute(path))
    };
    value.map(|path| cx.host.absolute(path)).or_else(|| [".qwen/.env", ".env"].into_iter().find_map(in_file))
}

register!(QwenCode);
