//! Lines and splices. Offsets count bytes.

use std::ops::Range;

pub(crate) const BOM: &str = "\u{feff}";
pub(crate) const SPACES: [char; 2] = [' ', '\t'];

/// A range of a text and what takes its place.
pub(crate) struct Splice {
    pub range: Range<usize>,
    pub with: String,
}

impl Splice {
    pub fn new(range: Range<usize>, with: impl Into<String>) -> Self {
        Self { range, with: with.into() }
    }

    pub fn insert(at: usize, with: impl Into<String>) -> Self {
        Self::new(at..at, with)
    }

    pub fn cut(range: Range<usize>) -> Self {
        Self::new(range, "")
    }
}

/// The part `within` of `text` after `splices`, which are in order.
pub(crate) fn spliced_part(text: &str, within: Range<usize>, splices: &[Splice]) -> String {
    let mut out = String::new();
    let mut from = within.start;
    for splice in splices {
        out += &text[from..splice.range.start.max(from)];
        out += &splice.with;
        from = splice.range.end.max(from);
    }
    out + &text[from..within.end]
}

/// The file's line end, going by its first line.
pub(crate) fn line_ending(text: &str) -> &'static str {
    match text.find('\n') {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// The line end for a last line that has none. After a lone CR, an LF would join it, and take it along when stripped.
pub(crate) fn ending_for(text: &str) -> &'static str {
    if text.ends_with('\r') { "\r\n" } else { line_ending(text) }
}

/// `text` less one final line end, if it has one.
pub(crate) fn strip_line_ending(text: &str) -> Option<&str> {
    text.strip_suffix('\n').map(|rest| rest.strip_suffix('\r').unwrap_or(rest))
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |found| found + 1)
}

/// The start of the line after the one that holds `at`.
pub(crate) fn next_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |found| at + found + 1)
}

/// Where the line that holds `at` stops, before its line end.
pub(crate) fn line_stop(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |found| at + found)
}

pub(crate) fn skip_spaces(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(SPACES).len()
}

/// The indent before `at`, if nothing else stands before it on its line.
pub(crate) fn own_indent(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches(SPACES);
    (before.is_empty() || before.ends_with('\n')).then(|| &text[before.len()..at])
}

/// The start of the line before the line that starts at `at`, if that one is blank.
pub(crate) fn blank_line_before(text: &str, at: usize) -> Option<usize> {
    let stop = strip_line_ending(&text[..at])?.len();
    own_indent(text, stop).map(|indent| stop - indent.len())
}

/// Widens whole `lines` by the blank line that sets them apart: the one before, or at the top the one after.
pub(crate) fn with_separator(text: &str, lines: Range<usize>) -> Range<usize> {
    let after = next_line(text, lines.end);
    match blank_line_before(text, lines.start) {
        Some(start) => start..lines.end,
        None if lines.start == 0 && text[lines.end..after].trim().is_empty() => 0..after,
        None => lines,
    }
}

/// FNV-1a. Ledgers hold these, so it must not change.
pub(crate) fn fingerprint(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The bytes of a file as text. UTF-16 and other encodings are refused.
pub fn decode(bytes: Vec<u8>) -> Result<String, crate::Error> {
    if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 1..=0xff, ..] | [1..=0xff, 0, ..]) {
        return Err(crate::Error::at("", 0, "the file is UTF-16; save it as UTF-8"));
    }
    String::from_utf8(bytes).map_err(|error| {
        crate::Error::at(error.as_bytes(), error.utf8_error().valid_up_to(), "the file is not UTF-8; save it as UTF-8")
    })
}
