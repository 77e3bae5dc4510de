//! Where the headers, keys and values of a valid TOML text are.

use std::ops::Range;

use crate::brackets::{Item, List};
use crate::text::{line_start, line_stop, next_line, skip_spaces};
use crate::{Error, Step};

/// A header, a `key = value`, or an element of an inline array.
pub(super) struct Entry {
    /// From the root, with the index of each array of tables on the way.
    pub path: Vec<Step>,
    /// How many steps of the path the table around it gives. The rest is its own, perhaps dotted, key.
    pub base: usize,
    pub start: usize,
    /// Where the value starts. A header has none.
    pub value: Option<usize>,
    pub end: usize,
}

/// The entries of the file's lines, or of one inline table or array.
pub(super) struct Outline {
    pub entries: Vec<Entry>,
    pub inline: Option<List>,
    /// The length of the path to it.
    pub depth: usize,
}

impl Entry {
    pub fn is_header(&self) -> bool {
        self.value.is_none()
    }

    pub fn lines(&self, text: &str) -> Range<usize> {
        line_start(text, self.start)..next_line(text, self.end)
    }
}

impl Outline {
    /// The innermost outline that spells what is inside the container at `path`.
    pub fn around(text: &str, path: &[Step]) -> Result<Self, Error> {
        let mut outline = Self::of_lines(text)?;
        while let Some(entry) = outline.entries.iter().find(|entry| !entry.is_header() && path.starts_with(&entry.path))
        {
            outline = Self::of_inline(text, entry)?;
        }
        Ok(outline)
    }

    /// Runs of neighbouring entries that spell `path`, by their places.
    pub fn runs(&self, path: &[Step]) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (index, _) in self.entries.iter().enumerate().filter(|(_, entry)| entry.path.starts_with(path)) {
            match runs.last_mut() {
                Some(run) if run.end == index => run.end += 1,
                _ => runs.push(index..index + 1),
            }
        }
        runs
    }

    fn of_lines(text: &str) -> Result<Self, Error> {
        let (mut entries, mut table, mut arrays) = (Vec::new(), Vec::new(), Vec::new());
        let mut at = skip_blank(text, 0);
        while at < text.len() {
            let entry = if text[at..].starts_with('[') {
                let brackets = if text[at..].starts_with("[[") { 2 } else { 1 };
                let (keys, end) = key(text, at + brackets, b']')?;
                table = resolve(keys, brackets == 2, &mut arrays);
                Entry { path: table.clone(), base: 0, start: at, value: None, end: (end + brackets).min(text.len()) }
            } else {
                pair(text, at, &table)?
            };
            at = skip_blank(text, entry.end);
            entries.push(entry);
        }
        Ok(Self { entries, inline: None, depth: 0 })
    }

    fn of_inline(text: &str, holder: &Entry) -> Result<Self, Error> {
        let open = holder.value.filter(|&at| text[at..].starts_with(['{', '['])).ok_or_else(Error::unsafe_edit)?;
        let (close, depth) = (holder.end - 1, holder.path.len());
        let mut entries = Vec::new();
        let mut at = skip_blank(text, open + 1);
        while at < close {
            let entry = if text[open..].starts_with('{') {
                pair(text, at, &holder.path)?
            } else {
                let path = [&holder.path[..], &[entries.len().into()]].concat();
                Entry { path, base: depth, start: at, value: Some(at), end: value_end(text, at) }
            };
            // Past the comma, or past the closing bracket.
            at = skip_blank(text, (skip_blank(text, entry.end) + 1).min(text.len()));
            entries.push(entry);
        }
        let items = entries.iter().map(|entry| Item { start: entry.start, end: entry.end }).collect();
        Ok(Self { entries, inline: Some(List { open, close, items }), depth })
    }
}

pub(super) fn comments(text: &str) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut at = find(text, 0, b"#");
    while at < text.len() {
        comments.push(at..line_stop(text, at));
        at = find(text, line_stop(text, at), b"#");
    }
    comments
}

/// The path of a header. `arrays` holds the last index of each array of tables so far.
fn resolve(keys: Vec<Step>, is_element: bool, arrays: &mut Vec<(Vec<Step>, usize)>) -> Vec<Step> {
    let (mut path, count) = (Vec::new(), keys.len());
    for (index, key) in keys.into_iter().enumerate() {
        path.push(key);
        let appends = is_element && index + 1 == count;
        match arrays.iter_mut().rev().find(|(array, _)| *array == path) {
            Some((_, last)) => {
                *last += usize::from(appends);
                path.push(Step::Index(*last));
            }
            None if appends => {
                arrays.push((path.clone(), 0));
                path.push(Step::Index(0));
            }
            None => {}
        }
    }
    path
}

fn pair(text: &str, start: usize, table: &[Step]) -> Result<Entry, Error> {
    let (keys, equals) = key(text, start, b'=')?;
    let value = skip_spaces(text, equals + 1);
    Ok(Entry {
        path: [table, &keys].concat(),
        base: table.len(),
        start,
        value: Some(value),
        end: value_end(text, value),
    })
}

/// A dotted key, and where `terminator` follows it.
fn key(text: &str, start: usize, terminator: u8) -> Result<(Vec<Step>, usize), Error> {
    let end = find(text, start, &[terminator]);
    let keys = toml_edit::Key::parse(text[start..end].trim()).ok().filter(|_| end < text.len());
    Ok((keys.ok_or_else(Error::unsafe_edit)?.iter().map(|key| key.get().into()).collect(), end))
}

fn value_end(text: &str, start: usize) -> usize {
    if !text[start..].starts_with(['{', '[']) {
        return start + text[start..find(text, start, b",]}#\r\n")].trim_end().len();
    }
    let (mut at, mut depth) = (start + 1, 1);
    while depth > 0 {
        at = find(text, at, b"[]{}#");
        match text.as_bytes().get(at) {
            Some(b'#') => at = line_stop(text, at),
            Some(b'[' | b'{') => (at, depth) = (at + 1, depth + 1),
            Some(_) => (at, depth) = (at + 1, depth - 1),
            None => break,
        }
    }
    at
}

fn skip_blank(text: &str, mut at: usize) -> usize {
    loop {
        match text.as_bytes().get(at) {
            Some(b'#') => at = next_line(text, at),
            Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
            _ => return at,
        }
    }
}

/// The first of the `wanted` bytes outside strings, or the end of the text.
fn find(text: &str, mut at: usize, wanted: &[u8]) -> usize {
    let bytes = text.as_bytes();
    while let Some(byte) = bytes.get(at) {
        match byte {
            _ if wanted.contains(byte) => return at,
            b'"' | b'\'' => at = string_end(bytes, at),
            _ => at += 1,
        }
    }
    text.len()
}

fn string_end(bytes: &[u8], start: usize) -> usize {
    let quote = bytes[start];
    let fence = if bytes[start..].starts_with(&[quote; 3]) { 3 } else { 1 };
    let mut at = start + fence;
    while at < bytes.len() {
        let quotes = bytes[at..].iter().take_while(|&&byte| byte == quote).count();
        if quotes >= fence {
            // A multi-line string may end in quotes of its own.
            return at + if fence == 3 { quotes } else { 1 };
        }
        at += if quote == b'"' && bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len()
}
