//! The JSON editor. It scans the file once, then reads and checks only the entries that an edit touches.

mod index;
mod scan;
mod write;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use self::index::Container;
use self::scan::Scanner;
use self::write::Style;
use crate::brackets::Layout;
use crate::editor::{Addition, Comments, Editor, Piece, Reach, Shape};
use crate::path::describe;
use crate::text::{Splice, ending_for, line_ending, next_line, own_indent, spliced_part, strip_line_ending};
use crate::{Error, Step, Tolerance};

pub(crate) struct Json {
    text: String,
    tolerance: Tolerance,
    style: Style,
    /// Where the root opens. A blank file has none.
    root: Option<usize>,
    indexed: Mutex<Vec<Arc<Container>>>,
    /// The elements that a search has read, by their text, so that no edit can make one stale.
    elements: Mutex<HashMap<String, Value>>,
}

/// The deepest value that exists on a path.
struct Found {
    depth: usize,
    value: usize,
    /// Its container and its place there. The root has none.
    holder: Option<(Arc<Container>, usize)>,
}

/// A change to the entries `touched` of the container that opens at `open`.
struct Edit<'a> {
    open: usize,
    touched: Range<usize>,
    splices: Vec<Splice>,
    /// The entry that must stand there afterwards, if any. A list has no keys.
    leaves: Option<(Option<&'a str>, &'a Value)>,
}

pub(crate) fn render(value: &Value, tolerance: Tolerance) -> String {
    Style::usual(tolerance.escape_slashes).entry(None, value, Some("")) + "\n"
}

/// The value of a whole text, if that is a JSON object.
pub(crate) fn read(text: &str) -> Option<Value> {
    Json::parse(text.to_owned(), Tolerance::default()).ok()?.read(&[]).ok()
}

impl Json {
    pub fn parse(text: String, tolerance: Tolerance) -> Result<Self, Error> {
        let mut style = Style { eol: line_ending(&text), ..Style::usual(tolerance.escape_slashes) };
        let mut scanner = Scanner::new(&text, 0, tolerance);
        scanner.blank().map_err(|fault| scanner.error(fault))?;
        let root = match scanner.peek() {
            None => {
                return Ok(Self {
                    text,
                    tolerance,
                    style,
                    root: None,
                    indexed: Mutex::default(),
                    elements: Mutex::default(),
                });
            }
            Some(b'{') => Container::scan(&text, scanner.at, 0, tolerance)?,
            Some(_) => return Err(Error::at(&text, scanner.at, "the top level is not a map: expected `{`")),
        };
        scanner.at = root.list.close + 1;
        scanner.blank().map_err(|fault| scanner.error(fault))?;
        if scanner.peek().is_some() {
            return Err(Error::at(&text, scanner.at, "there is text after the closing `}`"));
        }
        if let Some(first) = root.list.items.first() {
            let indent = own_indent(&text, first.start);
            style.spaced = indent.is_some() || !text[..root.split(&text, 0).1].ends_with(':');
            if let Some(indent) = indent {
                let outer = own_indent(&text, root.list.close).unwrap_or_default();
                indent.strip_prefix(outer).unwrap_or(indent).clone_into(&mut style.unit);
            }
        }
        let open = root.list.open;
        let indexed = Mutex::new(vec![Arc::new(root)]);
        Ok(Self { text, tolerance, style, root: Some(open), indexed, elements: Mutex::default() })
    }

    fn shape(&self, at: usize) -> Shape {
        match self.text.as_bytes()[at] {
            b'{' => Shape::Map,
            b'[' => Shape::List,
            _ => Shape::Scalar,
        }
    }

    fn container(&self, open: usize, depth: usize) -> Result<Arc<Container>, Error> {
        let mut indexed = self.indexed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = indexed.iter().find(|known| known.list.open == open) {
            return Ok(Arc::clone(known));
        }
        let container = Arc::new(Container::scan(&self.text, open, depth, self.tolerance)?);
        indexed.push(Arc::clone(&container));
        Ok(container)
    }

    fn descend(&self, path: &[Step]) -> Result<Found, Error> {
        let mut found = Found { depth: 0, value: self.root.ok_or_else(Error::unsafe_edit)?, holder: None };
        for (depth, step) in path.iter().enumerate() {
            if let Some(complaint) = self.shape(found.value).mismatch(&path[..depth], step) {
                return Err(Error::at(&self.text, found.value, complaint));
            }
            let container = self.container(found.value, depth)?;
            let index = match step {
                Step::Index(index) if *index < container.list.items.len() => *index,
                Step::Index(_) => break,
                Step::Key(key) => match container.find(&self.text, key)[..] {
                    [] => break,
                    [index] => index,
                    [_, again, ..] => {
                        let complaint = format!("the key {} is repeated; keep only one", describe(&path[..=depth]));
                        return Err(Error::at(&self.text, container.list.items[again].start, complaint));
                    }
                },
            };
            let value = container.split(&self.text, index).1;
            found = Found { depth: depth + 1, value, holder: Some((container, index)) };
        }
        Ok(found)
    }

