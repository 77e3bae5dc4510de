//! MCP servers in a harness's dialect, with the runner as launcher where the dialect falls short.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use tackroom_core::{
    Platform, Surface,
    dialect::{Field, Mcp, Vars},
    layout::Servers,
    plugin::{Endpoint, Part, Process, Server, Template, Transport},
    protocol::Shell,
};

use super::{
    desired::{Piece, Refusal},
    renderer::{Renderer, entry, keys},
};
use crate::{
    entries::is_alike,
    ledger::{ClaimKind, ConfigEntry},
    place::{Clash, Target},
};

/// Launchers that are `.cmd` files on Windows.
const CMD_SHIMS: &[&str] = &["npx", "npm", "pnpm", "pnpx", "yarn"];

type Spelled<T> = Result<T, String>;

impl Renderer<'_> {
    pub(super) fn servers(&mut self, which: usize, target: &Target) {
        let Some(servers) = target.layout.mcp.as_ref().filter(|_| target.takes(Surface::Mcp)) else { return };
        let supports = self.supports(target, Surface::Mcp);
        for server in self.input.plugin.servers.iter().filter(|it| !target.has_piece(Surface::Mcp, &it.name)) {
            let mut renderer = McpRenderer {
                renderer: self,
                dialect: &servers.dialect,
                piece: Piece::new(Surface::Mcp, &server.name),
            };
            let spelled = renderer.server(server);
            let mut piece = renderer.piece;
            match spelled {
                Err(reason) => piece = Piece::unsupported(Surface::Mcp, &server.name, reason),
                Ok(mut value) => {
                    for (key, own) in self.own_keys(target, Surface::Mcp, &server.name) {
                        value[key] = own;
                    }
                    let key = keys(servers.dialect.key).into_iter().chain([server.name.clone()]).collect();
                    let mut entry = entry(&servers.config, key, value);
                    entry.their_keys = keys(servers.dialect.their_keys);
                    let item = self.add_entry(&servers.config, ClaimKind::Key(entry.clone().into()));
                    piece.refusal = self.other_spelling(item, servers, &entry);
                    piece.items.push(item);
                    piece.needs.push(supports);
                }
            }
            self.out.shares[which].pieces.push(piece);
        }
    }

    /// Refuses a server whose file is, by a link, that of another harness which spells it differently.
    fn other_spelling(&self, item: usize, servers: &Servers, ours: &ConfigEntry) -> Option<Refusal> {
        let first = &self.out.items[item];
        let path = self.resolve(&servers.config.location);
        if first.path == path || is_alike(ours, &first.holds.entry()?.value) {
            return None;
        }

        Some(Refusal::Conflict(Clash {
            detail: format!(
                "{} and {} are one file, by a link, and the two harnesses spell this server differently",
                path.display(),
                first.path.display()
            ),
            fix: "replace the link with a file of its own, and install again".to_owned(),
        }))
    }
}

struct McpRenderer<'a> {
    renderer: &'a Renderer<'a>,
    dialect: &'a Mcp,
    piece: Piece,
}

