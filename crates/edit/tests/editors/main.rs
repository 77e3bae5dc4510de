//! The editors through their public interface. TOML and YAML cases need their features.

mod blocks;
mod corpus;
mod crowds;
mod json;
mod laws;
#[cfg(feature = "toml")]
mod toml;
#[cfg(feature = "yaml")]
mod yaml;

use serde_json::Value;
use tackroom_edit::{Document, Error, Format, Scaffold, Step, Tolerance};

const JSON5: Format = Format::Json(Tolerance::ANY);

/// `hooks.Stop.0` as steps.
fn path(dotted: &str) -> Vec<Step> {
    dotted.split_terminator('.').map(|step| step.parse::<usize>().map_or(step.into(), Step::Index)).collect()
}

/// A file and its scaffold, as kept between runs.
#[derive(Clone)]
struct File {
    format: Format,
    text: String,
    scaffold: Scaffold,
}

impl File {
    fn new(format: Format, text: &str) -> Self {
        Self { format, text: text.to_owned(), scaffold: Scaffold::default() }
    }

    fn open(&self) -> Result<Document, Error> {
        Document::parse(self.text.clone().into_bytes(), self.format, self.scaffold.clone())
    }

    /// One round of parse, edit and finish. The scaffold goes through its stored form.
    fn try_edit<T>(&mut self, edit: impl FnOnce(&mut Document) -> Result<T, Error>) -> Result<T, Error> {
        let mut document = self.open()?;
        let outcome = edit(&mut document);
        let (bytes, scaffold) = document.finish()?;
        self.text = String::from_utf8(bytes).unwrap();
        self.scaffold = serde_json::from_str(&serde_json::to_string(&scaffold).unwrap()).unwrap();
        outcome
    }

    #[track_caller]
    fn edit<T>(&mut self, edit: impl FnOnce(&mut Document) -> Result<T, Error>) -> T {
        let before = self.text.clone();
        self.try_edit(edit).unwrap_or_else(|error| panic!("{error}, editing {before:?}"))
    }

    fn get(&self, dotted: &str) -> Option<Value> {
        self.open().unwrap().get(&path(dotted)).unwrap()
    }

    fn set(&mut self, dotted: &str, value: Value) -> &str {
        self.edit(|document| document.set(&path(dotted), &value));
        &self.text
    }

    fn push(&mut self, dotted: &str, value: Value) -> &str {
        self.edit(|document| document.push(&path(dotted), &value));
        &self.text
    }

    fn uninstall(&mut self, dotted: &str) -> &str {
        self.edit(|document| document.remove(&path(dotted)).and_then(|()| document.prune()));
        &self.text
    }
}

/// Each case is a text, the line that the error names, and words of its message.
fn assert_refused(format: Format, cases: &[(&str, usize, &str)]) {
    for &(text, line, cause) in cases {
        let mut file = File::new(format, text);
        let error = file.try_edit(|document| document.set(&path("servers.db"), &1.into())).expect_err(text);
        assert!(error.line == Some(line) && error.message.contains(cause), "{error}, for {text:?}");
        assert_eq!(file.text, text);
    }
}

/// Each case is a text, and the text after `servers.db` is removed.
fn assert_removals(format: Format, cases: &[(&str, &str)]) {
    for &(text, expected) in cases {
        assert_eq!(File::new(format, text).uninstall("servers.db"), expected, "from {text:?}");
    }
}

/// A seeded xorshift generator.
struct Random(u64);

impl Random {
    fn new(seed: usize) -> Self {
        Self((seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % limit
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}
