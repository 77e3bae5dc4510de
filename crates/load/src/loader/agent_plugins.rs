//! The Agent Plugins 1.0 format: its manifest, its servers and its stricter rules for skills.

use std::{collections::BTreeSet, net::IpAddr};

use serde_json::Value;
use tackroom_core::{
    Error, ErrorKind, Surface,
    plugin::{Endpoint, Part, Process, Server, Template, Transport},
};

use super::{
    fields::{required_string, string_list, string_map},
    reader::{Flaw, Loader, Site, check_name, flaw},
};
use crate::{
    json::{self, Object},
    limits, names, template, tree,
};

pub(super) const MANIFEST: &str = "plugin.json";
const SERVERS: &str = "mcp.json";
const SCHEMAS: &str = "https://agent-plugins.org/schemas/";
const TEXT_KEYS: &[&str] = &["version", "description", "homepage", "repository", "license"];

/// Other vendors have a `plugin.json` too; only `$schema` tells them apart.
pub(super) fn is_manifest(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    match json::object(&text) {
        Ok(manifest) => json::string(&manifest, "$schema").is_some_and(|schema| schema.starts_with(SCHEMAS)),
        Err(_) => text.contains(SCHEMAS),
    }
}

impl Loader {
    /// The known keys of the manifest. A bad one is an error, unless the tree `has_other_manifest`.
    pub(super) fn portable_manifest(&mut self, has_other_manifest: bool) -> Result<Option<Object>, Error> {
        match self.plugin.files.get(MANIFEST) {
            Some(file) if file.size > limits::TEXT_BYTES || is_manifest(&tree::read(file)?) => {}
            _ => return Ok(None),
        }
        let site = Site::file(MANIFEST);
        if let Some(mut manifest) = self.json(site)? {
            let keys: BTreeSet<_> = manifest.keys().cloned().collect();
            let mut is_valid = true;
            for key in keys.iter().map(String::as_str).filter(|key| *key != "name").chain(["name"]) {
                match check_key(key, manifest.get(key).unwrap_or(&Value::Null)) {
                    Some(Ok(())) => {}
                    Some(Err(flaw)) => {
                        self.fault(site.near(key), flaw);
                        is_valid = false;
                        break;
                    }
                    None => {
                        let message = format!("`{key}` is not part of Agent Plugins 1.0 and is ignored");
                        self.warn(site.near(key), flaw(message, "put it in an object under `extensions`"));
                        manifest.remove(key);
                    }
                }
            }
            if is_valid {
                return Ok(Some(manifest));
            }
        }
        match self.plugin.problems.last() {
            Some(fault) if !has_other_manifest => {
                Err(Error::new(ErrorKind::Plugin, &fault.message).with_path(MANIFEST).with_hint(&fault.fix))
            }
            _ => Ok(None),
        }
    }

    /// Adds the servers of `mcp.json` that the Claude side of the tree does not have.
    pub(super) fn portable_servers(&mut self) -> Result<(), Error> {
        let site = Site::on(Surface::Mcp, SERVERS);
        let Some(file) = self.json(site)? else { return Ok(()) };
        let schema = format!("{SCHEMAS}1.0.0/mcp.schema.json");
        let is_well_formed = file.len() == 2 && json::string(&file, "$schema") == Some(&schema);
        let Some(entries) = file.get("mcpServers").and_then(Value::as_object).filter(|_| is_well_formed) else {
            let fix = format!("give it exactly two keys: `$schema`, set to {schema}, and the object `mcpServers`");
            self.fault(site.line(1), flaw("the file is not an Agent Plugins 1.0 server list", fix));
            return Ok(());
        };
        for (name, entry) in json::sorted(entries) {
            self.count_piece()?;
            let known = || self.plugin.servers.iter().map(|server| server.name.as_str());
            if known().any(|other| other == name) {
                continue;
            }
            match check_name(name, known()).and_then(|()| transport(entry)) {
                Ok(transport) => {
                    self.plugin.servers.push(Server { name: name.into(), transport, extras: Object::new() })
                }
                Err(flaw) => self.fault(site.piece(name), flaw),
            }
        }
        Ok(())
    }
}

/// Checks one key of the manifest; `None` for one that is to be ignored.
fn check_key(key: &str, value: &Value) -> Option<Result<(), Flaw>> {
    let schema = format!("{SCHEMAS}1.0.0/plugin.schema.json");
    let is_author_field =
        |(key, value): (&String, &Value)| ["name", "email", "url"].contains(&&**key) && value.is_string();
    let (is_valid, expected) = match key {
        "$schema" => (*value == schema, schema.as_str()),
        "name" => (
            value.as_str().is_some_and(|name| is_slug(name, &['-', '.'])),
            "1 to 64 of `a-z`, `0-9`, `-` and `.`, with a letter or digit at each end and no `--` or `..`",
        ),
        "keywords" => (json::strings(value).is_some(), "a list of strings"),
        "author" => (
            value.as_object().is_some_and(|author| author.iter().all(is_author_field)),
            "an object with the strings `name`, `email` and `url` at most",
        ),
        "extensions" if value.is_object() => return Some(Ok(())),
        _ if TEXT_KEYS.contains(&key) => (value.is_string(), "a string"),
        _ => return None,
    };
    let flaw = || flaw(format!("`{key}` is not valid in Agent Plugins 1.0"), format!("make it {expected}"));
    Some(is_valid.then_some(()).ok_or_else(flaw))
}

