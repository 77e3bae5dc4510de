//! Fields of a piece that must have a certain type.

use serde_json::Value;

use super::reader::{Flaw, flaw};
use crate::{
    front_matter::{self, Document},
    json::{self, Object},
};

pub(super) const TEXT_KEYS: &[&str] = &["name", "description", "argument-hint", "model"];

/// Splits a Markdown piece.
pub(super) fn markdown(text: &str) -> Document {
    front_matter::parse_with_text_keys(text, TEXT_KEYS)
}

pub(super) fn required_string<'a>(entry: &'a Object, key: &str) -> Result<&'a str, Flaw> {
    let text = json::string(entry, key).filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| flaw(format!("`{key}` is missing, empty or not a string"), format!("give `{key}` as a string")))
}

pub(super) fn string_list<'a>(entry: &'a Object, key: &str) -> Result<Vec<&'a str>, Flaw> {
    let list = entry.get(key).map_or(Some(Vec::new()), json::strings);
    list.ok_or_else(|| flaw(format!("`{key}` is not a list of strings"), "put each item in quotes, in a list"))
}

pub(super) fn string_map<'a>(entry: &'a Object, key: &str) -> Result<Vec<(&'a str, &'a str)>, Flaw> {
    let Some(value) = entry.get(key) else { return Ok(Vec::new()) };
    let map = value.as_object().ok_or_else(|| flaw(format!("`{key}` is not an object"), "map names to strings"))?;
    let pair = |(name, value): (&'a str, &'a Value)| match value.as_str() {
        _ if name.is_empty() || name.contains(|c: char| c == '=' || c.is_control()) => {
            Err(flaw(format!("`{name}` is not a valid name in `{key}`"), "rename it"))
        }
        Some(text) => Ok((name, text)),
        None => Err(flaw(format!("`{name}` in `{key}` is not a string"), "put its value in quotes")),
    };
    json::sorted(map).into_iter().map(pair).collect()
}

/// The tools of a list, however it is written.
pub(super) fn tool_names(list: &Value) -> Vec<String> {
    // YAML cuts `[Bash(a, b)]` at its comma, so the items are joined before they are split.
    let items: Vec<_> = json::one_or_many(list).iter().map(prose).collect();
    split_tools(&items.join(", "))
}

/// Text for a value that YAML took for a list or a map, such as an indented description that starts `Use when: …`.
pub(super) fn prose(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(prose).collect::<Vec<_>>().join(" "),
        Value::Object(map) => json::sorted(map)
            .iter()
            .map(|(key, value)| format!("{key}: {}", prose(value)))
            .collect::<Vec<_>>()
            .join(" "),
        _ => json::scalar_text(value).unwrap_or_default(),
    }
}

/// Splits at commas and spaces, but not inside the parentheses of a rule such as `Bash(git add, git commit)`.
fn split_tools(list: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    // Brackets and quotes are left over from a list that was read as text.
    let tools = list.split(is_separator).map(|tool| tool.trim_matches(['[', ']', '"', '\'']));
    tools.filter(|tool| !tool.is_empty()).map(Into::into).collect()
}
