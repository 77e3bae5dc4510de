//! The editor for TOML and YAML: after each edit its text is read again, and must equal the old value plus the change.

use std::ops::Range;

use serde_json::{Map, Value};

use crate::editor::{Addition, Comments, Editor, Moved, Piece, Reach, Shape};
use crate::text::{Splice, ending_for, line_ending, line_start, skip_spaces, spliced_part, strip_line_ending};
use crate::{Error, Step};

/// What a line-based format proposes. Its texts are empty or end in a line end.
pub(crate) trait Syntax: Sync {
    /// The whole value: a map, or null for a file without one.
    fn read(&self, text: &str) -> Result<Value, Error>;
    /// Ways to add an entry, best first.
    fn add(&self, text: &str, addition: &Addition) -> Result<Vec<Insertion>, Error>;
    /// Where an entry is written, and how `value` would be written in place of the first stretch.
    fn locate(&self, text: &str, path: &[Step], value: Option<&Value>) -> Result<Located, Error>;
    fn comments(&self, text: &str) -> Result<Vec<Range<usize>>, Error>;
    /// The text without an entry.
    fn remove(&self, text: &str, path: &[Step], in_scaffold: bool) -> Result<String, Error>;
    fn holds_comment(&self, text: &str, path: &[Step]) -> Result<bool, Error>;
    /// What undoes the opening of `path`; none while it is still needed.
    fn close(&self, text: &str, path: &[Step], was: &str) -> Result<Option<Vec<Splice>>, Error>;
    /// The members that can be edited apart from the rest of the text, in its order.
    fn members(&self, text: &str) -> Vec<Member>;
    /// Whether a new member goes to the end of the text, rather than after the last of its kind.
    fn adds_at_the_end(&self) -> bool;
}

/// An entry of the second level, such as `servers.db` or `hooks[3]`, that has lines of its own.
pub(crate) struct Member {
    pub top: String,
    pub step: Step,
    /// With the blank lines and comments between it and the next.
    pub lines: Range<usize>,
    /// What must stand before those lines for them to read as they do in the file.
    pub head: String,
}

impl Member {
    pub fn precedes(&self, next: &Self) -> bool {
        self.top == next.top && self.lines.end == next.lines.start
    }

    /// Moves it in the text and, if it is an element, in its list.
    pub fn shift(&mut self, bytes: isize, elements: isize) {
        self.lines = self.lines.start.wrapping_add_signed(bytes)..self.lines.end.wrapping_add_signed(bytes);
        if let Step::Index(index) = &mut self.step {
            *index = index.wrapping_add_signed(elements);
        }
    }
}

pub(crate) struct Insertion {
    pub splices: Vec<Splice>,
    /// The text that made way, if the parent is opened.
    pub opened: Option<String>,
}

pub(crate) struct Located {
    /// In order, and at least one.
    pub stretches: Vec<Range<usize>>,
    /// None without a value, or if one of that type cannot stand there.
    pub spelling: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Checked {
    pub syntax: &'static dyn Syntax,
    /// With a final line end, so that the last line is like any other.
    pub text: String,
    /// The file itself has no final line end, and gets none.
    pub is_unended: bool,
    pub value: Value,
}

pub(crate) fn spliced(text: &str, splices: &[Splice]) -> String {
    spliced_part(text, 0..text.len(), splices)
}

/// Those of `comments` that start in `range`.
pub(crate) fn comments_in<'a>(text: &'a str, comments: &[Range<usize>], range: &Range<usize>) -> Vec<&'a str> {
    comments.iter().filter(|comment| range.contains(&comment.start)).map(|comment| &text[comment.clone()]).collect()
}

/// The indent of the line that holds `at`.
pub(crate) fn line_indent(text: &str, at: usize) -> &str {
    let start = line_start(text, at);
    &text[start..skip_spaces(text, start)]
}

