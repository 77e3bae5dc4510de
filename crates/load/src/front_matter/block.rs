//! The part of YAML that goes by indentation.

use serde_json::{Map, Value};

use super::flow;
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
        let text = raw.trim_start_matches(flow::BLANK);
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
            let (key, rest) = flow::quoted(self.text)?;
            (key, rest.trim_start_matches(flow::BLANK))
        } else {
            let text = flow::before_comment(self.text);
            let colon = flow::separator(text).filter(|_| flow::may_start_plain(text))?;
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
        return flow::parse(text, 0)?.as_str().map(str::to_owned);
    }
    let text = flow::before_comment(text).trim_end();
    (flow::may_start_plain(text) && flow::separator(text).is_none()).then(|| text.into())
}

fn after_marker(text: &str, marker: char) -> Option<&str> {
    let rest = text.strip_prefix(marker)?;
    (rest.is_empty() || rest.starts_with(flow::BLANK)).then(|| rest.trim_start_matches(flow::BLANK))
}

/// Reads values, and remembers whether any had to be taken as text.
#[derive(Default)]
pub(super) struct Reader {
    pub loose: bool,
}

impl Reader {
    /// The value that starts with `head` and goes on over `rest`, under a key or dash at column `parent`.
    pub fn value(&mut self, head: &str, rest: &[Line<'_>], parent: usize, depth: usize) -> Value {
        let strict = match head.chars().next() {
            _ if depth > limits::DEPTH => None,
            None | Some('#') => self.block(rest, parent, depth + 1),
            Some('|' | '>') => block_scalar(head, rest, parent).map(Value::String),
            Some('"' | '\'' | '[' | '{') => flow::parse(&joined(head, rest), depth),
            Some(_) => plain(head, rest, parent),
        };
        strict.unwrap_or_else(|| {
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

fn plain(head: &str, rest: &[Line<'_>], parent: usize) -> Option<Value> {
    if !flow::may_start_plain(head) || rest.iter().any(|line| !line.is_filler() && line.indent <= parent) {
        return None;
    }
    let whole = joined(head, rest);
    let text = flow::before_comment(&whole);
    let only_comments_follow = whole[text.len()..].lines().all(|line| line.is_empty() || line.starts_with('#'));
    (only_comments_follow && flow::separator(text).is_none()).then(|| flow::resolve(text))
}

fn block_scalar(head: &str, lines: &[Line<'_>], parent: usize) -> Option<String> {
    let header = flow::before_comment(head).trim_end();
    if header.len() > 3 || !header[1..].chars().all(|c| matches!(c, '+' | '-' | '1'..='9')) {
        return None;
    }
    let indent = match header.chars().find_map(|c| c.to_digit(10)) {
        Some(extra) => parent + extra as usize,
        None => lines.iter().find(|line| !line.text.is_empty()).map_or(0, |line| line.indent).max(parent + 1),
    };
    let end = lines.iter().position(|line| !line.text.is_empty() && line.indent < indent).unwrap_or(lines.len());
    if !lines[end..].iter().all(Line::is_filler) {
        return None;
    }

    let mut text = String::new();
    let mut breaks = 0;
    let mut last_folds = false;
    for line in &lines[..end] {
        let content = line.raw.get(indent..).unwrap_or_default();
        if !content.is_empty() {
            let folds = header.starts_with('>') && !content.starts_with(flow::BLANK);
            text += &if folds && last_folds { flow::folded_breaks(breaks) } else { "\n".repeat(breaks) };
            text += content;
            (breaks, last_folds) = (0, folds);
        }
        breaks += 1;
    }
    if header.contains('+') {
        text += &"\n".repeat(breaks);
    } else if !header.contains('-') && !text.is_empty() {
        text.push('\n');
    }
    Some(text)
}
