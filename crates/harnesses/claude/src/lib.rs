//! Claude Code. It reads the plugin format itself, so the whole tree goes into its skills folder.

mod gates;
mod holdings;

use tackroom_core::prelude::*;

// 2.1.196 takes an empty value for the working folder, and later versions for unset.
const HOME: Root = Root::new("~/.claude").moved_by(&[Override::var("CLAUDE_CONFIG_DIR").empty(Empty::Disputed)]);
const STATE: Root = Root::new("~/.claude.json").moved_by(&[Override::var("CLAUDE_CONFIG_DIR").then(".claude.json")]);
const PLUGINS: Root = Root::new("~/.claude/plugins")
    .moved_by(&[Override::var("CLAUDE_CODE_PLUGIN_CACHE_DIR"), Override::var("CLAUDE_CONFIG_DIR").then("plugins")]);
const SYSTEM: Root =
    Root::each("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode");

static INFO: Info = Info::new("claude", "Claude Code")
    .aliases(&["claude-code"])
    .evidence(Evidence::Ran)
    .checked(Some("2.1.358"))
    .binaries(&["claude"])
    .package(Some("@anthropic-ai/claude-code"))
    .floor(Some("2.1.196"))
    .env_signals(&["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID"])
    .project_markers(&[".claude", "CLAUDE.md"])
    .roots(&[HOME, STATE, PLUGINS])
    .gates(&[
        "A project's plugin loads once the folder is trusted, and its MCP servers once they are approved.",
        "`enabledPlugins`, `disableAllHooks` and managed settings can switch pieces off.",
        "A plugin of the same name from a marketplace wins over ours.",
    ])
    .limits(&[
        "A project's plugin loads only in a session that starts in the project's root.",
        "It ignores the `cwd` of an MCP server.",
        "In 2.1.196, a deny rule does not stop a program that is called by its full path.",
    ]);

const MCP: Mcp = Mcp::STANDARD.native(true).needs_cmd_shim(true).defaults(true).expands(&[
    Field::Command,
    Field::Args,
    Field::Env,
    Field::Url,
    Field::Headers,
]);

struct Claude;

impl Backend for Claude {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".claude");
        let mut tree = root.join(format!("skills/{}", cx.plugin.name));
        // The user's own skill may have the plugin's name. A file that is left in our folder is no skill.
        let is_a_skill = cx.is_theirs(&tree.join("SKILL.md")) || cx.disk.text(&tree.resolve(cx)).is_some();
        if is_a_skill && !cx.exists(&tree.join(".claude-plugin/plugin.json")) {
            tree = root.join(format!("skills/{}-plugin", cx.plugin.name));
        }
        let settings = Config::new(root.join("settings.json"), Json::STRICT.bom(true)).valid_if(&[], known_keys_fit);
        Ok(Layout::new()
            .mcp(
                Servers::new(Config::new(tree.join(".mcp.json"), Json::STRICT), MCP)
                    .beside(cx.is_project().then(|| Root::PROJECT.at(".mcp.json"))),
            )
            .tree(tree.note("a whole plugin, which loads as `<plugin>@skills-dir`"))
            .instructions_file(instructions(cx, &root), "")
            .permissions(Permissions::Native(settings.clone()))
            .rules(root.join("rules"), Rules::STANDARD)
            .status_line(settings, &["statusLine"]))
    }

    fn paths(&self) -> Vec<(Category, Location)> {
        let project = |rest| Root::PROJECT.at(rest);
        let mut paths = vec![
            (Category::Config, STATE.at("").note("its own state, folder trust included; it rewrites this file")),
            (Category::Config, project(".claude/settings.local.json").note("personal, and not committed")),
            (Category::Config, SYSTEM.at("managed-settings.json").evidence(Evidence::Source)),
            (Category::Config, PLUGINS.at("/").note("marketplace plugins; `settings.json` decides which load")),
            (Category::Mcp, STATE.at("")),
            (Category::Mcp, project(".mcp.json")),
            (
                Category::Sessions,
                HOME.at("projects/<dash-encoded-cwd>/*.jsonl")
                    .note("the folder's name is derived from the working folder"),
            ),
            (Category::Sessions, HOME.at("history.jsonl").note("prompts only").evidence(Evidence::Reported)),
        ];
        let at_both_scopes = [
            (Category::Config, "settings.json"),
            (Category::Hooks, "settings.json"),
            (Category::Commands, "commands/"),
            (Category::Subagents, "agents/"),
            (Category::Skills, "skills/"),
        ];
        let both = |(category, rest)| [HOME.at(""), project(".claude")].map(|root| (category, root.join(rest)));
        paths.splice(..0, at_both_scopes.into_iter().flat_map(both));
        paths
    }

    fn gates(&self, cx: &Context<'_>, piece: &Placed<'_>) -> Vec<Gate> {
        gates::of(cx, piece)
    }

    fn holdings(&self, cx: &Context<'_>) -> Holdings {
        holdings::of(cx)
    }
}

fn instructions(cx: &Context<'_>, root: &Location) -> Places {
    let memory = cx.either(HOME.at("CLAUDE.md"), "CLAUDE.md");
    let places = Places::new(root.join(format!("rules/{}.md", cx.plugin.name))).also([memory.clone()]);
    if !cx.is_project() {
        return places;
    }
    let shared = Root::PROJECT.at("AGENTS.md").note("read by recent versions, while the project has no CLAUDE.md");
    // 2.1.196 never reads it, so a copy there cannot stand in for our own file.
    places.maybe((!cx.exists(&memory)).then(|| shared.clone())).first_of([memory, shared])
}

/// One known key of the wrong type makes it ignore all the settings.
fn known_keys_fit(settings: &Value) -> Result<(), String> {
    let misfit = |key: &str, fits: fn(&Value) -> bool| settings.get(key).is_some_and(|value| !fits(value));
    if misfit("model", Value::is_string) {
        return Err("`model` is not a string".into());
    }
    let objects = ["env", "permissions", "enabledPlugins"];
    objects
        .into_iter()
        .find(|key| misfit(key, Value::is_object))
        .map_or(Ok(()), |key| Err(format!("`{key}` is not an object")))
}

register!(Claude);
