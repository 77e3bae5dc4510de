//! The lists of one config that have been searched. The hooks of all plugins are in the same few, and each is sought often.

use foldhash::HashMap;
use serde_json::Value;
use tackroom_edit::{Document, Error, Step};

use super::entries::{self, Found, steps};
use crate::ledger::{ClaimKind, ConfigEntry};

/// By key, the elements of each list as text.
#[derive(Default)]
pub struct Lists(HashMap<Vec<String>, Vec<String>>);

impl Lists {
    /// What [`entries::find`] gives, without reading a whole list again.
    pub fn find(&mut self, document: &Document, holds: &ClaimKind) -> Result<Option<Found>, Error> {
        let ClaimKind::Element(entry) = holds else { return entries::find(document, holds) };
        let (Some(mark), Some(elements)) = (&entry.mark, self.elements(document, entry)) else {
            return entries::find(document, holds);
        };
        let Some(index) = elements.iter().position(|element| element.contains(mark)) else { return Ok(None) };

        let mut path = steps(&entry.key);
        path.push(Step::Index(index));
        let is_ours = |value: &Value| entries::mentions(value, mark);
        Ok(document.get(&path)?.map(|element| Found::in_list(index, element, is_ours)))
    }

    /// None where there is no list.
    fn elements(&mut self, document: &Document, entry: &ConfigEntry) -> Option<&Vec<String>> {
        if !self.0.contains_key(&entry.key) {
            let Ok(Some(Value::Array(list))) = document.get(&steps(&entry.key)) else { return None };
            self.0.insert(entry.key.clone(), list.iter().map(Value::to_string).collect());
        }
        self.0.get(&entry.key)
    }

    pub fn note_pushed(&mut self, entry: &ConfigEntry) {
        if let Some(elements) = self.0.get_mut(&entry.key) {
            elements.push(entry.value.to_string());
        }
    }

    /// Forgets the lists that a change at this entry may have touched.
    pub fn note_changed(&mut self, entry: &ConfigEntry) {
        self.0.retain(|key, _| !key.starts_with(&entry.key));
    }
}
