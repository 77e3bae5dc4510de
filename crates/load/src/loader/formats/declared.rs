//! What the formats of other agents have in common.

use serde_json::{Value, json};
use tackroom_core::Surface;

use crate::{
    front_matter::Document,
    json::{self, Object},
    loader::{
        fields::tool_names,
        reader::{Flaw, Loader, Site, flaw},
    },
    names,
};

/// Keys that mean the same in every manifest.
const DESCRIPTIVE_KEYS: &[&str] =
    &["version", "description", "author", "homepage", "repository", "license", "keywords"];

/// One agent's plugin format.
pub struct Format {
    /// The id of that agent.
    pub harness: &'static str,
    /// Its name in a message.
    pub title: &'static str,
    /// Where its manifest can be. The first that is there counts.
    pub manifests: &'static [&'static str],
    pub is_manifest: fn(&Loader, &str) -> bool,
    /// Fills in what a manifest declares.
    pub read: fn(&mut Loader, &Object, &mut Declared),
    /// What its texts write for the plugin's folder and the like, each with this format's word for it.
    pub variables: &'static [(&'static str, &'static str)],
    pub hooks: HookStyle,
    /// Turns the keys of a server that are this agent's own into the plugin format's.
    pub server: fn(&mut Object),
    /// Turns the text of a command into the plugin format.
    pub command: fn(&str) -> Result<Document, Flaw>,
    /// The ending of a command's file.
    pub command_suffix: &'static str,
    /// Turns the front matter of a subagent into the plugin format.
    pub subagent: fn(&mut Translated),
}

/// How to tell that a hooks file speaks the agent's own protocol.
#[derive(Clone, Copy)]
pub enum HookStyle {
    /// It never does: the agent speaks the plugin format's.
    Shared,
    /// Its events start with a small letter.
    SmallEvents,
    /// It has one of these events, or the tree is made for no other agent.
    Events(&'static [&'static str]),
}

/// A file, or an object written in the manifest.
#[derive(Clone)]
pub enum Source {
    File(String),
    Inline(Object),
}

/// Front matter on its way into the plugin format.
#[derive(Default)]
pub struct Translated {
    pub front: Object,
    /// What only the format's own agent understands.
    pub own: Object,
}

impl Translated {
    pub fn keep_for_own_agent(&mut self, keys: &[&str]) {
        for key in keys {
            self.own.extend(self.front.remove(*key).map(|value| ((*key).to_owned(), value)));
        }
    }

    /// Renames the tools by `table`. One that has no row keeps its name, and so allows nothing elsewhere.
    pub fn rename_tools(&mut self, table: &[(&str, &str)]) {
        let Some(written) = self.front.get("tools").filter(|tools| !tools.is_null() && !tools.is_object()).cloned()
        else {
            return;
        };
        let mut tools = Vec::new();
        for tool in tool_names(&written) {
            let rows = table.iter().filter(|(theirs, _)| theirs.eq_ignore_ascii_case(&tool));
            let mut ours: Vec<String> = rows.map(|(_, ours)| (*ours).to_owned()).collect();
            if ours.is_empty() {
                ours.push(tool);
            }
            ours.retain(|name| !tools.contains(name));
            tools.extend(ours);
        }
        self.front.insert("tools".into(), tools.into());
        self.own.insert("tools".into(), written);
    }
}

/// What one manifest of another agent declares.
pub struct Declared {
    pub format: &'static Format,
    pub file: &'static str,
    /// Its name, description, `skills` and `userConfig`, as a Claude Code manifest has them.
    pub manifest: Object,
    pub servers: Vec<Source>,
    pub hooks: Vec<Source>,
    /// Files and folders.
    pub commands: Vec<String>,
    /// Files and folders.
    pub subagents: Vec<String>,
    /// Files and folders.
    pub rules: Vec<String>,
    /// Deny rules, as the plugin format writes them.
    pub denied: Vec<String>,
    /// Files that are always in context.
    pub context: Vec<String>,
    /// The options that servers refer to as variables.
    pub options: Vec<String>,
    /// Whether each local server gets every option as a variable.
    pub passes_options: bool,
    /// Keys that are on no surface, and that its own agent gets.
    pub settings: Object,
    /// Files that are on no surface, and that its own agent gets.
    pub files: Vec<String>,
    /// Where its own agent installs it, which its texts may take for granted.
    pub home: Option<String>,
}

