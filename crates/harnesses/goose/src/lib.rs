//! goose. Its CLI and its desktop app share these files.

mod gates;
mod hooks;

use tackroom_core::prelude::*;

const UNIX: &[Platform] = &[Platform::Linux, Platform::Darwin];
const PATH_ROOT: Override = Override::var("GOOSE_PATH_ROOT").absolute_only(true);
const CONFIG: Root = Root::each("~/.config/goose", "~/.config/goose", "%APPDATA%/Block/goose/config")
    .moved_by(&[PATH_ROOT.then("config"), Override::var("XDG_CONFIG_HOME").then("goose").on(UNIX).absolute_only(true)]);
const DATA: Root = Root::each("~/.local/share/goose", "~/.local/share/goose", "%APPDATA%/Block/goose/data")
    .moved_by(&[PATH_ROOT.then("data"), Override::var("XDG_DATA_HOME").then("goose").on(UNIX).absolute_only(true)]);
const AGENTS: Root = Root::new("~/.agents").moved_by(&[PATH_ROOT.then(".agents")]);
/// The plugin settings ignore both XDG and the platform.
const SETTINGS: Root = Root::new("~/.config/goose").moved_by(&[PATH_ROOT.then(".config/goose")]);

static INFO: Info = Info::new("goose", "goose")
    .evidence(Evidence::Ran)
    .checked(Some("1.52.0"))
    .binaries(&["goose"])
    // A database migration tool has the same name.
    .binary_is_proof(false)
    .markers(&[CONFIG.marker("")])
    .surface_floors(&[(Surface::Subagents, "1.34.0")])
    .env_signals(&["GOOSE_TERMINAL", "AGENT=goose", "AGENT_SESSION_ID"])
    .project_markers(&[".goosehints", ".goose"])
    .roots(&[CONFIG, DATA, AGENTS, SETTINGS])
    .protocol(Some(&hooks::PROTOCOL))
    .skills(Skills::STANDARD.fills_arguments(true).numbering(Numbering::FromOne).at_any_depth(true))
    .gates(&["A plugin that is switched off in `config.yaml` or listed in `disabledPlugins` stays off."])
    .limits(&[
        "Remote servers need streamable HTTP.",
        "No hook can add context, and only PreToolUse and Stop can block.",
        "No hook runs inside a subagent, and PostToolUse does not get the tool's output.",
        "Subagents lose their `tools`.",
        "It notes each plugin folder under `plugins` in `config.yaml`, and that entry outlives an uninstall.",
        "A recipe's own `extensions` replace the configured servers.",
    ]);

const MCP: Mcp = Mcp::STANDARD
    .key(&["extensions"])
    .stdio_type(Some("stdio"))
    .http_type(Some("streamable_http"))
    .sse(false)
    .command_key("cmd")
    .env_key("envs")
    .url_key("uri")
    .cwd(true)
    .expands(&[Field::Url, Field::Headers, Field::Cwd])
    .expands_bare(true)
    .pass_key(Some("env_keys"))
    .drops_env(&["PATH", "NODE_OPTIONS", "PYTHONPATH", "PYTHONHOME", "CLASSPATH", "LD_*", "DYLD_*", "TEMP", "TMP"])
    .their_keys(&["description", "timeout", "bundled", "available_tools"])
    .finish(Some(complete));

/// Adds the required keys, and the empty ones that goose would add when it rewrites the file.
fn complete(name: &str, entry: &mut Map<String, Value>) -> Result<(), &'static str> {
    let by_transport = if entry.contains_key("cmd") { ("args", json!([])) } else { ("headers", json!({})) };
    let always = [("enabled", json!(true)), ("name", json!(name)), ("envs", json!({})), ("env_keys", json!([]))];
    for (key, value) in always.into_iter().chain([by_transport]) {
        entry.entry(key).or_insert(value);
    }
    Ok(())
}

/// Another agent's project plugin has the plain name, and goose would let that hide this folder.
fn folder_name(cx: &Context<'_>) -> String {
    format!("{}-goose", cx.plugin.name)
}

struct Goose;

impl Backend for Goose {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        if cx.is_project() {
            return Err(Skip("it has no project file for extensions"));
        }
        let plugin = AGENTS.at("plugins").join(folder_name(cx));
        let manifest =
            json!({ "name": folder_name(cx), "version": cx.plugin.version, "description": cx.plugin.description });
        let agents = Places::new(CONFIG.at("agents")).maybe([AGENTS.at("agents"), Root::HOME.at(".claude/agents")]);
        let skills = Places::new(Root::HOME.at(".agents/skills"))
            .also([CONFIG.at("skills"), Root::HOME.at(".claude/skills"), Root::HOME.at(".config/agents/skills")])
            .above([".agents/skills", ".goose/skills", ".claude/skills"].map(|folder| Root::PROJECT.at(folder)))
            .unique_names();
        let hints = Places::new(CONFIG.at(".goosehints")).also([CONFIG.at("AGENTS.md"), AGENTS.at("AGENTS.md")]);
        Ok(Layout::new()
            // A plugin's own file cannot hold a remote server.
            .mcp(Servers::new(Config::new(CONFIG.at("config.yaml"), Syntax::Yaml), MCP))
            .hooks(Hooks::File(plugin.join("hooks/hooks.json"), hooks::file))
            // With a manifest at its root, other agents would load the folder too.
            .support(&[Surface::Hooks], Support::File(plugin.join(".goose-plugin/plugin.json"), manifest))
            .commands_as_skills()
            .subagents(agents, Subagents::STANDARD)
            .skills(skills)
            .instructions_block(hints)
            .without(Surface::StatusLine, "it has no status line"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let mut paths = vec![
            (Category::Config, CONFIG.at("config.yaml").note("goose rewrites it without comments")),
            (Category::Config, AGENTS.at("plugins/")),
            (Category::Config, Root::PROJECT.at(".agents/plugins/")),
            (Category::Subagents, Root::PROJECT.at(".agents/agents/")),
            (Category::Subagents, Root::PROJECT.at(".goose/agents/")),
            (Category::Instructions, Root::PROJECT.at(".goosehints")),
            (Category::Instructions, Root::PROJECT.at("AGENTS.md")),
            (Category::Sessions, DATA.at("sessions/")),
        ];
        paths.extend(gates::plugin_settings().map(|file| (Category::Config, file.note("switches plugins on and off"))));
        paths
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        let gate = match piece.surface {
            Surface::Mcp => gates::replaced_extensions(cx),
            Surface::Hooks => gates::plugin_off(cx, &folder_name(cx)),
            Surface::Instructions => gates::unread_hints(cx, piece),
            _ => None,
        };
        gate.into_iter().collect()
    }
}

register!(Goose);
