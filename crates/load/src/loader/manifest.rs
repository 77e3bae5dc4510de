//! Merges a tree's manifests with its marketplace entry.

use serde_json::{Value, json};
use tackroom_core::{Error, ErrorKind, plugin::Tree};

use super::{
    agent_plugins,
    formats::{self, Declared},
    reader::{CLAUDE_MANIFEST, Loader, Site, flaw},
};
use crate::{
    Settings,
    json::{self, Object},
    limits, marketplace, names, tree,
};

/// Keys that say where pieces are. Each is read by its own module.
const COMPONENT_KEYS: &[&str] = &["commands", "agents", "skills", "hooks", "mcpServers", "userConfig"];
/// Keys that mean something only in a marketplace or in the other format.
const FOREIGN_KEYS: &[&str] = &["$schema", "category", "extensions", "source", "strict", "tags"];

/// Whether the tree declares itself a plugin, in either format.
pub(crate) fn has_manifest(files: &Tree) -> bool {
    let portable = files.get(agent_plugins::MANIFEST).filter(|file| file.size <= limits::TEXT_BYTES);
    files.contains_key(CLAUDE_MANIFEST)
        || portable.and_then(|file| tree::read(file).ok()).is_some_and(|bytes| agent_plugins::is_manifest(&bytes))
}

/// Where a plugin says that its pieces are.
pub(super) struct Manifest {
    /// The manifest proper, then the marketplace entry that adds to it; each with its file.
    layers: Vec<(&'static str, Object)>,
    /// Whether the tree has a valid Agent Plugins manifest.
    pub is_portable: bool,
    /// Whether the tree has a Claude Code or an Agent Plugins manifest.
    pub has_own: bool,
    /// What the manifests of other agents declare.
    pub others: Vec<Declared>,
}

impl Manifest {
    /// The value of `key` in each layer that has it, with that layer's file.
    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = (&'static str, &'a Value)> {
        let own = self.layers.iter().map(|(file, layer)| (*file, layer));
        let others = self.others.iter().map(|other| (other.file, &other.manifest));
        own.chain(others).filter_map(move |(file, layer)| Some((file, layer.get(key).filter(|v| !v.is_null())?)))
    }

    /// As [`Self::values`], with lists flattened.
    pub fn items<'a>(&'a self, key: &'a str) -> impl Iterator<Item = (&'static str, &'a Value)> {
        self.values(key).flat_map(|(file, value)| json::one_or_many(value).iter().map(move |item| (file, item)))
    }

    /// Whether the manifest proper has `key`.
    pub fn declares(&self, key: &str) -> bool {
        self.layers.first().and_then(|(_, layer)| layer.get(key)).is_some_and(|value| !value.is_null())
    }

    /// Whether a marketplace entry stands in for `plugin.json`.
    pub fn is_entry(&self) -> bool {
        self.layers.first().is_some_and(|(file, _)| *file == marketplace::FILE)
    }

    /// Whether nothing says where the pieces are, so that they are looked for wherever people put them.
    pub fn is_absent(&self) -> bool {
        !self.has_own && self.others.is_empty() && self.values("skills").next().is_none()
    }

    /// Whether nothing but an Agent Plugins manifest describes the tree.
    pub fn is_only_portable(&self) -> bool {
        self.is_portable && self.layers.is_empty() && self.others.is_empty()
    }
}

impl Loader {
    pub(super) fn manifest(&mut self, settings: &Settings) -> Result<Manifest, Error> {
        let own = self.claude_manifest()?;
        let portable = self.portable_manifest(own.is_some() || settings.entry.is_some())?;
        let is_portable = portable.is_some();
        let entry = settings.entry.clone().map(|entry| (marketplace::FILE, entry));
        let has_own = own.is_some() || is_portable;
        let others = if settings.released_rules { Vec::new() } else { formats::read_all(self, has_own)? };

        let mut layers: Vec<_> = own.map(|own| (CLAUDE_MANIFEST, own)).into_iter().collect();
        if !entry_is_the_manifest(settings) {
            layers.extend(entry);
        } else {
            if let Some((_, own)) = layers.first_mut() {
                self.drop_overruled_keys(own);
            }
            layers.splice(..0, entry);
        }
        let portable = portable.map(|portable| (agent_plugins::MANIFEST, portable));
        let described: Vec<_> = others.iter().map(|other| (other.file, other.manifest.clone())).collect();
        let all: Vec<_> = layers.iter().chain(&portable).chain(&described).collect();
        let skill_name = settings.skill.as_deref().and_then(names::tidy_plugin_name);
        self.plugin.name = match (&settings.rename, skill_name) {
            (Some(name), _) => checked_new_name(name)?,
            (None, Some(name)) => name,
            (None, None) => name(&all, &settings.fallback_name)?,
        };
        self.metadata(&all);
        Ok(Manifest { layers, is_portable, has_own, others })
    }

