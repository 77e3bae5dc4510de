//! YAML: `yaml_serde` reads and checks; the edits are splices along an outline of our own.

mod outline;
mod read;
mod write;

use std::ops::Range;

use serde_json::Value;

use self::outline::{Entry, Kind, Node, Outline, through_alias};
pub(crate) use self::write::render;
use self::write::{Style, flow};
use crate::brackets::Layout;
use crate::checked::{Insertion, Located, Member, Syntax, comment_lines, comments_in, line_indent, spliced};
use crate::editor::Addition;
use crate::text::{Splice, line_ending, line_start, next_line, own_indent, skip_spaces};
use crate::{Error, Step};

pub(crate) struct Yaml;

impl Syntax for Yaml {
    fn read(&self, text: &str) -> Result<Value, Error> {
        let value = read::read(text)?;
        if value.is_object() {
            return Ok(value);
        }
        match Outline::of(text)?.root {
            Node { kind: Kind::Bare, .. } if value.is_null() => Ok(value),
            root => Err(Error::at(text, root.origin, "the top level is not a map")),
        }
    }

    fn add(&self, text: &str, addition: &Addition) -> Result<Vec<Insertion>, Error> {
        let outline = Outline::of(text)?;
        let style = style(text, &outline);
        let (key, value) = addition.entry();
        let lines =
            |at, column| Splice::insert(at, format!("{:column$}{}{}", "", style.entry(key, &value, column), style.eol));
        let plainly = |splices| Insertion { splices, opened: None };
        let node = outline.node(text, addition.parent)?;
        let written = &text[node.origin..node.end];

        Ok(match &node.kind {
            Kind::Flow(list) => {
                let outer = line_indent(text, list.open);
                let layout = Layout { eol: style.eol, unit: "  ", outer, spaced: true, spread: false };
                vec![plainly(list.insert(text, &layout, &|_| flow(key, &value)).0)]
            }
            &Kind::Block(column) => {
                // A block scalar that ends the file without a line end would gain one from an entry after it.
                let last = node.entries.last().map_or(node.origin, |entry| line_start(text, entry.start));
                [after_entry(text, node.end, column), last].map(|at| plainly(vec![lines(at, column)])).into()
            }
            Kind::Bare if addition.parent.is_empty() => vec![plainly(vec![lines(outline.end, 0)])],
            Kind::Scalar if written.trim_start().starts_with('*') => return Err(through_alias(text, node)),
            Kind::Bare | Kind::Scalar => {
                let null = node.origin..node.end;
                let splices = match outline.holder(text, addition.parent)?.0.kind {
                    Kind::Block(column) => {
                        vec![Splice::cut(null), lines(after_entry(text, node.end, column), column + style.unit)]
                    }
                    _ if key.is_some() => vec![Splice::new(null, format!(" {{{}}}", flow(key, &value)))],
                    _ => vec![Splice::new(null, format!(" [{}]", flow(key, &value)))],
                };
                vec![Insertion { splices, opened: Some(written.to_owned()) }]
            }
        })
    }

    fn locate(&self, text: &str, path: &[Step], value: Option<&Value>) -> Result<Located, Error> {
        let outline = Outline::of(text)?;
        let (holder, index) = outline.holder(text, path)?;
        let key = path.last().and_then(Step::key);
        let spelling = value.map(|value| match holder.kind {
            Kind::Block(column) => style(text, &outline).entry(key, value, column),
            _ => flow(key, value),
        });
        let entry = &holder.entries[index];
        Ok(Located { stretches: Vec::from_iter(Some(entry.start..entry.node.end)), spelling })
    }

    fn comments(&self, text: &str) -> Result<Vec<Range<usize>>, Error> {
        Ok(Outline::of(text)?.comments)
    }

