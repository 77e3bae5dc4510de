//! YAML front matter: read leniently, written strictly.
//!
//! Plugins are full of front matter that no YAML parser accepts. Each top-level key is read by itself, and a value
//! that is not valid YAML becomes text, so one loose line never costs another key. Anchors, aliases and tags are text.

mod block;
mod plain;
mod render;
mod strict;

use serde_json::{Map, Value};

use self::block::{Line, Reader};
pub use self::render::render;

/// Keys that end a description which runs over unindented lines. Any other `word:` there is part of the prose.
const KNOWN_KEYS: &str = "agent allowed-tools argument-hint arguments background color compatibility context \
    disable-model-invocation disallowed-tools disallowedTools effort hooks initialPrompt isolation license maxTurns \
    mcpServers memory metadata model name paths permissionMode shell skills tools user-invocable version when_to_use";

/// A Markdown file, split.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// The front matter; empty if there is none.
    pub front: Map<String, Value>,
    /// All that follows the closing `---` line, with LF line ends.
    pub body: String,
    /// Where the front matter is not plain, valid YAML: the line from 1, and what was made of it.
    pub loose: Vec<(usize, String)>,
}

/// Splits `text` into front matter and body. It never fails.
pub fn parse(text: &str) -> Document {
    parse_with_text_keys(text, &[])
}

/// As [`parse`], but a value of one of `text_keys` that is in brackets is text: `argument-hint: [file]`.
pub(crate) fn parse_with_text_keys(text: &str, text_keys: &[&str]) -> Document {
    let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
    let mut raw_lines = text.split_inclusive('\n');
    let Some(opening) = raw_lines.next().filter(|line| is_fence(line)) else {
        return Document { body: text, ..Document::default() };
    };
    let mut lines = Vec::new();
    let mut offset = opening.len();
    for raw in raw_lines {
        offset += raw.len();
        if is_fence(raw) {
            return match read_keys(&lines, text_keys) {
                Some(document) => Document { body: text[offset..].into(), ..document },
                None => all_body(&text, "the text between the `---` lines has no key, so it is part of the body"),
            };
        }
        lines.push(Line::new(raw.trim_end_matches('\n'), lines.len() + 2));
    }
    all_body(&text, "the front matter has no closing `---`, so it is part of the body")
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

fn all_body(text: &str, why: &str) -> Document {
    Document { front: Map::new(), body: text.into(), loose: vec![(1, why.into())] }
}

fn read_keys(lines: &[Line<'_>], text_keys: &[&str]) -> Option<Document> {
    let mut document = Document::default();
    let Some(first) = lines.iter().position(|line| !line.is_filler()) else { return Some(document) };
    let lines = &lines[first..];
    if lines[0].text.starts_with('{')
        && let Some(Value::Object(front)) = strict::parse(&block::joined(lines[0].text, &lines[1..]))
    {
        return Some(Document { front, ..document });
    }

    let lines = &block::fold_explicit_keys(lines);
    let margin = lines[0].indent;
    let starts = key_lines(lines, margin);
    if starts.first()?.0 > 0 {
        document.loose.push((lines[0].number, "the text before the first key is ignored".into()));
    }
    for (index, (start, key, head)) in starts.iter().enumerate() {
        let end = starts.get(index + 1).map_or(lines.len(), |next| next.0);
        let (number, rest) = (lines[*start].number, &lines[start + 1..end]);
        let mut reader = Reader::default();
        let mut value = reader.value(head, rest, margin, 0);
        if text_keys.contains(&key.as_str()) && head.starts_with(['[', '{']) {
            value = block::as_text(head, rest).into();
        }
        if reader.loose {
            document.loose.push((number, format!("`{key}` is not plain, valid YAML, so it is read as text")));
        }
        if document.front.insert(key.clone(), value).is_some() {
            document.loose.push((number, format!("`{key}` is given twice, and the last one counts")));
        }
    }
    Some(document)
}

/// The index, key and rest of each line that starts a top-level entry.
fn key_lines<'a>(lines: &[Line<'a>], margin: usize) -> Vec<(usize, String, &'a str)> {
    let outermost = || lines.iter().enumerate().filter(|(_, line)| line.indent <= margin && !line.is_filler());
    let is_prose =
        |line: &Line<'_>| line.key().is_none() && line.item().is_none() && !line.text.starts_with([']', '}']);
    let has_prose = outermost().any(|(_, line)| is_prose(line));
    let mut starts: Vec<(usize, String, &str)> = Vec::new();
    for (index, line) in outermost() {
        let Some((key, head)) = line.key() else { continue };
        let in_description = has_prose && starts.last().is_some_and(|last| last.1 == "description");
        if !in_description || line.explicit_key.is_some() || KNOWN_KEYS.split(' ').any(|known| known == key) {
            starts.push((index, key, head));
        }
    }
    starts
}
