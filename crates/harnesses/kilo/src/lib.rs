//! Kilo Code CLI, a fork of OpenCode.

use tackroom_core::{
    family::opencode::{self, Names, config, without_text},
    prelude::*,
};

const USER: Root = Root::new("~/.config/kilo").moved_by(&[Override::var("XDG_CONFIG_HOME").then("kilo")]);
const DATA: Root = Root::new("~/.local/share/kilo").moved_by(&[Override::var("XDG_DATA_HOME").then("kilo")]);
const MANAGED: Root = Root::each("/etc/kilo", "/Library/Application Support/kilo", "%PROGRAMDATA%/kilo");

static INFO: Info = Info::new("kilo", "Kilo Code CLI")
    .aliases(&["kilocode", "kilo-code"])
    .evidence(Evidence::Ran)
    .checked(Some("7.7.7"))
    .binaries(&["kilo", "kilocode"])
    .markers(&[USER.marker("")])
    .package(Some("@kilocode/cli"))
    .env_signals(&["KILO", "KILO_PID"])
    .borrowed_signals(&["OPENCODE"])
    .project_markers(&[".kilo", ".kilocode", "kilo.json", "kilo.jsonc"])
    .roots(&[USER, DATA])
    .protocol(Some(&opencode::PROTOCOL))
    .skills(opencode::SKILLS)
    .gates(&[
        "KILO_CONFIG, KILO_CONFIG_DIR and KILO_CONFIG_CONTENT move nothing: each adds a layer that can outrank a server.",
        "KILO_PURE switches hooks off, and KILO_DISABLE_PROJECT_CONFIG a project's pieces.",
    ])
    .limits(&[
        "Before its first start, servers go to `~/.kilo/kilo.json`, which outranks a project's files: a config in its usual folder would make it stop asking before shell commands.",
        "A project's config cannot refer to variables, so a remote server that needs one works at user scope only.",
        "A hook that would ask the user blocks the call, and a Stop hook cannot keep `kilo run` going.",
        "A subagent that is limited to some tools may still use the user's custom ones.",
        "The editor extensions were not checked.",
    ]);

const NAMES: Names = Names {
    prefix: "KILO",
    agents: &[
        "code",
        "build",
        "plan",
        "ask",
        "debug",
        "orchestrator",
        "general",
        "explore",
        "title",
        "summary",
        "compaction",
    ],
    foreign_skills: &[
        (".agents/skills", &["DISABLE_EXTERNAL_SKILLS"]),
        (".claude/skills", &["DISABLE_EXTERNAL_SKILLS", "DISABLE_CLAUDE_CODE", "DISABLE_CLAUDE_CODE_SKILLS"]),
    ],
};

/// One `{env:…}` in a project's file makes Kilo drop that file, the user's own entries with it.
const PROJECT_MCP: Mcp = opencode::MCP.expands(&[]).finish(Some(|_, entry| {
    without_text(entry, "{env:", "`{env:…}` would make it drop the project's config")?;
    without_text(entry, "{file:", "it would take `{file:…}` for a reference to a file")
}));

/// Every config file, lowest rank first.
fn stack(cx: &Context<'_>) -> Vec<Location> {
    let plain = ["kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"];
    let mut files = vec![USER.at("config.json")];
    files.extend(plain.map(|name| USER.at(name)));
    files.extend(cx.host.var("KILO_CONFIG").map(|_| Root::new("%KILO_CONFIG%").at("")));
    files.extend(plain.map(|name| Root::PROJECT.at(name)));
    let dotted = [Root::PROJECT, Root::HOME].into_iter().flat_map(|root| [root.at(".kilocode"), root.at(".kilo")]);
    let added = cx.host.var("KILO_CONFIG_DIR").map(|_| Root::new("%KILO_CONFIG_DIR%").at(""));
    for folder in dotted.chain(added).chain([MANAGED.at("")]) {
        // In these folders `.json` beats `.jsonc`. The rare names count only where they exist, to keep the registry short.
        let all = ["kilo.jsonc", "kilo.json", "opencode.jsonc", "opencode.json"].map(|name| folder.join(name));
        files.extend(all.into_iter().filter(|file| file.rest.ends_with(".kilo/kilo.json") || cx.exists(file)));
    }
    files
}

/// At its first start Kilo takes any config in its usual folder for an old user's, and adds `"bash": "allow"` to it.
/// The file in `~/.kilo` is safe from that, and servers that went there stay there.
fn server_file(cx: &Context<'_>) -> Location {
    let dotted =
        cx.first_existing(&cx.either(Root::HOME.at(".kilo"), ".kilo"), &["kilo.json", "kilo.jsonc"], "kilo.json");
    if cx.is_project() || !cx.exists(&USER.at(".bash-permission-migrated")) || cx.read(&dotted)["mcp"].is_object() {
        return dotted;
    }
    cx.first_existing(&USER.at(""), &["kilo.jsonc", "kilo.json"], "kilo.json")
}

struct Kilo;

impl Backend for Kilo {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let base = cx.either(Root::HOME.at(""), "");
        let mut skills = vec![base.join(".kilocode/skills")];
        skills.extend((!cx.is_project()).then(|| base.join(".kilo/skills")));
        let agents_file = cx.either(USER.at("AGENTS.md"), "AGENTS.md");
        let fallback =
            cx.either(Root::HOME.at(".claude/CLAUDE.md"), "CLAUDE.md").note("read only without an AGENTS.md");
        // `rules/` is not read in the usual user folder.
        let rules = Places::new(base.join(format!(".kilo/rules/{}.md", cx.plugin.name)));
        let dialect = if cx.is_project() { PROJECT_MCP } else { opencode::MCP };
        Ok(NAMES
            .layout(cx, &cx.either(USER.at(""), ".kilo"), skills)
            .mcp(Servers::new(config(server_file(cx)), dialect).layers(stack(cx)))
            .instructions_file(
                rules.also([agents_file.clone()]).maybe([fallback.clone()]).first_of([agents_file, fallback]),
                "",
            ))
    }

    fn own_ignores(&self) -> Option<(&'static str, &'static [&'static str])> {
        Some((".kilo", opencode::INSTALLED))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let user = ["kilo.jsonc", "kilo.json", "config.json", "opencode.jsonc", "opencode.json"]
            .map(|name| USER.at(name).note("merged with the other config files of this folder"));
        let project =
            ["kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc", ".kilo/kilo.json", ".kilo/kilo.jsonc"];
        let others = [
            (Category::Config, Root::HOME.at(".kilo/kilo.json").note("outranks a project's files")),
            (Category::Config, MANAGED.at("kilo.json").evidence(Evidence::Source)),
            (Category::Mcp, Root::PROJECT.at(".kilo/mcp.json").note("the old format, with the key `mcpServers`")),
            (Category::Sessions, DATA.at("kilo.db").note("SQLite")),
        ];
        let configs = user.into_iter().chain(project.map(|name| Root::PROJECT.at(name)));
        configs.map(|file| (Category::Config, file)).chain(others).collect()
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        NAMES.gates(cx, piece, stack)
    }
}

register!(Kilo);
