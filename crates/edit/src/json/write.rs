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
        let mut out = String::new();
        self.write(key, value, indent, &mut out);
        out
    }

    fn write(&self, key: Option<&str>, value: &Value, indent: Option<&str>, out: &mut String) {
        let space = if self.spaced { " " } else { "" };
        if let Some(key) = key {
            self.string(key, out);
            out.extend([":", space]);
        }
        let (open, close) = match value {
            Value::Object(_) => ("{", "}"),
            Value::Array(_) => ("[", "]"),
            Value::String(text) => return self.string(text, out),
            _ => return out.push_str(&value.to_string()),
        };
        let outer = indent.filter(|_| !is_short(value));
        let nested = outer.map(|outer| [outer, &self.unit].concat());
        *out += open;
        for (index, (key, inner)) in entries(value).into_iter().enumerate() {
            let comma = if index > 0 { "," } else { "" };
            match &nested {
                Some(nested) => out.extend([comma, self.eol, nested]),
                None if index > 0 => out.extend([comma, space]),
                None => {}
            }
            self.write(key, inner, nested.as_deref(), out);
        }
        out.extend(outer.into_iter().flat_map(|outer| [self.eol, outer]).chain([close]));
    }

    fn string(&self, text: &str, out: &mut String) {
        out.push('"');
        for (at, c) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            match c {
                '/' if self.escape_slashes && (before.ends_with(['/', '*']) || after.starts_with(['/', '*'])) => {
                    *out += "\\/";
                }
                // `\/*` would still hold the start of a comment.
                '*' if self.escape_slashes && before.ends_with('/') => *out += "\\u002a",
                _ => escape(c, out),
            }
        }
        out.push('"');
    }
}
