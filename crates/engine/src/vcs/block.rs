//! Our block in a `.gitignore` or a `.gitattributes`.
//!
//! The block's own layout says what adding it changed, so it can be taken out exactly with no record: a blank line
//! comes before it only in a file that was there, and a line end after it only if the file had one.

use std::collections::BTreeSet;

const BEGIN: &str = "# tackroom:begin";
const END: &str = "# tackroom:end";

/// A file, cut round our block.
struct Parts<'a> {
    before: &'a str,
    inside: &'a str,
    after: &'a str,
}

/// The file with these lines in our block; with no lines, without the block. `None` is no file.
pub fn with_lines(file: Option<&str>, lines: &BTreeSet<String>) -> Option<String> {
    let eol = if file.is_some_and(|text| text.contains("\r\n")) { "\r\n" } else { "\n" };
    let body: String = lines.iter().flat_map(|line| [line, eol]).collect();
    let block = format!("{BEGIN}{eol}{body}{END}");

    let Some(text) = file else {
        return if lines.is_empty() { None } else { Some(block + eol) };
    };
    match split(text) {
        None if lines.is_empty() => Some(text.to_owned()),
        None if text.is_empty() || text.ends_with('\n') => Some(format!("{text}{eol}{block}{eol}")),
        None => Some(format!("{text}{eol}{eol}{block}")),
        Some(parts) if lines.is_empty() => without_block(&parts),
        // A merge or a formatter may have moved lines, which changes nothing.
        Some(_) if lines_of(text) == *lines => Some(text.to_owned()),
        Some(parts) => Some(format!("{}{block}{}", parts.before, parts.after)),
    }
}

/// The lines of our block.
pub fn lines_of(text: &str) -> BTreeSet<String> {
    let inside = split(text).map_or("", |parts| parts.inside);
    let is_content = |line: &&str| !line.trim().is_empty() && ![BEGIN, END].contains(&line.trim());
    inside.lines().filter(is_content).map(str::to_owned).collect()
}

/// A block that has lost a marker counts as the user's own text, since nobody knows where it ends.
fn split(text: &str) -> Option<Parts<'_>> {
    let end = text.rfind(END)?;
    let begin = text[..end].rfind(BEGIN)?;
    Some(Parts { before: &text[..begin], inside: &text[begin + BEGIN.len()..end], after: &text[end + END.len()..] })
}

fn without_block(parts: &Parts<'_>) -> Option<String> {
    fn without_line_end(text: &str) -> &str {
        text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
    }

    let after = parts.after.split_once('\n').map_or("", |(_, rest)| rest);
    if parts.before.is_empty() && after.is_empty() {
        return None;
    }

    let mut before = parts.before;
    if before.lines().next_back() == Some("") {
        before = without_line_end(before);
    }
    if parts.after.is_empty() {
        before = without_line_end(before);
    }
    Some(format!("{before}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_leaves_no_trace() {
        let [one, two] = ["/a", "/b"].map(|line| BTreeSet::from([line.to_owned()]));
        for first in [None, Some(""), Some("\n"), Some("x"), Some("x\n"), Some("x\n\n"), Some("\u{feff}x\r\ny")] {
            let added = with_lines(first, &one);
            let changed = with_lines(added.as_deref(), &two);
            assert_eq!(lines_of(changed.as_deref().unwrap()), two);
            assert_eq!(with_lines(changed.as_deref(), &BTreeSet::new()).as_deref(), first);
        }
    }

    #[test]
    fn lines_after_the_block_stay() {
        let text = format!("a\n\n{BEGIN}\n/x\n{END}\nb\n");
        assert_eq!(with_lines(Some(&text), &BTreeSet::new()).unwrap(), "a\nb\n");
    }
}