/// `comments` as whole lines, indented like the line that holds `at`.
pub(crate) fn comment_lines(text: &str, at: usize, comments: &[&str]) -> String {
    comments.iter().flat_map(|comment| [line_indent(text, at), comment, line_ending(text)]).collect()
}

impl Checked {
    pub fn parse(mut text: String, syntax: &'static dyn Syntax) -> Result<Self, Error> {
        let value = syntax.read(&text)?;
        let is_unended = !text.is_empty() && !text.ends_with('\n');
        if is_unended {
            text += ending_for(&text);
        }
        Ok(Self { syntax, text, is_unended, value })
    }

    fn saved<'a>(&self, text: &'a str) -> &'a str {
        strip_line_ending(text).filter(|_| self.is_unended).unwrap_or(text)
    }

    /// Whether the text still reads as the value.
    pub fn check(&self) -> Result<(), Error> {
        match self.syntax.read(self.saved(&self.text)) {
            Ok(value) if value == self.value => Ok(()),
            _ => Err(Error::unsafe_edit()),
        }
    }

    /// Keeps `text` if it reads as `expected`. The containers along `emptied` may have gone with their last entry.
    fn commit(&mut self, text: String, expected: &Value, emptied: &[Step]) -> Result<(), Error> {
        let value = self.syntax.read(self.saved(&text)).map_err(|_| Error::unsafe_edit())?;
        if value != *expected && without_empty(value.clone(), emptied) != without_empty(expected.clone(), emptied) {
            return Err(Error::unsafe_edit());
        }
        (self.text, self.value) = (text, value);
        Ok(())
    }

    /// The whole value after a change to the part at `path`.
    fn changed(&self, path: &[Step], change: &mut dyn FnMut(&mut Value)) -> Result<Value, Error> {
        let mut whole = self.value.clone();
        change(path.iter().try_fold(&mut whole, child_mut).ok_or_else(Error::unsafe_edit)?);
        Ok(whole)
    }

    /// Replaces an entry by one that cannot stand in its place. Tells whether that needed a new header.
    fn move_out(
        &mut self,
        path: &[Step],
        stretches: &[Range<usize>],
        value: &Value,
        comments: Comments,
    ) -> Result<bool, Error> {
        let mut trial = self.clone();
        trial.remove(path, false)?;
        if comments == Comments::GoAlong {
            let (bare, expected) = (spliced(&self.text, &in_place_of(stretches, "")), trial.value.clone());
            trial.commit(bare, &expected, &[])?;
        }

        let (parent, missing) = path.split_at(trial.reach(path)?.depth);
        let keys = missing.iter().map(Step::key).collect::<Option<Vec<_>>>().filter(|keys| !keys.is_empty());
        let keys = keys.ok_or_else(Error::unsafe_edit)?;
        let opened = trial.add(&Addition { parent, keys, value, as_element: false })?;
        *self = trial;
        Ok(opened.is_some() || missing.len() > 1)
    }

    /// The text without the key that [`move_out`](Self::move_out) added, and without a header made for it.
    fn without_moved(&self, path: &[Step], moved: Moved) -> Result<String, Error> {
        let text = self.syntax.remove(&self.text, path, true)?;
        if !moved.made_header {
            return Ok(text);
        }
        let splices = self.syntax.close(&text, &path[..path.len() - 1], "")?;
        Ok(spliced(&text, &splices.unwrap_or_default()))
    }
}

impl Editor for Checked {
    fn reach(&self, path: &[Step]) -> Result<Reach, Error> {
        let (mut value, mut depth) = (&self.value, 0);
        loop {
            let (shape, is_empty) = match value {
                Value::Object(map) => (Shape::Map, map.is_empty()),
                Value::Array(list) => (Shape::List, list.is_empty()),
                Value::Null => (Shape::Vacant, true),
                _ => (Shape::Scalar, false),
            };
            let step = path.get(depth);
            if let Some(message) = step.and_then(|step| shape.mismatch(&path[..depth], step)) {
                let located = self.syntax.locate(&self.text, &path[..depth], None).ok();
                return Err(match located {
                    Some(located) => Error::at(&self.text, located.stretches[0].start, message),
                    None => Error::new(message),
                });
            }
            match step.and_then(|step| child(value, step)) {
                Some(inner) => (value, depth) = (inner, depth + 1),
                None => return Ok(Reach { depth, shape, is_empty }),
            }
        }
    }

