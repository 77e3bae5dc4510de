//! Auggie, the Augment CLI.

mod hooks;

use tackroom_core::{
    family::{entry_checks::each_server, field_types::mistyped},
    prelude::*,
};

const HOME: Root = Root::new("~/.augment");
const SYSTEM: Root = Root::each("/etc/augment", "/etc/augment", "%PROGRAMDATA%/augment");

static INFO: Info = Info::new("augment", "Auggie")
    .aliases(&["auggie"])
    .evidence(Evidence::Ran)
    .checked(Some("0.36.0"))
    .binaries(&["auggie"])
    .markers(&[HOME.marker("")])
    .package(Some("@augmentcode/auggie"))
    .env_signals(&["AUGMENT_AGENT", "AUGMENT_HOOK_EVENT"])
    .project_markers(&[".augment", ".augment-guidelines"])
    .protocol(Some(&hooks::PROTOCOL))
    .limits(&[
        "Hooks and subagents follow its source: a turn needs an account.",
        "Remote servers cannot refer to variables: a header was seen to carry the reference as text.",
        "A UserPromptSubmit hook can neither block nor add context.",
        "When a command is given arguments, they also replace every `{word}` in its body.",
        "A command, skill or subagent of the user's hides the project's.",
    ]);

/// It expands `args` too, but before the shell parses them, so a value could break out of its quotes.
const MCP: Mcp = Mcp::STANDARD
    .cwd(true)
    .expands(&[Field::Env])
    .defaults(true)
    .inherits_env(false)
    .shell_joined(true)
    .their_keys(&["disabled"]);

const COMMANDS: Commands =
    Commands::STANDARD.keys(&["description", "argument-hint"]).numbering(Numbering::FromOne).nested(true);

const SUBAGENTS: Subagents =
    Subagents::STANDARD.keys(&["color"]).tool_list(ToolList::List("tools")).tools(hooks::TOOLS);

/// The settings files, lowest rank first.
fn layers() -> [Location; 4] {
    [
        HOME.at("settings.json"),
        Root::PROJECT.at(".augment/settings.json").note("read at the git root alone"),
        Root::PROJECT.at(".augment/settings.local.json").note("personal, not committed"),
        SYSTEM.at("settings.json").note("managed, and outranks all others"),
    ]
}

/// One wrongly typed field loses every server of the file.
fn fault(entry: &Value) -> Option<&'static str> {
    mistyped(entry, |item| !item.is_object() && !item.is_array())
}

struct Augment;

impl Backend for Augment {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".augment");
        let settings = Config::new(root.join("settings.json"), Json::JSONC);
        let servers = settings.clone().valid_if(&["mcpServers"], |servers| each_server(servers, fault));
        // The first of a name wins, and the user's own folder is searched first.
        let own = |kind| Places::new(root.join(kind)).unique_names().above(cx.is_project().then(|| HOME.at(kind)));
        let shared = |kind| [".claude", ".agents"].map(|folder| cx.either(Root::HOME.at(folder), folder).join(kind));
        let memories = ["AGENTS.md", "CLAUDE.md", ".augment-guidelines"].map(|file| Root::PROJECT.at(file));
        let rules = Places::new(root.join(format!("rules/{}.md", cx.plugin.name)))
            .also(memories.into_iter().filter(|_| cx.is_project()));
        Ok(Layout::new()
            .mcp(Servers::new(servers, MCP).layers(layers()))
            .hooks(Hooks::groups(settings, &["hooks"]))
            .commands(own("commands").maybe(shared("commands")), COMMANDS)
            .subagents(own("agents").maybe(shared("agents")), SUBAGENTS)
            .skills(own("skills").also(shared("skills")))
            .instructions_file(rules, "")
            .without(Surface::StatusLine, "it has no status line"))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let others = [
            (Category::Config, HOME.at("feature-config.json").note("switches skills, commands and subagents off")),
            (Category::Sessions, HOME.at("sessions/").evidence(Evidence::Source)),
        ];
        layers().map(|file| (Category::Config, file)).into_iter().chain(others).collect()
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        let (key, files): (_, &[_]) = match piece.surface {
            Surface::Hooks => return hooks::voided_list(cx, piece).into_iter().collect(),
            Surface::Commands => ("commandModes", &["feature-config.json"]),
            Surface::Subagents => ("subagentModes", &["feature-config.json"]),
            Surface::Skills => ("skillModes", &["feature-config.json", "disabled-skills.json"]),
            _ => return Vec::new(),
        };
        let decider = files.iter().map(|file| HOME.at(*file)).find(|file| cx.read(file)[key].is_object());
        let off = decider.filter(|file| cx.read(file)[key][piece.name] == "disabled");
        off.map(|file| Gate::off(&format!("{key}.{}", piece.name), file.resolve(cx))).into_iter().collect()
    }
}

register!(Augment);
