//! Hooks of another format. Those in that agent's own protocol go to it alone.

use serde_json::Value;
use tackroom_core::{Error, Surface, plugin::ForeignHook};

use crate::{
    json::{self, Object},
    loader::{
        formats::{Declared, HookStyle, Source},
        manifest::Manifest,
        reader::{Loader, Site, flaw},
    },
    names,
};

impl Loader {
    /// Takes the hooks in an agent's own protocol. This comes first, since their file can be at the usual path.
    pub fn other_hooks(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let is_alone = !manifest.has_own && manifest.others.len() == 1;
        for declared in &manifest.others {
            for source in &declared.hooks {
                let Some((file, events)) = self.peek_events(declared, source) else { continue };
                if is_in_own_protocol(declared.format.hooks, &events, is_alone) {
                    self.text(Site::file(&file))?;
                    self.foreign_events(declared, &file, &events)?;
                }
            }
        }
        Ok(())
    }

    /// Several manifests of one tree have the same hooks in several dialects, and none may fire twice.
    pub(super) fn settle_hooks(&mut self, manifest: &Manifest) -> Result<(), Error> {
        for declared in &manifest.others {
            if !self.plugin.hooks.is_empty() {
                break;
            }
            for source in &declared.hooks {
                self.shared_events(declared, source)?;
            }
        }
        if self.plugin.hooks.is_empty() {
            return Ok(());
        }

        let dropped = std::mem::take(&mut self.plugin.foreign.hooks);
        for declared in &manifest.others {
            if dropped.iter().any(|hook| hook.harness == declared.format.harness) {
                let message = format!(
                    "its hooks for {} are left out, since the plugin's common hooks run there too",
                    declared.format.title
                );
                self.warn(
                    Site::file(declared.file).near("hooks"),
                    flaw(message, "move what only they do into the common hooks"),
                );
            }
        }
        Ok(())
    }

    /// The events of a source that no format has taken yet, and its file. A broken file is left for a real reading.
    fn peek_events(&self, declared: &Declared, source: &Source) -> Option<(String, Object)> {
        let (file, top) = match source {
            Source::Inline(top) => (declared.file, top.clone()),
            Source::File(file) if self.read_files.contains(file) => return None,
            Source::File(file) => (file.as_str(), json::object(&self.peek_text(file)?).ok()?),
        };
        let events = top.get("hooks").and_then(Value::as_object).cloned().unwrap_or(top);
        Some((file.to_owned(), events))
    }

    fn foreign_events(&mut self, declared: &Declared, file: &str, events: &Object) -> Result<(), Error> {
        for (event, entries) in json::sorted(events) {
            let Some(entries) = entries.as_array().filter(|_| names::is_identifier(event)) else {
                let flaw = flaw(format!("`{event}` is not an event with a list of hooks"), "correct or remove it");
                self.fault(Site::on(Surface::Hooks, file).piece(event), flaw);
                continue;
            };
            for entry in entries {
                self.count_piece()?;
                if !entry.is_object() {
                    self.fault(
                        Site::on(Surface::Hooks, file).piece(event),
                        flaw("a hook is not an object", "make it one"),
                    );
                    continue;
                }
                let entry = self.rooted(declared, entry.clone());
                self.plugin.foreign.hooks.push(ForeignHook {
                    harness: declared.format.harness,
                    event: event.into(),
                    entry,
                });
            }
        }
        Ok(())
    }

    /// Takes hooks that speak the plugin format's protocol.
    fn shared_events(&mut self, declared: &Declared, source: &Source) -> Result<(), Error> {
        let peeked = self.peek_events(declared, source);
        if let Source::File(file) = source
            && !self.read_files.contains(file)
        {
            self.json(Site::on(Surface::Hooks, file))?;
        }
        let Some((file, mut events)) = peeked else { return Ok(()) };
        if is_in_own_protocol(declared.format.hooks, &events, false) {
            return Ok(());
        }

        for group in events.values_mut().filter_map(Value::as_array_mut).flatten() {
            *group = self.rooted(declared, group.take());
        }
        self.events(&file, &events)
    }

    /// An element whose commands find the plugin's files from any working folder.
    fn rooted(&self, declared: &Declared, mut entry: Value) -> Value {
        if let Some(handlers) = entry.get_mut("hooks").and_then(Value::as_array_mut) {
            for handler in handlers {
                *handler = self.rooted(declared, handler.take());
            }
        }
        for key in ForeignHook::COMMAND_KEYS {
            if let Some(Value::String(command)) = entry.get_mut(*key) {
                let words: Vec<_> = command.split(' ').map(|word| self.rooted_word(word)).collect();
                *command =
                    declared.with_our_variables(&words.join(" ")).replace("${PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}");
            }
        }
        entry
    }

    fn rooted_word(&self, word: &str) -> String {
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c));
        match names::inside(word) {
            Some(path) if is_plain && word.contains('/') && self.has_file(&path) => {
                format!("\"${{CLAUDE_PLUGIN_ROOT}}/{path}\"")
            }
            _ => word.to_owned(),
        }
    }
}

fn is_in_own_protocol(style: HookStyle, events: &Object, is_alone: bool) -> bool {
    let mut names = events.iter().filter(|(_, entries)| entries.is_array()).map(|(event, _)| event.as_str());
    match style {
        HookStyle::Shared => false,
        HookStyle::SmallEvents => names.any(|event| event.starts_with(|c: char| c.is_ascii_lowercase())),
        HookStyle::Events(own) => is_alone || names.any(|event| own.contains(&event)),
    }
}
