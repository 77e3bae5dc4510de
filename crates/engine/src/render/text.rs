//! Text of prompts: names, descriptions, the plugin's variables, and TOML strings.

use std::fmt::Write;

use serde_json::{Map, Value};
use tackroom_core::plugin::Prompt;

use super::renderer::Renderer;

const MAX_DESCRIPTION: usize = 1024;

/// One line that describes a prompt, short enough for every harness.
pub fn description(prompt: &Prompt, notes: &mut Vec<String>) -> String {
    let given = prompt.front.get("description").and_then(Value::as_str).filter(|text| !text.trim().is_empty());
    let first_line =
        || prompt.body.lines().map(|line| line.trim_start_matches(['#', ' '])).find(|line| !line.trim().is_empty());
    let line = given.or_else(first_line).unwrap_or(&prompt.name).split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= MAX_DESCRIPTION {
        return line;
    }
    notes.push(format!("its description is cut to {MAX_DESCRIPTION} bytes"));
    line.char_indices()
        .take_while(|(at, letter)| at + letter.len_utf8() <= MAX_DESCRIPTION - 3)
        .map(|(_, letter)| letter)
        .chain("...".chars())
        .collect()
}

/// Says which keys of a prompt's front matter are not in `carried`.
pub fn note_lost_keys(prompt: &Prompt, carried: &dyn Fn(&str) -> bool, notes: &mut Vec<String>) {
    let is_lost = |key: &&str| !matches!(*key, "name" | "description") && !carried(key);
    let mut lost: Vec<_> = prompt.front.keys().map(String::as_str).filter(is_lost).collect();
    lost.sort();
    if !lost.is_empty() {
        let widens =
            if lost.contains(&"disallowed-tools") { ", so it may use tools that the plugin forbids" } else { "" };
        notes.push(format!("not carried: {}{widens}", lost.join(", ")));
    }
}

/// Replaces in one pass, so that no replacement is read again. `at` gets the rest of the text at each position.
pub fn rewrite(text: &str, at: &mut dyn FnMut(&str) -> Option<(usize, String)>) -> String {
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(['$', '!', '@', '{']) {
        out.push_str(&rest[..start]);
        rest = &rest[start..];
        let (length, replacement) = at(rest).unwrap_or_else(|| (1, rest[..1].to_owned()));
        out.push_str(&replacement);
        rest = &rest[length..];
    }
    out + rest
}

impl Renderer<'_> {
    /// The plugin variable that `text` starts with: its length, and the path that it stands for.
    pub(super) fn variable_at(&self, text: &str, prompt: &Prompt) -> Option<(usize, String)> {
        let inner = text.strip_prefix("${")?;
        let name = &inner[..inner.bytes().take(24).position(|byte| byte == b'}')?];
        let value = match name {
            "CLAUDE_PLUGIN_ROOT" | "PLUGIN_ROOT" => self.root.clone(),
            "CLAUDE_PLUGIN_DATA" | "PLUGIN_DATA" => self.data.clone(),
            "TACKROOM_PROGRAM" => self.input.program.to_owned(),
            "CLAUDE_SKILL_DIR" => format!("{}/{}", self.root, prompt.file.as_ref()?.strip_suffix("SKILL.md")?)
                .trim_end_matches('/')
                .to_owned(),
            _ => return None,
        };
        Some((name.len() + 3, value))
    }

    pub(super) fn with_variables(&self, text: &str, prompt: &Prompt) -> String {
        rewrite(text, &mut |rest| self.variable_at(rest, prompt))
    }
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
