//! Path rules: Markdown files that reach the model only when the work touches a matching file.

use serde_json::Value;
use tackroom_core::{Error, Surface, plugin::Rule};

use super::reader::{Loader, Site, check_name, flaw};
use crate::{front_matter, globs, json, tree};

/// Cursor's rules end in the second.
const SUFFIXES: &[&str] = &[".md", ".mdc"];

impl Loader {
    /// Loads the rules in each file or folder that `written` names.
    pub(super) fn rules(&mut self, manifest_file: &str, written: &Value) -> Result<(), Error> {
        let site = Site::on(Surface::Rules, manifest_file).near("rules");
        for item in json::one_or_many(written) {
            self.count_piece()?;
            let Some(place) = self.resolve(site, item) else { continue };

            let files = self.rule_files(&place);
            if files.is_empty() {
                let fix = "name a `.md` file, or a folder that holds some";
                self.fault(site, flaw(format!("`./{place}` holds no rule"), fix));
            }
            for (path, name) in files {
                self.rule(&path, &name)?;
            }
        }
        Ok(())
    }

    /// Each rule's file at `place`, with the name that its path gives it.
    fn rule_files(&self, place: &str) -> Vec<(String, String)> {
        let (folder, relative_paths) = if self.has_file(place) {
            let (folder, file) = place.rsplit_once('/').unwrap_or(("", place));
            (folder, vec![file])
        } else {
            (place, tree::below(&self.plugin.files, place).collect())
        };

        let mut files = Vec::new();
        for relative in relative_paths {
            let is_hidden = relative.split('/').any(|name| name.starts_with('.'));
            let stem = SUFFIXES.iter().find_map(|suffix| relative.strip_suffix(suffix));
            if let Some(stem) = stem
                && !is_hidden
            {
                files.push((tree::join(folder, relative), stem.replace('/', "-")));
            }
        }
        files
    }

    fn rule(&mut self, path: &str, name: &str) -> Result<(), Error> {
        if self.plugin.rules.iter().any(|rule| rule.file == path) {
            return Ok(());
        }
        self.count_piece()?;
        let site = Site::on(Surface::Rules, path).piece(name);
        let Some(text) = self.text(site)? else { return Ok(()) };
        let document = front_matter::parse(&text);

        if let Err(flaw) = check_name(name, self.plugin.rules.iter().map(|rule| rule.name.as_str())) {
            self.fault(site.line(1), flaw);
            return Ok(());
        }
        if document.body.trim().is_empty() {
            self.warn(site.line(1), flaw("the rule is empty", "write its text below the front matter"));
            return Ok(());
        }

        let key = if document.front.contains_key("paths") { "paths" } else { "globs" };
        let mut paths = match globs::read(document.front.get(key).unwrap_or(&Value::Null)) {
            Ok(paths) => paths,
            Err(why) => {
                let line = text.lines().position(|line| line.starts_with(key)).unwrap_or(0) + 1;
                let fix = r#"write it as a list of globs from the project's root, such as ["src/**/*.ts"]"#;
                self.fault(site.line(line), flaw(format!("`{key}` {why}"), fix));
                return Ok(());
            }
        };

        // In Cursor's format `true` overrides the globs, and `false` without globs leaves the choice to the model.
        let always_apply = document.front.get("alwaysApply").and_then(Value::as_bool);
        let mut topic = None;
        if always_apply == Some(true) {
            paths.clear();
        } else if paths.is_empty() && (always_apply == Some(false) || path.ends_with(".mdc")) {
            let description = json::string(&document.front, "description").unwrap_or_default().trim();
            topic = Some(if description.is_empty() { name } else { description }.to_owned());
            let message = "the rule names no paths, so it is always sent, after a sentence that says when it applies";
            self.warn(site.line(1), flaw(message, "give it `paths`, or make it a skill"));
        }

        let mut body = self.fill_prose(site, document.body.trim());
        if let Some(topic) = topic {
            body = format!("Follow the next rule only where this applies: {topic}\n\n{body}");
        }
        self.plugin.rules.push(Rule { name: name.to_owned(), file: path.to_owned(), paths, body });
        Ok(())
    }
}
