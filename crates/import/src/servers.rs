//! MCP servers: a harness's dialect, read backwards.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Map, Value, json};
use tackroom_core::{
    Surface,
    dialect::{Field, Mcp, Vars},
    permission::{Effect, Permission},
};

use crate::{
    files::{at, members, strings},
    piece::{Body, Server},
    places::Place,
    reader::Reader,
    secrets::{self, Found},
};

/// Harnesses go on reading an address under a key that they no longer write.
const URL_KEYS: &[&str] = &["httpUrl", "serverUrl", "url"];
/// Lists of a server's tools that the user switched off.
const DENIED_TOOL_KEYS: &[&str] = &["disabled_tools", "disabledTools", "excludeTools"];
/// Editors' own variables, and what the plugin format has for them.
const EDITOR_VARIABLES: &[(&str, &str)] = &[
    ("${workspaceFolder}", "${CLAUDE_PROJECT_DIR}"),
    ("${workspacePath}", "${CLAUDE_PROJECT_DIR}"),
    ("${userHome}", "${HOME}"),
    ("${pathSeparator}", "/"),
    ("${/}", "/"),
];

/// The error says why the server cannot be carried.
type Carried<T> = Result<T, &'static str>;

impl Reader<'_> {
    pub(crate) fn servers(&mut self) {
        let Some(dialect) = self.places.layout.mcp.as_ref().map(|servers| servers.dialect) else { return };
        let mut variables = BTreeMap::new();

        for place in self.visit(self.places.servers()) {
            let config = self.files.config(&place.path);
            // Another tool's file, or an older one, has the standard key.
            let is_own_form = dialect.servers_in(&config).is_some();
            let dialect = if is_own_form { dialect } else { Mcp::STANDARD };

            for (name, entry) in dialect.servers_in(&config).unwrap_or_default() {
                match self.server(&place, &dialect, name, entry) {
                    Ok(Some(mut server)) => {
                        take_out_secrets(name, &mut server, &mut variables);
                        self.add(&place, &place.path, Surface::Mcp, name, Body::Server(server));
                        self.denied_tools(&place, name, entry);
                    }
                    Ok(None) => {}
                    Err(why) => self.leave(format!("mcp/{name}"), why, &place.path),
                }
            }
        }
    }

    /// None for an entry that starts a server of an installed plugin.
    fn server(&mut self, place: &Place, dialect: &Mcp, name: &str, written: &Value) -> Carried<Option<Server>> {
        if written["enabled"] == false || written["disabled"] == true {
            return Err("it is switched off");
        }
        let nested = written.get("transport").filter(|nested| nested.is_object());
        let entry = Entry { written: nested.unwrap_or(written), dialect, file: &place.path };

        let words = entry.words()?;
        if let Some(call) = self.runner_call(&words) {
            return call.server();
        }
        let server = if words.is_empty() { entry.remote()? } else { entry.local(&words)? };

        let unread = entry.unread_keys(name);
        if !unread.is_empty() {
            let what = format!("settings of mcp/{name} ({})", unread.join(", "));
            self.leave(what, "other agents have no such keys", &place.path);
        }
        Ok(Some(server))
    }

    /// A tool that the user switched off must not be open in the other agents.
    fn denied_tools(&mut self, place: &Place, server: &str, entry: &Value) {
        for tool in DENIED_TOOL_KEYS.iter().flat_map(|key| strings(&entry[*key])) {
            let rule = format!("mcp__{server}__{tool}").replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
            if let Ok(permission) = Permission::parse(Effect::Deny, &rule) {
                self.add(place, &place.path, Surface::Permissions, &permission.rule, Body::Permission(Effect::Deny));
            }
        }
    }
}

/// One server as a harness spells it.
struct Entry<'a> {
    written: &'a Value,
    dialect: &'a Mcp,
    file: &'a Path,
}

