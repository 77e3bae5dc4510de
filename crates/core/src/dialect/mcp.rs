use serde_json::{Map, Value};

/// How a harness refers to a variable of the user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vars {
    /// `${NAME}`.
    Braces,
    /// `${env:NAME}`.
    EnvBraces,
    /// `{env:NAME}`.
    EnvCurly,
    /// `$NAME`.
    Bare,
}

/// A part of a server's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// The program.
    Command,
    /// Its arguments.
    Args,
    /// The values of its variables.
    Env,
    /// Its working folder.
    Cwd,
    /// The address of a remote server.
    Url,
    /// The values of its headers.
    Headers,
}

impl Field {
    /// Every part.
    pub const ALL: &[Self] = &[Self::Command, Self::Args, Self::Env, Self::Cwd, Self::Url, Self::Headers];
}

/// What a harness does with servers of one name in two of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layering {
    /// The higher entry replaces the lower.
    Replaces,
    /// They merge key by key, so a local and a remote entry make an invalid one.
    MergesKeys,
    /// They merge and their lists are joined, so any two entries make a wrong one.
    JoinsLists,
}

/// Gets a server's name and its entry, to add what the tables cannot say. An error makes the server unsupported.
pub type ServerFinisher = fn(&str, &mut Map<String, Value>) -> Result<(), &'static str>;

facts! {
    /// How a harness spells an MCP server. A local server that cannot be spelled is launched by the runner, and a
    /// remote one is reported as unsupported.
    Mcp,
    /// `{"mcpServers": {"a": {"command", "args", "env"}, "b": {"type": "http", "url", "headers"}}}`, with no variables.
    pub STANDARD {
        /// The keys that lead to the map of servers. With `[]` after the last, it is a list of entries with a `name`.
        key: &'static [&'static str] = &["mcpServers"],
        /// The key that names the transport.
        type_key: &'static str = "type",
        /// Its value for a local server; none to leave it out.
        stdio_type: Option<&'static str> = None,
        /// Its value for streamable HTTP.
        http_type: Option<&'static str> = Some("http"),
        /// Its value for SSE.
        sse_type: Option<&'static str> = Some("sse"),
        /// Whether SSE works at all.
        sse: bool = true,
        /// The key of the program.
        command_key: &'static str = "command",
        /// Whether program and arguments are one list under that key.
        command_is_list: bool = false,
        /// The key of the variables.
        env_key: &'static str = "env",
        /// The key of the address.
        url_key: &'static str = "url",
        /// The key of the address for SSE, where it differs.
        sse_url_key: Option<&'static str> = None,
        /// The keys that lead to the headers.
        headers_key: &'static [&'static str] = &["headers"],
        /// Whether `cwd` is honoured.
        cwd: bool = false,
        /// How it refers to a variable.
        vars: Vars = Vars::Braces,
        /// The fields in which it expands variables.
        expands: &'static [Field] = &[],
        /// Whether `:-default` works there.
        defaults: bool = false,
        /// Whether it also acts on a bare `$NAME` or `$(…)` in those fields, so that no `$` is safe as text.
        expands_bare: bool = false,
        /// Whether a value in `env` or the headers that starts with `!` is run as a command.
        runs_bang: bool = false,
        /// Whether a reference in `env` to an unset variable does harm beyond that one server.
        unset_is_fatal: bool = false,
        /// Whether a local server gets the harness's whole environment.
        inherits_env: bool = true,
        /// Names, or prefixes ending in `*`, that it drops from `env`.
        drops_env: &'static [&'static str] = &[],
        /// The key of a list of variables that it passes on, or may expand, by name.
        pass_key: Option<&'static str> = None,
        /// The key that names a variable holding a bearer token.
        bearer_key: Option<&'static str> = None,
        /// The key of a map from a header to the variable that is its whole value.
        header_vars_key: Option<&'static str> = None,
        /// Whether program and arguments are joined with spaces and given to a shell.
        shell_joined: bool = false,
        /// Whether it needs `cmd /c` on Windows to start a `.cmd` file such as `npx`.
        needs_cmd_shim: bool = false,
        /// Whether it reads the plugin format itself, root variables and extra keys included.
        native: bool = false,
        /// Keys that the harness or its user sets in an entry without making it another server. Updates keep them.
        their_keys: &'static [&'static str] = &[],
        /// What it does with one name in two files.
        layering: Layering = Layering::Replaces,
        /// The last word on an entry.
        finish: Option<ServerFinisher> = None,
    }
}

impl Mcp {
    /// The servers in a config, each with its name. None if the config has no place for them.
    pub fn servers_in<'a>(&self, config: &'a Value) -> Option<Vec<(&'a str, &'a Value)>> {
        let mut place = config;
        for key in self.key {
            place = place.get(key.trim_end_matches("[]"))?;
        }

        let mut servers = Vec::new();
        for (name, entry) in place.as_object().into_iter().flatten() {
            servers.push((name.as_str(), entry));
        }
        for entry in place.as_array().into_iter().flatten() {
            servers.extend(entry["name"].as_str().map(|name| (name, entry)));
        }
        Some(servers)
    }
}