    fn claude_manifest(&mut self) -> Result<Option<Object>, Error> {
        if !self.has_file(CLAUDE_MANIFEST) {
            return Ok(None);
        }
        match (self.json(Site::file(CLAUDE_MANIFEST))?, self.plugin.problems.last()) {
            (None, Some(fault)) => {
                Err(Error::new(ErrorKind::Plugin, &fault.message).with_path(CLAUDE_MANIFEST).with_hint(&fault.fix))
            }
            (Some(own), _) if !own.contains_key("name") => {
                self.warn(Site::file(CLAUDE_MANIFEST).line(1), flaw("the manifest has no `name`", "add one"));
                Ok(Some(own))
            }
            (own, _) => Ok(own),
        }
    }

    /// With `"strict": false` the entry alone says where the pieces are.
    fn drop_overruled_keys(&mut self, own: &mut Object) {
        for key in COMPONENT_KEYS.iter().filter(|key| **key != "userConfig") {
            if own.remove(*key).is_some() {
                let message = format!("`{key}` is ignored, since the marketplace entry has `\"strict\": false`");
                self.warn(Site::file(CLAUDE_MANIFEST).near(key), flaw(message, "move it to the entry"));
            }
        }
    }

    /// Fills the manifest that is handed on. The first layer to have a key wins.
    fn metadata(&mut self, layers: &[&(&'static str, Object)]) {
        self.plugin.manifest.insert("name".into(), self.plugin.name.as_str().into());
        for (file, layer) in layers {
            for (key, value) in json::sorted(layer) {
                let is_elsewhere = COMPONENT_KEYS.contains(&key) || FOREIGN_KEYS.contains(&key);
                if is_elsewhere || value.is_null() || self.plugin.manifest.contains_key(key) {
                    continue;
                }
                match well_typed(key, value) {
                    Some(value) => drop(self.plugin.manifest.insert(key.into(), value)),
                    None => {
                        let message = format!("`{key}` has the wrong type and is ignored");
                        self.warn(Site::file(file).near(key), flaw(message, "correct or remove it"));
                    }
                }
                if key == "dependencies" && !json::one_or_many(value).is_empty() {
                    let message = format!("the plugin depends on others, which are not installed with it: {value}");
                    self.warn(Site::file(file).near(key), flaw(message, "install them too"));
                }
            }
        }
        self.plugin.version = json::string(&self.plugin.manifest, "version").map(names::printable);
        self.plugin.description = json::string(&self.plugin.manifest, "description").map(marketplace::one_line);
    }
}

/// An entry with `"strict": false` takes the manifest's place only if it lists pieces itself.
fn entry_is_the_manifest(settings: &Settings) -> bool {
    let Some(entry) = &settings.entry else { return false };
    let lists_pieces = COMPONENT_KEYS.iter().any(|key| *key != "userConfig" && entry.contains_key(*key));
    entry.get("strict") == Some(&Value::Bool(false)) && (lists_pieces || settings.released_rules)
}

fn checked_new_name(name: &str) -> Result<String, Error> {
    if names::is_plugin_name(name) {
        return Ok(name.to_owned());
    }
    let message = format!("`{}` is not a safe name for a plugin", names::printable(name));
    Err(Error::new(ErrorKind::Usage, message).with_hint(names::PLUGIN_NAME_RULE))
}

fn name(layers: &[&(&'static str, Object)], fallback: &str) -> Result<String, Error> {
    let refusal = |message: String| Error::new(ErrorKind::Plugin, names::printable(&message));
    let written = layers.iter().find_map(|(file, layer)| Some((file, layer.get("name")?)));
    if let Some(name) = written.and_then(|(_, name)| name.as_str()).and_then(names::in_ascii) {
        return Ok(name);
    }
    match written {
        Some((_, Value::String(name))) if names::is_plugin_name(name) => Ok(name.clone()),
        Some((file, name)) => Err(refusal(format!("{name} is not a safe name for a plugin"))
            .with_path(file)
            .with_hint(names::PLUGIN_NAME_RULE)),
        None => names::tidy_plugin_name(fallback).ok_or_else(|| {
            refusal(format!("the plugin has no name, and `{fallback}` gives none"))
                .with_hint(format!("add {CLAUDE_MANIFEST} with a `name`"))
        }),
    }
}

/// The value in the shape that the format asks for, if it can be given that shape.
fn well_typed(key: &str, value: &Value) -> Option<Value> {
    match (key, value) {
        ("author", Value::String(name)) => Some(json!({ "name": name })),
        ("author", _) => value["name"].is_string().then(|| value.clone()),
        ("repository", Value::Object(fields)) => json::string(fields, "url").map(Into::into),
        ("version" | "description" | "displayName" | "homepage" | "license" | "repository", _) => {
            json::scalar_text(value).map(Into::into)
        }
        ("keywords", _) => json::strings(value).map(Into::into),
        _ => Some(value.clone()),
    }
}
