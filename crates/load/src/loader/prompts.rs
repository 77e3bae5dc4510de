//! The Markdown pieces: commands, subagents and skills.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tackroom_core::{Error, Surface, plugin::Prompt};

use super::{Flaw, Loader, Site, agent_plugins, check_name, flaw, manifest::Manifest};
use crate::{
    front_matter::{self, Document},
    json::{self, Object},
    marketplace, names,
    tree::{self, parent},
};

const SKILL_FILE: &str = "SKILL.md";
const TEXT_KEYS: &[&str] = &["name", "description", "argument-hint", "model"];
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
            (None, Some(content)) => (None, Some(front_matter::parse_with_text_keys(content, TEXT_KEYS))),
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

    pub(super) fn skills(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let mut places = Vec::new();
        let mut picks_from_default = false;
        for (file, item) in manifest.items("skills") {
            self.add_place(&mut places, Site::on(Surface::Skills, file).near("skills"), item)?;
            let path = item.as_str().and_then(names::inside).unwrap_or_default();
            picks_from_default |= file == marketplace::FILE && path.starts_with("skills/");
        }
        for place in &mut places {
            if place.rsplit('/').next() == Some(SKILL_FILE) {
                *place = parent(place).into();
            }
        }
        if !places.is_empty() {
            self.plugin.manifest.insert("skills".into(), places.iter().map(|path| dotted(path)).collect());
        }
        // Several entries can share one folder of skills, and each then gets only those that it lists.
        let is_shared = picks_from_default && (manifest.is_entry() || self.has_file(marketplace::FILE));
        if self.has_folder("skills") && !is_shared {
            places.insert(0, "skills".into());
        } else if places.is_empty() && self.has_file(SKILL_FILE) {
            places.push(String::new());
        }

        let mut seen = BTreeSet::new();
        for place in &places {
            for path in self.skill_files(place) {
                if seen.insert(path.clone()) {
                    self.skill(&path, manifest.is_only_portable())?;
                }
            }
        }
        Ok(())
    }

    /// The `SKILL.md` of each skill at `place`, which is one skill or a folder of skills.
    fn skill_files(&mut self, place: &str) -> Vec<String> {
        let own = tree::join(place, SKILL_FILE);
        let in_children = tree::below(&self.plugin.files, place)
            .filter(|path| path.split_once('/').is_some_and(|(_, name)| name.eq_ignore_ascii_case(SKILL_FILE)));
        let (found, misspelled): (Vec<_>, Vec<_>) =
            in_children.map(|path| tree::join(place, path)).partition(|path| path.ends_with(SKILL_FILE));
        if self.has_file(&own) && (place != "skills" || found.is_empty()) {
            return vec![own];
        }
        for path in misspelled {
            let flaw = flaw("this is no skill: its file's name is in the wrong case", "rename it to SKILL.md");
            self.warn(Site::on(Surface::Skills, &path), flaw);
        }
        if found.is_empty() && !matches!(place, "" | "skills") {
            let flaw = flaw("the manifest lists this under `skills`, but it holds no skill", "add a SKILL.md");
            self.warn(Site::on(Surface::Skills, place), flaw);
        }
        found
    }

    fn skill(&mut self, path: &str, is_strict: bool) -> Result<(), Error> {
        let folder = parent(path).rsplit('/').next().unwrap_or_default();
        let site = Site::on(Surface::Skills, path);
        let Some(document) = self.document(if folder.is_empty() { site } else { site.piece(folder) })? else {
            return Ok(());
        };
        let name = match parent(path) {
            "" | "skills" => own_name(&document).unwrap_or_else(|| self.plugin.name.clone()),
            _ => folder.into(),
        };
        match if is_strict { agent_plugins::check_skill(folder, &document.front) } else { Ok(()) } {
            Ok(()) => drop(self.add(site.piece(&name), &name, Some(path), document)),
            Err(flaw) => self.fault(site.piece(&name).line(1), flaw),
        }
        Ok(())
    }

    /// The default folder, unless the manifest replaces it.
    fn default_place(&self, manifest: &Manifest, key: &str) -> Vec<String> {
        if self.has_folder(key) && !manifest.declares(key) { vec![key.into()] } else { Vec::new() }
    }

    fn add_place(&mut self, places: &mut Vec<String>, site: Site<'_>, written: &Value) -> Result<(), Error> {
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
    fn markdown_files(&mut self, surface: Surface, places: &[String]) -> Vec<(String, String)> {
        let loaded = self.prompts(surface).iter().filter_map(|prompt| prompt.file.clone());
        let mut seen: BTreeSet<_> = loaded.collect();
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

    fn document(&mut self, site: Site<'_>) -> Result<Option<Document>, Error> {
        self.count_piece()?;
        let Some(text) = self.text(site)? else { return Ok(None) };
        let document = front_matter::parse_with_text_keys(&text, TEXT_KEYS);
        // One warning is enough to send the author to the file.
        if let Some((line, message)) = document.loose.first() {
            let fix = "make the front matter valid YAML; quotes around the value usually do";
            self.warn(site.line(*line), flaw(message, fix));
        }
        Ok(Some(document))
    }

    /// Adds a piece to the surface of `site`, and says whether it was sound.
    fn add(&mut self, site: Site<'_>, name: &str, file: Option<&str>, document: Document) -> bool {
        let Document { mut front, body, .. } = document;
        let surface = site.surface.unwrap_or(Surface::Commands);
        let others = self.prompts(surface).iter().map(|prompt| prompt.name.as_str());
        if let Err(flaw) = check_name(name, others).and_then(|()| normalize(&mut front)) {
            self.fault(if file == Some(site.file) { site.line(1) } else { site }, flaw);
            return false;
        }
        let body = self.fill_prose(site, &body);
        self.prompts(surface).push(Prompt { name: name.into(), file: file.map(Into::into), front, body });
        true
    }

    fn prompts(&mut self, surface: Surface) -> &mut Vec<Prompt> {
        match surface {
            Surface::Skills => &mut self.plugin.skills,
            Surface::Subagents => &mut self.plugin.subagents,
            _ => &mut self.plugin.commands,
        }
    }
}

fn dotted(path: &str) -> String {
    format!("./{path}")
}

fn own_name(document: &Document) -> Option<String> {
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
        // YAML cuts `[Bash(a, b)]` at its comma, so the items are joined before they are split.
        let items: Vec<_> = json::one_or_many(value).iter().map(prose).collect();
        *value = split_tools(&items.join(", ")).into();
    }
    Ok(())
}

/// Text for a value that YAML took for a list or a map, such as an indented description that starts `Use when: …`.
fn prose(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(prose).collect::<Vec<_>>().join(" "),
        Value::Object(map) => json::sorted(map)
            .iter()
            .map(|(key, value)| format!("{key}: {}", prose(value)))
            .collect::<Vec<_>>()
            .join(" "),
        _ => json::scalar_text(value).unwrap_or_default(),
    }
}

/// Splits at commas and spaces, but not inside the parentheses of a rule such as `Bash(git add, git commit)`.
fn split_tools(list: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    // Brackets and quotes are left over from a list that was read as text.
    let tools = list.split(is_separator).map(|tool| tool.trim_matches(['[', ']', '"', '\'']));
    tools.filter(|tool| !tool.is_empty()).map(Into::into).collect()
}