    fn read(&self, path: &[Step]) -> Result<Value, Error> {
        path.iter().try_fold(&self.value, child).cloned().ok_or_else(Error::unsafe_edit)
    }

    fn find(&self, path: &[Step], is_wanted: &dyn Fn(&Value) -> bool) -> Result<Option<(usize, Value)>, Error> {
        let list = path.iter().try_fold(&self.value, child).and_then(Value::as_array).ok_or_else(Error::unsafe_edit)?;
        Ok(list.iter().position(is_wanted).map(|index| (index, list[index].clone())))
    }

    fn size(&self) -> usize {
        self.text.len()
    }

    fn keys(&self) -> Vec<String> {
        self.value.as_object().map(|map| map.keys().cloned().collect()).unwrap_or_default()
    }

    fn add(&mut self, addition: &Addition) -> Result<Option<String>, Error> {
        let expected = self.changed(addition.parent, &mut |parent| match (addition.entry(), parent) {
            ((Some(key), value), Value::Object(map)) => drop(map.insert(key.to_owned(), value)),
            ((Some(key), value), vacant) => *vacant = Value::Object(Map::from_iter([(key.to_owned(), value)])),
            ((None, value), Value::Array(list)) => list.push(value),
            ((None, value), vacant) => *vacant = Value::Array(vec![value]),
        })?;
        for Insertion { splices, opened } in self.syntax.add(&self.text, addition)? {
            if self.commit(spliced(&self.text, &splices), &expected, &[]).is_ok() {
                return Ok(opened);
            }
        }
        Err(Error::unsafe_edit())
    }

    fn replace(&mut self, path: &[Step], value: &Value, comments: Comments) -> Result<Vec<Piece>, Error> {
        let text = &self.text;
        let Located { stretches, spelling } = self.syntax.locate(text, path, Some(value))?;
        let start = stretches[0].start;
        let mut pieces = Vec::new();
        let mut end = start;
        for stretch in &stretches {
            pieces.push(Piece { gap: stretch.start - end, text: text[stretch.clone()].to_owned(), moved: None });
            end = stretch.end;
        }
        let Some(spelling) = spelling else {
            let made_header = self.move_out(path, &stretches, value, comments)?;
            pieces[0].moved = Some(Moved { from: start, made_header });
            return Ok(pieces);
        };

        let mut splices = Vec::new();
        if comments == Comments::MoveAbove {
            let all = self.syntax.comments(text)?;
            let inside: Vec<_> = stretches.iter().flat_map(|stretch| comments_in(text, &all, stretch)).collect();
            splices.push(Splice::insert(line_start(text, start), comment_lines(text, start, &inside)));
        }
        splices.extend(in_place_of(&stretches, &spelling));
        let expected = self.changed(path, &mut |old| old.clone_from(value))?;
        self.commit(spliced(text, &splices), &expected, &[]).map(|()| pieces)
    }

