//! Finding our entry in a config, and telling whether it is still ours after the harness has rewritten the file.

use serde_json::{Map, Value};
use tackroom_edit::{Document, Error, Step, block};

use crate::{
    digest::FileDigest,
    ledger::{ClaimKind, ConfigEntry},
};

/// Keys by which a user switches an entry off in place.
const SWITCHES: &[&str] = &["enabled", "disabled"];

/// An entry or a block as it is on disk.
#[derive(Clone, Debug)]
pub struct Found {
    /// For a group of hook handlers, the group with our handler alone in it. For a block, its body.
    pub value: Value,
    /// The index of an element in its list, and of our handler in the element's group.
    pub position: Option<(usize, usize)>,
    /// Whether the user has put handlers of their own in our group.
    pub in_company: bool,
}

impl Found {
    pub fn of(value: Value) -> Self {
        Self { value, position: None, in_company: false }
    }

    /// The element at `index` of a list. Of a group of handlers, only ours is taken.
    pub fn in_list(index: usize, mut value: Value, is_ours: impl Fn(&Value) -> bool) -> Self {
        let handler = handlers(&value).iter().position(is_ours).unwrap_or_default();
        let in_company = handlers(&value).len() > 1;
        if in_company {
            value["hooks"] = Value::Array(vec![value["hooks"][handler].take()]);
        }
        Self { value, position: Some((index, handler)), in_company }
    }

    /// Whether it is what a claim holds, but for layout and for what the user may set.
    pub fn is(&self, holds: &ClaimKind) -> bool {
        match holds {
            ClaimKind::Key(entry) | ClaimKind::Element(entry) => is_alike(entry, &self.value),
            ClaimKind::Block(digest) => {
                let body = self.value.as_str().unwrap_or_default();
                let has_digest = |text: &str| FileDigest::of_bytes(text.as_bytes(), false).hash == digest.hash;
                // Format 1 has the digest of the body with its layout.
                has_digest(&block::words(body)) || has_digest(body)
            }
            ClaimKind::File(_) => false,
        }
    }

    /// The path to what we may replace or remove.
    pub fn steps(&self, entry: &ConfigEntry) -> Vec<Step> {
        let mut steps = steps(&entry.key);
        if let Some((element, handler)) = self.position {
            steps.push(Step::Index(element));
            if self.in_company {
                steps.extend([Step::from("hooks"), Step::Index(handler)]);
            }
        }
        steps
    }

    /// The server or the status line, or of a hook the handler.
    pub fn innermost(&self) -> &Value {
        if self.position.is_some() { handlers(&self.value).first().unwrap_or(&self.value) } else { &self.value }
    }
}

/// The handlers of a list's element: those of its group, or itself where the list is flat.
pub fn handlers(element: &Value) -> &[Value] {
    element["hooks"].as_array().map_or(std::slice::from_ref(element), Vec::as_slice)
}

pub fn steps(key: &[impl AsRef<str>]) -> Vec<Step> {
    key.iter().map(|key| Step::from(key.as_ref())).collect()
}

pub fn find(document: &Document, holds: &ClaimKind) -> Result<Option<Found>, Error> {
    match holds {
        ClaimKind::Key(entry) => Ok(document.get(&steps(&entry.key))?.map(Found::of)),
        ClaimKind::Element(entry) => find_element(document, entry),
        ClaimKind::File(_) | ClaimKind::Block(_) => Ok(None),
    }
}

fn find_element(document: &Document, entry: &ConfigEntry) -> Result<Option<Found>, Error> {
    let is_ours = |value: &Value| match &entry.mark {
        Some(mark) => mentions(value, mark),
        None => *value == entry.value,
    };
    let found = document.find(&steps(&entry.key), is_ours)?;
    Ok(found.map(|(index, element)| Found::in_list(index, element, is_ours)))
}

pub fn mentions(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| mentions(item, text)),
        Value::Object(members) => members.values().any(|member| mentions(member, text)),
        _ => false,
    }
}

pub fn is_switched_off(entry: &Value) -> bool {
    entry["enabled"] == false || entry["disabled"] == true
}

fn is_theirs(entry: &ConfigEntry, key: &str) -> bool {
    SWITCHES.contains(&key) || entry.their_keys.iter().any(|theirs| theirs == key)
}

/// Whether `found` is `entry`, but for what a harness does when it saves and what the user may set.
pub fn is_alike(entry: &ConfigEntry, found: &Value) -> bool {
    values_alike(entry, &entry.value, found, true)
}

fn values_alike(entry: &ConfigEntry, ours: &Value, found: &Value, is_top: bool) -> bool {
    match (ours, found) {
        (Value::Object(ours), Value::Object(found)) => maps_alike(entry, ours, found, is_top),
        (Value::Array(ours), Value::Array(found)) => {
            let mut pairs = ours.iter().zip(found);
            ours.len() == found.len() && pairs.all(|(ours, found)| values_alike(entry, ours, found, false))
        }
        (Value::Number(ours), Value::Number(found)) => ours.as_f64() == found.as_f64(),
        _ => ours == found,
    }
}

fn maps_alike(entry: &ConfigEntry, ours: &Map<String, Value>, found: &Map<String, Value>, is_top: bool) -> bool {
    let is_hook = entry.mark.is_some();
    for key in ours.keys().chain(found.keys()) {
        if (is_top || is_hook) && is_theirs(entry, key) {
            continue;
        }

        let is_alike = match (ours.get(key), found.get(key)) {
            (Some(ours), Some(found)) => values_alike(entry, ours, found, false),
            // A harness strips the keys of a hook that it does not know.
            (Some(_), None) if is_hook => true,
            (Some(only), None) | (None, Some(only)) => is_blank(only) || (is_top && (key == "type" || key == "name")),
            (None, None) => true,
        };
        if !is_alike {
            return false;
        }
    }
    true
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The new value for `found`, with the keys that are not ours to set as they were.
pub fn successor(entry: &ConfigEntry, found: &Found) -> Value {
    let (mut new, old) = if found.in_company {
        (entry.value["hooks"][0].clone(), found.innermost())
    } else {
        (entry.value.clone(), &found.value)
    };

    if let (Some(new), Some(old)) = (new.as_object_mut(), old.as_object()) {
        for (key, value) in old.iter().filter(|(key, _)| is_theirs(entry, key)) {
            new.insert(key.clone(), value.clone());
        }
    }
    new
}