impl Entry<'_> {
    /// The program and its arguments; none for a remote server.
    fn words(&self) -> Carried<Vec<String>> {
        let mut words = Vec::new();
        for value in [&self.written[self.dialect.command_key], &self.written["args"]] {
            match value {
                Value::Null => {}
                Value::Array(items) => words.extend(items.iter().map(text_of)),
                other if words.is_empty() => words.push(text_of(other)),
                _ => return Err("its `args` are not a list"),
            }
        }
        if self.written[self.dialect.command_key].is_null() {
            return Ok(Vec::new());
        }
        if self.dialect.shell_joined {
            return shell_words::split(&words.join(" ")).map_err(|_| "its command has a quote that is not closed");
        }
        Ok(words)
    }

    fn local(&self, words: &[String]) -> Carried<Server> {
        let mut args = Vec::new();
        for word in &words[1..] {
            args.push(self.text(word, Field::Args)?);
        }

        let mut env = Map::new();
        for name in self.dialect.pass_key.into_iter().flat_map(|key| strings(&self.written[key])) {
            env.insert(name.to_owned(), json!(format!("${{{name}}}")));
        }
        for (name, value) in members(&self.written[self.dialect.env_key]) {
            // The plugin format sets these by itself, to the folders of whichever plugin has the server.
            if !name.starts_with("CLAUDE_PLUGIN_") {
                env.insert(name.to_owned(), json!(self.text(&text_of(value), Field::Env)?));
            }
        }

        let mut entry = Map::new();
        entry.insert("command".to_owned(), json!(self.text(&words[0], Field::Command)?));
        entry.insert("args".to_owned(), json!(args));
        if !env.is_empty() {
            entry.insert("env".to_owned(), Value::Object(env));
        }

        let cwd = if self.dialect.cwd { self.written["cwd"].as_str() } else { None };
        let cwd = cwd.map(|cwd| self.text(cwd, Field::Cwd)).transpose()?;
        Ok(Server { entry, cwd, secrets: BTreeMap::new() })
    }

    fn remote(&self) -> Carried<Server> {
        let dialect = self.dialect;
        let mut url_keys = [dialect.url_key].into_iter().chain(URL_KEYS.iter().copied());
        let url_key = url_keys.find(|key| self.written[*key].is_string());
        let url_key = url_key.ok_or("it has neither a command nor an address, so it is part of the agent")?;

        let kind = match self.written[dialect.type_key].as_str() {
            Some(kind @ ("sse" | "ws")) => kind,
            None if dialect.sse_url_key == Some(url_key) => "sse",
            _ => "http",
        };

        let mut headers = Map::new();
        for (name, value) in members(at(self.written, dialect.headers_key)) {
            headers.insert(name.to_owned(), json!(self.text(&text_of(value), Field::Headers)?));
        }
        for (name, variable) in dialect.header_vars_key.map(|key| members(&self.written[key])).unwrap_or_default() {
            headers.insert(name.to_owned(), json!(format!("${{{}}}", text_of(variable))));
        }
        if let Some(variable) = dialect.bearer_key.and_then(|key| self.written[key].as_str()) {
            headers.insert("Authorization".to_owned(), json!(format!("Bearer ${{{variable}}}")));
        }

        let mut entry = Map::new();
        entry.insert("type".to_owned(), json!(kind));
        entry.insert("url".to_owned(), json!(self.text(&text_of(&self.written[url_key]), Field::Url)?));
        if !headers.is_empty() {
            entry.insert("headers".to_owned(), Value::Object(headers));
        }
        Ok(Server { entry, cwd: None, secrets: BTreeMap::new() })
    }

    /// `text` with its references spelled as the plugin format has them.
    fn text(&self, text: &str, field: Field) -> Carried<String> {
        let dialect = self.dialect;
        if text.contains("${input:") || text.contains("{file:") {
            return Err("it takes a value from a prompt or a file, which other agents cannot");
        }
        let may_run = dialect.runs_bang && matches!(field, Field::Env | Field::Headers);
        if may_run && text.starts_with('!') {
            return Err("it takes a value from a command, which other agents cannot");
        }

        let extension = self.file.parent().unwrap_or(self.file).to_string_lossy();
        let mut text = text.replace("${extensionPath}", &extension);
        for (theirs, ours) in EDITOR_VARIABLES {
            text = text.replace(theirs, ours);
        }
        text = text.replace("${env:", "${");
        if dialect.vars == Vars::EnvCurly {
            text = text.replace("{env:", "${");
        }
        if dialect.expands_bare && dialect.expands.contains(&field) {
            text = with_braces(&text);
        }
        Ok(text)
    }

    /// The keys that mean something to the harness alone.
    fn unread_keys(&self, name: &str) -> Vec<&str> {
        let dialect = self.dialect;
        let mut read = vec![dialect.type_key, dialect.command_key, dialect.env_key, dialect.url_key];
        read.extend(["type", "args", "cwd", "enabled", "disabled"]);
        read.extend([dialect.pass_key, dialect.bearer_key, dialect.header_vars_key].into_iter().flatten());
        read.extend(dialect.headers_key.first().into_iter().chain(URL_KEYS).chain(DENIED_TOOL_KEYS));

        // The harness needs some keys in every entry, and they say nothing of this one.
        let mut required = Map::new();
        if let Some(finish) = dialect.finish {
            finish(name, &mut required).ok();
        }

        let mut unread = Vec::new();
        for (key, value) in members(self.written) {
            let is_empty = value.is_null() || *value == json!([]) || *value == json!({}) || value == "";
            if !is_empty && !read.contains(&key) && required.get(key) != Some(value) {
                unread.push(key);
            }
        }
        unread
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Turns each `$NAME` into `${NAME}`.
fn with_braces(text: &str) -> String {
    let mut stretches = text.split('$');
    let mut braced = stretches.next().unwrap_or_default().to_owned();
    for stretch in stretches {
        let length = stretch.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(stretch.len());
        let (name, rest) = stretch.split_at(length);
        if name.starts_with(|c: char| !c.is_ascii_digit()) {
            braced += &format!("${{{name}}}{rest}");
        } else {
            braced += &format!("${stretch}");
        }
    }
    braced
}

/// Puts a variable in place of each token. `variables` has those of all servers so far, with their values.
fn take_out_secrets(name: &str, server: &mut Server, variables: &mut BTreeMap<String, String>) {
    let mut vault = Vault { server: name, variables, taken: BTreeMap::new() };

    for key in ["env", "headers"] {
        let Some(Value::Object(values)) = server.entry.get_mut(key) else { continue };
        values.sort_keys();
        for (label, value) in values {
            vault.scrub(label, key == "env", value);
        }
    }
    for key in ["command", "url"] {
        if let Some(value) = server.entry.get_mut(key) {
            vault.scrub("", false, value);
        }
    }

    let mut flag = String::new();
    for argument in server.entry.get_mut("args").and_then(Value::as_array_mut).into_iter().flatten() {
        let text = text_of(argument);
        let is_flag = text.starts_with('-');
        vault.scrub(if is_flag { "" } else { &flag }, false, argument);
        flag = if is_flag && !text.contains('=') { text } else { String::new() };
    }

    server.secrets = vault.taken;
    if !server.is_local() {
        server.secrets.values_mut().for_each(String::clear);
    }
}

struct Vault<'a> {
    server: &'a str,
    variables: &'a mut BTreeMap<String, String>,
    taken: BTreeMap<String, String>,
}

