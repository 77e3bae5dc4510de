//! Where the nodes and comments of a valid YAML text are. It checks nothing: the reader does, before and after.

use std::borrow::Cow;
use std::ops::Range;

use super::read::read;
use crate::brackets::{Item, List};
use crate::text::{line_start, line_stop, next_line, own_indent, skip_spaces};
use crate::{Error, Step};

const MAX_DEPTH: usize = 200;

pub(super) struct Outline {
    pub root: Node,
    pub comments: Vec<Range<usize>>,
    /// The end of the text, or the marker that ends the document.
    pub end: usize,
}

pub(super) struct Node {
    /// Just after its colon or dash, and any anchor or tag.
    pub origin: usize,
    pub end: usize,
    pub kind: Kind,
    pub entries: Vec<Entry>,
}

pub(super) enum Kind {
    /// Nothing is written, as after a bare `key:`.
    Bare,
    /// A scalar or an alias.
    Scalar,
    /// A map or a list whose entries start in this column.
    Block(usize),
    Flow(List),
}

pub(super) struct Entry {
    /// As written. A list element has none.
    pub key: Option<Range<usize>>,
    pub start: usize,
    pub node: Node,
}

impl Entry {
    /// Its key as it reads.
    pub fn name<'a>(&self, text: &'a str) -> Option<Cow<'a, str>> {
        let key = text[self.key.clone()?].trim();
        if key.starts_with(['"', '\'', '&', '!']) {
            return Some(read(key).ok()?.as_str()?.to_owned().into());
        }
        Some(key.into())
    }
}

impl Node {
    fn leaf(origin: usize, end: usize) -> Self {
        Self { origin, end, kind: if origin == end { Kind::Bare } else { Kind::Scalar }, entries: Vec::new() }
    }

    /// The place of the entry that `step` names.
    pub fn position(&self, text: &str, step: &Step) -> Result<usize, Error> {
        let position = match step {
            Step::Key(name) => self.entries.iter().position(|entry| entry.name(text).as_deref() == Some(name)),
            Step::Index(index) => Some(*index).filter(|&index| index < self.entries.len()),
        };
        position.ok_or_else(|| through_alias(text, self))
    }
}

pub(super) fn through_alias(text: &str, node: &Node) -> Error {
    Error::at(text, node.origin, "the entry is reached through a YAML alias; edit it by hand")
}

impl Outline {
    pub fn of(text: &str) -> Result<Self, Error> {
        if let Some((at, _)) = text.match_indices('\r').find(|&(at, _)| !text[at..].starts_with("\r\n")) {
            return Err(Error::at(text, at, "a line ends in a lone CR; save the file with LF or CRLF line ends"));
        }
        let mut parser = Parser { text, at: 0, comments: Vec::new() };
        parser.skip_blank();
        while parser.peek() == b'%' {
            parser.at = next_line(text, parser.at);
            parser.skip_blank();
        }
        parser.at = if parser.is_marker(parser.at, "---") { parser.at + 3 } else { line_start(text, parser.at) };
        let root = parser.block_node(0, false, 0)?;
        parser.skip_blank();
        if !parser.is_over() {
            return Err(parser.stuck());
        }
        Ok(Self { root, comments: parser.comments, end: parser.at })
    }

    pub fn node(&self, text: &str, path: &[Step]) -> Result<&Node, Error> {
        path.iter().try_fold(&self.root, |node, step| Ok(&node.entries[node.position(text, step)?].node))
    }

