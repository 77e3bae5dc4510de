//! Commands and subagents of another format. One that changes on the way is written anew, as a file of the tree.

use std::borrow::Cow;

use tackroom_core::{Error, Surface, plugin::ForeignKeys};

use crate::{
    front_matter::{self, Document},
    loader::{
        fields::markdown,
        formats::{Declared, Translated},
        prompts::own_name,
        reader::{CONVERTED, Loader, Site},
    },
    tree,
};

impl Loader {
    pub(super) fn other_commands(&mut self, declared: &Declared) -> Result<(), Error> {
        for (path, name) in self.unread_files(&declared.commands, declared.format.command_suffix) {
            let site = Site::on(Surface::Commands, &path).piece(&name);
            let Some(text) = self.other_text(site)? else { continue };
            match (declared.format.command)(&text) {
                Ok(document) => drop(self.add_converted(declared, site, &name, document, &text)),
                Err(flaw) => self.fault(site, flaw),
            }
        }
        Ok(())
    }

    pub(super) fn other_subagents(&mut self, declared: &Declared) -> Result<(), Error> {
        for (path, by_file) in self.unread_files(&declared.subagents, ".md") {
            let by_file = by_file.strip_suffix(".agent").unwrap_or(&by_file);
            let site = Site::on(Surface::Subagents, &path);
            let Some(text) = self.other_text(site.piece(by_file))? else { continue };

            let mut document = markdown(&text);
            let mut translated = Translated { front: document.front, ..Translated::default() };
            (declared.format.subagent)(&mut translated);
            document.front = translated.front;
            let name = own_name(&document).filter(|name| !name.contains(' ')).unwrap_or_else(|| by_file.to_owned());
            document.front.insert("name".into(), name.as_str().into());

            if self.add_converted(declared, site.piece(&name), &name, document, &text) && !translated.own.is_empty() {
                let (harness, surface) = (declared.format.harness, Surface::Subagents);
                self.plugin.foreign.keys.push(ForeignKeys { harness, surface, piece: name, keys: translated.own });
            }
        }
        Ok(())
    }

    /// Each file at `places` that ends in `suffix` and that no format has read, with the name that its path gives it.
    fn unread_files(&self, places: &[String], suffix: &str) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for place in places {
            let folder = if self.has_file(place) { tree::parent(place) } else { place };
            let below = tree::below(&self.plugin.files, place).map(|path| tree::join(place, path));
            for path in below.chain(self.has_file(place).then(|| place.clone())) {
                let relative = path[folder.len()..].trim_start_matches('/');
                let is_hidden = relative.starts_with('.') || relative.contains("/.");
                if let Some(stem) = relative.strip_suffix(suffix)
                    && !is_hidden
                    && !self.read_files.contains(&path)
                {
                    let name = stem.replace('/', ":");
                    files.push((path, name));
                }
            }
        }
        files
    }

    fn other_text(&mut self, site: Site<'_>) -> Result<Option<String>, Error> {
        self.count_piece()?;
        self.converted_files.insert(site.file.to_owned());
        self.text(site)
    }

    /// Adds a piece that was read from `original`, and says whether it was sound.
    fn add_converted(
        &mut self,
        declared: &Declared,
        site: Site<'_>,
        name: &str,
        mut document: Document,
        original: &str,
    ) -> bool {
        document.body = declared.with_our_variables(&document.body);
        if document == markdown(original) && document.loose.is_empty() {
            return self.add(site, name, Some(site.file), document);
        }

        let surface = site.surface.unwrap_or(Surface::Commands);
        let path = format!("{CONVERTED}{surface}/{}.md", name.replace(':', "/"));
        let text = front_matter::render(&document.front, &document.body);
        let is_sound = self.add(site, name, Some(&path), document);
        if is_sound {
            self.plugin.files.insert(path, tree::in_memory(Cow::Owned(text.into_bytes()), false));
        }
        is_sound
    }
}
