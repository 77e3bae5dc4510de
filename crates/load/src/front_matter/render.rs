//! Writes front matter that strict parsers and line-by-line readers agree on.

use serde_json::{Map, Value};

use super::plain;
use crate::json;

/// YAML needs the `? key` form for a key of 1,024 characters or more.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// Joins front matter and body into a Markdown file.
///
/// The YAML is always valid. `name` and `description` come first and the rest is sorted. Each scalar is on one line,
/// and is quoted only where some parser could misread it. An empty map gives the body alone.
pub fn render(front: &Map<String, Value>, body: &str) -> String {
    if front.is_empty() {
        let looks_like_front_matter = body.trim_start_matches('\u{FEFF}').trim_start().starts_with("---");
        return if looks_like_front_matter { format!("---\n{{}}\n---\n{body}") } else { body.into() };
    }
    let mut text = String::from("---\n");
    write_map(&mut text, front, 0);
    text + "---\n" + body
}

/// Writes the entries at column `indent`; the caller has indented the first.
fn write_map(out: &mut String, map: &Map<String, Value>, indent: usize) {
    let entries = json::sorted(map);
    let leading = ["name", "description"];
    let first = leading.iter().filter_map(|key| Some((*key, map.get(*key)?)));
    let others = entries.into_iter().filter(|(key, _)| !leading.contains(key));
    for (index, (key, value)) in first.chain(others).enumerate() {
        let margin = " ".repeat(indent);
        if index > 0 {
            *out += &margin;
        }
        match scalar(key) {
            key if key.len() > LONGEST_SIMPLE_KEY => *out += &format!("? {key}\n{margin}:"),
            key => *out += &format!("{key}:"),
        }
        let is_block = value.as_array().is_some_and(|items| !items.is_empty())
            || value.as_object().is_some_and(|map| !map.is_empty());
        *out += &if is_block { format!("\n{margin}  ") } else { " ".into() };
        write_value(out, value, indent + 2);
    }
}

fn write_value(out: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Object(map) if !map.is_empty() => write_map(out, map, indent),
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                *out += &" ".repeat(if index == 0 { 0 } else { indent });
                *out += "- ";
                write_value(out, item, indent + 2);
            }
        }
        Value::String(text) => *out += &(scalar(text) + "\n"),
        other => *out += &format!("{other}\n"),
    }
}

fn scalar(text: &str) -> String {
    if is_safe_unquoted(text) {
        return text.into();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            '\t' => quoted += "\\t",
            // Some readers end the front matter at three dashes, wherever they stand.
            '-' if quoted.ends_with("--") => quoted += "\\u002D",
            _ if needs_escape(c) => quoted += &format!("\\u{:04X}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

fn is_safe_unquoted(text: &str) -> bool {
    // YAML 1.1 has more booleans, and numbers and dates of many shapes.
    const TYPED: &[&str] = &["true", "false", "yes", "no", "on", "off", "y", "n", "null", "~", "=", "<<"];
    let lower = text.to_ascii_lowercase();
    let may_be_number = lower.starts_with(|c: char| c.is_ascii_digit() || "+.".contains(c))
        && lower.chars().all(|c| c.is_ascii_hexdigit() || "+-.,_: inotxz".contains(c));
    plain::may_start_plain(text)
        && !text.starts_with(['-', '?', ':'])
        && !text.starts_with("...")
        && text.trim() == text
        && plain::separator(text).is_none()
        && plain::before_comment(text) == text
        && !text.contains("---")
        && !text.contains(needs_escape)
        && !TYPED.contains(&lower.as_str())
        && !may_be_number
}
