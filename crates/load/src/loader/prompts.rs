//! Commands and subagents, and what all Markdown pieces share.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tackroom_core::{Error, Surface, plugin::Prompt};

use super::{
    fields::{TEXT_KEYS, markdown, prose, tool_names},
    manifest::Manifest,
    reader::{CONVERTED, Flaw, Loader, Site, check_name, flaw},
};
use crate::{
    front_matter::Document,
    json::{self, Object},
    tree::{self, parent},
};

const TOOL_KEYS: &[&str] = &["tools", "disallowedTools", "allowed-tools", "disallowed-tools"];
/// What the manifest can say of a command, and the front matter key for each.
const COMMAND_FIELDS: &[(&str, &str)] = &[
    ("description", "description"),
    ("argumentHint", "argument-hint"),
    ("model", "model"),
    ("allowedTools", "allowed-tools"),
];

impl Loader {
    pub(super) fn commands(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let mut described = Object::new();
        let mut places = self.default_place(manifest, "commands");
        for (file, item) in manifest.items("commands") {
            let site = Site::on(Surface::Commands, file).near("commands");
            match item {
                Value::Object(commands) => {
                    for (name, fields) in json::sorted(commands) {
                        if let Some(fields) = self.described_command(site.near(name).piece(name), name, fields)? {
                            described.insert(name.into(), fields);
                        }
                    }
                }
                path => self.add_place(&mut places, site, path)?,
            }
        }
        for (path, name) in self.markdown_files(Surface::Commands, &places) {
            let site = Site::on(Surface::Commands, &path).piece(&name);
            if let Some(document) = self.document(site)? {
                self.add(site, &name, Some(&path), document);
            }
        }

        if !described.is_empty() {
            for command in &self.plugin.commands {
                let source = command.file.as_deref().map(dotted);
                described.entry(&command.name).or_insert_with(|| json!({ "source": source }));
            }
            self.plugin.manifest.insert("commands".into(), described.into());
        } else if manifest.values("commands").next().is_some() {
            self.plugin.manifest.insert("commands".into(), places.iter().map(|path| dotted(path)).collect());
        }
        Ok(())
    }

    /// Adds a command from the manifest's map, and gives its fields as they are handed on.
    fn described_command(&mut self, site: Site<'_>, name: &str, fields: &Value) -> Result<Option<Value>, Error> {
        self.count_piece()?;
        let mut fields = fields.clone();
        let (path, document) = match (fields.get("source"), fields["content"].as_str()) {
            (Some(source), None) => {
                let Some(path) = self.resolve_file(site, source) else { return Ok(None) };
                let document = self.document(Site::on(Surface::Commands, &path).piece(name))?;
                fields["source"] = dotted(&path).into();
                (Some(path), document)
            }
            (None, Some(content)) => (None, Some(markdown(content))),
            _ => {
                self.fault(site, flaw("the command needs either `source` or `content`", "give exactly one of them"));
                return Ok(None);
            }
        };
        let Some(mut document) = document else { return Ok(None) };
        for (field, key) in COMMAND_FIELDS {
            document.front.extend(fields.get(field).map(|value| ((*key).to_owned(), value.clone())));
        }
        Ok(self.add(site, name, path.as_deref(), document).then_some(fields))
    }

    pub(super) fn subagents(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let mut places = self.default_place(manifest, "agents");
        for (file, item) in manifest.items("agents") {
            let site = Site::on(Surface::Subagents, file).near("agents");
            let known = places.len();
            self.add_place(&mut places, site, item)?;
            if let Some(folder) = places.get(known).filter(|path| !self.has_file(path)) {
                let message = format!("`agents` names the folder `./{folder}`, but the format allows only files");
                self.warn(site, flaw(message, "list each `.md` file"));
            }
        }
        for (path, by_file) in self.markdown_files(Surface::Subagents, &places) {
            let site = Site::on(Surface::Subagents, &path);
            let Some(document) = self.document(site.piece(&by_file))? else { continue };
            let name = match (own_name(&document), by_file.rsplit_once(':')) {
                (Some(name), Some((folders, _))) => format!("{folders}:{name}"),
                (name, _) => name.unwrap_or(by_file),
            };
            self.add(site.piece(&name), &name, Some(&path), document);
        }
        if manifest.values("agents").next().is_some() {
            let files = self.plugin.subagents.iter().filter_map(|subagent| subagent.file.as_deref().map(dotted));
            self.plugin.manifest.insert("agents".into(), files.collect());
        }
        Ok(())
    }

    /// The default folder, unless the manifest replaces it.
    fn default_place(&self, manifest: &Manifest, key: &str) -> Vec<String> {
        if self.has_folder(key) && !manifest.declares(key) { vec![key.into()] } else { Vec::new() }
    }

    pub(super) fn add_place(&mut self, places: &mut Vec<String>, site: Site<'_>, written: &Value) -> Result<(), Error> {
        self.count_piece()?;
        match self.resolve(site, written) {
            Some(path) if self.has_file(&path) && !path.ends_with(".md") => {
                self.fault(site, flaw(format!("`./{path}` is not Markdown"), "name a `.md` file or a folder"));
            }
            Some(path) if !places.contains(&path) => places.push(path),
            _ => {}
        }
        Ok(())
    }