impl McpRenderer<'_> {
    fn server(&mut self, server: &Server) -> Spelled<Value> {
        let dialect = self.dialect;
        let (kind, mut entry) = match &server.transport {
            Transport::Stdio(process) if self.renderer.input.plugin.stored_secrets.contains_key(&server.name) => {
                (dialect.stdio_type, self.launcher(server, process)?)
            }
            Transport::Stdio(process) => (
                dialect.stdio_type,
                self.process(&with_plugin_vars(process, dialect)).or_else(|_| self.launcher(server, process))?,
            ),
            Transport::Http(endpoint) => (dialect.http_type, self.endpoint(endpoint, dialect.url_key)?),
            Transport::Sse(endpoint) if dialect.sse => {
                (dialect.sse_type, self.endpoint(endpoint, dialect.sse_url_key.unwrap_or(dialect.url_key))?)
            }
            Transport::Ws(endpoint) if dialect.native => (Some("ws"), self.endpoint(endpoint, dialect.url_key)?),
            Transport::Sse(_) => return Err("it has no SSE transport".to_owned()),
            Transport::Ws(_) => return Err("it has no WebSocket transport".to_owned()),
        };
        entry.extend(kind.map(|kind| (dialect.type_key.to_owned(), json!(kind))));
        if dialect.native {
            entry.extend(server.extras.clone());
        } else if !server.extras.is_empty() {
            let mut lost: Vec<_> = server.extras.keys().map(String::as_str).collect();
            lost.sort();
            self.piece.notes.push(format!("not carried: {}", lost.join(", ")));
        }
        dialect.finish.map_or(Ok(()), |finish| finish(&server.name, &mut entry))?;
        Ok(Value::Object(entry))
    }

    fn process(&mut self, process: &Process) -> Spelled<Map<String, Value>> {
        let dialect = self.dialect;
        let mut words = vec![self.word(&process.command, Field::Command)?];
        for argument in &process.args {
            words.push(self.word(argument, Field::Args)?);
        }
        let program = words[0].to_ascii_lowercase();
        let is_shim = CMD_SHIMS.contains(&program.as_str()) || program.ends_with(".cmd") || program.ends_with(".bat");
        if is_shim && dialect.needs_cmd_shim && self.renderer.input.store.platform() == Platform::Win32 {
            if words.iter().any(|word| word.contains(['&', '|', '<', '>', '^', '%', '"'])) {
                return Err("cmd would act on an argument".to_owned());
            }
            words.splice(0..0, ["cmd".to_owned(), "/c".to_owned()]);
        }
        let store = self.renderer.input.store;
        if is_shim && dialect.needs_cmd_shim && store.project().is_some() && store.host.platform == Platform::Win32 {
            let note = format!(
                "on Windows it cannot start `{program}` without `cmd /c`, which a file shared with other systems cannot have; install it at user scope there"
            );
            self.piece.notes.push(note);
        }
        let mut entry = Map::new();
        if dialect.command_is_list {
            entry.insert(dialect.command_key.to_owned(), json!(words));
        } else {
            entry.insert(dialect.command_key.to_owned(), json!(words[0]));
            entry.insert("args".to_owned(), json!(words[1..]));
        }
        if let Some(cwd) = &process.cwd {
            dialect.cwd.then_some(()).ok_or("it takes no working folder")?;
            entry.insert("cwd".to_owned(), json!(self.spell(cwd, Field::Cwd)?));
        }
        let (mut env, mut passed) = (Map::new(), BTreeSet::new());
        for (name, value) in &process.env {
            let matches =
                |pattern: &&str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
            match value.0.as_slice() {
                _ if dialect.drops_env.iter().any(matches) => return Err(format!("it drops the variable {name}")),
                [Part::Var { name: same, default: None }] if same == name && dialect.pass_key.is_some() => {
                    passed.extend([name])
                }
                _ => drop(env.insert(name.clone(), json!(self.spell(value, Field::Env)?))),
            }
        }
        entry.extend((!env.is_empty()).then(|| (dialect.env_key.to_owned(), Value::Object(env))));
        entry.extend(dialect.pass_key.filter(|_| !passed.is_empty()).map(|key| (key.to_owned(), json!(passed))));
        Ok(entry)
    }

    /// An entry that starts the runner, which starts the server.
    fn launcher(&mut self, server: &Server, process: &Process) -> Spelled<Map<String, Value>> {
        let (renderer, dialect) = (self.renderer, self.dialect);
        let mut command = Template(vec![Part::Program]);
        let home = renderer.input.store.host.home.to_string_lossy();
        // Where the harness would expand part of the home's own name, it can expand HOME instead.
        if let Some(rest) =
            renderer.runner.strip_prefix(&*home).filter(|_| self.word(&command, Field::Command).is_err())
        {
            command = Template(vec![Part::Var { name: "HOME".to_owned(), default: None }, Part::Text(rest.to_owned())]);
        }
        let args = renderer.invocation().server_args(&server.name).into_iter().map(Template::text).collect();
        let mut launch = Process { command, args, ..Process::default() };
        // The runner has these values itself, but a teammate's has not.
        let stored = renderer.input.plugin.stored_secrets.get(&server.name);
        let is_stored = |name| !renderer.input.cx.is_project() && stored.is_some_and(|names| names.contains(name));
        for part in parts(process).filter(|_| !dialect.inherits_env) {
            if let Part::Var { name, default } = part
                && !is_stored(name)
            {
                let default = default.as_ref().filter(|_| dialect.defaults).map(|_| String::new());
                launch.env.insert(name.clone(), Template(vec![Part::Var { name: name.clone(), default }]));
            }
        }
        (self.piece.uses_copy, self.piece.uses_runner) = (true, true);
        self.process(&launch)
    }

    fn endpoint(&mut self, endpoint: &Endpoint, url_key: &str) -> Spelled<Map<String, Value>> {
        let dialect = self.dialect;
        let mut entry = Map::new();
        let mut expanded = vec![self.without_defaults(&endpoint.url)];
        entry.insert(url_key.to_owned(), json!(self.spell(&expanded[0], Field::Url)?));
        let (mut headers, mut by_name) = (Map::new(), Map::new());
        for (header, value) in &endpoint.headers {
            let value = self.without_defaults(value);
            match (value.0.as_slice(), dialect.bearer_key) {
                ([Part::Text(scheme), Part::Var { name, .. }], Some(key))
                    if scheme == "Bearer " && header.eq_ignore_ascii_case("authorization") =>
                {
                    entry.insert(key.to_owned(), json!(name));
                }
                ([Part::Var { name, .. }], _) if dialect.header_vars_key.is_some() => {
                    drop(by_name.insert(header.clone(), json!(name)))
                }
                _ => {
                    headers.insert(header.clone(), json!(self.spell(&value, Field::Headers)?));
                    expanded.push(value);
                }
            }
        }
        if let Some((first, inner)) = dialect.headers_key.split_first().filter(|_| !headers.is_empty()) {
            entry.insert(
                (*first).to_owned(),
                inner.iter().rev().fold(Value::Object(headers), |value, key| json!({ *key: value })),
            );
        }
        entry.extend(
            dialect.header_vars_key.filter(|_| !by_name.is_empty()).map(|key| (key.to_owned(), Value::Object(by_name))),
        );
        let names = expanded.iter().flat_map(|template| &template.0);
        let names: BTreeSet<_> =
            names.filter_map(|part| if let Part::Var { name, .. } = part { Some(name) } else { None }).collect();
        entry.extend(dialect.pass_key.filter(|_| !names.is_empty()).map(|key| (key.to_owned(), json!(names))));
        Ok(entry)
    }

    /// A remote server has no launcher to fall back on, so it keeps the reference and loses the default.
    fn without_defaults(&mut self, template: &Template) -> Template {
        let mut template = template.clone();
        for part in template.0.iter_mut().filter(|_| !self.dialect.defaults) {
            if let Part::Var { name, default: default @ Some(_) } = part {
                *default = None;
                self.piece.notes.push(format!("{name} must be set: its default is not carried"));
            }
        }
        template
    }

    fn word(&mut self, template: &Template, field: Field) -> Spelled<String> {
        if !self.dialect.shell_joined {
            return self.spell(template, field);
        }
        if template.0.iter().any(|part| matches!(part, Part::Var { .. })) {
            return Err("a variable's value would become shell code".to_owned());
        }
        let shell = if self.renderer.input.store.platform() == Platform::Win32 { Shell::Cmd } else { Shell::Posix };
        Ok(tackroom_runner::quote(&self.spell(template, field)?, shell))
    }

    fn spell(&mut self, template: &Template, field: Field) -> Spelled<String> {
        let (renderer, dialect) = (self.renderer, self.dialect);
        let portable = renderer.input.store.project().is_some();
        let mut text = String::new();
        for (index, part) in template.0.iter().enumerate() {
            match part {
                Part::Root if dialect.native => text.push_str("${CLAUDE_PLUGIN_ROOT}"),
                Part::Data if dialect.native => text.push_str("${CLAUDE_PLUGIN_DATA}"),
                Part::Project if dialect.native => text.push_str("${CLAUDE_PROJECT_DIR}"),
                Part::Root | Part::Data if !portable => {
                    self.piece.uses_copy = true;
                    text.push_str(
                        self.literal(if *part == Part::Root { &renderer.root } else { &renderer.data }, field)?,
                    );
                }
                Part::Root | Part::Data | Part::Project => return Err("it cannot name that folder".to_owned()),
                Part::Program => {
                    self.piece.uses_runner = true;
                    text.push_str(self.literal(&renderer.runner, field)?);
                }
                Part::Text(literal) => text.push_str(self.literal(literal, field)?),
                Part::Var { name, default } => {
                    text.push_str(&self.reference(name, default.as_deref(), field, template.0.get(index + 1))?)
                }
            }
        }
        if dialect.runs_bang && matches!(field, Field::Env | Field::Headers) && text.starts_with('!') {
            return Err("it would run a value that starts with `!` as a command".to_owned());
        }
        Ok(text)
    }

    fn literal<'t>(&self, text: &'t str, field: Field) -> Spelled<&'t str> {
        let openers: &[&str] = match self.dialect.vars {
            Vars::EnvCurly => &["{env:", "{file:"],
            Vars::Bare => &["$"],
            _ if self.dialect.expands_bare => &["$", "`"],
            _ => &["${"],
        };
        match openers.iter().find(|opener| self.dialect.expands.contains(&field) && text.contains(**opener)) {
            Some(opener) => Err(format!("it would act on the `{opener}` in text that must stay as it is")),
            None => Ok(text),
        }
    }

    fn reference(&self, name: &str, default: Option<&str>, field: Field, next: Option<&Part>) -> Spelled<String> {
        let dialect = self.dialect;
        let runs_on = next
            .is_some_and(|next| !matches!(next, Part::Text(text) if text.starts_with([' ', '/', ':', '-', '.', ','])));
        let works = dialect.expands.contains(&field) && !(dialect.unset_is_fatal && field == Field::Env);
        match (default, dialect.vars) {
            _ if !works => {}
            (Some(default), _) if dialect.defaults => {
                return Ok(format!("${{{name}:-{}}}", self.literal(default, field)?));
            }
            (Some(_), _) => {}
            (None, Vars::Bare) if runs_on => {}
            (None, Vars::Bare) => return Ok(format!("${name}")),
            (None, Vars::EnvBraces) => return Ok(format!("${{env:{name}}}")),
            (None, Vars::EnvCurly) => return Ok(format!("{{env:{name}}}")),
            (None, _) => return Ok(format!("${{{name}}}")),
        }
        let place = match field {
            Field::Url => "a server's address",
            Field::Headers => "a header",
            _ => "a server's entry",
        };
        Err(format!("it cannot refer to ${{{name}}} in {place}, and the value is never written down"))
    }
}

fn parts(process: &Process) -> impl Iterator<Item = &Part> {
    let templates = [&process.command].into_iter().chain(&process.args).chain(process.env.values()).chain(&process.cwd);
    templates.flat_map(|template| &template.0)
}

/// A server that runs the plugin's own files may also look for them in its environment.
fn with_plugin_vars(process: &Process, dialect: &Mcp) -> Process {
    let is_rooted = parts(process).any(|part| match part {
        Part::Root | Part::Data => true,
        Part::Text(text) => text.contains("CLAUDE_PLUGIN_"),
        _ => false,
    });
    let mut process = process.clone();
    for (name, part) in [("CLAUDE_PLUGIN_ROOT", Part::Root), ("CLAUDE_PLUGIN_DATA", Part::Data)] {
        if is_rooted && !dialect.native {
            process.env.entry(name.to_owned()).or_insert_with(|| Template(vec![part]));
        }
    }
    process
}
