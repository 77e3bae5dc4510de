//! Paths to entries.

use std::fmt::Write;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// One step of a path. It is stored as a string or a number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// An entry of a map.
    Key(String),
    /// An element of a list.
    Index(usize),
}

impl Step {
    pub(crate) fn key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            Self::Index(_) => None,
        }
    }
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Key(key) => key.serialize(serializer),
            Self::Index(index) => index.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(key) => Ok(Self::Key(key)),
            other => other
                .as_u64()
                .and_then(|index| index.try_into().ok())
                .map(Self::Index)
                .ok_or_else(|| D::Error::custom("a step is a key or an index")),
        }
    }
}

/// A path for a message: `hooks.Stop[0]`, in backticks.
pub(crate) fn describe(path: &[Step]) -> String {
    if path.is_empty() {
        return "the top level".to_owned();
    }
    let mut out = String::new();
    for step in path {
        let _ = match step {
            Step::Key(key) => write!(out, ".{}", key.escape_debug()),
            Step::Index(index) => write!(out, "[{index}]"),
        };
    }
    format!("`{}`", out.strip_prefix('.').unwrap_or(&out))
}
