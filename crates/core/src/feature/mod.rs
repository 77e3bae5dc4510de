//! The features of Claude Code that a piece can use, and what becomes of each in a harness.
//!
//! The loader finds which ones a piece uses. Reports, `check` and the table in the docs all ask [`Feature::loss`].
//! These types pass between tackroom's own crates and are no part of its stable interface.

pub mod hooks;
mod note;
pub mod prompts;

use std::collections::BTreeMap;

pub use note::{Note, Weight};

use crate::{Info, Layout, Surface};

/// One thing that a piece can rely on in Claude Code.
#[derive(Debug)]
pub struct Feature {
    /// Its name in the docs, and in square brackets at the end of a note on its loss.
    pub id: &'static str,
    /// What a plugin writes to use it, in Markdown.
    pub written: &'static str,
    /// The kinds of piece that can use it.
    pub surfaces: &'static [Surface],
    /// How much its loss weighs.
    pub weight: Weight,
    /// What the user loses in a harness that does not read the plugin format itself. None if it is carried.
    pub lost: fn(&Reader<'_>) -> Option<&'static str>,
}

/// A harness, as the reader of one kind of piece.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    /// Its fixed facts.
    pub info: &'a Info,
    /// Its layout at the scope in question.
    pub layout: &'a Layout,
    /// The kind of piece.
    pub surface: Surface,
}

impl Feature {
    /// The note on what the user loses in this harness. None if the feature is carried.
    pub fn loss(&'static self, reader: &Reader<'_>) -> Option<Note> {
        // Such a harness gets the plugin as it was written.
        if reader.layout.tree.is_some() {
            return None;
        }
        let text = (self.lost)(reader)?;
        Some(Note::loss(self, text))
    }
}

impl PartialEq for Feature {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Feature {}

/// Every feature, in the order of the docs.
pub fn all() -> impl Iterator<Item = &'static Feature> {
    prompts::ALL.iter().chain(hooks::ALL).copied()
}

/// The features that each piece of a plugin uses. Hooks are named by their event.
#[derive(Clone, Debug, Default)]
pub struct Uses(BTreeMap<Surface, BTreeMap<String, Vec<&'static Feature>>>);

impl Uses {
    /// Records that a piece uses a feature.
    pub fn add(&mut self, surface: Surface, piece: &str, feature: &'static Feature) {
        let used = self.0.entry(surface).or_default().entry(piece.to_owned()).or_default();
        if !used.contains(&feature) {
            used.push(feature);
        }
    }

    /// The features that a piece uses.
    pub fn of(&self, surface: Surface, piece: &str) -> &[&'static Feature] {
        self.0.get(&surface).and_then(|pieces| pieces.get(piece)).map_or(&[], Vec::as_slice)
    }

    /// One note for each feature that the piece uses and the reader loses.
    pub fn losses(&self, piece: &str, reader: &Reader<'_>) -> Vec<Note> {
        self.of(reader.surface, piece).iter().filter_map(|feature| feature.loss(reader)).collect()
    }
}
