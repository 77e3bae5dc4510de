//! Typed access to a TOML table, with errors that name the line, the cause and the remedy.

use std::{collections::BTreeMap, ops::Range, path::Path};

use serde_json::Value;
use tackroom_core::{Error, ErrorKind};
use toml_edit::{Document, Item, TableLike};

/// A file's text and where it is from.
#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

/// One table of a file.
pub(crate) struct Fields<'a> {
    file: File<'a>,
    table: &'a dyn TableLike,
    /// Where the table begins.
    pub line: usize,
}

/// A fault at a line of a file.
pub(crate) fn fault(path: &Path, line: usize, cause: &str, remedy: &str) -> Error {
    Error::new(ErrorKind::Config, format!("line {line}: {cause}")).with_path(path).with_hint(remedy)
}

/// Whether a line opens a conflict that git has left.
pub(crate) fn opens_conflict(line: &str) -> bool {
    line.starts_with("<<<<<<<")
}

impl<'a> File<'a> {
    pub fn parse(self, remedy: &str) -> Result<Document<&'a str>, Error> {
        Document::parse(self.text).map_err(|error| {
            if let Some(index) = self.text.lines().position(opens_conflict) {
                let remedy = "keep the lines that you want, and remove the conflict markers";
                return fault(self.path, index + 1, "a merge conflict is not resolved", remedy);
            }
            fault(self.path, self.line_of(error.span()), error.message().trim(), remedy)
        })
    }

    pub fn top(self, document: &'a Document<&str>) -> Fields<'a> {
        Fields { file: self, table: document.as_table(), line: 1 }
    }

    fn line_of(self, span: Option<Range<usize>>) -> usize {
        let start = span.map_or(0, |span| span.start);
        self.text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1
    }
}

impl<'a> Fields<'a> {
    /// A fault at the line of `key`, or of the table if it lacks that key.
    pub fn fault(&self, key: &str, cause: &str, remedy: &str) -> Error {
        fault(self.file.path, self.line_of(key), cause, remedy)
    }

    /// Moves an error of another crate to the line of `key`.
    pub fn blame(&self, key: &str, error: &Error) -> Error {
        self.fault(key, error.message(), error.hint().unwrap_or("mend that line"))
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    pub fn keys(&self) -> Vec<&'a str> {
        self.table.iter().map(|(key, _)| key).collect()
    }

    pub fn refuse_unknown_keys(&self, known: &[&str]) -> Result<(), Error> {
        let Some(key) = self.keys().into_iter().find(|key| !known.contains(key)) else { return Ok(()) };
        let remedy = match nearest(key, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        Err(self.fault(key, &format!("`{}` is not a known key", key.escape_debug()), &remedy))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, Error> {
        self.typed(key, "text", "\"…\"", |item| item.as_str().map(str::to_owned))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Error> {
        self.typed(key, "true or false", "true", Item::as_bool)
    }

    pub fn number(&self, key: &str) -> Result<Option<i64>, Error> {
        self.typed(key, "a whole number", "1", Item::as_integer)
    }

    pub fn list(&self, key: &str) -> Result<Option<Vec<String>>, Error> {
        self.typed(key, "a list of texts", "[\"…\", \"…\"]", |item| {
            item.as_array()?.iter().map(|element| element.as_str().map(str::to_owned)).collect()
        })
    }

    /// A fault at the line of one element of the list `key`.
    pub fn fault_in_list(&self, key: &str, index: usize, cause: &str, remedy: &str) -> Error {
        let element = self.table.get(key).and_then(|item| item.as_array()?.get(index));
        fault(self.file.path, self.file.line_of(element.and_then(toml_edit::Value::span)), cause, remedy)
    }

    pub fn table(&self, key: &str) -> Result<Option<Fields<'a>>, Error> {
        let table = self.typed(key, "a table", "{ … }", Item::as_table_like)?;
        Ok(table.map(|table| Fields { file: self.file, table, line: self.line_of(key) }))
    }

    /// The tables inside the table `key`, by name.
    pub fn tables(&self, key: &str) -> Result<Vec<(&'a str, Fields<'a>)>, Error> {
        let remedy = format!("give each a table of its own, as in `[{key}.NAME]`");
        let outer = self.table(key).map_err(|error| error.with_hint(&remedy))?;
        let Some(outer) = outer else { return Ok(Vec::new()) };

        let mut tables = Vec::new();
        for name in outer.keys() {
            let inner = outer.table(name).map_err(|error| error.with_hint(&remedy))?;
            tables.extend(inner.map(|inner| (name, inner)));
        }
        Ok(tables)
    }

    /// A table of texts. A number or a flag counts as its text.
    pub fn pairs(&self, key: &str) -> Result<BTreeMap<String, String>, Error> {
        let mut pairs = BTreeMap::new();
        let Some(inner) = self.table(key)? else { return Ok(pairs) };
        for name in inner.keys() {
            let value = inner.typed(name, "text", "\"…\"", scalar_text)?;
            pairs.insert(name.to_owned(), value.unwrap_or_default());
        }
        Ok(pairs)
    }

    /// The value of `key`, whatever its shape.
    pub fn json(&self, key: &str) -> Option<Value> {
        self.table.get(key).map(to_json)
    }

    pub fn line_of(&self, key: &str) -> usize {
        match self.table.get_key_value(key) {
            Some((key, _)) => self.file.line_of(key.span()),
            None => self.line,
        }
    }

    fn typed<T>(
        &self,
        key: &str,
        kind: &str,
        example: &str,
        read: impl Fn(&'a Item) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let Some(item) = self.table.get(key) else { return Ok(None) };
        let shown = key.escape_debug();
        match read(item) {
            Some(value) => Ok(Some(value)),
            None => Err(self.fault(key, &format!("`{shown}` must be {kind}"), &format!("write `{shown} = {example}`"))),
        }
    }
}

fn nearest<'k>(typed: &str, known: &[&'k str]) -> Option<&'k str> {
    let typed = typed.to_lowercase();
    let distance = |key: &&str| strsim::damerau_levenshtein(&typed, key);
    let is_near = |key: &&str| distance(key) <= 2 || key.starts_with(&typed) || typed.starts_with(key);
    known.iter().copied().filter(is_near).min_by_key(distance)
}

fn scalar_text(item: &Item) -> Option<String> {
    match to_json(item) {
        Value::String(text) => Some(text),
        scalar @ (Value::Bool(_) | Value::Number(_)) => Some(scalar.to_string()),
        _ => None,
    }
}

fn to_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return Value::Object(table.iter().map(|(key, inner)| (key.to_owned(), to_json(inner))).collect());
    }
    match item.as_value() {
        Some(toml_edit::Value::String(text)) => text.value().as_str().into(),
        Some(toml_edit::Value::Integer(number)) => (*number.value()).into(),
        Some(toml_edit::Value::Float(number)) => (*number.value()).into(),
        Some(toml_edit::Value::Boolean(flag)) => (*flag.value()).into(),
        Some(toml_edit::Value::Array(list)) => list.iter().map(|inner| to_json(&Item::Value(inner.clone()))).collect(),
        _ => Value::Null,
    }
}
