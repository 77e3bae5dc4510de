//! The config editors. The input is a file, then optionally a NUL and an edit: `[PATH, VALUE]` in JSON.
//!
//! The file is tried in every format. An edit either is refused and changes nothing, or gives a file that parses,
//! holds the value, and goes back to its first bytes.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use tackroom_edit::{Document, Error, Format, Scaffold, Step, Tolerance, block};

fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(2, |byte| *byte == 0);
    let bytes = parts.next().unwrap_or_default();
    let edit = parts.next().and_then(|edit| serde_json::from_slice::<(Vec<Step>, Value)>(edit).ok());
    let (path, value) = edit.unwrap_or_else(|| (vec!["servers".into(), "db".into()], json!({ "args": ["a b"] })));

    for format in [Format::Json(Tolerance::default()), Format::Json(Tolerance::ANY), Format::Toml, Format::Yaml] {
        let first = File { bytes: bytes.to_vec(), format, scaffold: Scaffold::default() };
        let Ok(document) = first.open() else { continue };
        match document.get(&path) {
            Ok(None) => insert_and_remove(&first, &path, &value),
            Ok(Some(old)) => {
                displace_and_restore(&first, &path, &old, &value);
                first.edit(|document| document.remove(&path));
                if let Some(list) = old.as_array() {
                    push_and_remove(&first, &path, list.len(), &value);
                }
            }
            Err(_) => {}
        }
    }
    if let Ok(text) = str::from_utf8(bytes) {
        add_and_remove_block(text, value.as_str().unwrap_or("Be brief."));
    }
});

/// A file and its scaffold, as kept between runs.
struct File {
    bytes: Vec<u8>,
    format: Format,
    scaffold: Scaffold,
}

impl File {
    fn open(&self) -> Result<Document, Error> {
        Document::parse(self.bytes.clone(), self.format, self.scaffold.clone())
    }

    fn show(&self) -> String {
        format!("{:?} {:?}", self.format, String::from_utf8_lossy(&self.bytes))
    }

    /// The file after one edit, unless that is refused.
    fn edit<T>(&self, edit: impl FnOnce(&mut Document) -> Result<T, Error>) -> Option<(Self, T)> {
        let mut document = self.open().expect("it parsed before");
        let outcome = edit(&mut document);
        let (bytes, scaffold) = document.finish().expect("a document can be finished");
        let edited = Self { bytes, format: self.format, scaffold };
        let Ok(outcome) = outcome else {
            assert!(edited.bytes == self.bytes, "a refused edit changed {} to {}", self.show(), edited.show());
            return None;
        };
        if let Err(error) = edited.open() {
            panic!("the result does not parse: {error}: {} from {}", edited.show(), self.show());
        }
        if self.format == Format::Json(Tolerance::default()) && serde_json::from_slice::<Value>(&self.bytes).is_ok() {
            assert!(serde_json::from_slice::<Value>(&edited.bytes).is_ok(), "not strict JSON: {}", edited.show());
        }
        Some((edited, outcome))
    }

    #[track_caller]
    fn assert_holds(&self, path: &[Step], value: &Value) {
        assert_eq!(self.open().and_then(|document| document.get(path)), Ok(Some(value.clone())), "{}", self.show());
    }

    #[track_caller]
    fn assert_undone(&self, first: &Self, undo: impl FnOnce(&mut Document) -> Result<(), Error>) {
        let mut document = self.open().expect("it parsed before");
        if let Err(error) = undo(&mut document).and_then(|()| document.prune()) {
            panic!("the undo is refused: {error}: {} from {}", self.show(), first.show());
        }
        let bytes = document.finish().expect("a document can be finished").0;
        let last = String::from_utf8_lossy(&bytes);
        assert!(bytes == first.bytes, "the undo left {last:?} of {} by way of {}", first.show(), self.show());
    }
}

fn insert_and_remove(first: &File, path: &[Step], value: &Value) {
    let Some((edited, ())) = first.edit(|document| document.set(path, value)) else { return };
    edited.assert_holds(path, value);
    edited.assert_undone(first, |document| document.remove(path));
}

fn push_and_remove(first: &File, list: &[Step], length: usize, value: &Value) {
    let Some((edited, ())) = first.edit(|document| document.push(list, value)) else { return };
    let path = [list, &[length.into()]].concat();
    edited.assert_holds(&path, value);
    edited.assert_undone(first, |document| document.remove(&path));
}

fn displace_and_restore(first: &File, path: &[Step], old: &Value, value: &Value) {
    let Some((edited, displaced)) = first.edit(|document| document.displace(path, value)) else { return };
    edited.assert_holds(path, value);
    let restore = |document: &mut Document| document.restore(path, &displaced);
    // Only a table can stand where a TOML table stood. Anything else moves the entry, and then only its value returns.
    let is_moved = first.format == Format::Toml && old.is_object() && !value.is_object();
    if is_moved {
        edited.edit(restore).expect("a displaced entry can be restored").0.assert_holds(path, old);
    } else {
        edited.assert_undone(first, restore);
    }
}

fn add_and_remove_block(first: &str, body: &str) {
    let scaffold = &mut Scaffold::default();
    let Ok(old) = block::get(first, "notes") else { return };
    let edited = block::set(first, "notes", body, scaffold).expect("a block that can be read can be set");
    assert_eq!(block::get(&edited, "notes"), Ok(Some(block::normalise(body))), "{edited:?}");
    let last = block::remove(&edited, "notes", scaffold).expect("a block that was set can be removed");
    assert!(old.is_some() || last == first, "the block's removal left {last:?} of {first:?}");
}