    fn put_back(&mut self, path: &[Step], pieces: &[Piece], value: &Value) -> Result<(), Error> {
        let expected = self.changed(path, &mut |ours| ours.clone_from(value))?;
        let (without, starts) = match pieces.first().and_then(|piece| piece.moved) {
            Some(moved) => {
                let without = self.without_moved(path, moved)?;
                let starts_line = moved.from == 0 || without.get(..moved.from).is_some_and(|text| text.ends_with('\n'));
                let starts = if starts_line { vec![moved.from, without.len()] } else { vec![without.len()] };
                (without, starts)
            }
            None => {
                let stretches = self.syntax.locate(&self.text, path, None)?.stretches;
                (spliced(&self.text, &in_place_of(&stretches, "")), vec![stretches[0].start])
            }
        };

        // First each piece where it was; if the text between has changed, all of them together.
        for start in starts {
            for keep_gaps in [true, false] {
                if let Some(splices) = insertions(&without, start, pieces, keep_gaps)
                    && self.commit(spliced(&without, &splices), &expected, &[]).is_ok()
                {
                    return Ok(());
                }
            }
        }
        Err(Error::unsafe_edit())
    }

    fn remove(&mut self, path: &[Step], in_scaffold: bool) -> Result<(), Error> {
        let parent = &path[..path.len().saturating_sub(1)];
        let expected = self.changed(parent, &mut |parent| match (parent, path.last()) {
            (Value::Object(map), Some(Step::Key(key))) => drop(map.remove(key)),
            (Value::Array(list), Some(&Step::Index(index))) if index < list.len() => drop(list.remove(index)),
            _ => {}
        })?;
        let text = self.syntax.remove(&self.text, path, in_scaffold)?;
        self.commit(text.clone(), &expected, parent).or_else(|_| {
            // A YAML block scalar that now ends the file needs its line end.
            let mut ended = Self { is_unended: false, ..self.clone() };
            ended.commit(text, &expected, parent).map(|()| *self = ended)
        })
    }

    fn holds_comment(&self, path: &[Step]) -> Result<bool, Error> {
        self.syntax.holds_comment(&self.text, path)
    }

    fn close(&mut self, path: &[Step], was: &str) -> Result<bool, Error> {
        let Some(splices) = self.syntax.close(&self.text, path, was)? else { return Ok(false) };
        self.commit(spliced(&self.text, &splices), &self.value.clone(), path).map(|()| true)
    }

    fn into_text(self: Box<Self>) -> Result<String, Error> {
        Ok(self.saved(&self.text).to_owned())
    }
}

/// Puts `pieces` into `text`, the first at `start`. None if one would land past the end or inside a line.
fn insertions(text: &str, start: usize, pieces: &[Piece], keep_gaps: bool) -> Option<Vec<Splice>> {
    let mut at = start;
    let mut splices = Vec::new();
    for piece in pieces {
        if keep_gaps {
            at = at.checked_add(piece.gap)?;
        }
        let before = text.get(..at)?;
        if at > start && piece.text.ends_with('\n') && !before.ends_with('\n') {
            return None;
        }
        splices.push(Splice::insert(at, piece.text.as_str()));
    }
    Some(splices)
}

fn in_place_of(stretches: &[Range<usize>], text: &str) -> Vec<Splice> {
    let texts = [text].into_iter().chain(std::iter::repeat(""));
    stretches.iter().zip(texts).map(|(stretch, text)| Splice::new(stretch.clone(), text)).collect()
}

pub(crate) fn child<'a>(value: &'a Value, step: &Step) -> Option<&'a Value> {
    match step {
        Step::Key(key) => value.get(key),
        Step::Index(index) => value.get(index),
    }
}

fn child_mut<'a>(value: &'a mut Value, step: &Step) -> Option<&'a mut Value> {
    match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    }
}

/// `value` with the empty containers along `path` taken out; null if it is then empty itself.
fn without_empty(mut value: Value, path: &[Step]) -> Value {
    if let Some((step, rest)) = path.split_first()
        && let Some(inner) = child_mut(&mut value, step)
    {
        *inner = without_empty(inner.take(), rest);
        if let (true, Step::Key(key), Value::Object(map)) = (inner.is_null(), step, &mut value) {
            map.remove(key);
        }
    }
    match &value {
        Value::Object(map) if map.is_empty() => Value::Null,
        Value::Array(list) if list.is_empty() => Value::Null,
        _ => value,
    }
}
