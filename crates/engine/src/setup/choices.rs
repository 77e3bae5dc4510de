//! What the user chose for one plugin. It is remembered, and holds for harnesses that appear later.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tackroom_core::Surface;

use super::imported::{Imported, Reading};

/// A surface as it is stored. One that a later version knows is kept by its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredSurface {
    Known(Surface),
    Unknown(String),
}

impl StoredSurface {
    pub fn known(&self) -> Option<Surface> {
        match self {
            Self::Known(surface) => Some(*surface),
            Self::Unknown(_) => None,
        }
    }
}

/// The surfaces that a plugin is limited to; none for all.
pub type Only = Option<Vec<StoredSurface>>;

/// The harnesses and surfaces that a command names.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// None for all.
    pub harnesses: Option<Vec<&'static str>>,
    /// None for all.
    pub surfaces: Option<Vec<Surface>>,
}

impl Selection {
    /// Every harness and surface.
    pub const ALL: Self = Self { harnesses: None, surfaces: None };
    pub(crate) const NOTHING: Self = Self { harnesses: Some(Vec::new()), surfaces: None };

    /// Whether the harness is named itself, and not only as one of all.
    pub fn names(&self, id: &str) -> bool {
        self.harnesses.as_ref().is_some_and(|named| named.contains(&id))
    }

    pub(crate) fn covers(&self, id: &str) -> bool {
        self.harnesses.is_none() || self.names(id)
    }

    /// What is on no surface is covered only where all surfaces are.
    pub(crate) fn covers_surface(&self, surface: Option<Surface>) -> bool {
        self.surfaces.as_ref().is_none_or(|named| surface.is_some_and(|surface| named.contains(&surface)))
    }

    fn only(&self) -> Only {
        Some(self.surfaces.as_ref()?.iter().copied().map(StoredSurface::Known).collect())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The harnesses that it may go into; none for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub harnesses: Option<BTreeSet<String>>,
    /// The harnesses that it was kept out of, or taken out of.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub without: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Only,
    /// The harnesses for which `only` is something else.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub only_in: BTreeMap<String, Only>,
    /// The pieces that are switched off, as `SURFACE/NAME`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub disabled: BTreeSet<String>,
    /// Whether all of it is switched off.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
    /// Whether it was rolled back, and stays until an update names it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    /// Set if it was imported from a harness, which must not get it a second time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

impl Choices {
    pub fn admits(&self, id: &str) -> bool {
        !self.without.contains(id) && self.harnesses.as_ref().is_none_or(|chosen| chosen.contains(id))
    }

    /// The surfaces that one harness is limited to.
    pub fn surfaces_in(&self, id: &str) -> Option<Vec<Surface>> {
        let only = self.only_in.get(id).unwrap_or(&self.only).as_ref()?;
        Some(only.iter().filter_map(StoredSurface::known).collect())
    }

    /// Chooses harnesses and surfaces anew. What is switched off stays so.
    pub fn choose(&mut self, selection: &Selection) {
        self.harnesses = selection.harnesses.as_ref().map(|named| named.iter().map(|id| (*id).to_owned()).collect());
        self.only = selection.only();
        self.without.clear();
        self.only_in.clear();
        self.imported = None;
    }

    /// Keeps an imported plugin from the harnesses that have it.
    pub fn follow(&mut self, reading: &Reading) {
        self.without.extend(reading.holders.iter().cloned());
        self.imported = Some(reading.imported.clone());
    }

    /// Adds a harness to those that were chosen before.
    pub fn admit(&mut self, id: &str) {
        self.without.remove(id);
        if let Some(chosen) = &mut self.harnesses {
            chosen.insert(id.to_owned());
        }
    }

    /// Limits one harness to the selection's surfaces.
    pub fn limit(&mut self, id: &str, selection: &Selection) {
        if selection.only() == self.only {
            self.only_in.remove(id);
        } else {
            self.only_in.insert(id.to_owned(), selection.only());
        }
    }

    /// Remembers that some surfaces were taken out of the selection's harnesses.
    pub fn drop_surfaces(&mut self, selection: &Selection, gone: &[Surface]) {
        let narrow = |only: &mut Only| {
            let all = || Surface::ALL.iter().copied().map(StoredSurface::Known).collect();
            only.get_or_insert_with(all).retain(|surface| surface.known().is_none_or(|known| !gone.contains(&known)));
        };

        let Some(named) = &selection.harnesses else {
            narrow(&mut self.only);
            self.only_in.values_mut().for_each(narrow);
            return;
        };
        for id in named {
            narrow(self.only_in.entry((*id).to_owned()).or_insert_with(|| self.only.clone()));
        }
    }
}
