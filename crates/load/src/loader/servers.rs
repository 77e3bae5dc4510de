//! MCP servers of a Claude tree: `.mcp.json`, and what the manifest adds.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use tackroom_core::{
    Error, Surface,
    plugin::{Endpoint, Process, Server, Template, Transport},
};

use super::{
    fields::{required_string, string_list, string_map},
    manifest::Manifest,
    options,
    reader::{Flaw, Loader, Site, check_name, flaw},
};
use crate::json::{self, Object};

const DEFAULT_FILE: &str = ".mcp.json";

impl Loader {
    pub(super) fn servers(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let mut files = BTreeSet::from([DEFAULT_FILE.to_owned()]);
        if !self.read_files.contains(DEFAULT_FILE) {
            self.server_file(DEFAULT_FILE)?;
        }
        for (file, item) in manifest.items("mcpServers") {
            self.count_piece()?;
            let site = Site::on(Surface::Mcp, file).near("mcpServers");
            match item {
                Value::Object(entries) => self.server_map(file, entries)?,
                Value::String(path) if path.ends_with(".mcpb") || path.ends_with(".dxt") => {
                    let fix = "unpack the bundle into the plugin, and describe its server in `.mcp.json`";
                    self.fault(site, flaw("a server bundle (`.mcpb` or `.dxt`) cannot be installed", fix));
                }
                path => match self.resolve_file(site, path) {
                    Some(path) if files.insert(path.clone()) => self.server_file(&path)?,
                    _ => {}
                },
            }
        }
        Ok(())
    }

    fn server_file(&mut self, file: &str) -> Result<(), Error> {
        let site = Site::on(Surface::Mcp, file);
        let Some(mut top) = self.json(site)? else { return Ok(()) };
        top.remove("$schema");
        match top.get("mcpServers") {
            Some(Value::Object(entries)) => self.server_map(file, entries)?,
            Some(_) => self.fault(site.near("mcpServers"), flaw("`mcpServers` is not an object", "make it one")),
            None => self.server_map(file, &top)?,
        }
        Ok(())
    }

    fn server_map(&mut self, file: &str, entries: &Object) -> Result<(), Error> {
        for (name, entry) in json::sorted(entries) {
            self.count_piece()?;
            if self.is_earlier(Surface::Mcp, name) {
                continue;
            }
            let site = Site::on(Surface::Mcp, file).piece(name);
            let others = self.plugin.servers.iter().map(|server| server.name.as_str()).filter(|other| *other != name);
            match check_name(name, others).and_then(|()| self.server(site, name, entry)) {
                Ok(server) => {
                    // A later definition replaces an earlier one.
                    self.plugin.servers.retain(|other| other.name != name);
                    self.plugin.servers.push(server);
                }
                Err(flaw) => self.fault(site, flaw),
            }
        }
        Ok(())
    }

    pub(super) fn server(&mut self, site: Site<'_>, name: &str, entry: &Value) -> Result<Server, Flaw> {
        let entry = entry.as_object().ok_or_else(|| flaw("the server is not an object", "make it one"))?;
        let transport = match entry.get("type").map(|kind| kind.as_str().unwrap_or_default()) {
            None if entry.contains_key("url") && !entry.contains_key("command") => {
                return Err(flaw("the server has a `url` but no `type`", "add `\"type\": \"http\"`"));
            }
            None | Some("stdio") => Transport::Stdio(self.process(entry)?),
            Some("http" | "streamable-http") => Transport::Http(self.endpoint(entry)?),
            Some("sse") => Transport::Sse(self.endpoint(entry)?),
            Some("ws") => Transport::Ws(self.endpoint(entry)?),
            Some(_) => return Err(flaw("the server's `type` is unknown", "use `stdio`, `http`, `sse` or `ws`")),
        };
        let (used, misplaced): (&[&str], &[&str]) = match transport {
            Transport::Stdio(_) => (&["type", "command", "args", "env"], &["cwd", "url", "headers"]),
            _ => (&["type", "url", "headers"], &["cwd", "command", "args", "env"]),
        };
        options::refuse_in_shell(json::string(entry, "headersHelper").unwrap_or_default())?;
        let mut extras = Object::new();
        for (key, value) in json::sorted(entry).into_iter().filter(|(key, _)| !used.contains(key)) {
            if misplaced.contains(&key) {
                let message = format!("`{key}` is ignored: the plugin format gives it no meaning in this server");
                let fix = if key == "cwd" { "remove it, and use ${CLAUDE_PLUGIN_ROOT} in paths" } else { "remove it" };
                self.warn(site, flaw(message, fix));
            } else {
                self.fill_all(extras.entry(key).or_insert_with(|| value.clone()))?;
            }
        }
        Ok(Server { name: name.into(), transport, extras })
    }

    fn process(&self, entry: &Object) -> Result<Process, Flaw> {
        let command = self.template(required_string(entry, "command")?)?;
        let args = string_list(entry, "args")?.into_iter().map(|arg| self.template(arg)).collect::<Result<_, _>>()?;
        Ok(Process { command, args, env: self.templates(entry, "env")?, cwd: None })
    }

    fn endpoint(&self, entry: &Object) -> Result<Endpoint, Flaw> {
        let url = self.template(required_string(entry, "url")?)?;
        Ok(Endpoint { url, headers: self.templates(entry, "headers")? })
    }

    fn templates(&self, entry: &Object, key: &str) -> Result<BTreeMap<String, Template>, Flaw> {
        string_map(entry, key)?.into_iter().map(|(name, value)| Ok((name.into(), self.template(value)?))).collect()
    }
}
