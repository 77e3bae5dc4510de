//! A set of a few names. Every claim has two, and a `BTreeSet` would take ten times the room.

use serde::{Deserialize, Serialize};

/// Sorted, and each once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Names(Vec<String>);

impl Names {
    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|known| known == name)
    }

    pub fn insert(&mut self, name: &str) {
        if let Err(index) = self.0.binary_search_by(|known| known.as_str().cmp(name)) {
            self.0.insert(index, name.to_owned());
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.iter().for_each(|name| self.insert(name));
    }

    /// Whether it was there.
    pub fn remove(&mut self, name: &str) -> bool {
        self.0.iter().position(|known| known == name).map(|index| self.0.remove(index)).is_some()
    }
}

impl From<Vec<String>> for Names {
    fn from(mut names: Vec<String>) -> Self {
        names.sort();
        names.dedup();
        Self(names)
    }
}

impl std::ops::Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}