    /// The node around the entry at `path`, and the entry's place there.
    pub fn holder(&self, text: &str, path: &[Step]) -> Result<(&Node, usize), Error> {
        let (step, parent) = path.split_last().ok_or_else(Error::unsafe_edit)?;
        let holder = self.node(text, parent)?;
        Ok((holder, holder.position(text, step)?))
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    comments: Vec<Range<usize>>,
}

impl Parser<'_> {
    /// The byte at `at`; 0 past the end.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    fn is_blank(&self, at: usize) -> bool {
        b" \t\r\n\0".contains(&self.byte(at))
    }

    fn is_indicator(&self, at: usize, indicator: u8) -> bool {
        self.byte(at) == indicator && self.is_blank(at + 1)
    }

    fn column(&self) -> usize {
        self.at - line_start(self.text, self.at)
    }

    fn is_marker(&self, at: usize, marker: &str) -> bool {
        self.text[at..].starts_with(marker) && self.is_blank(at + 3) && own_indent(self.text, at) == Some("")
    }

    fn is_over(&self) -> bool {
        self.at >= self.text.len() || self.is_marker(self.at, "---") || self.is_marker(self.at, "...")
    }

    fn stuck(&self) -> Error {
        Error::at(self.text, self.at, "this form of YAML cannot be edited safely; edit the file by hand")
    }

    fn skip_comment(&mut self) {
        let comment = self.at..line_stop(self.text, self.at);
        self.at = comment.end;
        // Looking ahead passes a comment more than once.
        if self.comments.last().is_none_or(|last| last.start < comment.start) {
            self.comments.push(comment);
        }
    }

    fn skip_blank(&mut self) {
        loop {
            match self.peek() {
                b'#' => self.skip_comment(),
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                _ => return,
            }
        }
    }

    /// The end of the anchor, the tag or the header of a block scalar that starts at `at`.
    fn word_end(&self, at: usize) -> usize {
        if self.byte(at) == b'&' {
            // The parser ends an anchor at the first byte that a name cannot have, even at a colon.
            let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
            return at + 1 + self.text[at + 1..].bytes().take_while(is_in_name).count();
        }
        self.text[at..].find([' ', '\t', '\r', '\n', ',', ']', '}']).map_or(self.text.len(), |length| at + length)
    }

    /// The node after a colon or a dash. Its lines have an indent of at least `min`.
    fn block_node(&mut self, min: usize, after_key: bool, depth: usize) -> Result<Node, Error> {
        let mut origin = self.at;
        loop {
            self.skip_blank();
            let (start, column) = (self.at, self.column());
            let is_dash = self.is_indicator(start, b'-');
            let starts_line = own_indent(self.text, start).is_some();
            // A list may stand in the column of its key.
            if self.is_over() || (starts_line && column + usize::from(is_dash && after_key) < min) {
                self.at = origin;
                return Ok(Node::leaf(origin, origin));
            }
            if depth > MAX_DEPTH || self.is_indicator(start, b'?') {
                return Err(self.stuck());
            }
            if is_dash || ((starts_line || !after_key) && self.colon(start).is_some()) {
                return self.block(origin, is_dash, depth);
            }
            match self.peek() {
                b'&' | b'!' => {
                    self.at = self.word_end(start);
                    origin = self.at;
                    continue;
                }
                b'[' | b'{' => return self.flow(origin, depth),
                b'"' | b'\'' => self.at = self.quoted_end(start),
                b'|' | b'>' => self.block_scalar(min),
                _ => self.plain_lines(min),
            }
            return Ok(Node::leaf(origin, self.at));
        }
    }

    fn block(&mut self, origin: usize, is_list: bool, depth: usize) -> Result<Node, Error> {
        let column = self.column();
        let mut entries = Vec::new();
        loop {
            let start = self.at;
            let indicator = if is_list { start } else { self.colon(start).ok_or_else(|| self.stuck())? };
            self.at = indicator + 1;
            let node = self.block_node(column + 1, !is_list, depth + 1)?;
            let end = node.end;
            entries.push(Entry { key: (!is_list).then_some(start..indicator), start, node });
            self.skip_blank();
            if self.is_over() || self.column() != column || self.is_indicator(self.at, b'-') != is_list {
                self.at = end;
                return Ok(Node { origin, end, kind: Kind::Block(column), entries });
            }
        }
    }

    /// The colon of the key that starts at `at`, if one does.
    fn colon(&self, mut at: usize) -> Option<usize> {
        while matches!(self.byte(at), b'&' | b'!') {
            at = skip_spaces(self.text, self.word_end(at));
        }
        let end = match self.byte(at) {
            b'"' | b'\'' => self.quoted_end(at),
            b'[' | b'{' | b'#' | b'|' | b'>' => return None,
            _ => self.plain_end(at, b"\r\n"),
        };
        Some(skip_spaces(self.text, end)).filter(|&colon| self.is_indicator(colon, b':'))
    }

    fn plain_end(&self, start: usize, stops: &[u8]) -> usize {
        let stops_at = |&at: &usize| match self.byte(at) {
            b':' => self.is_blank(at + 1) || stops.contains(&self.byte(at + 1)),
            b'#' => at == start || self.is_blank(at - 1),
            byte => stops.contains(&byte),
        };
        let end = (start..self.text.len()).find(stops_at).unwrap_or(self.text.len());
        start + self.text[start..end].trim_end_matches([' ', '\t', '\r', '\n']).len()
    }

    fn plain_lines(&mut self, min: usize) {
        loop {
            let end = self.plain_end(self.at, b"\r\n");
            self.at = self.text.len() - self.text[end..].trim_start_matches([' ', '\t', '\r', '\n']).len();
            let goes_on = self.at > end && own_indent(self.text, self.at).is_some_and(|indent| indent.len() >= min);
            if !goes_on || self.is_over() || self.peek() == b'#' {
                self.at = end;
                return;
            }
        }
    }

    fn quoted_end(&self, start: usize) -> usize {
        let (quote, mut at) = (self.byte(start), start + 1);
        while at < self.text.len() {
            at += match (quote, self.byte(at), self.byte(at + 1)) {
                (b'"', b'\\', _) | (b'\'', b'\'', b'\'') => 2,
                (_, byte, _) if byte == quote => return at + 1,
                _ => 1,
            };
        }
        self.text.len()
    }

    fn block_scalar(&mut self, min: usize) {
        let text = self.text;
        let header = &text[self.at..self.word_end(self.at)];
        let mut indent =
            header.bytes().find(u8::is_ascii_digit).map(|digit| min.max(1) - 1 + usize::from(digit - b'0'));
        let mut end = self.at + header.len();
        self.at = skip_spaces(text, end);
        if self.peek() == b'#' {
            self.skip_comment();
        }
        let mut start = next_line(text, end);
        while start < text.len() {
            let line = &text[start..line_stop(text, start)];
            let spaces = line.len() - line.trim_start_matches(' ').len();
            let is_empty = spaces == line.len() && indent.is_none_or(|indent| spaces <= indent);
            if !is_empty && spaces < *indent.get_or_insert(spaces.max(min).max(1)) {
                break;
            }
            // `+` makes the empty lines at the end part of the value.
            if !is_empty || header.contains('+') {
                end = start + line.len();
            }
            start = next_line(text, start);
        }
        self.at = end;
    }

    fn flow(&mut self, origin: usize, depth: usize) -> Result<Node, Error> {
        let (open, is_map) = (self.at, self.peek() == b'{');
        let mut entries = Vec::new();
        self.at += 1;
        self.skip_blank();
        while !matches!(self.peek(), b']' | b'}') {
            let start = self.at;
            let mut node = self.flow_node(depth + 1)?;
            let key = is_map.then_some(start..node.end);
            self.skip_blank();
            if self.peek() == b':' {
                self.at += 1;
                node = self.flow_node(depth + 1)?;
                self.skip_blank();
            }
            entries.push(Entry { key, start, node });
            match self.peek() {
                b',' => self.at += 1,
                b']' | b'}' => {}
                _ => return Err(self.stuck()),
            }
            self.skip_blank();
        }
        let items = entries.iter().map(|entry| Item { start: entry.start, end: entry.node.end }).collect();
        let list = List { open, close: self.at, items };
        self.at += 1;
        Ok(Node { origin, end: self.at, kind: Kind::Flow(list), entries })
    }

    fn flow_node(&mut self, depth: usize) -> Result<Node, Error> {
        let mut origin = self.at;
        self.skip_blank();
        while matches!(self.peek(), b'&' | b'!') {
            self.at = self.word_end(self.at);
            origin = self.at;
            self.skip_blank();
        }
        let start = self.at;
        self.at = match self.peek() {
            b'[' | b'{' if depth > MAX_DEPTH => return Err(self.stuck()),
            b'[' | b'{' => return self.flow(origin, depth),
            b'"' | b'\'' => self.quoted_end(start),
            _ => self.plain_end(start, b",[]{}"),
        };
        Ok(Node::leaf(origin, if self.at == start { origin } else { self.at }))
    }
}
