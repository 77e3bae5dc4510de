//! Comma-separated entries between brackets: JSON containers, inline TOML and flow YAML.
//!
//! An insert puts whitespace only before its entry, and a removal takes only that whitespace. So entries can be
//! removed in any order without a record of how they were added.

use crate::text::{SPACES, Splice, line_stop, own_indent, skip_spaces, strip_line_ending};

/// The offsets of two brackets and of what lies between them.
#[derive(Clone)]
pub(crate) struct List {
    pub open: usize,
    pub close: usize,
    pub items: Vec<Item>,
}

/// An entry, without its comma.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub start: usize,
    pub end: usize,
}

/// How to lay out a new entry where its neighbours do not show it.
pub(crate) struct Layout<'a> {
    pub eol: &'a str,
    /// One level of indent.
    pub unit: &'a str,
    /// The indent of the line that opens the list.
    pub outer: &'a str,
    /// A space follows a comma.
    pub spaced: bool,
    /// An empty list on one line is spread over several.
    pub spread: bool,
}

/// A run of whitespace and comments.
struct Trivia {
    /// After the last comment, or else the run's start.
    last_token: usize,
    /// The last comment runs to the end of its line.
    ends_line: bool,
    end: usize,
}

fn trivia(text: &str, start: usize, cross_lines: bool) -> Trivia {
    let mut run = Trivia { last_token: start, ends_line: false, end: start };
    loop {
        let is_blank = |c: char| (c.is_whitespace() || c == '\u{feff}') && (cross_lines || !matches!(c, '\r' | '\n'));
        let rest = text[run.end..].trim_start_matches(is_blank);
        run.end = text.len() - rest.len();
        if let Some(length) = rest.strip_prefix("/*").and_then(|comment| comment.find("*/")) {
            (run.end, run.ends_line) = (run.end + length + 4, false);
        } else if rest.starts_with("//") || rest.starts_with('#') {
            (run.end, run.ends_line) = (line_stop(text, run.end), true);
        } else {
            return run;
        }
        run.last_token = run.end;
    }
}

fn comma_after(text: &str, item: Item) -> Option<usize> {
    let at = trivia(text, item.end, true).end;
    text[at..].starts_with(',').then_some(at)
}

fn stops_line(text: &str, at: usize) -> bool {
    text[skip_spaces(text, at)..].starts_with(['\r', '\n'])
}

impl List {
    /// Adds an entry last. `spell` gets the indent of the entry's own line, or none when it shares a line.
    /// Also says whether the list was spread, which [`Self::unspread`] undoes.
    pub fn insert(&self, text: &str, layout: &Layout, spell: &dyn Fn(Option<&str>) -> String) -> (Vec<Splice>, bool) {
        let on_own_line = |indent: &str| format!("{}{indent}{}", layout.eol, spell(Some(indent)));
        let on_same_line = |spaced: bool| format!("{}{}", if spaced { " " } else { "" }, spell(None));
        let nested = [own_indent(text, self.close).unwrap_or(layout.outer), layout.unit].concat();

        let Some(&last) = self.items.last() else {
            let after = trivia(text, self.open + 1, true).last_token;
            let splice = if stops_line(text, after) {
                Splice::insert(skip_spaces(text, after), on_own_line(&nested))
            } else if layout.spread {
                return (vec![Splice::insert(self.close, on_own_line(&nested) + layout.eol + layout.outer)], true);
            } else {
                Splice::insert(after, on_same_line(text[after..].starts_with(' ')))
            };
            return (vec![splice], false);
        };

        let comma = comma_after(text, last);
        let rest = trivia(text, comma.map_or(last.end, |at| at + 1), false);
        let mut entry = match own_indent(text, last.start).or(rest.ends_line.then_some(&nested)) {
            Some(indent) if stops_line(text, rest.end) => Splice::insert(rest.end, on_own_line(indent)),
            Some(indent) => Splice::insert(rest.last_token, on_own_line(indent)),
            None => Splice::insert(rest.last_token, on_same_line(layout.spaced)),
        };
        if comma.is_none() {
            return (vec![Splice::insert(last.end, ","), entry], false);
        }
        entry.with.push(',');
        (vec![entry], false)
    }

    /// Removes an entry and one comma, leaving the `comments` from inside it in its place.
    pub fn remove(&self, text: &str, index: usize, comments: &[&str], eol: &str) -> Vec<Splice> {
        let item = self.items[index];
        let earlier_comma = index.checked_sub(1).and_then(|before| comma_after(text, self.items[before]));
        let (end, other_comma) = match comma_after(text, item) {
            Some(at) if at == skip_spaces(text, item.end) => (at + 1, None),
            Some(at) => (item.end, Some(at)),
            None => (item.end, earlier_comma),
        };
        let indent = own_indent(text, item.start);
        let before = text[..item.start].trim_end_matches(SPACES);
        let next = skip_spaces(text, end);

        let entry = if comments.is_empty() {
            let follows_comment = trivia(text, earlier_comma.unwrap_or(self.open) + 1, true).ends_line;
            Splice::cut(match strip_line_ending(before) {
                Some(above) if stops_line(text, end) || (next == self.close && !follows_comment) => above.len()..end,
                None if index > 0 || self.items.len() == 1 => before.len()..end,
                _ => item.start..next,
            })
        } else {
            let line_break = [eol, indent.unwrap_or_default()].concat();
            let lead = if indent.is_none() && before.len() == item.start { " " } else { "" };
            let tail = if stops_line(text, end) { "" } else { &line_break };
            Splice::new(item.start..end, [lead, &comments.join(&line_break), tail].concat())
        };
        match other_comma {
            Some(at) if at < item.start => vec![Splice::cut(at..at + 1), entry],
            Some(at) => vec![entry, Splice::cut(at..at + 1)],
            None => vec![entry],
        }
    }

    /// Brings the closing bracket of an empty list back up.
    pub fn unspread(&self, text: &str) -> Option<Splice> {
        let above = strip_line_ending(text[..self.close].trim_end_matches(SPACES))?;
        (!trivia(text, self.open + 1, true).ends_line).then(|| Splice::cut(above.len()..self.close))
    }

    /// Whether an empty list holds a comment.
    pub fn holds_comment(&self, text: &str) -> bool {
        !text[self.open + 1..self.close].trim().is_empty()
    }
}
