//! Reads by lines and indentation what is not valid YAML as a whole, so that one loose line costs no other.

use serde_json::{Map, Value};

use super::{plain, strict};
use crate::limits;

/// One line of front matter, or what follows the dash of a list item.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    raw: &'a str,
    pub text: &'a str,
    pub indent: usize,
    pub number: usize,
    /// For a `: value` line, the key of the `? key` line that stood before it.
    pub explicit_key: Option<&'a str>,
}

impl<'a> Line<'a> {
    pub fn new(raw: &'a str, number: usize) -> Self {
        let text = raw.trim_start_matches(plain::BLANK);
        Self { raw, text, indent: raw.len() - text.len(), number, explicit_key: None }
    }

    pub fn is_filler(&self) -> bool {
        self.text.is_empty() || self.text.starts_with('#')
    }

    /// The key that the line starts with, and the text after its colon.
    pub fn key(&self) -> Option<(String, &'a str)> {
        let (key, rest) = if let Some(key) = self.explicit_key {
            (whole_key(key)?, self.text)
        } else if self.text.starts_with(['"', '\'']) {
            let (key, rest) = self.text.split_at(quoted_length(self.text)?);
            (whole_key(key)?, rest.trim_start_matches(plain::BLANK))
        } else {
            let text = plain::before_comment(self.text);
            let colon = plain::separator(text).filter(|_| plain::may_start_plain(text))?;
            (text[..colon].trim_end().into(), &self.text[colon..])
        };
        Some((key, after_marker(rest, ':')?))
    }

    /// The text after the dash of a list item.
    pub fn item(&self) -> Option<&'a str> {
        after_marker(self.text, '-')
    }
}

/// `lines`, with each `? key` line at the first one's column folded into the `: value` line after it.
pub(super) fn fold_explicit_keys<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let mut folded: Vec<Line<'a>> = Vec::with_capacity(lines.len());
    for &line in lines {
        let is_value = line.indent == lines[0].indent && after_marker(line.text, ':').is_some();
        let before = folded.last().filter(|before| is_value && before.indent == line.indent);
        let explicit_key = before.and_then(|it| after_marker(it.text, '?')).filter(|key| whole_key(key).is_some());
        if explicit_key.is_some() {
            folded.pop();
        }
        folded.push(Line { explicit_key, ..line });
    }
    folded
}

/// The key that takes up all of `text`, but for a comment.
fn whole_key(text: &str) -> Option<String> {
    if text.starts_with(['"', '\'']) {
        return strict::parse(text)?.as_str().map(str::to_owned);
    }
    let text = plain::before_comment(text).trim_end();
    (plain::may_start_plain(text) && plain::separator(text).is_none()).then(|| text.into())
}

/// The length of the quoted string that `text` starts with.
fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next()?;
    let mut chars = text.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        let is_doubled = c == '\'' && chars.peek().is_some_and(|(_, next)| *next == '\'');
        if (quote == '"' && c == '\\') || (quote == '\'' && is_doubled) {
            chars.next();
        } else if c == quote {
            return Some(at + 1);
        }
    }
    None
}

fn after_marker(text: &str, marker: char) -> Option<&str> {
    let rest = text.strip_prefix(marker)?;
    (rest.is_empty() || rest.starts_with(plain::BLANK)).then(|| rest.trim_start_matches(plain::BLANK))
}

/// Reads values, and remembers whether any had to be taken as text.
#[derive(Default)]
pub(super) struct Reader {
    pub loose: bool,
}

impl Reader {
    /// The value that starts with `head` and goes on over `rest`, under a key or dash at column `parent`.
    pub fn value(&mut self, head: &str, rest: &[Line<'_>], parent: usize, depth: usize) -> Value {
        let is_block = head.is_empty() || head.starts_with('#');
        let mut read = None;
        if depth <= limits::DEPTH {
            read = valid_value(head, rest, parent);
            if read.is_none() && is_block {
                read = self.block(rest, parent, depth + 1);
            }
        }
        read.unwrap_or_else(|| {
            self.loose = true;
            as_text(head, rest).into()
        })
    }

    fn block(&mut self, lines: &[Line<'_>], parent: usize, depth: usize) -> Option<Value> {
        let Some(start) = lines.iter().position(|line| !line.is_filler()) else { return Some(Value::Null) };
        let (first, lines) = (lines[start], &lines[start..]);
        let entries = fold_explicit_keys(lines);
        if first.item().is_some() {
            self.list(lines, depth)
        } else if first.indent <= parent {
            None
        } else if entries[0].key().is_some() {
            self.map(&entries, depth)
        } else {
            Some(self.value(first.text, &lines[1..], parent, depth))
        }
    }

    fn list(&mut self, lines: &[Line<'_>], depth: usize) -> Option<Value> {
        let indent = lines[0].indent;
        let mut items = Vec::new();
        for group in lines.chunk_by(|_, next| next.is_filler() || next.indent > indent) {
            let text = group[0].item()?;
            // What follows the dash counts as a line of its own, at its column.
            let mut inner = group.to_vec();
            inner[0] = Line { text, indent: group[0].indent + group[0].text.len() - text.len(), ..group[0] };
            items.push(self.value("", &inner, indent, depth));
        }
        Some(items.into())
    }

    fn map(&mut self, lines: &[Line<'_>], depth: usize) -> Option<Value> {
        let indent = lines[0].indent;
        let mut map = Map::new();
        for group in lines.chunk_by(|_, next| next.is_filler() || next.indent > indent || next.item().is_some()) {
            let (key, head) = group[0].key()?;
            map.insert(key, self.value(head, &group[1..], indent, depth));
        }
        Some(map.into())
    }
}

pub(super) fn joined(head: &str, rest: &[Line<'_>]) -> String {
    rest.iter().fold(head.to_owned(), |text, line| text + "\n" + line.text)
}

/// A value as it was typed, less its indentation and a pair of quotes around the whole.
pub(super) fn as_text(head: &str, rest: &[Line<'_>]) -> String {
    let end = rest.iter().rposition(|line| !line.is_filler()).map_or(0, |last| last + 1);
    let text = joined(head, &rest[..end]);
    let text = text.trim();
    ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text).into()
}

/// The value as a YAML parser reads it under a key of its own.
fn valid_value(head: &str, rest: &[Line<'_>], parent: usize) -> Option<Value> {
    // A parser takes an anchor or a tag off the text.
    if head.starts_with(['&', '!']) {
        return None;
    }
    let mut yaml = format!("{}key: {head}\n", " ".repeat(parent));
    for line in rest {
        if line.raw.get(..line.indent).is_some_and(|start| start.trim().is_empty()) {
            yaml += line.raw;
        } else {
            yaml += &format!("{}{}", " ".repeat(line.indent), line.text);
        }
        yaml.push('\n');
    }

    match strict::parse(&yaml)? {
        Value::Object(mut map) if map.len() == 1 => map.remove("key"),
        _ => None,
    }
}
