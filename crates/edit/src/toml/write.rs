//! Our values as TOML 1.0 text.

use serde_json::{Map, Value};

use crate::spelling::{escape, ordered, quote};
use crate::{Error, Step};

/// How the lines of a table are laid out.
#[derive(Default)]
pub(super) struct Style<'a> {
    pub eol: &'a str,
    pub header_indent: &'a str,
    pub key_indent: &'a str,
    /// Strings with line breaks span lines. Only in files that are all ours: an edit must survive a change of line ends.
    pub multi_line: bool,
}

impl Style<'_> {
    /// A table under its header. A path that ends in an index gives `[[header]]`.
    pub fn table(&self, path: &[Step], map: &Map<String, Value>) -> Result<String, Error> {
        let (open, close) = if let Some(Step::Index(_)) = path.last() { ("[[", "]]") } else { ("[", "]") };
        let header = [self.header_indent, open, &dotted(path), close, self.eol].concat();
        Ok(header + &self.pairs(&ordered(map))?)
    }

    /// A map or a list of maps as tables. Other values cannot have a header.
    pub fn tables(&self, path: &[Step], value: &Value) -> Result<Option<String>, Error> {
        match value {
            Value::Object(map) => self.table(path, map).map(Some),
            Value::Array(list) if has_header(value) && path.last().and_then(Step::key).is_some() => {
                let path = [path, &[Step::Index(0)]].concat();
                let tables = list.iter().filter_map(Value::as_object).map(|map| self.table(&path, map));
                Ok(Some(tables.collect::<Result<Vec<_>, _>>()?.join(self.eol)))
            }
            _ => Ok(None),
        }
    }

    fn pairs(&self, pairs: &[(&str, &Value)]) -> Result<String, Error> {
        let mut out = String::new();
        for &(name, value) in pairs {
            let value = match value {
                Value::String(text) if self.multi_line && text.contains('\n') => multi_line(text),
                _ => inline(value)?,
            };
            out.extend([self.key_indent, &key(name), " = ", &value, self.eol]);
        }
        Ok(out)
    }

    /// A map of nothing but tables needs no header of its own.
    fn sections(&self, path: &[Step], value: &Value, out: &mut Vec<String>) -> Result<(), Error> {
        match value {
            Value::Object(map) if !map.is_empty() && map.values().all(has_header) => {
                for (name, inner) in ordered(map) {
                    self.sections(&[path, &[name.into()]].concat(), inner, out)?;
                }
            }
            _ => out.extend(self.tables(path, value)?),
        }
        Ok(())
    }
}

pub(crate) fn render(value: &Value) -> Result<String, Error> {
    let map = value.as_object().ok_or_else(|| Error::new("the top level of a TOML file must be a map"))?;
    let style = Style { eol: "\n", multi_line: true, ..Style::default() };
    let (tables, pairs): (Vec<_>, Vec<_>) = ordered(map).into_iter().partition(|(_, inner)| has_header(inner));
    let mut sections = vec![style.pairs(&pairs)?];
    for (name, inner) in tables {
        style.sections(&[name.into()], inner, &mut sections)?;
    }
    sections.retain(|section| !section.is_empty());
    Ok(sections.join("\n"))
}

/// `key = value` on one line; for a list element, the value alone.
pub(super) fn pair(keys: &[Step], value: &Value) -> Result<String, Error> {
    let (key, value) = (dotted(keys), inline(value)?);
    Ok(if key.is_empty() { value } else { format!("{key} = {value}") })
}

fn inline(value: &Value) -> Result<String, Error> {
    Ok(match value {
        Value::Null => return Err(Error::new("TOML has no null")),
        Value::Number(number) if number.is_u64() && !number.is_i64() => {
            return Err(Error::new(format!("{number} is too large for TOML")));
        }
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::String(text) => quote(text),
        Value::Array(list) => format!("[{}]", list.iter().map(inline).collect::<Result<Vec<_>, _>>()?.join(", ")),
        Value::Object(map) if map.is_empty() => "{}".to_owned(),
        Value::Object(map) => {
            let pairs = ordered(map).into_iter().map(|(name, inner)| pair(&[name.into()], inner));
            format!("{{ {} }}", pairs.collect::<Result<Vec<_>, _>>()?.join(", "))
        }
    })
}

fn has_header(value: &Value) -> bool {
    value.is_object() || value.as_array().is_some_and(|list| !list.is_empty() && list.iter().all(Value::is_object))
}

fn dotted(path: &[Step]) -> String {
    path.iter().filter_map(Step::key).map(key).collect::<Vec<_>>().join(".")
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { name.to_owned() } else { quote(name) }
}

fn multi_line(text: &str) -> String {
    let mut out = String::from("\"\"\"\n");
    for (at, c) in text.char_indices() {
        match c {
            '\n' | '\t' => out.push(c),
            '"' if text[at + 1..].starts_with(|next| next != '"') => out.push(c),
            _ => escape(c, &mut out),
        }
    }
    out + "\"\"\""
}
