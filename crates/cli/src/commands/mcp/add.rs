use std::{
    fs,
    io::{self, IsTerminal, Read},
};

use serde_json::{Value, json};
use tackroom::{
    __private::{limits, plugin_name, server_list},
    Error, Plugin, Tackroom,
    commands::Changes,
};

use super::tokens;
use crate::{commands::usage, ui};

#[derive(clap::Args)]
pub struct Add {
    /// The server's name; or JSON with `mcpServers`, a file of it, or `-` for standard input
    name: Option<String>,
    /// The address of a remote server; or the server's JSON, a file of it, or `-`
    #[arg(conflicts_with_all = ["command", "env"])]
    url: Option<String>,
    /// How the server is reached; without it, stdio for a command and http for an address
    #[arg(long, short, value_parser = ["stdio", "http", "sse"])]
    transport: Option<String>,
    /// A variable for a local server. Write '${TOKEN}' to refer to one of yours; KEY alone passes yours on
    #[arg(long, short, value_name = "KEY=VALUE")]
    env: Vec<String>,
    /// A header for a remote server, which may refer to '${TOKEN}'
    #[arg(long, short = 'H', value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    #[command(flatten)]
    changes: Changes,
    /// Serve the harnesses of `--harness` (without it, all) even where they are not detected
    #[arg(long)]
    include_absent: bool,
    /// The program of a local server, and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

impl Add {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        let tackroom = self.changes.apply(tackroom)?.include_absent(self.include_absent);
        let mut plugins = Vec::new();
        for (name, mut entry) in self.servers(&tackroom)? {
            self.add_flags(&mut entry)?;
            tokens::warnings(&name, &entry).iter().for_each(|warning| ui::say(warning));
            plugins.push(plugin(&name, entry)?);
        }
        ui::report(&tackroom.install_all(&plugins)?, self.changes.target.json)
    }

    /// Each server to add, as an entry of `.mcp.json`.
    fn servers(&self, tackroom: &Tackroom) -> Result<Vec<(String, Value)>, Error> {
        match (&self.name, &self.url, self.command.split_first()) {
            (Some(name), _, Some((program, args))) => {
                let entry = json!({ "command": self.program(program, tackroom), "args": args, "env": {} });
                Ok(vec![(name.clone(), entry)])
            }
            (Some(name), Some(url), None)
                if ["http://", "https://", "${"].iter().any(|start| url.starts_with(start)) =>
            {
                Ok(vec![(name.clone(), json!({ "type": "http", "url": url, "headers": {} }))])
            }
            (Some(name), Some(word), None) => {
                let no_address = || {
                    usage(
                        "a server's address starts with http:// or https://",
                        "for a local server, put `--` before its command",
                    )
                };
                let text = pasted(word, tackroom)?.ok_or_else(no_address)?;
                Ok(vec![(name.clone(), one_server(name, server_list::parse(&text)?)?)])
            }
            (Some(word), None, None) => named_servers(&pasted(word, tackroom)?.ok_or_else(no_server)?),
            (None, _, None) if !io::stdin().is_terminal() => named_servers(&read_limited(io::stdin(), "-")?),
            (None, ..) => Err(no_server()),
        }
    }

    /// Agents start in other folders, where `./server` would be nothing.
    fn program(&self, program: &str, tackroom: &Tackroom) -> String {
        let is_relative = program.starts_with("./") || program.starts_with("../");
        if is_relative && !self.changes.target.project && self.changes.target.dir.is_none() {
            return tackroom.host().absolute(program.trim_start_matches("./")).display().to_string();
        }
        program.to_owned()
    }