    /// The container around an existing entry, the entry's place there, and its value's text.
    fn entry(&self, path: &[Step]) -> Result<(Arc<Container>, usize, Range<usize>), Error> {
        let found = self.descend(path)?;
        let (container, index) = found.holder.ok_or_else(Error::unsafe_edit)?;
        let value = found.value..container.list.items[index].end;
        Ok((container, index, value))
    }

    fn container_at(&self, path: &[Step]) -> Result<Arc<Container>, Error> {
        self.container(self.descend(path)?.value, path.len())
    }

    fn value_at(&self, at: usize) -> Result<Value, Error> {
        let mut scanner = Scanner::new(&self.text, at, self.tolerance);
        scanner.value().map_err(|fault| scanner.error(fault))
    }

    /// The comments inside the value at `at`, or inside the key there and its value.
    fn comments(&self, at: usize, with_key: bool) -> Result<Vec<&str>, Error> {
        let mut scanner = Scanner::new(&self.text, at, self.tolerance);
        scanner.comments = Some(Vec::new());
        if with_key {
            scanner.key().map_err(|fault| scanner.error(fault))?;
        }
        scanner.skip(0).map_err(|fault| scanner.error(fault))?;
        Ok(scanner.comments.unwrap_or_default())
    }

    /// Makes an edit in `container`, checks it, and brings the indexes up to date.
    fn commit(&mut self, container: Arc<Container>, edit: Edit) -> Result<(), Error> {
        let (Some(first), Some(last)) = (edit.splices.first(), edit.splices.last()) else { return Ok(()) };
        let range = first.range.start..last.range.end;
        let (old, new) = (self.text[range.clone()].to_owned(), spliced_part(&self.text, range.clone(), &edit.splices));
        let growth = new.len().cast_signed() - old.len().cast_signed();
        let resume = container.list.items.get(edit.touched.end).map_or(container.list.close, |item| item.start);

        self.text.replace_range(range.clone(), &new);
        let part = container.rescan(&self.text, &edit.touched, resume.wrapping_add_signed(growth), self.tolerance);
        let Some(part) = part.filter(|part| self.holds_only(part, edit.leaves)) else {
            self.text.replace_range(range.start..range.start + new.len(), &old);
            return Err(Error::unsafe_edit());
        };

        // With our handle gone, the index is updated in place rather than copied.
        drop(container);
        let indexed = self.indexed.get_mut().unwrap_or_else(PoisonError::into_inner);
        indexed.retain(|known| !range.contains(&known.list.open));
        for known in indexed.iter_mut().map(Arc::make_mut) {
            let is_edited = known.list.open == edit.open;
            known.shift(range.end, growth);
            if is_edited {
                known.list.items.splice(edit.touched.clone(), part.list.items.iter().copied());
                known.prints.splice(edit.touched.clone(), part.prints.iter().copied());
            }
        }
        Ok(())
    }

    fn holds_only(&self, part: &Container, entry: Option<(Option<&str>, &Value)>) -> bool {
        let Some((key, value)) = entry else { return part.list.items.is_empty() };
        part.list.items.len() == 1 && {
            let (found_key, at) = part.split(&self.text, 0);
            found_key == key.unwrap_or_default() && self.value_at(at).is_ok_and(|found| found == *value)
        }
    }

    /// Swaps in a whole new text. Only for files with nothing but an empty root, or none.
    fn reset(&mut self, text: String) -> Result<(), Error> {
        *self = Self::parse(text, self.tolerance)?;
        Ok(())
    }

    fn add_root(&mut self) -> Result<(), Error> {
        let eol = self.style.eol;
        let (before, after) =
            if self.text.is_empty() || self.text.ends_with('\n') { ("", eol) } else { (ending_for(&self.text), "") };
        self.reset(format!("{}{before}{{{eol}}}{after}", self.text))
    }

    fn remove_root(&mut self) -> Result<(), Error> {
        let root = self.container_at(&[])?;
        let (before, after) = (&self.text[..root.list.open], &self.text[root.list.close + 1..]);
        let (rest_of_line, below) = after.split_at(next_line(after, 0));
        self.reset(match rest_of_line {
            "" => strip_line_ending(before).unwrap_or(before).to_owned(),
            "\n" | "\r\n" => [before, below].concat(),
            _ => [before, after].concat(),
        })
    }

    /// Replaces the text of a value, and puts `above` before its entry.
    fn respell(&mut self, path: &[Step], above: String, text: String, value: &Value) -> Result<(), Error> {
        let (container, index, range) = self.entry(path)?;
        let splices = vec![Splice::insert(container.list.items[index].start, above), Splice::new(range, text)];
        let leaves = Some((path.last().and_then(Step::key), value));
        let edit = Edit { open: container.list.open, touched: index..index + 1, splices, leaves };
        self.commit(container, edit)
    }
}