impl Vault<'_> {
    /// `label` is the variable, header or flag that the value stands under.
    fn scrub(&mut self, label: &str, is_variable: bool, value: &mut Value) {
        let Value::String(text) = value else { return };
        for Found { mut range, name } in secrets::in_value(label, text).into_iter().rev() {
            let secret = text[range.clone()].to_owned();
            let is_whole_variable = is_variable && range.len() == text.len();
            let mut variable = self.variable(name.as_deref().unwrap_or(label), is_whole_variable, &secret);

            // References do not nest, so one with a token as its default gives way as a whole.
            let before = &text[..range.start];
            if let Some(start) = before.rfind("${").filter(|start| !before[*start..].contains('}')) {
                variable = before[start + 2..].split(':').next().unwrap_or_default().to_owned();
                range = start..text[start..].find('}').map_or(text.len(), |length| start + length + 1);
            }

            text.replace_range(range, &format!("${{{variable}}}"));
            self.variables.insert(variable.clone(), secret.clone());
            self.taken.insert(variable, secret);
        }
    }

    /// A name that stands for no other token. A variable keeps its own, if that says whose it is.
    fn variable(&self, label: &str, is_variable: bool, secret: &str) -> String {
        let mut words = secrets::words_of(label);
        let is_generic =
            |word: &String| ["api", "access", "auth", "key", "token", "secret", "password"].contains(&&**word);
        let is_identifier = label.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_free = |name: &String| self.variables.get(name).is_none_or(|known| known == secret);
        if is_variable && is_identifier && !words.iter().all(is_generic) && is_free(&label.to_owned()) {
            return label.to_owned();
        }

        words.retain(|word| word != "x" && word != "authorization");
        if words.iter().all(|word| word.len() == 1) {
            words = vec!["token".to_owned()];
        }
        let mut stem = [secrets::words_of(self.server), words].concat().join("_").to_ascii_uppercase();
        if stem.starts_with(|c: char| c.is_ascii_digit()) {
            stem.insert_str(0, "MCP_");
        }
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        std::iter::once(stem.clone()).chain(numbered).find(is_free).unwrap_or_default()
    }
}
