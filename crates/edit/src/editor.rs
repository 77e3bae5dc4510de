//! What a [`Document`](crate::Document) needs of a format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::path::describe;
use crate::{Error, Step};

/// The edits of one format. Each one either passes its check or changes nothing.
/// Paths given to the edits exist.
pub(crate) trait Editor: Send + Sync {
    fn reach(&self, path: &[Step]) -> Result<Reach, Error>;
    fn read(&self, path: &[Step]) -> Result<Value, Error>;
    /// The first wanted element of the list at `path`, with its index.
    fn find(&self, path: &[Step], is_wanted: &dyn Fn(&Value) -> bool) -> Result<Option<(usize, Value)>, Error>;
    fn keys(&self) -> Vec<String>;
    /// The length of the text in bytes.
    fn size(&self) -> usize;
    /// Returns the text that made way, if the parent had to be opened.
    fn add(&mut self, addition: &Addition) -> Result<Option<String>, Error>;
    /// Returns the old entry's text.
    fn replace(&mut self, path: &[Step], value: &Value, comments: Comments) -> Result<Vec<Piece>, Error>;
    /// Puts back what `replace` returned, which must read as `value`.
    fn put_back(&mut self, path: &[Step], pieces: &[Piece], value: &Value) -> Result<(), Error>;
    /// `in_scaffold` says that the parent is ours to prune. The empty path is an empty root.
    fn remove(&mut self, path: &[Step], in_scaffold: bool) -> Result<(), Error>;
    /// Whether the empty container at `path` holds a comment.
    fn holds_comment(&self, path: &[Step]) -> Result<bool, Error>;
    /// Undoes the opening of `path`. Returns false while it is still needed.
    fn close(&mut self, path: &[Step], was: &str) -> Result<bool, Error>;
    fn into_text(self: Box<Self>) -> Result<String, Error>;
}

/// What becomes of the comments inside a replaced entry.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comments {
    MoveAbove,
    GoAlong,
}

/// How far a path exists, and what is there.
pub(crate) struct Reach {
    pub depth: usize,
    pub shape: Shape,
    pub is_empty: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Map,
    List,
    Scalar,
    /// A blank file or a YAML null, which can become a map or a list.
    Vacant,
}

impl Shape {
    /// The complaint, if `step` cannot be taken from a value of this shape at `path`.
    pub fn mismatch(self, path: &[Step], step: &Step) -> Option<String> {
        let wanted = match (self, step) {
            (Self::Vacant, _) | (Self::Map, Step::Key(_)) | (Self::List, Step::Index(_)) => return None,
            (_, Step::Key(_)) => "map",
            (_, Step::Index(_)) => "list",
        };
        Some(format!("{} is not a {wanted}", describe(path)))
    }
}

/// A new entry, under the deepest container that exists.
pub(crate) struct Addition<'a> {
    pub parent: &'a [Step],
    /// The missing keys from `parent` down.
    pub keys: Vec<&'a str>,
    pub value: &'a Value,
    /// The keys lead to a list, and the value is its new element.
    pub as_element: bool,
}

impl Addition<'_> {
    /// What goes into `parent`: a key (none in a list), and the value inside its missing containers.
    pub fn entry(&self) -> (Option<&str>, Value) {
        let mut value = self.value.clone();
        let Some((first, inner)) = self.keys.split_first() else { return (None, value) };
        if self.as_element {
            value = Value::Array(vec![value]);
        }
        for &key in inner.iter().rev() {
            let mut map = Map::new();
            map.insert(key.to_owned(), value);
            value = Value::Object(map);
        }
        (Some(first), value)
    }
}

/// One stretch of an entry's text. Only TOML spreads an entry over several.
#[derive(Serialize, Deserialize)]
pub(crate) struct Piece {
    /// How many bytes of other text lie between the piece before and this one.
    #[serde(default)]
    pub gap: usize,
    pub text: String,
    /// On the first piece, if what replaced the entry could not stand in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved: Option<Moved>,
}

/// What it takes to bring back a TOML table that made way for a plain key, which stands elsewhere.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Moved {
    /// Where the table began.
    pub from: usize,
    /// Whether the key needed a new header above it.
    pub made_header: bool,
}