fn is_slug(name: &str, separators: &[char]) -> bool {
    (1..=64).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || separators.contains(&c))
        && name.trim_matches(separators) == name
        && !name.contains("--")
        && !name.contains("..")
}

/// Checks a skill against the Agent Skills rules.
pub(super) fn check_skill(folder: &str, front: &Object) -> Result<(), Flaw> {
    let length = |key| json::string(front, key).map_or(0, |text| text.chars().count());
    if json::string(front, "name") != Some(folder) || !is_slug(folder, &['-']) {
        let fix = "give the folder and `name` the same 1 to 64 lowercase letters, digits and inner hyphens";
        Err(flaw("the skill's `name` breaks the Agent Skills rules", fix))
    } else if !(1..=1024).contains(&length("description")) {
        Err(flaw("the skill's `description` is missing or too long", "give it 1 to 1,024 characters"))
    } else if length("compatibility") > 500 {
        Err(flaw("the skill's `compatibility` is too long", "cut it to 500 characters"))
    } else {
        Ok(())
    }
}

fn transport(entry: &Value) -> Result<Transport, Flaw> {
    let entry = entry.as_object().ok_or_else(|| flaw("the server is not an object", "make it one"))?;
    let (transport, keys): (_, &[&str]) = match json::string(entry, "type") {
        Some("stdio") => (Transport::Stdio(process(entry)?), &["command", "args", "env", "cwd"]),
        Some("streamable-http") => (Transport::Http(endpoint(entry)?), &["url", "headers"]),
        Some("sse") => (Transport::Sse(endpoint(entry)?), &["url", "headers"]),
        _ => return Err(flaw("the server's `type` is missing or unknown", "use `stdio`, `streamable-http` or `sse`")),
    };
    match json::sorted(entry).into_iter().find(|(key, _)| *key != "type" && !keys.contains(key)) {
        Some((key, _)) => Err(flaw(format!("Agent Plugins 1.0 allows no `{key}` in this server"), "remove it")),
        None => Ok(transport),
    }
}

/// Only the format's own two variables are references.
fn expand(text: &str) -> Template {
    template::scan(text, &mut |name, default| match (name, default) {
        ("PLUGIN_ROOT", None) => Some(vec![Part::Root]),
        ("PLUGIN_DATA", None) => Some(vec![Part::Data]),
        _ => None,
    })
}

fn process(entry: &Object) -> Result<Process, Flaw> {
    let command = required_string(entry, "command")?;
    let command = match names::inside(command) {
        Some(path) if command.starts_with("./") && !path.is_empty() => under(Part::Root, &path),
        Some(_) if !command.contains(['/', '\\']) && !command.contains(char::is_whitespace) => Template::text(command),
        _ => {
            let fix = "use a bare program name or a `./path` inside the plugin, and put the rest in `args`";
            return Err(flaw("the server's `command` is not one program", fix));
        }
    };
    let args = string_list(entry, "args")?.into_iter().map(expand).collect();
    let mut process = Process { command, args, cwd: Some(working_folder(entry)?), ..Process::default() };
    process.env.extend(string_map(entry, "env")?.into_iter().map(|(name, value)| (name.into(), expand(value))));
    for (name, part) in [("PLUGIN_ROOT", Part::Root), ("PLUGIN_DATA", Part::Data)] {
        if process.env.insert(name.into(), Template(vec![part])).is_some() {
            return Err(flaw(format!("the server's `env` sets {name}"), "remove it: the client sets it"));
        }
    }
    Ok(process)
}

fn working_folder(entry: &Object) -> Result<Template, Flaw> {
    let Some(cwd) = entry.get("cwd") else { return Ok(under(Part::Root, "")) };
    let bases = [(".", Part::Root), ("${PLUGIN_ROOT}", Part::Root), ("${PLUGIN_DATA}", Part::Data)];
    let folder = bases.into_iter().find_map(|(prefix, base)| {
        let rest = cwd.as_str()?.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some(under(base, &names::inside(&format!(".{rest}"))?))
    });
    let fix = "start it with `./`, `${PLUGIN_ROOT}` or `${PLUGIN_DATA}`, and stay inside that folder";
    folder.ok_or_else(|| flaw("the server's `cwd` is not inside the plugin or its data folder", fix))
}

fn under(base: Part, path: &str) -> Template {
    Template(if path.is_empty() { vec![base] } else { vec![base, Part::Text(format!("/{path}"))] })
}

fn endpoint(entry: &Object) -> Result<Endpoint, Flaw> {
    let url = required_string(entry, "url")?;
    if !is_allowed_url(url) {
        let fix = "use https (or http to this machine), with no user name or `#fragment`";
        return Err(flaw("Agent Plugins 1.0 does not allow the server's `url`", fix));
    }
    let mut endpoint = Endpoint { url: Template::text(url), ..Endpoint::default() };
    let mut seen = BTreeSet::new();
    for (name, value) in string_map(entry, "headers")? {
        if !seen.insert(name.to_ascii_lowercase()) {
            return Err(flaw(format!("the header `{name}` is given twice"), "remove one"));
        }
        endpoint.headers.insert(name.into(), Template::text(value));
    }
    Ok(endpoint)
}

fn is_allowed_url(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else { return false };
    let authority = rest.split(['/', '\\', '?']).next().unwrap_or_default();
    let host = match authority.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => authority.split(':').next(),
    };
    let host = host.unwrap_or_default();
    let is_local = host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    (scheme.eq_ignore_ascii_case("https") || (scheme.eq_ignore_ascii_case("http") && is_local))
        && !host.is_empty()
        && !authority.contains('@')
        && !url.contains('#')
}
