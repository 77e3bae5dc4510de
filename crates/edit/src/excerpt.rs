//! Makes many edits of one TOML or YAML file cheap.
//!
//! [`Checked`] reads all of its text for each edit. So an edit of `servers.db` is made in an excerpt, which has that
//! member and its two neighbours alone, and the result is spliced back. Whatever cannot be done so is done in the
//! whole file. The whole file is checked once more at the end.

use std::ops::Range;

use serde_json::{Map, Value};

use crate::checked::{Checked, Member, child};
use crate::editor::{Addition, Comments, Editor, Piece, Reach};
use crate::{Error, Step};

pub(crate) struct Excerpting {
    whole: Checked,
    /// In the order of the text. An edit of the whole file forgets them.
    members: Option<Vec<Member>>,
    /// An excerpt was spliced back, and the whole file has not been read since.
    needs_check: bool,
}

/// Neighbouring members of one top-level entry, as a file of their own.
struct Excerpt {
    file: Checked,
    /// Their places among the members of the whole file.
    places: Range<usize>,
    /// Their lines in the whole file.
    lines: Range<usize>,
    /// The length of the head that stands before those lines.
    head: usize,
    /// In a list, the index that the first of them has in the whole file.
    first_index: usize,
}

impl Excerpt {
    /// A path of the whole file as a path of the excerpt.
    fn local(&self, path: &[Step]) -> Vec<Step> {
        let mut path = path.to_vec();
        if let Some(Step::Index(index)) = path.get_mut(1) {
            *index -= self.first_index;
        }
        path
    }
}

impl Excerpting {
    pub fn new(whole: Checked) -> Self {
        Self { whole, members: None, needs_check: false }
    }

    /// Makes an edit at `path` in the excerpt if that works, else in the whole file.
    fn edit<T>(
        &mut self,
        excerpt: Option<Excerpt>,
        path: &[Step],
        edit: impl Fn(&mut Checked, &[Step]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(mut excerpt) = excerpt {
            let local = excerpt.local(path);
            if let Ok(outcome) = edit(&mut excerpt.file, &local)
                && self.splice_back(excerpt).is_some()
            {
                return Ok(outcome);
            }
        }

        let outcome = edit(&mut self.whole, path)?;
        self.members = None;
        self.needs_check = false;
        Ok(outcome)
    }

    /// The excerpt around the member that `path` leads into, or around the last one of a top-level entry.
    fn excerpt(&mut self, path: &[Step]) -> Option<Excerpt> {
        let top = path.first()?.key()?;
        let whole = &self.whole;
        if count(whole.value.get(top)?) < 2 {
            return None;
        }

        let members = self.members.get_or_insert_with(|| whole.syntax.members(&whole.text));
        let is_wanted = |member: &Member| path.get(1).is_none_or(|step| member.step == *step) && member.top == top;
        let place = members.iter().rposition(is_wanted)?;
        let mut places = place..place + 1;
        if place > 0 && members[place - 1].precedes(&members[place]) {
            places.start -= 1;
        }
        if members.get(place + 1).is_some_and(|next| members[place].precedes(next)) {
            places.end += 1;
        }
        // An only member is removed in another way than one of several.
        if places.len() < 2 {
            return None;
        }

        let shown = &members[places.clone()];
        let lines = shown[0].lines.start..shown[shown.len() - 1].lines.end;
        let head = if lines.start == 0 { "" } else { &shown[0].head };
        let file = Checked {
            syntax: whole.syntax,
            text: [head, &whole.text[lines.clone()]].concat(),
            is_unended: whole.is_unended && lines.end == whole.text.len(),
            value: Value::Object(Map::from_iter([(top.to_owned(), value_of(shown, &whole.value[top])?)])),
        };
        let first_index = if let Step::Index(index) = shown[0].step { index } else { 0 };
        Some(Excerpt { file, places, lines, head: head.len(), first_index })
    }

    /// Changes nothing, and gives none, unless the edited excerpt still consists of members.
    fn splice_back(&mut self, excerpt: Excerpt) -> Option<()> {
        let Excerpt { mut file, places, lines, head, first_index } = excerpt;
        let members = self.members.as_mut()?;
        let old = &members[places.clone()];
        let top = old[0].top.clone();
        let mut new = file.syntax.members(&file.text);
        let value = file.value.get_mut(&top)?.take();
        if new.len() != count(&value) || file.text.get(..head)? != &old[0].head[..head] {
            return None;
        }

        match (self.whole.value.get_mut(&top)?, value) {
            (Value::Object(whole), Value::Object(part)) => {
                for key in old.iter().filter_map(|member| member.step.key()) {
                    whole.remove(key);
                }
                whole.extend(part);
            }
            (Value::Array(whole), Value::Array(part)) => {
                whole.splice(first_index..first_index + old.len(), part);
            }
            _ => return None,
        }
        if lines.end == self.whole.text.len() {
            self.whole.is_unended = file.is_unended;
        }
        self.whole.text.replace_range(lines.clone(), &file.text[head..]);

        let growth = (file.text.len() - head).cast_signed() - lines.len().cast_signed();
        let added = new.len().cast_signed() - places.len().cast_signed();
        for member in &mut new {
            member.shift(lines.start.cast_signed() - head.cast_signed(), first_index.cast_signed());
        }
        for member in &mut members[places.end..] {
            member.shift(growth, if member.top == top { added } else { 0 });
        }
        members.splice(places, new);
        self.needs_check = true;
        Some(())
    }

    /// The excerpt for a change to the entry at `path`. A top-level entry is no member, and has none.
    fn excerpt_for_entry(&mut self, path: &[Step]) -> Option<Excerpt> {
        if path.len() < 2 { None } else { self.excerpt(path) }
    }
}

impl Editor for Excerpting {
    fn reach(&self, path: &[Step]) -> Result<Reach, Error> {
        self.whole.reach(path)
    }

