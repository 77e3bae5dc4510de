//! A plugin written in code.

use std::borrow::Cow;

use serde_json::{Value, json};
use tackroom_core::{Error, ErrorKind, plugin::Tree};

use crate::{json::Object, loader::CLAUDE_MANIFEST, names, tree};

const INSTRUCTIONS_FILE: &str = "instructions.md";

/// A plugin written in code, for a program that has no plugin folder to ship.
///
/// It makes the files of a Claude Code plugin in memory, so everything means what it would mean in such a folder.
/// Commands, arguments, variables, URLs and headers can refer to:
///
/// | text | meaning |
/// |---|---|
/// | `${CLAUDE_PLUGIN_ROOT}` | the installed plugin's folder, which holds what [`file`](Self::file) adds |
/// | `${CLAUDE_PLUGIN_DATA}` | a folder that outlives updates |
/// | `${CLAUDE_PROJECT_DIR}` | the folder in which the session began |
/// | `${TACKROOM_PROGRAM}` | the program that installed the plugin |
/// | `${VAR}`, `${VAR:-default}` | a variable of the user's, read at run time and never stored |
///
/// No method fails. The first mistake, such as a name that is unsafe or used twice, is reported by
/// [`tree`](Self::tree).
///
/// ```
/// # use tackroom_load::Builder;
/// let plugin = Builder::new("notes")
///     .version("1.0.0")
///     .stdio_server("notes", "${TACKROOM_PROGRAM}", &["serve"], &[("NOTES_DIR", "${CLAUDE_PLUGIN_DATA}")])
///     .hook("PreToolUse", "Bash", r#""${TACKROOM_PROGRAM}" guard"#)
///     .command("note", "---\ndescription: Take a note\n---\nSave this: $ARGUMENTS\n");
/// assert!(plugin.tree()?.contains_key("commands/note.md"));
/// # Ok::<(), tackroom_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    manifest: Object,
    servers: Object,
    hooks: Object,
    own_manifest: Object,
    files: Tree,
    mistake: Option<Error>,
}

impl Builder {
    /// Starts a plugin. Its name has at most 64 letters, digits, `.`, `_` and `-`, and starts with a letter or digit.
    pub fn new(name: &str) -> Self {
        let builder = Self {
            manifest: Object::from_iter([("name".into(), name.into())]),
            servers: Object::new(),
            hooks: Object::new(),
            own_manifest: Object::new(),
            files: Tree::new(),
            mistake: None,
        };
        if names::is_plugin_name(name) {
            return builder;
        }
        builder.refuse(&format!("`{name}` is not a safe name for a plugin"), names::PLUGIN_NAME_RULE)
    }

    /// Sets the version, usually to `env!("CARGO_PKG_VERSION")`.
    pub fn version(mut self, version: &str) -> Self {
        self.manifest.insert("version".into(), version.into());
        self
    }

    /// Sets the sentence that lists of plugins show.
    pub fn description(mut self, description: &str) -> Self {
        self.manifest.insert("description".into(), description.into());
        self
    }

    /// Adds an MCP server that is started as `command` with `args`, without a shell, and with `env` added.
    pub fn stdio_server(self, name: &str, command: &str, args: &[&str], env: &[(&str, &str)]) -> Self {
        self.server(name, json!({ "command": command, "args": args, "env": pairs(env) }))
    }

    /// Adds an MCP server that is reached over streamable HTTP. Write a secret in `headers` as `${VAR}`.
    pub fn http_server(self, name: &str, url: &str, headers: &[(&str, &str)]) -> Self {
        self.server(name, json!({ "type": "http", "url": url, "headers": pairs(headers) }))
    }

    /// Runs the shell command `command` at `event`, such as `PreToolUse` or `SessionStart`.
    ///
    /// `matcher` picks tools or sources, as in `Edit|Write`; an empty one matches all. On every harness the command
    /// gets its input and gives its answer in the plugin format's hook protocol.
    pub fn hook(mut self, event: &str, matcher: &str, command: &str) -> Self {
        let mut group = json!({ "hooks": [{ "type": "command", "command": command }] });
        if !matcher.is_empty() {
            group["matcher"] = matcher.into();
        }
        if let Value::Array(groups) = self.hooks.entry(event).or_insert_with(|| json!([])) {
            groups.push(group);
        }
        self
    }

