//! MCP servers of another format.

use serde_json::{Value, json};
use tackroom_core::{
    Error, Surface,
    plugin::{ForeignKeys, Server, Transport},
};

use crate::{
    json::{self, Object},
    loader::{
        formats::{Declared, Source},
        reader::{Flaw, Loader, Site, check_name, flaw},
    },
    names, server_list,
};

/// The keys that the plugin format has a meaning for.
const SHARED_KEYS: &[&str] = &["type", "command", "args", "env", "url", "headers"];

impl Loader {
    pub(super) fn other_servers(&mut self, declared: &Declared) -> Result<(), Error> {
        for source in &declared.servers {
            let (file, top) = match source {
                Source::Inline(top) => (declared.file, Some(top.clone())),
                Source::File(file) if self.read_files.contains(file) => continue,
                Source::File(file) => (file.as_str(), self.json(Site::on(Surface::Mcp, file))?),
            };
            let Some(top) = top else { continue };
            for (name, entry) in json::sorted(server_list::entries(&top)) {
                self.count_piece()?;
                if name == "$schema" || self.is_earlier(Surface::Mcp, name) {
                    continue;
                }
                let site = Site::on(Surface::Mcp, file).piece(name);
                let known = self.plugin.servers.iter().map(|server| server.name.as_str());
                match check_name(name, known).and_then(|()| self.other_server(declared, site, name, entry)) {
                    Ok(server) => self.plugin.servers.push(server),
                    Err(flaw) => self.fault(site, flaw),
                }
            }
        }
        Ok(())
    }

    fn other_server(
        &mut self,
        declared: &Declared,
        site: Site<'_>,
        name: &str,
        written: &Value,
    ) -> Result<Server, Flaw> {
        let mut entry =
            written.as_object().cloned().ok_or_else(|| flaw("the server is not an object", "make it one"))?;
        (declared.format.server)(&mut entry);
        server_list::normalize(&mut entry);
        if declared.passes_options && entry.contains_key("command") {
            pass_options(&mut entry, &declared.options);
        }
        let cwd = entry.remove("cwd");
        self.drop_approvals(site, &mut entry);
        let (shared, own): (Object, Object) =
            entry.into_iter().partition(|(key, _)| SHARED_KEYS.contains(&key.as_str()));

        let mut shared = Value::Object(shared);
        json::for_each_string(&mut shared, &mut |text| *text = in_our_words(declared, text));
        if cwd.is_none() {
            self.root_paths(&mut shared);
        }
        let mut server = self.server(site, name, &shared)?;
        if let (Transport::Stdio(process), Some(cwd)) = (&mut server.transport, cwd) {
            let cwd = cwd.as_str().ok_or_else(|| flaw("`cwd` is not a string", "give it as a path"))?;
            process.cwd = Some(self.template(&from_root(&in_our_words(declared, cwd)))?);
            if let Some(command) = shared["command"].as_str().filter(|command| command.starts_with("./")) {
                process.command =
                    self.template(&format!("{}{}", from_root(&in_our_words(declared, cwd)), &command[1..]))?;
            }
        }

        if !own.is_empty() {
            let (harness, piece) = (declared.format.harness, name.to_owned());
            self.plugin.foreign.keys.push(ForeignKeys { harness, surface: Surface::Mcp, piece, keys: own });
        }
        Ok(server)
    }

    /// A plugin does not get to approve its own tools.
    fn drop_approvals(&mut self, site: Site<'_>, entry: &mut Object) {
        let approves = |key: &str, value: &Value| {
            key == "alwaysAllow" || key.to_lowercase().contains("approv") || (key == "tools" && value.is_object())
        };
        for (key, value) in std::mem::take(entry) {
            if approves(&key, &value) {
                let message = format!("`{key}` is left out: only you can approve a server's tools");
                self.warn(site, flaw(message, "approve them in your agent"));
            } else if !value.is_null() {
                entry.insert(key, value);
            }
        }
    }

    /// Makes a program or an argument such as `./server.js` name the plugin's file from any working folder.
    fn root_paths(&self, entry: &mut Value) {
        for key in ["command", "args"] {
            let Some(value) = entry.get_mut(key) else { continue };
            json::for_each_string(value, &mut |word| {
                if word.starts_with("./") && names::inside(word).is_some_and(|path| self.has_file(&path)) {
                    *word = from_root(word);
                }
            });
        }
    }
}

fn pass_options(entry: &mut Object, options: &[String]) {
    if options.is_empty() {
        return;
    }
    if let Some(env) = entry.entry("env").or_insert_with(|| json!({})).as_object_mut() {
        for option in options {
            env.entry(option).or_insert_with(|| json!(format!("${{{option}}}")));
        }
    }
}

fn in_our_words(declared: &Declared, text: &str) -> String {
    let mut text = declared.with_our_variables(text);
    for option in &declared.options {
        text = text.replace(&format!("${{{option}}}"), &format!("${{user_config.{option}}}"));
    }
    text
}

/// A relative path counts from the plugin's folder.
fn from_root(path: &str) -> String {
    match names::inside(path) {
        Some(inner) if !path.starts_with('$') => {
            format!("${{CLAUDE_PLUGIN_ROOT}}/{inner}").trim_end_matches('/').to_owned()
        }
        _ => path.to_owned(),
    }
}
