//! The record of what our edits added around our entries.

use serde::{Deserialize, Serialize};

use crate::Step;

/// What our edits added around our own entries in one file, so that it can be taken away again.
///
/// Keep it with each plugin's record, and [`merge`](Self::merge) those of all plugins before the next edit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scaffold {
    /// Maps and lists that we made. The empty path is the root of a file that had none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) created: Vec<Vec<Step>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) opened: Vec<Opened>,
    /// The fingerprint of a last line that we gave a line end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) ended_line: Option<u32>,
}

/// A container of the user's that had no room for an entry: `{}` spread over lines, a TOML table given a header,
/// a YAML null turned into a map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Opened {
    pub path: Vec<Step>,
    /// The text that had to make way, such as a YAML `null`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub was: String,
}

impl Scaffold {
    /// Adds what `other` records.
    pub fn merge(&mut self, other: &Scaffold) {
        other.created.iter().for_each(|path| self.note_created(path));
        other.opened.iter().for_each(|opened| self.note_opened(&opened.path, &opened.was));
        self.ended_line = self.ended_line.or(other.ended_line);
    }

    /// Whether nothing is recorded.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn note_created(&mut self, path: &[Step]) {
        if !self.created.iter().any(|known| known == path) {
            self.created.push(path.to_vec());
        }
    }

    pub(crate) fn note_opened(&mut self, path: &[Step], was: &str) {
        if !self.opened.iter().any(|known| known.path == path) {
            self.opened.push(Opened { path: path.to_vec(), was: was.to_owned() });
        }
    }

    pub(crate) fn knows(&self, path: &[Step]) -> bool {
        self.created.iter().any(|known| known == path) || self.opened.iter().any(|known| known.path == path)
    }

    /// Forgets the entry at `path` and all inside it.
    pub(crate) fn forget(&mut self, path: &[Step]) {
        self.created.retain(|known| !known.starts_with(path));
        self.opened.retain(|known| !known.path.starts_with(path));
    }

    /// Follows the removal of `path`, which moves up the later elements of a list.
    pub(crate) fn note_removed(&mut self, path: &[Step]) {
        self.forget(path);
        let Some((Step::Index(removed), list)) = path.split_last() else { return };
        for known in self.created.iter_mut().chain(self.opened.iter_mut().map(|opened| &mut opened.path)) {
            if known.starts_with(list)
                && let Some(Step::Index(index)) = known.get_mut(list.len())
                && *index > *removed
            {
                *index -= 1;
            }
        }
    }
}
