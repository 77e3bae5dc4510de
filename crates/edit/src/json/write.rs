//! Our values as JSON text.

use serde_json::Value;

use crate::spelling::{entries, escape, is_short};

/// The habits of a file.
pub(super) struct Style {
    pub eol: &'static str,
    pub unit: String,
    /// A space follows a colon or a comma.
    pub spaced: bool,
    pub escape_slashes: bool,
}

impl Style {
    pub fn usual(escape_slashes: bool) -> Self {
        Self { eol: "\n", unit: "  ".to_owned(), spaced: true, escape_slashes }
    }

    /// An entry whose first line has `indent`; without one, on a single line.
    pub fn entry(&self, key: Option<&str>, value: &Value, indent: Option<&str>) -> String {
        let space = if self.spaced { " " } else { "" };
        let lead = key.map(|key| format!("{}:{space}", self.string(key))).unwrap_or_default();
        let (open, close) = match value {
            Value::Object(_) => ('{', '}'),
            Value::Array(_) => ('[', ']'),
            Value::String(text) => return lead + &self.string(text),
            _ => return format!("{lead}{value}"),
        };
        let outer = indent.filter(|_| !is_short(value));
        let nested = outer.map(|outer| [outer, &self.unit].concat());
        let entries: Vec<_> =
            entries(value).iter().map(|&(key, inner)| self.entry(key, inner, nested.as_deref())).collect();
        let eol = self.eol;
        match outer.zip(nested) {
            Some((outer, nested)) => {
                format!("{lead}{open}{eol}{nested}{}{eol}{outer}{close}", entries.join(&format!(",{eol}{nested}")))
            }
            None => format!("{lead}{open}{}{close}", entries.join(&format!(",{space}"))),
        }
    }

    fn string(&self, text: &str) -> String {
        let mut out = String::with_capacity(text.len() + 2);
        out.push('"');
        for (at, c) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            match c {
                '/' if self.escape_slashes && (before.ends_with(['/', '*']) || after.starts_with(['/', '*'])) => {
                    out += "\\/";
                }
                // `\/*` would still hold the start of a comment.
                '*' if self.escape_slashes && before.ends_with('/') => out += "\\u002a",
                _ => escape(c, &mut out),
            }
        }
        out + "\""
    }
}
