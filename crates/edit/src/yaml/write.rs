//! Our values as YAML text that versions 1.1 and 1.2 read alike.

use serde_json::Value;

use crate::spelling::{entries, is_short, quote};

/// Plain words that some reader takes for other than text.
const RESERVED: [&str; 12] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];

pub(super) struct Style<'a> {
    pub eol: &'a str,
    /// The width of one level of indent.
    pub unit: usize,
}

impl Style<'_> {
    /// A `key: value` or a `- value` that starts in `column`, less its first indent and its last line end.
    pub fn entry(&self, key: Option<&str>, value: &Value, column: usize) -> String {
        match key {
            None => format!("- {}", self.block(value, column + 2)),
            Some(key) if is_short(value) => format!("{}: {}", string(key), flow(None, value)),
            Some(key) => {
                let column = column + self.unit;
                format!("{}:{}{:column$}{}", string(key), self.eol, "", self.block(value, column))
            }
        }
    }

    fn block(&self, value: &Value, column: usize) -> String {
        if is_short(value) {
            return flow(None, value);
        }
        let entries: Vec<_> = entries(value).into_iter().map(|(key, inner)| self.entry(key, inner, column)).collect();
        entries.join(&format!("{}{:column$}", self.eol, ""))
    }
}

pub(crate) fn render(value: &Value) -> String {
    Style { eol: "\n", unit: 2 }.block(value, 0) + "\n"
}

/// An entry on one line, as between brackets.
pub(super) fn flow(key: Option<&str>, value: &Value) -> String {
    let inside = || entries(value).into_iter().map(|(key, inner)| flow(key, inner)).collect::<Vec<_>>().join(", ");
    let value = match value {
        Value::Object(_) => format!("{{{}}}", inside()),
        Value::Array(_) => format!("[{}]", inside()),
        Value::String(text) => string(text),
        _ => value.to_string(),
    };
    key.map(|key| string(key) + ": ").unwrap_or_default() + &value
}

fn string(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && !text.ends_with(' ')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-./".contains(&byte))
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.to_owned() } else { quote(text) }
}
