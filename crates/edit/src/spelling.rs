//! How our values are written, in all formats alike.

use std::fmt::Write;

use serde_json::{Map, Value};

use crate::Error;

const FIRST_KEYS: [&str; 10] =
    ["$schema", "version", "name", "type", "description", "event", "matcher", "command", "args", "url"];
const SHORT_LIST: usize = 80;
/// Below what the readers of all three formats accept.
const MAX_VALUE_DEPTH: usize = 64;

/// The entries of a map in our fixed order.
pub(crate) fn ordered(map: &Map<String, Value>) -> Vec<(&str, &Value)> {
    let mut entries: Vec<_> = map.iter().map(|(key, value)| (key.as_str(), value)).collect();
    let rank = |key| FIRST_KEYS.iter().position(|&first| first == key).unwrap_or(FIRST_KEYS.len());
    entries.sort_unstable_by_key(|&(key, _)| (rank(key), key));
    entries
}

/// The entries of a map in our order, or the elements of a list without keys.
pub(crate) fn entries(value: &Value) -> Vec<(Option<&str>, &Value)> {
    match value {
        Value::Object(map) => ordered(map).into_iter().map(|(key, inner)| (Some(key), inner)).collect(),
        Value::Array(list) => list.iter().map(|inner| (None, inner)).collect(),
        _ => Vec::new(),
    }
}

/// Whether a value stays on one line: a scalar, an empty map, or a short list of scalars.
pub(crate) fn is_short(value: &Value) -> bool {
    let width = |element: &Value| match element {
        Value::Array(_) | Value::Object(_) => SHORT_LIST + 1,
        Value::String(text) => text.len() + 4,
        _ => 6,
    };
    match value {
        Value::Array(list) => list.iter().map(width).sum::<usize>() <= SHORT_LIST,
        Value::Object(map) => map.is_empty(),
        _ => true,
    }
}

/// A double-quoted string that TOML and YAML read alike.
#[cfg(any(feature = "toml", feature = "yaml"))]
pub(crate) fn quote(text: &str) -> String {
    let mut out = String::from('"');
    text.chars().for_each(|c| escape(c, &mut out));
    out + "\""
}

pub(crate) fn escape(c: char, out: &mut String) {
    match c {
        '"' => *out += "\\\"",
        '\\' => *out += "\\\\",
        '\n' => *out += "\\n",
        '\r' => *out += "\\r",
        '\t' => *out += "\\t",
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        }
        _ => out.push(c),
    }
}

/// Refuses a value that would reach too deep when put at `depth`.
pub(crate) fn check_depth(value: &Value, depth: usize) -> Result<(), Error> {
    match value {
        _ if depth > MAX_VALUE_DEPTH => {
            Err(Error::new(format!("the value is nested too deep: more than {MAX_VALUE_DEPTH} levels")))
        }
        Value::Array(list) => list.iter().try_for_each(|inner| check_depth(inner, depth + 1)),
        Value::Object(map) => map.values().try_for_each(|inner| check_depth(inner, depth + 1)),
        _ => Ok(()),
    }
}