    fn read(&self, path: &[Step]) -> Result<Value, Error> {
        self.whole.read(path)
    }

    fn find(&self, path: &[Step], is_wanted: &dyn Fn(&Value) -> bool) -> Result<Option<(usize, Value)>, Error> {
        self.whole.find(path, is_wanted)
    }

    fn keys(&self) -> Vec<String> {
        self.whole.keys()
    }

    fn size(&self) -> usize {
        self.whole.size()
    }

    fn add(&mut self, addition: &Addition) -> Result<Option<String>, Error> {
        let mut excerpt = self.excerpt(addition.parent);
        if self.whole.syntax.adds_at_the_end() {
            excerpt.take_if(|excerpt| excerpt.lines.end < self.whole.text.len());
        }
        self.edit(excerpt, addition.parent, |file, parent| {
            file.add(&Addition { parent, keys: addition.keys.clone(), ..*addition })
        })
    }

    fn replace(&mut self, path: &[Step], value: &Value, comments: Comments) -> Result<Vec<Piece>, Error> {
        // What a displaced entry stores tells of its place in the whole file, if it had to move.
        let excerpt = if value.is_object() { self.excerpt_for_entry(path) } else { None };
        self.edit(excerpt, path, |file, path| file.replace(path, value, comments))
    }

    fn put_back(&mut self, path: &[Step], pieces: &[Piece], value: &Value) -> Result<(), Error> {
        let excerpt = match pieces {
            [Piece { moved: None, .. }] => self.excerpt_for_entry(path),
            _ => None,
        };
        self.edit(excerpt, path, |file, path| file.put_back(path, pieces, value))
    }

    fn remove(&mut self, path: &[Step], in_scaffold: bool) -> Result<(), Error> {
        let excerpt = self.excerpt_for_entry(path);
        self.edit(excerpt, path, |file, path| file.remove(path, in_scaffold))
    }

    fn holds_comment(&self, path: &[Step]) -> Result<bool, Error> {
        self.whole.holds_comment(path)
    }

    fn close(&mut self, path: &[Step], was: &str) -> Result<bool, Error> {
        let is_closed = self.whole.close(path, was)?;
        if is_closed {
            self.members = None;
        }
        Ok(is_closed)
    }

    fn into_text(self: Box<Self>) -> Result<String, Error> {
        if self.needs_check {
            self.whole.check()?;
        }
        Box::new(self.whole).into_text()
    }
}

fn count(value: &Value) -> usize {
    match value {
        Value::Object(map) => map.len(),
        Value::Array(list) => list.len(),
        _ => 0,
    }
}

/// The map or list `all`, with nothing but `members` in it.
fn value_of(members: &[Member], all: &Value) -> Option<Value> {
    let mut map = Map::new();
    let mut list = Vec::new();
    for member in members {
        let value = child(all, &member.step)?.clone();
        match &member.step {
            Step::Key(key) => drop(map.insert(key.clone(), value)),
            Step::Index(_) => list.push(value),
        }
    }
    Some(if all.is_array() { Value::Array(list) } else { Value::Object(map) })
}
