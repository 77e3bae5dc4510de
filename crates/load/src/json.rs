//! Reading the JSON files of a plugin or a marketplace.

use serde_json::{Map, Value};

pub(crate) type Object = Map<String, Value>;

/// Why a file is not a JSON object.
pub(crate) struct Flaw {
    pub line: usize,
    pub message: String,
}

pub(crate) fn object(text: &str) -> Result<Object, Flaw> {
    match serde_json::from_str(text.trim_start_matches('\u{FEFF}')) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(Flaw { line: 1, message: "the file is not a JSON object".into() }),
        Err(cause) => Err(Flaw { line: cause.line().max(1), message: format!("the file is not valid JSON: {cause}") }),
    }
}

/// The entries by key, whichever order the map keeps.
pub(crate) fn sorted(object: &Object) -> Vec<(&str, &Value)> {
    let mut entries: Vec<_> = object.iter().map(|(key, value)| (key.as_str(), value)).collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    entries
}

pub(crate) fn string<'a>(object: &'a Object, key: &str) -> Option<&'a str> {
    object.get(key).and_then(Value::as_str)
}

/// The strings of a list that holds nothing else.
pub(crate) fn strings(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}

/// A string, number or boolean as text.
pub(crate) fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The items of a list, or a lone value as one item.
pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        _ => std::slice::from_ref(value),
    }
}

/// The line where the quoted `word` first appears, as a key if it is one anywhere.
pub(crate) fn line_of(text: &str, word: &str) -> Option<usize> {
    let quoted = Value::from(word).to_string();
    let is_key = |at: &usize| text[at + quoted.len()..].trim_start().starts_with(':');
    let at = text.match_indices(&quoted).map(|(at, _)| at).find(is_key).or_else(|| text.find(&quoted))?;
    Some(text[..at].matches('\n').count() + 1)
}

/// Calls `change` with every string at any depth of `value`.
pub(crate) fn for_each_string(value: &mut Value, change: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_string(item, change)),
        Value::Object(map) => map.values_mut().for_each(|item| for_each_string(item, change)),
        _ => {}
    }
}
