//! Charm's Crush.

mod hooks;

use tackroom_core::prelude::*;

const XDG: Root = Root::new("~/.config").moved_by(&[Override::var("XDG_CONFIG_HOME")]);
/// `CRUSH_GLOBAL_CONFIG` moves the config and `CRUSH.md`, but neither skills nor commands.
const CONFIG: Root = Root::new("~/.config/crush")
    .moved_by(&[Override::var("CRUSH_GLOBAL_CONFIG"), Override::var("XDG_CONFIG_HOME").then("crush")]);
const DATA: Root = Root::each("~/.local/share/crush", "~/.local/share/crush", "%LOCALAPPDATA%/crush")
    .moved_by(&[Override::var("CRUSH_GLOBAL_DATA"), Override::var("XDG_DATA_HOME").then("crush")]);
const SKILLS: Root = Root::new("~/.config/crush/skills")
    .moved_by(&[Override::var("CRUSH_SKILLS_DIR"), Override::var("XDG_CONFIG_HOME").then("crush/skills")]);
const SYSTEM: Root = Root::new("/etc/crush").win32(None);

static INFO: Info = Info::new("crush", "Crush")
    .evidence(Evidence::Source)
    .checked(Some("0.90.0"))
    .binaries(&["crush"])
    .markers(&[CONFIG.marker(""), DATA.marker("")])
    .package(Some("@charmland/crush"))
    .surface_floors(&[(Surface::Hooks, "0.63.0")])
    .user_floors(&[(Surface::Instructions, "0.77.0")])
    .env_signals(&["CRUSH=1", "AGENT=crush", "AI_AGENT=crush"])
    .project_markers(&["crush.json", ".crush.json", "crushrc", ".crushrc", ".crush", "CRUSH.md"])
    .roots(&[XDG, CONFIG, DATA, SKILLS])
    .protocol(Some(&hooks::PROTOCOL))
    .limits(&[
        "PreToolUse is its only event. SessionStart hooks run with the first tool call.",
        "Two servers of one name are merged and their arguments joined, so a server can be at one scope only.",
        "What a `crushrc` script defines cannot be read.",
        "In a command, every `$UPPER_CASE` word is an argument that the user is asked for.",
        "It has git ignore `.crush/`, so project commands are committed only with `git add -f`.",
        "0.46.1 reads no skills from a project, and expands no variable in a server's arguments.",
        "No hook runs for a subagent's tool calls.",
    ]);

/// It runs `$(…)` in every field that it expands.
const MCP: Mcp = Mcp::STANDARD
    .key(&["mcp"])
    .stdio_type(Some("stdio"))
    .expands(&[Field::Command, Field::Args, Field::Env, Field::Url, Field::Headers])
    .expands_bare(true)
    .their_keys(&["disabled", "disabled_tools", "timeout"])
    .layering(Layering::JoinsLists);

const COMMANDS: Commands = Commands::STANDARD.form(CommandForm::Plain).keys(&[]).nested(true);

/// The JSON configs, lowest rank first.
fn layers() -> [Location; 6] {
    [
        SYSTEM.at("crush.json"),
        CONFIG.at("crush.json"),
        DATA.at("crush.json").note("Crush's own state, merged over the user's config"),
        Root::PROJECT.at("crush.json"),
        Root::PROJECT.at(".crush.json"),
        Root::PROJECT.at(".crush/crush.json").note("Crush's own state, merged over all others"),
    ]
}

fn skills(cx: &Context<'_>) -> Places {
    if cx.is_project() {
        // `.crush/skills` would be narrower, but Crush has git ignore it.
        let others = [".claude/skills", ".cursor/skills", ".crush/skills"];
        return Places::new(Root::PROJECT.at(".agents/skills")).also(others.map(|folder| Root::PROJECT.at(folder)));
    }
    let own = Places::new(SKILLS.at(""));
    if cx.host.var("CRUSH_SKILLS_DIR").is_some() {
        return own;
    }
    let newer = [".agents/skills", ".claude/skills"].map(|folder| Root::HOME.at(folder).note("not read by 0.46.1"));
    own.also([XDG.at("agents/skills")]).maybe(newer)
}

fn instructions(cx: &Context<'_>) -> Places {
    if !cx.is_project() {
        return Places::new(CONFIG.at("CRUSH.md")).also([XDG.at("AGENTS.md")]);
    }
    let rule = format!(".cursor/rules/{}.mdc", cx.plugin.name);
    let others = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules", &rule, ".github/copilot-instructions.md"];
    Places::new(Root::PROJECT.at("CRUSH.md")).also(others.map(|file| Root::PROJECT.at(file)))
}

struct Crush;

impl Backend for Crush {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let config = Config::new(cx.either(CONFIG.at("crush.json"), "crush.json"), Json::STRICT);
        Ok(Layout::new()
            .mcp(Servers::new(config.clone(), MCP).layers(layers()))
            .hooks(Hooks::ByEvent(vec![(config, &["hooks"])], hooks::entry))
            .commands(cx.either(XDG.at("crush/commands"), ".crush/commands"), COMMANDS)
            .skills(skills(cx))
            .instructions_block(instructions(cx))
            .without(Surface::Subagents, "it has no custom subagents")
            .without(Surface::StatusLine, "it has no status line"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let scripts = [CONFIG.at("crushrc"), Root::PROJECT.at("crushrc"), Root::PROJECT.at(".crushrc")];
        let configs = layers().into_iter().chain(scripts.map(|script| script.note("a Bash script, since 0.88.0")));
        let others = [
            (Category::Commands, Root::HOME.at(".crush/commands/")),
            (Category::Sessions, Root::PROJECT.at(".crush/crush.db").note("sessions are kept in each project")),
        ];
        configs.map(|config| (Category::Config, config)).chain(others).collect()
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        if piece.surface != Surface::Instructions || cx.is_project() {
            return Vec::new();
        }
        // The lists of all layers are joined, and together they replace the default files.
        let (mut setter, mut is_listed) = (None, false);
        for layer in layers() {
            for entry in cx.read(&layer)["options"]["global_context_paths"].as_array().into_iter().flatten() {
                is_listed |= entry.as_str().is_some_and(|entry| piece.path.starts_with(cx.host.absolute(entry)));
                setter = Some(layer.resolve(cx));
            }
        }
        setter.filter(|_| !is_listed).map(|file| Gate::off("options.global_context_paths", file)).into_iter().collect()
    }
}

register!(Crush);