    /// Each Markdown file at `places` that is not loaded yet, with the name that its path gives it.
    pub(super) fn markdown_files(&mut self, surface: Surface, places: &[String]) -> Vec<(String, String)> {
        let loaded = self.prompts(surface).iter().filter_map(|prompt| prompt.file.clone());
        let mut seen: BTreeSet<_> = loaded.collect();
        seen.extend(self.converted_files.iter().cloned());
        let mut files = Vec::new();
        for place in places {
            let (folder, found) = if self.has_file(place) {
                (parent(place), place.rsplit('/').take(1).collect::<Vec<_>>())
            } else {
                // Editors and archivers leave dot-files behind.
                let is_hidden = |path: &&str| path.starts_with('.') || path.contains("/.");
                (place.as_str(), tree::below(&self.plugin.files, place).filter(|path| !is_hidden(path)).collect())
            };
            for relative in found {
                let path = tree::join(folder, relative);
                if let Some(stem) = relative.strip_suffix(".md").filter(|_| seen.insert(path.clone())) {
                    files.push((path, stem.replace('/', ":")));
                }
            }
        }
        files
    }

    pub(super) fn document(&mut self, site: Site<'_>) -> Result<Option<Document>, Error> {
        self.count_piece()?;
        let Some(text) = self.text(site)? else { return Ok(None) };
        let document = markdown(&text);
        // One warning is enough to send the author to the file.
        if let Some((line, message)) = document.loose.first() {
            let fix = "make the front matter valid YAML; quotes around the value usually do";
            self.warn(site.line(*line), flaw(message, fix));
        }
        Ok(Some(document))
    }

    /// Adds a piece to the surface of `site`, and says whether it was sound.
    pub(super) fn add(&mut self, site: Site<'_>, name: &str, file: Option<&str>, document: Document) -> bool {
        let Document { mut front, body, .. } = document;
        let surface = site.surface.unwrap_or(Surface::Commands);
        if self.is_earlier(surface, name) {
            return false;
        }
        let others = self.prompts(surface).iter().map(|prompt| prompt.name.as_str());
        if let Err(flaw) = check_name(name, others).and_then(|()| normalize(&mut front)) {
            self.fault(if file == Some(site.file) { site.line(1) } else { site }, flaw);
            return false;
        }
        let body = self.fill_prose(site, &body);
        self.prompts(surface).push(Prompt { name: name.into(), file: file.map(Into::into), front, body });
        true
    }

    /// Names each command and subagent in the manifest that is handed on, for those that lie in no default folder.
    pub(super) fn list_prompts_in_manifest(&mut self) {
        let mut described =
            self.plugin.manifest.get("commands").and_then(Value::as_object).cloned().unwrap_or_default();
        for command in &self.plugin.commands {
            let source = command.file.as_deref().map(dotted);
            described.entry(self.listed_name(command)).or_insert_with(|| json!({ "source": source }));
        }
        if !described.is_empty() {
            self.plugin.manifest.insert("commands".into(), described.into());
        }

        let files: Vec<_> =
            self.plugin.subagents.iter().filter_map(|subagent| subagent.file.as_deref().map(dotted)).collect();
        if !files.is_empty() {
            self.plugin.manifest.insert("agents".into(), files.into());
        }
    }

    /// A reader of the whole tree puts the plugin's name in front, which a converted command may have already.
    fn listed_name<'a>(&self, command: &'a Prompt) -> &'a str {
        let is_converted = command.file.as_ref().is_some_and(|file| file.starts_with(CONVERTED));
        match command.name.strip_prefix(&format!("{}:", self.plugin.name)) {
            Some(short) if is_converted && self.plugin.commands.iter().all(|other| other.name != short) => short,
            _ => &command.name,
        }
    }

    fn prompts(&mut self, surface: Surface) -> &mut Vec<Prompt> {
        match surface {
            Surface::Skills => &mut self.plugin.skills,
            Surface::Subagents => &mut self.plugin.subagents,
            _ => &mut self.plugin.commands,
        }
    }
}

pub(super) fn dotted(path: &str) -> String {
    format!("./{path}")
}

pub(super) fn own_name(document: &Document) -> Option<String> {
    let name = json::scalar_text(document.front.get("name")?)?;
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}

/// Gives the keys that every harness reads their one type.
fn normalize(front: &mut Object) -> Result<(), Flaw> {
    front.retain(|key, value| !value.is_null() || !(TEXT_KEYS.contains(&&**key) || TOOL_KEYS.contains(&&**key)));
    for key in TEXT_KEYS {
        if let Some(value) = front.get_mut(*key) {
            *value = prose(value).trim().into();
        }
    }
    for key in TOOL_KEYS {
        let Some(value) = front.get_mut(*key) else { continue };
        if value.is_object() {
            // Going on without the list would lift a restriction.
            return Err(flaw(format!("`{key}` is not a list of tools"), "write it as `Read, Grep`"));
        }
        *value = tool_names(value).into();
    }
    Ok(())
}
