//! Marked blocks in Markdown or plain text, from `<!-- tackroom:begin NAME -->` to `<!-- tackroom:end NAME -->`.

use std::ops::Range;

use crate::text::{
    BOM, ending_for, fingerprint, line_ending, line_start, next_line, strip_line_ending, with_separator,
};
use crate::{Error, Scaffold};

const BEGIN: &str = "tackroom:begin";
const END: &str = "tackroom:end";

struct Block {
    /// With the lines of both markers.
    whole: Range<usize>,
    body: Range<usize>,
}

/// The body of a block, with LF line ends and a trimmed end. A lone, reversed or repeated marker is an error.
pub fn get(text: &str, name: &str) -> Result<Option<String>, Error> {
    let (_, text) = split_bom(text);
    Ok(find(text, name)?.map(|block| tidy(&text[block.body])))
}

/// Replaces the body of a block, or appends the block after a blank line, in the file's line ends.
pub fn set(text: &str, name: &str, body: &str, scaffold: &mut Scaffold) -> Result<String, Error> {
    let (bom, text) = split_bom(text);
    let eol = line_ending(text);
    let body: String = normalise(body).lines().flat_map(|line| [line, eol]).collect();
    if let Some(block) = find(text, name)? {
        return Ok([bom, &text[..block.body.start], &body, &text[block.body.end..]].concat());
    }
    let mut out = [bom, text].concat();
    if !text.is_empty() {
        if !text.ends_with('\n') {
            scaffold.ended_line = Some(last_line(text));
            out += ending_for(text);
        }
        out += eol;
    }
    Ok(format!("{out}<!-- {BEGIN} {name} -->{eol}{body}<!-- {END} {name} -->{eol}"))
}

/// Removes a block, if it is there, with the blank line and the line end that were added for it.
pub fn remove(text: &str, name: &str, scaffold: &mut Scaffold) -> Result<String, Error> {
    let (bom, text) = split_bom(text);
    let Some(block) = find(text, name)? else { return Ok([bom, text].concat()) };
    let cut = with_separator(text, block.whole);
    let mut rest = [&text[..cut.start], &text[cut.end..]].concat();
    if let Some(unended) = strip_line_ending(&rest)
        && scaffold.ended_line == Some(last_line(unended))
    {
        rest.truncate(unended.len());
    }
    if !rest.lines().any(|line| marker(line).is_some()) {
        scaffold.ended_line = None;
    }
    Ok([bom, &rest].concat())
}

/// What [`get`] returns after [`set`]: LF line ends, a trimmed end, and anything like our markers defused.
pub fn normalise(body: &str) -> String {
    tidy(body).replace(BEGIN, "tackroom-begin").replace(END, "tackroom-end")
}

/// Whether two bodies differ in layout alone: blank lines, indents, and where the lines are wrapped.
///
/// A formatter changes those, and that is no edit. [`get`] keeps them, so a stored digest of its result stays valid.
pub fn is_same(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

/// A body with its layout taken out. Its digest is equal for any two bodies of which [`is_same`] holds.
pub fn words(body: &str) -> String {
    body.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn tidy(body: &str) -> String {
    body.trim_end().replace("\r\n", "\n").replace('\r', "\n")
}

fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 })
}

fn last_line(text: &str) -> u32 {
    fingerprint(&text[line_start(text, text.len())..])
}

/// The kind and the name of the marker that `line` is.
fn marker(line: &str) -> Option<(&str, &str)> {
    let (kind, name) = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?.trim().split_once(' ')?;
    [BEGIN, END].contains(&kind).then(|| (kind, name.trim_start()))
}

fn find(text: &str, name: &str) -> Result<Option<Block>, Error> {
    if name.is_empty() || name.trim() != name || name.contains("-->") || name.contains(char::is_control) {
        return Err(Error::new(format!("`{}` cannot be the name of a block", name.escape_debug())));
    }
    let broken = |at, fault| Error::at(text, at, format!("the block `{name}` {fault}; mend or remove its markers"));
    let (mut open, mut block) = (None::<Range<usize>>, None);
    let mut line = 0..0;
    while line.end < text.len() {
        line = line.end..next_line(text, line.end);
        let Some((kind, found)) = marker(&text[line.clone()]) else { continue };
        match (kind, open.take()) {
            (_, None) if found != name => {}
            (_, Some(begin)) if found != name => return Err(broken(begin.start, "runs into another block")),
            (BEGIN, None) if block.is_none() => open = Some(line.clone()),
            (BEGIN, _) => return Err(broken(line.start, "begins twice")),
            (_, None) => return Err(broken(line.start, "ends without a beginning")),
            (_, Some(begin)) => block = Some(Block { whole: begin.start..line.end, body: begin.end..line.start }),
        }
    }
    match open {
        Some(begin) => Err(broken(begin.start, "has no end marker")),
        None => Ok(block),
    }
}
