//! The pieces as a plugin's files.

use std::{collections::BTreeMap, fs, path::Path};

use serde_json::{Map, Value, json};
use tackroom_core::{
    Error, ErrorKind, Surface,
    plugin::{Content, File, Tree},
};

use crate::{Import, Piece, piece::Body, skills::PLUGIN_MANIFEST};

/// The name of the plugin that holds a harness's set-up.
pub fn plugin_name(harness: &str) -> String {
    format!("from-{harness}")
}

impl Import {
    /// A plain plugin, in which a variable of the user's stands for each secret.
    pub fn tree(&self, name: &str) -> Tree {
        self.build(name, false)
    }

    /// The plugin for this machine, whose local servers get their secrets from the runner.
    pub fn tree_with_stored_secrets(&self, name: &str) -> Tree {
        self.build(name, true)
    }

    fn build(&self, name: &str, stores_secrets: bool) -> Tree {
        let mut draft = Draft { files: self.files.clone(), pointed: &self.pointed, stores_secrets, configs: json!({}) };
        let description = format!("A set-up that was imported from {}", self.harness);
        draft.configs[PLUGIN_MANIFEST] = json!({ "name": name, "description": description });
        for piece in &self.pieces {
            draft.add(piece);
        }

        draft.configs.sort_all_objects();
        let Draft { mut files, configs, .. } = draft;
        for (path, value) in crate::files::members(&configs) {
            files.insert(path.to_owned(), in_memory(format!("{value:#}\n")));
        }
        files
    }
}

struct Draft<'a> {
    files: Tree,
    pointed: &'a BTreeMap<String, String>,
    stores_secrets: bool,
    /// The JSON files, by their paths.
    configs: Value,
}

impl Draft<'_> {
    fn add(&mut self, piece: &Piece) {
        let name = piece.name.as_str();
        match &piece.body {
            Body::Server(server) => {
                self.configs[".mcp.json"]["mcpServers"][name] = json!(server.entry);
                if let Some(cwd) = &server.cwd {
                    self.configs["tackroom.json"]["launch"][name]["cwd"] = json!(cwd);
                }
                if self.stores_secrets && server.is_local() && !server.secrets.is_empty() {
                    let variables: Vec<_> = server.secrets.keys().collect();
                    self.configs["tackroom.json"]["launch"][name]["stored"] = json!(variables);
                }
            }
            Body::Hook { matcher, handler } => {
                let mut group = json!({ "hooks": [self.with_our_scripts(handler)] });
                if let Some(matcher) = matcher {
                    group["matcher"] = json!(matcher);
                }
                push(&mut self.configs["hooks/hooks.json"]["hooks"][name], group);
            }
            Body::Permission(effect) => {
                push(&mut self.configs["tackroom.json"]["permissions"][effect.as_str()], json!(name));
            }
            Body::Text(text) => self.add_text(piece.surface, name, text),
            Body::Skill => {}
        }
    }

    fn add_text(&mut self, surface: Surface, name: &str, text: &str) {
        let path = match surface {
            Surface::Commands => format!("commands/{}.md", name.replace(':', "/")),
            Surface::Subagents => format!("agents/{}.md", name.replace(['/', '\\', ':'], "-")),
            Surface::Rules => {
                self.configs["tackroom.json"]["rules"] = json!("./rules");
                format!("rules/{name}.md")
            }
            Surface::Instructions => {
                self.configs["tackroom.json"]["instructions"] = json!("./instructions.md");
                "instructions.md".to_owned()
            }
            _ => {
                let command = self.pointed.get(text).map_or(text, String::as_str);
                self.configs["tackroom.json"]["statusLine"] = json!({ "command": command });
                return;
            }
        };
        self.files.insert(path, in_memory(text.to_owned()));
    }

    fn with_our_scripts(&self, handler: &Map<String, Value>) -> Map<String, Value> {
        let point = |value: &mut Value| {
            if let Some(pointed) = value.as_str().and_then(|command| self.pointed.get(command)) {
                *value = json!(pointed);
            }
        };
        let mut handler = handler.clone();
        handler.get_mut("command").into_iter().for_each(point);
        handler.get_mut("args").and_then(Value::as_array_mut).into_iter().flatten().for_each(point);
        handler
    }
}

fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        _ => *list = json!([item]),
    }
}

fn in_memory(text: String) -> File {
    File { size: text.len() as u64, content: Content::Bytes(text.into_bytes().into()), executable: false }
}

/// Writes `tree` into `folder`, and overwrites nothing: if a file there has other content, nothing is written.
pub fn write_folder(tree: &Tree, folder: &Path, is_dry_run: bool) -> Result<(), Error> {
    let mut missing = Vec::new();
    for (relative, file) in tree {
        let path = folder.join(relative);
        if path.symlink_metadata().is_err() {
            missing.push((path, file));
        } else if fs::read(&path).ok().as_deref() != Some(&tackroom_load::read(file)?) {
            let error = Error::new(ErrorKind::Usage, "the import would overwrite this file, so nothing was written");
            return Err(error.with_path(path).with_hint("name an empty folder, or remove the file"));
        }
    }
    if is_dry_run {
        return Ok(());
    }

    for (path, file) in missing {
        let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| match &file.content {
            // The mode goes along, so that a copy is no more readable than its source.
            Content::Disk(source) => fs::copy(source, &path).map(drop),
            Content::Bytes(bytes) => fs::write(&path, bytes),
        });
        written.map_err(|cause| Error::io(&path, &cause))?;
    }
    Ok(())
}
