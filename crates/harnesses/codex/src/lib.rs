//! OpenAI Codex CLI. Hooks go in `hooks.json`, where an approval outlives an update of the plugin.

mod gates;
mod holdings;
mod hooks;
mod permissions;

use tackroom_core::{family::entry_checks, prelude::*};

const HOME: Root = Root::new("~/.codex").moved_by(&[Override::var("CODEX_HOME")]);
const SYSTEM: Root = Root::new("/etc/codex").win32(None);

static INFO: Info = Info::new("codex", "Codex CLI")
    .aliases(&["codex-cli", "openai-codex"])
    .evidence(Evidence::Ran)
    .checked(Some("0.177.3"))
    .binaries(&["codex"])
    .markers(&[HOME.marker("")])
    .package(Some("@openai/codex"))
    .env_signals(&["CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI=1"])
    .project_markers(&[".codex"])
    .roots(&[HOME])
    .protocol(Some(&hooks::PROTOCOL))
    .skills(Skills::STANDARD.prefix("$").at_any_depth(true).shown_to_hooks(true))
    .gates(&[
        "Each hook is inert until it is approved under `/hooks`, at user scope too.",
        "A project's MCP servers, hooks and subagents load once the project is trusted.",
    ])
    .limits(&[
        "It has no SSE, and takes a variable in a header only as the whole value or as a bearer token.",
        "A command is a skill, typed as `$name`. Its arguments stay in that line, and the skill refers to them in words.",
        "Approvals go by position: after an uninstall, hooks that came behind ours need approval again.",
        "It reads the first 32 KiB of a project's `AGENTS.md`, unless `project_doc_max_bytes` says more.",
        "SessionEnd hooks get three seconds.",
    ]);

const MCP: Mcp = Mcp::STANDARD
    .key(&["mcp_servers"])
    .http_type(None)
    .sse(false)
    .headers_key(&["http_headers"])
    .cwd(true)
    .inherits_env(false)
    .pass_key(Some("env_vars"))
    .bearer_key(Some("bearer_token_env_var"))
    .header_vars_key(Some("env_http_headers"))
    .their_keys(&["startup_timeout_sec", "tool_timeout_sec", "enabled_tools", "disabled_tools", "tools"])
    .layering(Layering::MergesKeys)
    .finish(Some(|name, _| {
        let fits = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:@/.".contains(c));
        if fits { Ok(()) } else { Err("it allows only letters, digits and `-_:@/.` in a server's name") }
    }));

// An unknown key drops the subagent, so none of the plugin format's is passed on.
const SUBAGENTS: Subagents = Subagents::STANDARD
    .form(SubagentForm::Toml("developer_instructions"))
    .suffix(".toml")
    .named_to_hooks(true)
    .reserved(&["default", "explorer", "worker"])
    .finish(Some(|facts, keys| keys.extend(facts.read_only.then(|| ("sandbox_mode".into(), json!("read-only"))))));

struct Codex;

impl Backend for Codex {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".codex");
        let config = Config::new(root.join("config.toml"), Syntax::Toml)
            .valid_if(MCP.key, |servers| entry_checks::each_server(servers, server_fault));
        let hooks = Config::new(root.join("hooks.json"), Json::STRICT).valid_if(&[], hooks::loads);
        let skills = HOME.at("skills").note("deprecated in favour of ~/.agents/skills/, but it still loads");
        let shared_skills = cx.either(Root::HOME.at(".agents/skills"), ".agents/skills");
        let beside_instructions = |name| cx.either(HOME.at(name), name);
        let overriding = beside_instructions("AGENTS.override.md").note("hides the AGENTS.md beside it");
        Ok(Layout::new()
            .mcp(Servers::new(config, MCP).layers([HOME.at("config.toml"), Root::PROJECT.at(".codex/config.toml")]))
            .hooks(Hooks::ByEvent(vec![(hooks, &["hooks"])], hooks::group))
            .permissions(Permissions::File(root.join(format!("rules/{}.rules", cx.plugin.name)), permissions::line))
            .commands_as_skills()
            // It ignores `disable-model-invocation`.
            .command_skill_files(&[("agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")])
            .subagents(Places::new(root.join("agents")).unique_names(), SUBAGENTS)
            .skills(Places::new(cx.either(skills, ".codex/skills")).also([shared_skills]))
            .instructions_block(Places::new(beside_instructions("AGENTS.md")).above([overriding]))
            .without(Surface::StatusLine, "its status line shows only built-in items"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        vec![
            (Category::Config, HOME.at("config.toml").note("also holds project trust and hook approvals")),
            (Category::Config, Root::PROJECT.at(".codex/config.toml").note("read once the project is trusted")),
            (Category::Config, SYSTEM.at("config.toml").evidence(Evidence::Source)),
            (Category::Config, SYSTEM.at("requirements.toml").evidence(Evidence::Source)),
            (Category::Config, SYSTEM.at("managed_config.toml").evidence(Evidence::Source)),
            (Category::Config, HOME.at("plugins/cache/")),
            (Category::Sessions, HOME.at("sessions/").note("`YYYY/MM/DD/rollout-*.jsonl` below it")),
            (Category::Sessions, HOME.at("history.jsonl").note("prompts only").evidence(Evidence::Reported)),
        ]
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        gates::of(cx, piece)
    }

    fn holdings(&self, cx: &Context<'_>) -> Holdings {
        holdings::of(cx)
    }
}

/// One such entry keeps it from starting.
fn server_fault(entry: &Value) -> Option<&'static str> {
    let mixed = entry["url"].is_string() && ["command", "args", "env"].iter().any(|key| !entry[key].is_null());
    mixed.then_some("has `command`, `args` or `env` beside `url`").or_else(|| entry_checks::lacks_target(entry))
}

register!(Codex);
