//! A config file under edit: the rules that all formats share.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::editor::{Addition, Comments, Editor, Piece, Shape};
use crate::named;
use crate::path::describe;
use crate::spelling::check_depth;
use crate::text::{BOM, decode};
use crate::{Error, Format, Scaffold, Step};

/// A config file whose top level is a map.
///
/// In a path, `[]` after the last key but one says that it holds a list, of which the last key is an element's `name`.
pub struct Document {
    editor: Box<dyn Editor>,
    format: Format,
    has_bom: bool,
    scaffold: Scaffold,
}

/// The stored form of a displaced entry. The value serves when the text no longer fits the file.
#[derive(Serialize, Deserialize)]
struct Displaced {
    pieces: Vec<Piece>,
    value: Value,
}

impl Displaced {
    fn read(stored: &str) -> Option<Self> {
        // Our own reader gives back every float exactly; serde_json's may be off in the last digit.
        serde_json::from_value(crate::json::read(stored)?).ok()
    }
}

impl Document {
    /// Reads a file. A blank one, or one of comments alone, is an empty map.
    pub fn parse(bytes: Vec<u8>, format: Format, scaffold: Scaffold) -> Result<Document, Error> {
        check_readable(bytes.len(), format)?;
        let mut text = decode(bytes)?;
        let has_bom = text.starts_with(BOM);
        if has_bom {
            if matches!(format, Format::Json(tolerance) if !tolerance.bom) {
                return Err(Error::at("", 0, "a byte order mark (BOM) is not allowed in this file; save it without"));
            }
            text.drain(..BOM.len());
        }
        Ok(Self { editor: format.open(text)?, format, has_bom, scaffold })
    }

    /// The value at `path`; the empty path is the whole document.
    ///
    /// A step into the wrong type, or over a repeated key, is an error. A YAML null on the way counts as empty.
    pub fn get(&self, path: &[Step]) -> Result<Option<Value>, Error> {
        let Some(path) = &self.locate(path)? else { return Ok(None) };
        let reach = self.editor.reach(path)?;
        match reach.shape {
            _ if reach.depth < path.len() => Ok(None),
            Shape::Vacant if path.is_empty() => Ok(Some(Value::Object(Map::new()))),
            Shape::Vacant if self.scaffold.knows(path) => Ok(None),
            _ => self.editor.read(path).map(Some),
        }
    }

    /// The first wanted element of the list at `path`, with its index. Unlike [`get`](Self::get), it copies no other.
    pub fn find(&self, path: &[Step], is_wanted: impl Fn(&Value) -> bool) -> Result<Option<(usize, Value)>, Error> {
        let first = [path, &[Step::Index(0)]].concat();
        if self.editor.reach(&first)?.depth < first.len() {
            return Ok(None);
        }
        self.editor.find(path, &is_wanted)
    }

