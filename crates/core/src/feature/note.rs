use std::fmt;

use super::Feature;

/// How much a note matters, heaviest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// A guard or a restriction is lost, so the agent can do what the plugin forbids.
    Restriction,
    /// Something is lost, and access is no wider for it.
    Loss,
    /// Nothing is lost, as when a piece has another name.
    Remark,
}

/// What a report says of one piece in one harness.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    /// How much it matters.
    pub weight: Weight,
    /// The id of the feature that is lost, if the note is about one.
    pub feature: Option<&'static str>,
    /// The words, in lower case and with no full stop.
    pub text: String,
}

impl Note {
    /// A note about no listed feature.
    pub fn new(weight: Weight, text: impl Into<String>) -> Self {
        Self { weight, feature: None, text: text.into() }
    }

    /// A note that tells of no loss.
    pub fn remark(text: impl Into<String>) -> Self {
        Self::new(Weight::Remark, text)
    }

    /// A note that `feature` is lost, wholly or in part.
    pub fn loss(feature: &'static Feature, text: impl Into<String>) -> Self {
        Self { weight: feature.weight, feature: Some(feature.id), text: text.into() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.feature {
            Some(id) => write!(f, "{} [{id}]", self.text),
            None => f.write_str(&self.text),
        }
    }
}
