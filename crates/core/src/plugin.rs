//! A loaded plugin, in no harness's dialect.
//!
//! The loader fills these types and the engine reads them. They pass between tackroom's own crates and are no part of
//! its stable interface.

use std::{borrow::Cow, collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Surface, feature::Uses};

/// Every piece of a plugin, and the files that they came from.
#[derive(Clone, Debug, Default)]
pub struct Plugin {
    /// Safe as one file name and as one bare shell word on every platform.
    pub name: String,
    /// Any text.
    pub version: Option<String>,
    /// One sentence about it.
    pub description: Option<String>,
    /// A valid `.claude-plugin/plugin.json` for this tree, without `mcpServers`, `hooks` and `userConfig`.
    pub manifest: Map<String, Value>,
    /// The whole tree by relative path with forward slashes. Links are replaced by what they lead to.
    pub files: Tree,
    /// MCP servers.
    pub servers: Vec<Server>,
    /// For each imported server, the variables whose values the runner takes from the user's private file.
    pub stored_secrets: BTreeMap<String, Vec<String>>,
    /// Hook handlers, in the order of their files.
    pub hooks: Vec<Hook>,
    /// Keys beside `hooks` in the hooks file, such as `modules`.
    pub hook_extras: Map<String, Value>,
    /// Slash commands. A nested one is named `a:b`.
    pub commands: Vec<Prompt>,
    /// Subagents.
    pub subagents: Vec<Prompt>,
    /// Skills, named by their folder.
    pub skills: Vec<Prompt>,
    /// Text that is always in context.
    pub instructions: Option<String>,
    /// The shell command of the status line.
    pub status_line: Option<String>,
    /// Deny rules, then ask rules.
    pub permissions: Vec<crate::permission::Permission>,
    /// Path rules.
    pub rules: Vec<Rule>,
    /// The values of `userConfig`. A sensitive one is a [`Part::Var`].
    pub options: BTreeMap<String, Template>,
    /// Parts that only a reader of the whole tree can use, such as `.lsp.json`.
    pub native_parts: Vec<String>,
    /// The features of Claude Code that each piece uses.
    pub uses: Uses,
    /// By path, the text of files beside skills that may have to be rewritten in a copy.
    pub side_texts: BTreeMap<String, String>,
    /// What it has for one harness alone, in that harness's own format.
    pub foreign: Foreign,
    /// What was skipped or read loosely.
    pub problems: Vec<Problem>,
}

impl Plugin {
    /// The text that is always in the context of this harness.
    pub fn instructions_for(&self, harness: &str) -> Option<&str> {
        let own = self.foreign.instructions.as_ref().filter(|own| own.harness == harness);
        self.instructions.as_deref().or(own.map(|own| own.text.as_str()))
    }
}

/// What a plugin in one harness's own format has that works only there. Each part names that harness by its id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Foreign {
    /// Hooks whose scripts speak that harness's protocol.
    pub hooks: Vec<ForeignHook>,
    /// Keys of servers and subagents that the plugin format has no word for.
    pub keys: Vec<ForeignKeys>,
    /// Instructions for that harness, in a plugin that has none for the others.
    pub instructions: Option<ForeignText>,
    /// Keys of its manifest that are on no surface, such as `themes`.
    pub settings: Vec<ForeignSettings>,
}

/// One element of the list that a harness has for a hook event.
#[derive(Clone, Debug, PartialEq)]
pub struct ForeignHook {
    /// The harness.
    pub harness: &'static str,
    /// The event, in its words.
    pub event: String,
    /// The element as written, but with `${CLAUDE_PLUGIN_ROOT}` for the plugin's folder.
    pub entry: Value,
}

impl ForeignHook {
    /// The keys of an element, or of a handler in it, that hold a command line.
    pub const COMMAND_KEYS: &[&str] = &["command", "bash", "powershell"];

    /// Each command line that it runs.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        let handlers = self.entry["hooks"].as_array().into_iter().flatten().chain([&self.entry]);
        handlers.flat_map(|handler| Self::COMMAND_KEYS.iter().filter_map(|key| handler[*key].as_str()))
    }
}

/// Keys to add to one piece in one harness.
#[derive(Clone, Debug, PartialEq)]
pub struct ForeignKeys {
    /// The harness.
    pub harness: &'static str,
    /// The piece's surface.
    pub surface: Surface,
    /// The piece's name.
    pub piece: String,
    /// The keys as written.
    pub keys: Map<String, Value>,
}

/// Text for one harness.
#[derive(Clone, Debug, PartialEq)]
pub struct ForeignText {
    /// The harness.
    pub harness: &'static str,
    /// The text.
    pub text: String,
}