    /// The top-level keys, sorted.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = self.editor.keys();
        keys.sort();
        keys.dedup();
        keys
    }

    /// Adds an entry last, with any missing parent maps, or replaces one whole and in place.
    /// Comments inside a replaced entry move above it.
    pub fn set(&mut self, path: &[Step], value: &Value) -> Result<(), Error> {
        self.check_room(value)?;
        self.put(path, value)
    }

    fn put(&mut self, path: &[Step], value: &Value) -> Result<(), Error> {
        if let Some((list, _)) = named::split(path) {
            return match self.locate(path)? {
                Some(element) => self.put(&element, value),
                None => self.push(&list, value),
            };
        }

        check_depth(value, path.len())?;
        if !self.has(path)? {
            return self.add(path, value, false);
        }
        if self.editor.read(path)? != *value {
            self.editor.replace(path, value, Comments::MoveAbove)?;
        }
        self.scaffold.forget(path);
        Ok(())
    }

    /// Appends to the list at `path`, making it and its parents if need be.
    pub fn push(&mut self, path: &[Step], value: &Value) -> Result<(), Error> {
        self.check_room(value)?;
        check_depth(value, path.len() + 1)?;
        if self.has(path)? {
            self.editor.reach(&[path, &[Step::Index(0)]].concat())?;
        }
        self.add(path, value, true)
    }

    /// Removes a key or a list element, if it is there. Comments in and around it stay.
    pub fn remove(&mut self, path: &[Step]) -> Result<(), Error> {
        let Some(path) = &self.locate(path)? else { return Ok(()) };
        if self.has(path)? {
            self.cut(path)?;
        }
        Ok(())
    }

    /// Replaces an entry of the user's, and returns what [`restore`](Self::restore) needs to bring it back.
    pub fn displace(&mut self, path: &[Step], value: &Value) -> Result<String, Error> {
        self.check_room(value)?;
        check_depth(value, path.len())?;
        let path = &self.existing(path)?;
        let old = self.editor.read(path)?;
        check_depth(&old, path.len())?;
        let pieces = self.editor.replace(path, value, Comments::GoAlong)?;
        self.scaffold.forget(path);
        serde_json::to_string(&Displaced { pieces, value: old }).map_err(|error| Error::new(error.to_string()))
    }

    /// Puts a displaced entry back in place of ours: its exact bytes where they still fit, else its value.
    pub fn restore(&mut self, path: &[Step], displaced: &str) -> Result<(), Error> {
        let Displaced { pieces, value } = Displaced::read(displaced)
            .ok_or_else(|| Error::new(format!("the saved copy of {} is damaged", describe(path))))?;
        if self.existing(path).is_err() {
            self.put(path, &value)?;
        }
        let path = &self.existing(path)?;
        self.editor.put_back(path, &pieces, &value).or_else(|_| self.put(path, &value))
    }

    /// Whether the entry at `path` is the one that [`displace`](Self::displace) returned.
    pub fn has_displaced(&self, path: &[Step], displaced: &str) -> bool {
        Displaced::read(displaced).is_some_and(|stored| self.get(path) == Ok(Some(stored.value)))
    }

    /// Takes away whatever of the scaffold is no longer needed, and forgets it.
    pub fn prune(&mut self) -> Result<(), Error> {
        while self.prune_one()? {}
        Ok(())
    }

    /// The scaffold as it stands.
    pub fn scaffold(&self) -> &Scaffold {
        &self.scaffold
    }

    /// The file's new bytes, and the scaffold to keep. Each edit was checked as it was made; this checks the whole.
    pub fn finish(self) -> Result<(Vec<u8>, Scaffold), Error> {
        let mut text = self.editor.into_text()?;
        if self.has_bom {
            text.insert_str(0, BOM);
        }
        check_readable(text.len(), self.format)?;
        Ok((text.into_bytes(), self.scaffold))
    }

    fn check_room(&self, value: &Value) -> Result<(), Error> {
        check_depth(value, 0)?;
        if self.editor.size() + value.to_string().len() > self.format.room_in_mib() << 20 {
            return Err(too_large(self.format));
        }
        Ok(())
    }

    /// `path`, with the index in place of an element's name. None if no element has that name.
    fn locate(&self, path: &[Step]) -> Result<Option<Vec<Step>>, Error> {
        let Some((mut list, name)) = named::split(path) else { return Ok(Some(path.to_vec())) };
        let Some((index, _)) = self.find(&list, |element| element["name"] == name)? else { return Ok(None) };
        list.push(Step::Index(index));
        Ok(Some(list))
    }

    /// The same, for an entry that has to be there.
    fn existing(&self, path: &[Step]) -> Result<Vec<Step>, Error> {
        match self.locate(path)? {
            Some(found) if self.has(&found)? => Ok(found),
            _ => Err(Error::new(format!("there is no {} to replace", describe(path)))),
        }
    }

    fn has(&self, path: &[Step]) -> Result<bool, Error> {
        if path.is_empty() {
            return Err(Error::new("an edit needs the path of an entry, not the whole document"));
        }
        Ok(self.editor.reach(path)?.depth == path.len())
    }

    fn add(&mut self, path: &[Step], value: &Value, as_element: bool) -> Result<(), Error> {
        let reach = self.editor.reach(path)?;
        let (parent, missing) = path.split_at(reach.depth);
        let keys = missing.iter().map(Step::key).collect::<Option<_>>();
        let keys = keys.ok_or_else(|| Error::new(format!("{} names no element of a list", describe(path))))?;
        if let Some(was) = self.editor.add(&Addition { parent, keys, value, as_element })? {
            self.scaffold.note_opened(parent, &was);
        }
        if parent.is_empty() && reach.shape == Shape::Vacant {
            self.scaffold.note_created(&[]);
        }
        for depth in reach.depth + 1..path.len() + usize::from(as_element) {
            self.scaffold.note_created(&path[..depth]);
        }
        Ok(())
    }

    fn cut(&mut self, path: &[Step]) -> Result<(), Error> {
        let parent = &path[..path.len().saturating_sub(1)];
        self.editor.remove(path, self.scaffold.knows(parent))?;
        self.scaffold.note_removed(path);
        Ok(())
    }

    /// Drops one item of the scaffold, if any can go. One that the user removed or retyped is only forgotten.
    fn prune_one(&mut self) -> Result<bool, Error> {
        for (index, opened) in self.scaffold.opened.iter().enumerate() {
            let exists = self.editor.reach(&opened.path).is_ok_and(|reach| reach.depth == opened.path.len());
            if !exists || self.editor.close(&opened.path, &opened.was)? {
                self.scaffold.opened.remove(index);
                return Ok(true);
            }
        }
        for (index, path) in self.scaffold.created.iter().enumerate() {
            match self.editor.reach(path) {
                Ok(reach) if reach.depth == path.len() && reach.shape != Shape::Scalar => {
                    if !reach.is_empty || self.editor.holds_comment(path)? {
                        continue;
                    }
                    self.cut(&path.clone())?;
                }
                _ => drop(self.scaffold.created.remove(index)),
            }
            return Ok(true);
        }
        Ok(false)
    }
}

fn check_readable(size: usize, format: Format) -> Result<(), Error> {
    if size > (2 * format.room_in_mib()) << 20 {
        return Err(too_large(format));
    }
    Ok(())
}

fn too_large(format: Format) -> Error {
    let limit = format.room_in_mib();
    Error::new(format!("the file is or would be larger than {limit} MiB, the limit for its format; make it smaller"))
}

// The text is left out: configs hold secrets.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("scaffold", &self.scaffold).finish_non_exhaustive()
    }
}