    fn add_flags(&self, entry: &mut Value) -> Result<(), Error> {
        let is_local = entry.get("command").is_some();
        match self.transport.as_deref() {
            Some("stdio") if !is_local => {
                return Err(usage("`--transport stdio` takes a command", "put `--` before the command"));
            }
            Some(kind @ ("http" | "sse")) if is_local => {
                return Err(usage(format!("`--transport {kind}` takes an address"), "write `mcp add NAME URL`"));
            }
            Some(kind @ ("http" | "sse")) => entry["type"] = kind.into(),
            _ => {}
        }

        for pair in &self.env {
            match pair.split_once('=') {
                Some((name, value)) => set(entry, "env", name, value),
                None => set(entry, "env", pair, &format!("${{{pair}}}")),
            }
        }
        for header in &self.header {
            let pair = header.split_once([':', '=']);
            let (name, value) = pair.ok_or_else(|| usage("a header has no `:`", "write `--header 'NAME: VALUE'`"))?;
            set(entry, "headers", name.trim(), value.trim());
        }
        Ok(())
    }
}

fn set(entry: &mut Value, map: &str, name: &str, value: &str) {
    if !entry[map].is_object() {
        entry[map] = json!({});
    }
    entry[map][name] = value.into();
}

fn no_server() -> Error {
    usage(
        "no server was given",
        "write `mcp add NAME -- COMMAND`, `mcp add NAME URL`, or `mcp add` with JSON, a file of it or `-`",
    )
}

/// The JSON that `word` is or names, if it is or names any.
fn pasted(word: &str, tackroom: &Tackroom) -> Result<Option<String>, Error> {
    if word == "-" {
        return read_limited(io::stdin(), word).map(Some);
    }
    if word.trim_start().starts_with(['{', '"']) {
        return Ok(Some(word.to_owned()));
    }

    let path = tackroom.host().absolute(word);
    match fs::File::open(&path) {
        Ok(file) if !path.is_dir() => read_limited(file, word).map(Some),
        Err(cause) if word.ends_with(".json") => Err(Error::io(&path, &cause)),
        _ => Ok(None),
    }
}

fn read_limited(input: impl Read, name: &str) -> Result<String, Error> {
    // One byte more than the limit, so that the parser sees that it is passed.
    io::read_to_string(input.take(limits::TEXT_BYTES + 1)).map_err(|cause| {
        usage(format!("`{name}` cannot be read as JSON: {cause}"), "for a local server, put `--` before its command")
    })
}

fn named_servers(text: &str) -> Result<Vec<(String, Value)>, Error> {
    if text.trim().is_empty() {
        return Err(no_server());
    }
    let mut servers: Vec<(String, Value)> = Vec::new();
    for (written, entry) in server_list::parse(text)? {
        let name = plugin_name(&written).ok_or_else(|| usage("the server has no name", "write `mcp add NAME JSON`"))?;
        if servers.iter().any(|(other, _)| *other == name) {
            return Err(usage(format!("two of the servers would be named `{name}`"), "rename one of the two"));
        }
        servers.push((name, entry));
    }
    Ok(servers)
}

/// The only server of a list, or else the one of this name.
fn one_server(name: &str, servers: Vec<(String, Value)>) -> Result<Value, Error> {
    let names: Vec<&str> = servers.iter().map(|(name, _)| name.as_str()).collect();
    match servers.iter().find(|(listed, _)| listed == name || servers.len() == 1) {
        Some((_, entry)) => Ok(entry.clone()),
        None => Err(usage(
            format!("the JSON has no server `{name}`"),
            format!("name one of {}, or none for all", names.join(", ")),
        )),
    }
}

fn plugin(name: &str, mut entry: Value) -> Result<Plugin, Error> {
    let mut builder = Plugin::builder(name);
    if let Some(cwd) = entry.as_object_mut().and_then(|entry| entry.remove("cwd")) {
        builder = builder.file("tackroom.json", format!("{:#}\n", json!({ "launch": { name: { "cwd": cwd } } })));
    }

    let mut servers = json!({ "mcpServers": { name: entry } });
    servers.sort_all_objects();
    builder.file(".mcp.json", format!("{servers:#}\n")).try_into()
}
