//! TOML: `toml_edit` reads and checks; the edits are splices, because printing its document loses bytes.

mod outline;
mod write;

use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Number, Value};
use toml_edit::{Item, TableLike};

use self::outline::{Entry, Outline};
use self::write::Style;
pub(crate) use self::write::render;
use crate::brackets::Layout;
use crate::checked::{Insertion, Located, Member, Syntax, comment_lines, comments_in, line_indent, spliced};
use crate::editor::Addition;
use crate::text::{Splice, blank_line_before, line_ending, line_start, next_line, with_separator};
use crate::{Error, Step};

pub(crate) struct Toml;

impl Syntax for Toml {
    fn read(&self, text: &str) -> Result<Value, Error> {
        match toml_edit::Document::parse(text) {
            Ok(document) => Ok(from_table(document.as_table())),
            Err(error) => Err(Error::at(text, error.span().map_or(0, |span| span.start), error.message().trim())),
        }
    }

    fn add(&self, text: &str, addition: &Addition) -> Result<Vec<Insertion>, Error> {
        let Addition { parent, ref keys, value, as_element } = *addition;
        let outline = Outline::around(text, parent)?;
        let eol = line_ending(text);
        let mut path: Vec<_> = parent.iter().cloned().chain(keys.iter().map(|&key| key.into())).collect();

        if let Some(list) = &outline.inline {
            let (key, value) = addition.entry();
            let entry = write::pair(&path[outline.depth..parent.len() + usize::from(key.is_some())], &value)?;
            let layout = Layout { eol, unit: "  ", outer: line_indent(text, list.open), spaced: true, spread: false };
            return Ok(vec![Insertion { splices: list.insert(text, &layout, &|_| entry.clone()).0, opened: None }]);
        }
        if let Value::Object(map) = value {
            path.extend(as_element.then_some(Step::Index(0)));
            let table = style(text, &outline.entries).table(&path, map)?;
            return Ok(vec![Insertion { splices: vec![append(text, &outline, parent, &table)], opened: None }]);
        }
        let Some((key, inner)) = keys.split_last() else {
            return Err(Error::new("only a map can join a list of tables"));
        };
        let value = if as_element { Value::Array(vec![value.clone()]) } else { value.clone() };
        if let Some((at, indent, base)) = place_for_key(text, &outline, parent).filter(|_| inner.is_empty()) {
            let line = [indent, &write::pair(&path[base..], &value)?, eol].concat();
            return Ok(vec![Insertion { splices: vec![Splice::insert(at, line)], opened: None }]);
        }
        let map = [((*key).to_owned(), value)].into_iter().collect();
        let table = style(text, &outline.entries).table(&path[..path.len() - 1], &map)?;
        let opened = inner.is_empty().then(String::new);
        Ok(vec![Insertion { splices: vec![append(text, &outline, parent, &table)], opened }])
    }

    fn locate(&self, text: &str, path: &[Step], value: Option<&Value>) -> Result<Located, Error> {
        let outline = around_entry(text, path)?;
        let (entries, runs) = (&outline.entries, outline.runs(path));
        let first_run = runs.first().ok_or_else(Error::unsafe_edit)?;
        let first = &entries[first_run.start];
        let stretch = |run: &Range<usize>| {
            let (head, tail, is_first) = (&entries[run.start], &entries[run.end - 1], run == first_run);
            match outline.inline {
                Some(_) if is_first => head.start..tail.end,
                // With the comma before it.
                Some(_) => entries[run.start - 1].end..tail.end,
                None if is_first || !head.is_header() => head.lines(text).start..tail.lines(text).end,
                None => with_separator(text, head.lines(text).start..tail.lines(text).end),
            }
        };
        let spelling = match value {
            None => None,
            Some(value) if first.is_header() => style(text, &entries[first_run.clone()]).tables(path, value)?,
            Some(value) if outline.inline.is_some() => Some(write::pair(&path[first.base..], value)?),
            Some(value) => Some(
                [line_indent(text, first.start), &write::pair(&path[first.base..], value)?, line_ending(text)].concat(),
            ),
        };
        Ok(Located { stretches: runs.iter().map(stretch).collect(), spelling })
    }

    fn comments(&self, text: &str) -> Result<Vec<Range<usize>>, Error> {
        Ok(outline::comments(text))
    }

    fn remove(&self, text: &str, path: &[Step], _in_scaffold: bool) -> Result<String, Error> {
        let mut text = text.to_owned();
        loop {
            let outline = around_entry(&text, path)?;
            let (runs, comments) = (outline.runs(path), outline::comments(&text));
            let Some(list) = &outline.inline else {
                let splices = runs.into_iter().map(|run| cut_lines(&text, &outline.entries[run], &comments));
                return Ok(spliced(&text, &splices.collect::<Vec<_>>()));
            };
            // Dotted keys spell one entry as several items. Each takes a comma along, so they go one at a time.
            let last = runs.last().ok_or_else(Error::unsafe_edit)?.end - 1;
            let inside = comments_in(&text, &comments, &(list.items[last].start..list.items[last].end));
            text = spliced(&text, &list.remove(&text, last, &inside, line_ending(&text)));
            if runs[0].start == last {
                return Ok(text);
            }
        }
    }

    fn holds_comment(&self, text: &str, path: &[Step]) -> Result<bool, Error> {
        let outline = Outline::around(text, path)?;
        Ok(match &outline.inline {
            Some(list) => list.holds_comment(text),
            None => outline.entries.iter().any(|entry| entry.path == path && has_comment(text, entry)),
        })
    }