/// What one harness's manifest has beside its pieces.
#[derive(Clone, Debug, PartialEq)]
pub struct ForeignSettings {
    /// The harness.
    pub harness: &'static str,
    /// The name of the manifest's file.
    pub manifest: &'static str,
    /// The manifest's keys.
    pub keys: Map<String, Value>,
    /// The files in [`Plugin::files`] that the harness reads from beside its manifest.
    pub files: Vec<String>,
}

/// Files by relative path with forward slashes.
pub type Tree = BTreeMap<String, File>;

/// One file of a plugin.
#[derive(Clone, Debug)]
pub struct File {
    /// Its bytes, or where they are.
    pub content: Content,
    /// Its length in bytes.
    pub size: u64,
    /// Whether it can be run.
    pub executable: bool,
}

/// The bytes of a file. Big trees stay on disk.
#[derive(Clone, Debug)]
pub enum Content {
    /// In memory.
    Bytes(Cow<'static, [u8]>),
    /// In a regular file.
    Disk(PathBuf),
}

/// A fault in a plugin that did not stop it from loading.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file, relative to the plugin's root.
    pub file: String,
    /// The line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
    /// The remedy.
    pub fix: String,
    /// Whether something was skipped for it. Otherwise it is a warning.
    pub fault: bool,
    /// The surface of the piece that it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface: Option<Surface>,
    /// The name of that piece.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub piece: Option<String>,
}

impl Problem {
    /// A warning about `file`.
    pub fn new(file: impl Into<String>, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let (file, message, fix) = (file.into(), message.into(), fix.into());
        Self { file, line: None, message, fix, fault: false, surface: None, piece: None }
    }
}

/// Text with references in it, parsed once so that nothing is ever expanded twice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template(pub Vec<Part>);

/// One stretch of a [`Template`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Literal text.
    Text(String),
    /// The plugin's folder.
    Root,
    /// The plugin's data folder.
    Data,
    /// The folder in which the session began.
    Project,
    /// The binary that installed the plugin: `${TACKROOM_PROGRAM}`.
    Program,
    /// A variable of the user's.
    Var {
        /// Its name.
        name: String,
        /// What stands in when it is unset or empty.
        default: Option<String>,
    },
}

impl Template {
    /// Text without references.
    pub fn text(text: impl Into<String>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    /// Joins the parts, with each reference replaced by what `value` gives.
    pub fn expand(&self, mut value: impl FnMut(&Part) -> String) -> String {
        self.0.iter().map(|part| if let Part::Text(text) = part { text.clone() } else { value(part) }).collect()
    }
}

/// An MCP server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Server {
    /// Its name.
    pub name: String,
    /// How it is reached.
    pub transport: Transport,
    /// Keys of the entry that only its own format knows, such as `oauth`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extras: Map<String, Value>,
}

/// How a server is reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    /// A program that speaks on its standard streams.
    Stdio(Process),
    /// Streamable HTTP.
    Http(Endpoint),
    /// Legacy server-sent events.
    Sse(Endpoint),
    /// A WebSocket.
    Ws(Endpoint),
}

/// A program to start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Process {
    /// The program.
    pub command: Template,
    /// Its arguments.
    pub args: Vec<Template>,
    /// Its added variables.
    pub env: BTreeMap<String, Template>,
    /// Its working folder; without one, the session's.
    pub cwd: Option<Template>,
}

/// A remote server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    /// Its address.
    pub url: Template,
    /// Headers of each request.
    pub headers: BTreeMap<String, Template>,
}

/// One hook handler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    /// The event, in the plugin format's words. Unknown ones are kept.
    pub event: String,
    /// The matcher of its group.
    pub matcher: Option<String>,
    /// The handler as written: `type`, `command`, `args`, `timeout`, `if` and the rest.
    pub handler: Map<String, Value>,
}

/// A Markdown piece: a command, a subagent or a skill.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    /// Its name. It has no control character, slash or leading dot.
    pub name: String,
    /// Its file in [`Plugin::files`] (a skill's `SKILL.md`); none for one written inside the manifest.
    pub file: Option<String>,
    /// Its front matter. `tools`, `disallowedTools`, `allowed-tools` and `disallowed-tools` are lists of strings;
    /// `name`, `description`, `argument-hint` and `model` are strings.
    pub front: Map<String, Value>,
    /// The text after the front matter, with LF line ends and `${user_config.…}` filled in.
    pub body: String,
}

/// Text for the model about some of a project's files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// Its name, from its file's.
    pub name: String,
    /// Its file in [`Plugin::files`].
    pub file: String,
    /// Globs from the project's root, without braces. With none, the rule is always sent.
    pub paths: Vec<String>,
    /// The text after the front matter, trimmed.
    pub body: String,
}
