//! Changes to `tackroom.toml` that keep the user's comments, order and spelling.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use tackroom_core::{Error, ErrorKind};
use tackroom_edit::{Document, Format, Scaffold, Step};

use crate::{Entry, Manifest, Source, fields::fault, server};

/// A manifest under edit. Only a key whose meaning changes is touched.
#[derive(Clone, Debug)]
pub struct Editor {
    path: PathBuf,
    text: String,
    manifest: Manifest,
}

impl Editor {
    /// Reads and checks a manifest. `path` is only for errors.
    pub fn open(text: &str, path: &Path) -> Result<Self, Error> {
        Ok(Self { manifest: Manifest::parse(text, path)?, path: path.to_owned(), text: text.to_owned() })
    }

    /// What the text says now.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The text as it is now.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Sets `vendor`.
    pub fn set_vendor(&mut self, vendor: bool) -> Result<(), Error> {
        if self.manifest.vendor == vendor {
            return Ok(());
        }
        self.change(|document| document.set(&["vendor".into()], &vendor.into()))
    }

    /// Adds an entry at the end, or changes the one of that name in place.
    pub fn set(&mut self, name: &str, entry: &Entry) -> Result<(), Error> {
        self.refuse_policy(name)?;
        if self.manifest.entries.get(name).is_some_and(|old| old.section() != entry.section()) {
            self.remove(name)?;
        }
        let old_keys = self.manifest.entries.get(name).map(keys);
        let new_keys = keys(entry);
        if old_keys.as_ref() == Some(&new_keys) {
            return Ok(());
        }

        let table: [Step; 2] = [entry.section().into(), name.into()];
        self.change(|document| {
            if old_keys.is_none() {
                document.set(&table, &json!({}))?;
            }
            for (index, (key, value)) in new_keys.iter().enumerate() {
                if old_keys.as_ref().is_some_and(|old| old[index].1 == *value) {
                    continue;
                }
                set_key(document, &[&table[..], &[(*key).into()]].concat(), value)?;
            }
            Ok(())
        })
    }

    /// Removes an entry, if it is there.
    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        self.refuse_policy(name)?;
        let Some(section) = self.manifest.entries.get(name).map(Entry::section) else { return Ok(()) };
        self.change(|document| document.remove(&[section.into(), name.into()]))
    }

    fn refuse_policy(&self, name: &str) -> Result<(), Error> {
        match self.manifest.entries.get(name) {
            Some(Entry { source: Source::Policy(_), line, .. }) => {
                let cause = format!("`{name}` is the `permissions` and `rules` of this file");
                Err(fault(&self.path, *line, &cause, "edit them here, then run `sync`"))
            }
            _ => Ok(()),
        }
    }

    fn change(&mut self, edit: impl FnOnce(&mut Document) -> Result<(), tackroom_edit::Error>) -> Result<(), Error> {
        let edited = Document::parse(self.text.clone().into_bytes(), Format::Toml, Scaffold::default())
            .and_then(|mut document| edit(&mut document).map(|()| document))
            .and_then(Document::finish)
            .and_then(|(bytes, _)| tackroom_edit::decode(bytes));
        let text = edited.map_err(|cause| {
            Error::new(ErrorKind::Config, cause.to_string()).with_path(&self.path).with_hint("make the change by hand")
        })?;

        self.manifest = Manifest::parse(&text, &self.path)?;
        self.text = text;
        Ok(())
    }
}

/// Writes one key; null removes it. A list or a table that is there keeps its layout and its comments.
fn set_key(document: &mut Document, path: &[Step], value: &Value) -> Result<(), tackroom_edit::Error> {
    let inner = |step: Step| [path, &[step]].concat();
    // The order of a server's arguments matters. That of the other lists does not.
    let is_set = path.last() != Some(&"args".into());

    match (document.get(path)?, value) {
        (_, Value::Null) => document.remove(path),
        (Some(Value::Array(old)), Value::Array(new)) if is_set => {
            for added in new.iter().filter(|element| !old.contains(element)) {
                document.push(path, added)?;
            }
            for index in (0..old.len()).rev().filter(|index| !new.contains(&old[*index])) {
                document.remove(&inner(index.into()))?;
            }
            Ok(())
        }
        (Some(Value::Object(old)), Value::Object(new)) => {
            for (key, value) in new {
                document.set(&inner(key.as_str().into()), value)?;
            }
            for key in old.keys().filter(|key| !new.contains_key(*key)) {
                document.remove(&inner(key.as_str().into()))?;
            }
            Ok(())
        }
        (None, Value::Object(_)) => {
            // A new map would get a header of its own. One that replaces a plain value stays on that line.
            document.set(path, &false.into())?;
            document.set(path, value)
        }
        _ => document.set(path, value),
    }
}

/// Every key that an entry of this kind can have, in the order of writing. One that goes without saying is null.
fn keys(entry: &Entry) -> Vec<(&'static str, Value)> {
    let mut keys = match &entry.source {
        Source::Typed(typed) => {
            vec![("source", json!(typed.text)), ("ref", json!(typed.reference)), ("path", json!(typed.path))]
        }
        Source::Vendored | Source::Policy(_) => ["source", "ref", "path"].map(|key| (key, Value::Null)).into(),
        Source::Server(table) => server::KEYS.iter().map(|key| (*key, json!(table.get(*key)))).collect(),
    };

    if entry.section() == "plugins" {
        keys.push(("only", json!(entry.only)));
        keys.push(("only_in", if entry.only_in.is_empty() { Value::Null } else { json!(entry.only_in) }));
        keys.push(("pick", json!(entry.pick)));
        keys.push(("skip", list(&entry.skip)));
        keys.push(("options", if entry.options.is_empty() { Value::Null } else { json!(entry.options) }));
    }
    keys.push(("harnesses", json!(entry.harnesses)));
    keys.push(("except", list(&entry.except)));
    keys.push(("disabled", list(&entry.disabled)));
    keys.push(("enabled", if entry.enabled { Value::Null } else { false.into() }));
    keys
}

fn list(names: &BTreeSet<String>) -> Value {
    if names.is_empty() { Value::Null } else { json!(names) }
}