    fn remove(&self, text: &str, path: &[Step], in_scaffold: bool) -> Result<String, Error> {
        if path.is_empty() {
            // A root of ours needs no text, unless the harness has since saved it as `{}`.
            return Ok(if text.trim() == "{}" { "" } else { text }.to_owned());
        }
        let outline = Outline::of(text)?;
        let (holder, index) = outline.holder(text, path)?;
        let (entry, is_only) = (&holder.entries[index], holder.entries.len() == 1);
        let inside = |range: &Range<usize>| comments_in(text, &outline.comments, range);
        let stretch = entry.start..entry.node.end;
        let empty = if entry.key.is_some() { "{}" } else { "[]" };

        let splices = if let Kind::Flow(list) = &holder.kind {
            list.remove(text, index, &inside(&stretch), line_ending(text))
        } else if own_indent(text, entry.start).is_none() || (is_only && !in_scaffold && path.len() == 1) {
            // The dash of a list element, or the top of the file, passes to the next entry.
            let (range, with) = match holder.entries.get(index + 1) {
                Some(next) => (entry.start..next.start, ""),
                None => (stretch, empty),
            };
            let above = comment_lines(text, entry.start, &inside(&range));
            vec![Splice::insert(line_start(text, entry.start), above), Splice::new(range, with)]
        } else {
            let lines = line_start(text, stretch.start)..next_line(text, stretch.end);
            let cut = Splice::new(lines.clone(), comment_lines(text, entry.start, &inside(&lines)));
            // A container that we cannot prune must not turn into a null.
            if is_only && !in_scaffold {
                vec![Splice::insert(holder.origin, format!(" {empty}")), cut]
            } else {
                vec![cut]
            }
        };
        Ok(spliced(text, &splices))
    }

    fn holds_comment(&self, text: &str, path: &[Step]) -> Result<bool, Error> {
        if path.is_empty() {
            return Ok(false);
        }
        let outline = Outline::of(text)?;
        let (holder, index) = outline.holder(text, path)?;
        let entry = &holder.entries[index];
        let end = match holder.kind {
            Kind::Block(column) => after_entry(text, entry.node.end, column),
            _ => entry.node.end,
        };
        Ok(!comments_in(text, &outline.comments, &(entry.start..end)).is_empty())
    }

    fn close(&self, text: &str, path: &[Step], was: &str) -> Result<Option<Vec<Splice>>, Error> {
        let outline = Outline::of(text)?;
        let node = outline.node(text, path)?;
        let written = node.origin..node.end;
        Ok(match node.kind {
            Kind::Scalar => Some(Vec::new()),
            _ if !node.entries.is_empty() || text[written.clone()].contains('#') => None,
            _ => Some(vec![Splice::new(written, was)]),
        })
    }

    fn members(&self, text: &str) -> Vec<Member> {
        let Ok(outline) = Outline::of(text) else { return Vec::new() };
        // Through an anchor, an edit in one place changes another.
        if !matches!(outline.root.kind, Kind::Block(_)) || may_have_anchor(text) {
            return Vec::new();
        }

        let tops = &outline.root.entries;
        let mut members = Vec::new();
        for (index, top) in tops.iter().enumerate() {
            let end = tops.get(index + 1).map_or(outline.end, |next| line_start(text, next.start));
            members.extend(members_of(text, top, end).unwrap_or_default());
        }
        members
    }

    fn adds_at_the_end(&self) -> bool {
        false
    }
}

/// All members of a top-level entry whose lines reach to `end`, or none.
fn members_of(text: &str, top: &Entry, end: usize) -> Option<Vec<Member>> {
    let Kind::Block(_) = top.node.kind else { return None };
    let name = top.name(text)?;
    let head = [&text[line_start(text, top.start)..top.node.origin], line_ending(text)].concat();

    let entries = &top.node.entries;
    let mut members = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let step = if entry.key.is_some() { Step::Key(entry.name(text)?.into()) } else { Step::Index(index) };
        let lines =
            line_start(text, entry.start)..entries.get(index + 1).map_or(end, |next| line_start(text, next.start));
        members.push(Member { top: name.to_string(), step, lines, head: head.clone() });
    }
    Some(members)
}

/// Whether a word starts like an anchor. `a && b` and `?a=1&b=2` do not.
fn may_have_anchor(text: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices('&')
        .any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(is_in_name))
}

/// The file's line end, and the indent of its first nested block.
fn style<'a>(text: &'a str, outline: &Outline) -> Style<'a> {
    let unit = outline.root.entries.iter().find_map(|entry| match (&outline.root.kind, &entry.node.kind) {
        (Kind::Block(outer), Kind::Block(inner)) if inner > outer => Some(inner - outer),
        _ => None,
    });
    Style { eol: line_ending(text), unit: unit.unwrap_or(2) }
}

/// The start of the line after an entry that ends at `end`, and after the comments indented under it.
fn after_entry(text: &str, end: usize, column: usize) -> usize {
    let mut after = next_line(text, end);
    let mut line = after;
    loop {
        let first = skip_spaces(text, line);
        match text.as_bytes().get(first) {
            Some(b'#') if first - line > column => after = next_line(text, line),
            Some(b'\r' | b'\n') => {}
            _ => return after,
        }
        line = next_line(text, line);
    }
}