    /// Adds a slash command from Markdown with optional front matter. `$ARGUMENTS` is what the user types after it.
    ///
    /// A name such as `db:reset` is nested.
    pub fn command(self, name: &str, markdown: &str) -> Self {
        self.piece(name, &format!("commands/{}.md", name.replace(':', "/")), markdown)
    }

    /// Adds a subagent. The front matter has its `description` and `tools`, and the body is its system prompt.
    pub fn subagent(self, name: &str, markdown: &str) -> Self {
        self.piece(name, &format!("agents/{}.md", name.replace(':', "/")), markdown)
    }

    /// Adds a skill from the text of its `SKILL.md`. Its other files go under `skills/<name>/`, through
    /// [`file`](Self::file).
    pub fn skill(self, name: &str, markdown: &str) -> Self {
        self.piece(name, &format!("skills/{name}/SKILL.md"), markdown)
    }

    /// Sets the text that is always in the model's context.
    pub fn instructions(mut self, text: &str) -> Self {
        self.own_manifest.insert("instructions".into(), format!("./{INSTRUCTIONS_FILE}").into());
        self.file(INSTRUCTIONS_FILE, text)
    }

    /// Sets the shell command that prints the status line.
    pub fn status_line(mut self, command: &str) -> Self {
        self.own_manifest.insert("statusLine".into(), json!({ "command": command }));
        self
    }

    /// Adds a file at `path`, which is relative to the plugin's folder and has forward slashes.
    pub fn file(self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.add(path, bytes.as_ref(), false)
    }

    /// Adds a file that can be run, such as a hook's script.
    pub fn executable(self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.add(path, bytes.as_ref(), true)
    }

    /// The plugin's files, or the first mistake that was made.
    pub fn tree(&self) -> Result<Tree, Error> {
        let configs = [
            (CLAUDE_MANIFEST, None, &self.manifest),
            (".mcp.json", Some("mcpServers"), &self.servers),
            ("hooks/hooks.json", Some("hooks"), &self.hooks),
            ("tackroom.json", None, &self.own_manifest),
        ];
        let mut whole = self.clone();
        for (path, wrapper, content) in configs.into_iter().filter(|(_, _, content)| !content.is_empty()) {
            let mut value = wrapper.map_or_else(|| json!(content), |wrapper| json!({ wrapper: content }));
            value.sort_all_objects();
            whole = whole.file(path, format!("{value:#}\n"));
        }
        whole.mistake.map_or(Ok(whole.files), Err)
    }

    fn server(mut self, name: &str, entry: Value) -> Self {
        if self.servers.insert(name.into(), entry).is_some() {
            return self.refuse(&format!("the server `{name}` is added twice"), "add it once");
        }
        self.check_name(name)
    }

    fn piece(self, name: &str, path: &str, markdown: &str) -> Self {
        self.check_name(name).file(path, markdown)
    }

    fn check_name(self, name: &str) -> Self {
        match names::piece_name_flaw(name) {
            Some(flaw) => self.refuse(&format!("the name `{name}` {flaw}"), "choose another"),
            None => self,
        }
    }

    fn add(mut self, path: &str, bytes: &[u8], executable: bool) -> Self {
        let Some(key) = names::inside(path).filter(|key| names::path_flaw(key).is_none()) else {
            let hint = "use a relative path whose names are valid on every platform";
            return self.refuse(&format!("`{path}` is not a safe path inside the plugin"), hint);
        };
        match self.files.insert(key, tree::in_memory(Cow::Owned(bytes.into()), executable)) {
            Some(_) => self.refuse(&format!("`{path}` is added twice"), "add it once"),
            None => self,
        }
    }

    fn refuse(mut self, message: &str, hint: &str) -> Self {
        self.mistake.get_or_insert_with(|| Error::new(ErrorKind::Plugin, names::printable(message)).with_hint(hint));
        self
    }
}

fn pairs(pairs: &[(&str, &str)]) -> Object {
    pairs.iter().map(|(name, value)| ((*name).to_owned(), Value::from(*value))).collect()
}
