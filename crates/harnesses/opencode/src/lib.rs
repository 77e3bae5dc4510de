//! OpenCode.

use tackroom_core::{
    family::opencode::{self, Names, config},
    prelude::*,
};

const USER: Root = Root::new("~/.config/opencode").moved_by(&[Override::var("XDG_CONFIG_HOME").then("opencode")]);
const DATA: Root = Root::new("~/.local/share/opencode").moved_by(&[Override::var("XDG_DATA_HOME").then("opencode")]);
const MANAGED: Root = Root::each("/etc/opencode", "/Library/Application Support/opencode", "%PROGRAMDATA%/opencode");

static INFO: Info = Info::new("opencode", "OpenCode")
    .aliases(&["open-code", "opencode-ai"])
    .evidence(Evidence::Ran)
    .checked(Some("1.19.5"))
    .binaries(&["opencode"])
    .markers(&[USER.marker("")])
    .package(Some("opencode-ai"))
    .env_signals(&["OPENCODE", "OPENCODE_PID"])
    .project_markers(&[".opencode", "opencode.json", "opencode.jsonc"])
    .roots(&[USER, DATA])
    .protocol(Some(&opencode::PROTOCOL))
    .skills(opencode::SKILLS.shown_to_hooks(true))
    .gates(&[
        "OPENCODE_CONFIG, OPENCODE_CONFIG_DIR and OPENCODE_CONFIG_CONTENT move nothing: each adds a layer that can outrank a server.",
        "OPENCODE_PURE switches hooks off, and OPENCODE_DISABLE_PROJECT_CONFIG a project's pieces.",
    ])
    .limits(&[
        "With hooks installed, its next start waits for an npm install of its plugin library: over a minute when offline.",
        "A hook cannot ask the user, so a question blocks the call.",
        "A Stop hook cannot keep `opencode run` going, which exits when the turn ends.",
        "It asks before the model reads a file in tackroom's copy of a user's plugin, which lies outside the project.",
        "It runs an inline shell command that you type among a command's arguments, as it does for your own commands.",
        "A subagent's tool limit covers built-in and MCP tools, but not every custom tool.",
    ]);

const NAMES: Names = Names {
    prefix: "OPENCODE",
    agents: &["build", "plan", "general", "explore", "title", "summary", "compaction"],
    foreign_skills: &[
        (".agents/skills", &["DISABLE_EXTERNAL_SKILLS"]),
        (".claude/skills", &["DISABLE_EXTERNAL_SKILLS", "DISABLE_CLAUDE_CODE", "DISABLE_CLAUDE_CODE_SKILLS"]),
    ],
};

/// The files of one folder, the winner first.
const FILES: [&str; 2] = ["opencode.jsonc", "opencode.json"];

/// Every config file, lowest rank first.
fn stack(cx: &Context<'_>) -> Vec<Location> {
    let pair = |folder: Location| FILES.iter().rev().map(move |name| folder.join(name));
    let added = |name, template| cx.host.var(name).map(|_| Root::new(template).at(""));
    let mut files = vec![USER.at("config.json")];
    files.extend(pair(USER.at("")));
    files.extend(added("OPENCODE_CONFIG", "%OPENCODE_CONFIG%"));
    let mut folders = vec![Root::PROJECT.at(""), Root::PROJECT.at(".opencode"), Root::HOME.at(".opencode")];
    folders.extend(added("OPENCODE_CONFIG_DIR", "%OPENCODE_CONFIG_DIR%"));
    files.extend(folders.into_iter().chain([MANAGED.at("")]).flat_map(pair));
    files
}

/// A file of our own, named under the key `instructions`: a new `AGENTS.md` would hide the user's `CLAUDE.md`.
fn with_instructions(layout: Layout, cx: &Context<'_>, folder: &Location, main: Location) -> Layout {
    let own = folder.join(format!("rules/{}.md", cx.plugin.name)).note("read only when `instructions` names it");
    let path = own.resolve(cx);
    let reference = match path.strip_prefix(&cx.host.home) {
        _ if cx.is_project() => own.rest.clone(),
        Ok(below) => below.iter().fold("~".to_owned(), |start, piece| format!("{start}/{}", piece.display())),
        Err(_) => path.display().to_string(),
    };
    // Among the user's files one list replaces another, so ours joins the list that counts.
    let oldest = (!cx.is_project()).then_some("config.json");
    let mut siblings = FILES.into_iter().chain(oldest).map(|name| folder.join(name));
    let listing = siblings.find(|file| cx.read(file)["instructions"].is_array()).unwrap_or(main);
    let chain = if cx.is_project() {
        ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"].map(|name| Root::PROJECT.at(name)).to_vec()
    } else {
        vec![
            USER.at("AGENTS.md").note("read from OPENCODE_CONFIG_DIR instead when that is set"),
            Root::HOME.at(".claude/CLAUDE.md").note("read only where there is no AGENTS.md"),
        ]
    };
    let places = Places::new(own).also([chain[0].clone()]).maybe(chain[1..].to_vec()).first_of(chain);
    layout.instructions_file(places, "").support(
        &[Surface::Instructions],
        Support::Element(config(listing), vec!["instructions".into()], reference.into()),
    )
}

struct OpenCode;

impl Backend for OpenCode {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        // Not a project's top-level `opencode.json`: Kilo reads that too, and drops it whole over one `{env:…}`.
        let folder = cx.either(USER.at(""), ".opencode");
        let main = cx.first_existing(&folder, &FILES, "opencode.json");
        let servers = Servers::new(config(main.clone()), opencode::MCP.cwd(true)).layers(stack(cx));
        Ok(with_instructions(NAMES.layout(cx, &folder, Vec::new()).mcp(servers), cx, &folder, main))
    }

    fn own_ignores(&self) -> Option<(&'static str, &'static [&'static str])> {
        Some((".opencode", opencode::INSTALLED))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let mut configs = vec![
            USER.at("opencode.jsonc").note("under ~/.config on Windows too; beats opencode.json beside it"),
            USER.at("opencode.json").note("under ~/.config on Windows too"),
            USER.at("config.json").note("the lowest of the three files, which are all merged"),
            Root::HOME.at(".opencode/opencode.json").note("outranks a project's files"),
        ];
        configs.extend(["", ".opencode"].iter().flat_map(|folder| FILES.map(|n| Root::PROJECT.at(*folder).join(n))));
        configs.push(MANAGED.at("opencode.json").evidence(Evidence::Source));
        let sessions = (Category::Sessions, DATA.at("opencode.db").note("SQLite; under ~/.local/share on Windows too"));
        configs.into_iter().map(|file| (Category::Config, file)).chain([sessions]).collect()
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        NAMES.gates(cx, piece, stack)
    }
}

register!(OpenCode);