impl Editor for Json {
    fn reach(&self, path: &[Step]) -> Result<Reach, Error> {
        if self.root.is_none() {
            return Ok(Reach { depth: 0, shape: Shape::Vacant, is_empty: true });
        }
        let Found { depth, value, .. } = self.descend(path)?;
        let shape = self.shape(value);
        let is_empty = shape != Shape::Scalar && {
            let mut scanner = Scanner::new(&self.text, value + 1, self.tolerance);
            scanner.blank().is_ok() && matches!(scanner.peek(), Some(b'}' | b']'))
        };
        Ok(Reach { depth, shape, is_empty })
    }

    fn read(&self, path: &[Step]) -> Result<Value, Error> {
        self.value_at(self.descend(path)?.value)
    }

    fn find(&self, path: &[Step], is_wanted: &dyn Fn(&Value) -> bool) -> Result<Option<(usize, Value)>, Error> {
        let list = self.container_at(path)?.list.items.clone();
        let mut known = self.elements.lock().unwrap_or_else(PoisonError::into_inner);
        for (index, item) in list.iter().enumerate() {
            let text = &self.text[item.start..item.end];
            let element = match known.get(text) {
                Some(element) => element,
                None => known.entry(text.to_owned()).or_insert(self.value_at(item.start)?),
            };
            if is_wanted(element) {
                return Ok(Some((index, element.clone())));
            }
        }
        Ok(None)
    }

    fn size(&self) -> usize {
        self.text.len()
    }

    fn keys(&self) -> Vec<String> {
        let Ok(root) = self.container_at(&[]) else { return Vec::new() };
        (0..root.list.items.len()).map(|index| root.split(&self.text, index).0.into_owned()).collect()
    }

    fn add(&mut self, addition: &Addition) -> Result<Option<String>, Error> {
        if self.root.is_none() {
            self.add_root()?;
        }
        let Found { depth, value: open, holder } = self.descend(addition.parent)?;
        let outer = match holder {
            Some((holder, index)) => own_indent(&self.text, holder.list.items[index].start),
            None => Some(""),
        };
        let Style { eol, ref unit, spaced, .. } = self.style;
        let layout = Layout { eol, unit, outer: outer.unwrap_or_default(), spaced, spread: outer.is_some() };
        let (key, value) = addition.entry();
        let container = self.container(open, depth)?;
        let (splices, spread) = container.list.insert(&self.text, &layout, &|at| self.style.entry(key, &value, at));
        let count = container.list.items.len();
        self.commit(container, Edit { open, touched: count..count, splices, leaves: Some((key, &value)) })?;
        Ok(spread.then(String::new))
    }

    fn replace(&mut self, path: &[Step], value: &Value, comments: Comments) -> Result<Vec<Piece>, Error> {
        let (container, index, range) = self.entry(path)?;
        let indent = own_indent(&self.text, container.list.items[index].start);
        drop(container);
        let mut above = String::new();
        if comments == Comments::MoveAbove {
            for comment in self.comments(range.start, false)? {
                above.extend([comment, self.style.eol, indent.unwrap_or_default()]);
            }
        }
        let old = Piece { gap: 0, text: self.text[range].to_owned(), moved: None };
        self.respell(path, above, self.style.entry(None, value, indent), value)?;
        Ok(vec![old])
    }

    fn put_back(&mut self, path: &[Step], pieces: &[Piece], value: &Value) -> Result<(), Error> {
        self.respell(path, String::new(), pieces.iter().map(|piece| piece.text.as_str()).collect(), value)
    }

    fn remove(&mut self, path: &[Step], _in_scaffold: bool) -> Result<(), Error> {
        if path.is_empty() {
            return if self.root.is_some() { self.remove_root() } else { Ok(()) };
        }
        let (container, index, _) = self.entry(path)?;
        let comments = self.comments(container.list.items[index].start, container.is_map)?;
        let splices = container.list.remove(&self.text, index, &comments, self.style.eol);
        let edit = Edit { open: container.list.open, touched: index..index + 1, splices, leaves: None };
        self.commit(container, edit)
    }

    fn holds_comment(&self, path: &[Step]) -> Result<bool, Error> {
        Ok(self.root.is_some() && self.container_at(path)?.list.holds_comment(&self.text))
    }

    fn close(&mut self, path: &[Step], _was: &str) -> Result<bool, Error> {
        let reach = self.reach(path)?;
        if matches!(reach.shape, Shape::Scalar | Shape::Vacant) {
            return Ok(true);
        }
        if reach.is_empty {
            let container = self.container_at(path)?;
            let splices = container.list.unspread(&self.text).into_iter().collect();
            let edit = Edit { open: container.list.open, touched: 0..0, splices, leaves: None };
            self.commit(container, edit)?;
        }
        Ok(reach.is_empty)
    }

    fn into_text(self: Box<Self>) -> Result<String, Error> {
        Ok(self.text)
    }
}