impl Declared {
    pub fn new(format: &'static Format, file: &'static str, written: &Object) -> Self {
        let mut manifest = Object::new();
        for key in DESCRIPTIVE_KEYS {
            manifest.extend(written.get(*key).map(|value| ((*key).to_owned(), value.clone())));
        }
        manifest.extend(written.get("name").map(|name| ("name".to_owned(), name.clone())));
        Self {
            format,
            file,
            manifest,
            servers: Vec::new(),
            hooks: Vec::new(),
            commands: Vec::new(),
            subagents: Vec::new(),
            rules: Vec::new(),
            denied: Vec::new(),
            context: Vec::new(),
            options: Vec::new(),
            passes_options: false,
            settings: Object::new(),
            files: Vec::new(),
            home: None,
        }
    }

    /// Reads the keys that Codex, Cursor and Copilot share. Without its key, a part is in the first default that exists.
    pub fn read_components(&mut self, loader: &mut Loader, written: &Object, servers: &[&str], hooks: &[&str]) {
        self.servers = self.sources(loader, Surface::Mcp, written.get("mcpServers"), servers);
        self.hooks = self.sources(loader, Surface::Hooks, written.get("hooks"), hooks);
        self.commands = self.places(loader, Surface::Commands, written.get("commands"), &["commands"]);
        self.subagents = self.places(loader, Surface::Subagents, written.get("agents"), &["agents"]);

        let skills = self.places(loader, Surface::Skills, written.get("skills"), &[]);
        let is_skill = |path: &&String| !loader.has_file(path) || path.ends_with("SKILL.md");
        let skills: Vec<_> =
            skills.iter().filter(is_skill).filter(|path| *path != "skills").map(|path| format!("./{path}")).collect();
        if !skills.is_empty() {
            self.manifest.insert("skills".into(), skills.into());
        }
    }

    /// Declares an option that is read from the variable of its name, unless it is set or has a default.
    pub fn add_option(&mut self, name: &str, is_sensitive: bool, default: Option<&Value>) {
        if !names::is_identifier(name) {
            return;
        }
        let default = default.cloned().unwrap_or_else(|| format!("${{{name}}}").into());
        let options = self.manifest.entry("userConfig").or_insert_with(|| json!({}));
        options[name] = json!({ "sensitive": is_sensitive, "default": default });
        self.options.push(name.to_owned());
    }

    /// The files and folders that `written` names by path or pattern.
    pub fn places(
        &self,
        loader: &mut Loader,
        surface: Surface,
        written: Option<&Value>,
        defaults: &[&str],
    ) -> Vec<String> {
        let Some(written) = written.filter(|written| !written.is_null()) else {
            let default = defaults.iter().find(|path| loader.has_file(path) || loader.has_folder(path));
            return default.map(|path| (*path).to_owned()).into_iter().collect();
        };
        let site = Site::on(surface, self.file);
        let mut places = Vec::new();
        for item in json::one_or_many(written) {
            match item.as_str() {
                Some(pattern) if pattern.contains(['*', '?', '[']) => places.extend(matching(loader, site, pattern)),
                _ => places.extend(loader.resolve(site, item)),
            }
        }
        places
    }

    fn sources(
        &self,
        loader: &mut Loader,
        surface: Surface,
        written: Option<&Value>,
        defaults: &[&str],
    ) -> Vec<Source> {
        let Some(written) = written.filter(|written| !written.is_null()) else {
            return self.places(loader, surface, None, defaults).into_iter().map(Source::File).collect();
        };
        let mut sources = Vec::new();
        for item in json::one_or_many(written) {
            match item {
                Value::Object(inline) => sources.push(Source::Inline(inline.clone())),
                path => sources.extend(loader.resolve_file(Site::on(surface, self.file), path).map(Source::File)),
            }
        }
        sources
    }

    /// `text` with the plugin format's variables in place of this format's.
    pub fn with_our_variables(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (theirs, ours) in self.format.variables {
            text = text.replace(theirs, ours);
        }
        match &self.home {
            Some(home) => text.replace(home, "${CLAUDE_PLUGIN_ROOT}/"),
            None => text,
        }
    }
}

/// The files that match a pattern, and the `SKILL.md` of each folder that does.
fn matching(loader: &mut Loader, site: Site<'_>, written: &str) -> Vec<String> {
    let Some(pattern) = names::inside(written).and_then(|path| glob::Pattern::new(&path).ok()) else {
        loader.fault(site.near(written), flaw(format!("`{written}` is no pattern inside the plugin"), "correct it"));
        return Vec::new();
    };
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let fits = |path: &str| pattern.matches_with(path, options);
    let paths = loader.plugin.files.keys();
    paths.filter(|path| fits(path) || path.strip_suffix("/SKILL.md").is_some_and(fits)).cloned().collect()
}
