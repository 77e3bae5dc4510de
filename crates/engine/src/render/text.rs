//! Descriptions of prompts, and the TOML files that hold some of them.

use std::fmt::Write;

use serde_json::{Map, Value};
use tackroom_core::{
    feature::{Note, Weight},
    plugin::Prompt,
};

const MAX_DESCRIPTION: usize = 1024;

/// One line that describes a prompt, short enough for every harness.
pub fn description(prompt: &Prompt, notes: &mut Vec<Note>) -> String {
    let text_at = |key: &str| prompt.front.get(key).and_then(Value::as_str).filter(|text| !text.trim().is_empty());
    let mut lines = prompt.body.lines().map(|line| line.trim_start_matches(['#', ' ']));
    let given = text_at("description").or_else(|| lines.find(|line| !line.trim().is_empty())).unwrap_or(&prompt.name);

    // No harness fills in a description, and a first line may hold a placeholder.
    let given = given.replace("$ARGUMENTS", "<arguments>");
    // Claude Code shows the model both.
    let when = text_at("when_to_use").unwrap_or_default();
    let mut line = given.split_whitespace().chain(when.split_whitespace()).collect::<Vec<_>>().join(" ");
    if line.len() <= MAX_DESCRIPTION {
        return line;
    }

    notes.push(Note::new(Weight::Loss, format!("its description is cut to {MAX_DESCRIPTION} bytes")));
    while line.len() > MAX_DESCRIPTION - "...".len() {
        line.pop();
    }
    line + "..."
}

/// A flat TOML file. Written here so that a harness whose configs are JSON needs no TOML editor for its commands.
pub fn toml_file(table: &Map<String, Value>, last: &str) -> String {
    let mut pairs: Vec<_> = table.iter().collect();
    pairs.sort_by_key(|(key, _)| (*key == last, *key != "name", *key));
    pairs.iter().map(|(key, value)| format!("{key} = {}\n", toml_value(value))).collect()
}

fn toml_value(value: &Value) -> String {
    match value {
        Value::String(text) => toml_string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(toml_value).collect::<Vec<_>>().join(", ")),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Null | Value::Object(_) => toml_string(&value.to_string()),
    }
}

fn toml_string(text: &str) -> String {
    let is_long = text.contains('\n');
    let mut out = String::from(if is_long { "\"\"\"\n" } else { "\"" });
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '"' if !is_long || letters.peek().is_none_or(|next| *next == '"') => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' | '\t' => out.push(letter),
            _ if letter.is_control() => drop(write!(out, "\\u{:04X}", u32::from(letter))),
            _ => out.push(letter),
        }
    }
    out + if is_long { "\"\"\"" } else { "\"" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn toml_strings_cannot_be_closed_by_their_text() {
        assert_eq!(toml_string("a \"\"\" \\\n\u{1b}\""), "\"\"\"\na \\\"\\\"\" \\\\\n\\u001B\\\"\"\"\"");
    }
}