    fn close(&self, text: &str, path: &[Step], _was: &str) -> Result<Option<Vec<Splice>>, Error> {
        let entries = Outline::around(text, path)?.entries;
        let Some(index) = entries.iter().position(|entry| entry.is_header() && entry.path == path) else {
            return Ok(Some(Vec::new()));
        };
        let is_bare = entries.get(index + 1).is_none_or(Entry::is_header) && !has_comment(text, &entries[index]);
        Ok(is_bare.then(|| vec![cut_lines(text, &entries[index..=index], &[])]))
    }

    fn members(&self, text: &str) -> Vec<Member> {
        let Ok(Outline { entries, .. }) = Outline::around(text, &[]) else { return Vec::new() };
        let runs: Vec<_> = entries.chunk_by(|one, next| one.path.get(..2) == next.path.get(..2)).collect();
        let mut run_counts = HashMap::new();
        for run in &runs {
            *run_counts.entry(run[0].path.get(..2)).or_insert(0) += 1;
        }

        let mut members = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let [Step::Key(top), step, ..] = &run[0].path[..] else { continue };
            if !run[0].is_header() || run_counts[&run[0].path.get(..2)] > 1 {
                continue;
            }
            // The blank lines above a table go with it, as they do when it is removed.
            let start_of = |run: &[Entry]| above_blank_lines(text, run[0].lines(text).start);
            let lines = start_of(run)..runs.get(index + 1).map_or(text.len(), |next| start_of(next));
            // The head only shows that this is not the top of the file, and how its lines end.
            members.push(Member {
                top: top.clone(),
                step: step.clone(),
                lines,
                head: format!("#{}", line_ending(text)),
            });
        }
        members
    }

    fn adds_at_the_end(&self) -> bool {
        true
    }
}

fn above_blank_lines(text: &str, mut at: usize) -> usize {
    while let Some(above) = blank_line_before(text, at) {
        at = above;
    }
    at
}

fn around_entry(text: &str, path: &[Step]) -> Result<Outline, Error> {
    Outline::around(text, path.split_last().ok_or_else(Error::unsafe_edit)?.1)
}

/// The indents of the last table among `entries`.
fn style<'a>(text: &'a str, entries: &[Entry]) -> Style<'a> {
    let indent = |entry: Option<&Entry>| entry.map_or("", |entry| line_indent(text, entry.start));
    let header_indent = indent(entries.iter().rfind(|entry| entry.is_header()));
    let key_indent = indent(entries.iter().rfind(|entry| entry.base > 0));
    Style { eol: line_ending(text), header_indent, key_indent, multi_line: false }
}

/// Puts a table last in the file, or last in the element of an array of tables that it belongs to.
fn append(text: &str, outline: &Outline, parent: &[Step], table: &str) -> Splice {
    let element = parent.iter().rposition(|step| step.key().is_none()).map(|index| &parent[..=index]);
    let last = element.and_then(|element| outline.entries.iter().rfind(|entry| entry.path.starts_with(element)));
    let at = last.map_or(text.len(), |entry| entry.lines(text).end);
    Splice::insert(at, [if at == 0 { "" } else { line_ending(text) }, table].concat())
}

/// Where a key of `table` goes, its indent, and how much of its path the header above gives.
/// None if the table has only sub-tables so far.
fn place_for_key<'a>(text: &'a str, outline: &Outline, table: &[Step]) -> Option<(usize, &'a str, usize)> {
    let belongs = |entry: &&Entry| match entry.is_header() {
        true => entry.path == table,
        false => entry.base <= table.len() && entry.path.starts_with(table),
    };
    if let Some(last) = outline.entries.iter().rfind(belongs) {
        let base = if last.is_header() { table.len() } else { last.base };
        return Some((last.lines(text).end, line_indent(text, last.start), base));
    }
    if !table.is_empty() {
        return None;
    }
    let Some(header) = outline.entries.first() else { return Some((text.len(), "", 0)) };
    // Above the first header's own comment and the blank lines before that, but below a `#:schema` line.
    let mut at = header.lines(text).start;
    while at > 0 {
        let above = line_start(text, at - 1);
        if text[above..].trim_start_matches([' ', '\t']).strip_prefix('#').is_none_or(|rest| rest.starts_with(':')) {
            break;
        }
        at = above;
    }
    Some((above_blank_lines(text, at), "", 0))
}

/// Cuts the lines of neighbouring entries, but for the comments among them.
fn cut_lines(text: &str, run: &[Entry], comments: &[Range<usize>]) -> Splice {
    let lines = run[0].lines(text).start..run[run.len() - 1].lines(text).end;
    let kept = comment_lines(text, lines.start, &comments_in(text, comments, &lines));
    if kept.is_empty() && run[0].is_header() {
        Splice::cut(with_separator(text, lines))
    } else {
        Splice::new(lines, kept)
    }
}

/// Whether a comment follows a header, on its line or on the next.
fn has_comment(text: &str, header: &Entry) -> bool {
    text[header.end..next_line(text, next_line(text, header.end))].trim_start().starts_with('#')
}

fn from_table(table: &dyn TableLike) -> Value {
    let from_item = |item: &Item| match item {
        Item::None => Value::Null,
        Item::Value(value) => from_value(value),
        Item::Table(table) => from_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| from_table(table)).collect(),
    };
    Value::Object(table.iter().map(|(key, item)| (key.to_owned(), from_item(item))).collect())
}

/// Dates, `inf` and `nan` become strings.
fn from_value(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Float(number) => {
            Number::from_f64(*number.value()).map_or_else(|| number.value().to_string().into(), Value::Number)
        }
        toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
        toml_edit::Value::Datetime(date) => date.value().to_string().into(),
        toml_edit::Value::Array(list) => list.iter().map(from_value).collect(),
        toml_edit::Value::InlineTable(table) => from_table(table),
    }
}
