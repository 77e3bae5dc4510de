//! Finding our entry in a config, and telling whether it is still ours after the harness has rewritten the file.

use serde_json::Value;
use tackroom_edit::{Document, Error, Step};

use crate::ledger::{ClaimKind, ConfigEntry};

/// Keys by which a user switches an entry off in place.
const SWITCHES: &[&str] = &["enabled", "disabled"];

/// An entry as it is on disk.
#[derive(Clone, Debug)]
pub struct Found {
    /// For a group of hook handlers, the group with our handler alone in it.
    pub value: Value,
    /// The index of an element in its list, and of our handler in the element's group.
    pub position: Option<(usize, usize)>,
    /// Whether the user has put handlers of their own in our group.
    pub in_company: bool,
}

impl Found {
    /// The path to what we may replace or remove.
    pub fn steps(&self, entry: &ConfigEntry) -> Vec<Step> {
        let mut steps = steps(&entry.key);
        if let Some((element, handler)) = self.position {
            steps.push(Step::Index(element));
            steps.extend([Step::from("hooks"), Step::Index(handler)].into_iter().filter(|_| self.in_company));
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

pub fn steps(key: &[String]) -> Vec<Step> {
    key.iter().map(|key| Step::Key(key.clone())).collect()
}

pub fn find(document: &Document, holds: &ClaimKind) -> Result<Option<Found>, Error> {
    let Some(entry) = holds.entry() else { return Ok(None) };
    let Some(value) = document.get(&steps(&entry.key))? else { return Ok(None) };
    if matches!(holds, ClaimKind::Key(_)) {
        return Ok(Some(Found { value, position: None, in_company: false }));
    }
    find_element(&value, entry)
}

pub fn find_element(list: &Value, entry: &ConfigEntry) -> Result<Option<Found>, Error> {
    let list = match list {
        Value::Array(list) => list,
        Value::Null => return Ok(None),
        _ => return Err(Error { line: None, message: format!("`{}` is not a list", entry.key.join(".")) }),
    };
    let is_ours = |value: &Value| entry.mark.as_ref().map_or(*value == entry.value, |mark| mentions(value, mark));
    Ok(list.iter().enumerate().find(|(_, element)| is_ours(element)).map(|(index, element)| {
        let mut value = element.clone();
        let handler = handlers(&value).iter().position(is_ours).unwrap_or_default();
        let in_company = handlers(&value).len() > 1;
        if in_company {
            value["hooks"] = Value::Array(vec![value["hooks"][handler].take()]);
        }
        Found { value, position: Some((index, handler)), in_company }
    }))
}

/// Our entry in the text of a config.
pub fn find_in(bytes: &[u8], holds: &ClaimKind) -> Option<Found> {
    find(&Document::parse(bytes.to_vec(), holds.entry()?.format, Default::default()).ok()?, holds).ok()?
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
    alike(entry, &entry.value, found, true)
}

fn alike(entry: &ConfigEntry, ours: &Value, found: &Value, is_top: bool) -> bool {
    let is_hook = entry.mark.is_some();
    match (ours, found) {
        (Value::Object(ours), Value::Object(found)) => {
            ours.keys().chain(found.keys()).all(|key| match (ours.get(key), found.get(key)) {
                _ if (is_top || is_hook) && is_theirs(entry, key) => true,
                (Some(ours), Some(found)) => alike(entry, ours, found, false),
                (Some(_), None) if is_hook => true,
                (Some(only), None) | (None, Some(only)) => {
                    is_blank(only) || (is_top && matches!(key.as_str(), "type" | "name"))
                }
                (None, None) => true,
            })
        }
        (Value::Array(ours), Value::Array(found)) => {
            ours.len() == found.len() && ours.iter().zip(found).all(|(ours, found)| alike(entry, ours, found, false))
        }
        (Value::Number(ours), Value::Number(found)) => ours.as_f64() == found.as_f64(),
        _ => ours == found,
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty())
}

/// The new value for `found`, with the keys that are not ours to set as they were.
pub fn successor(entry: &ConfigEntry, found: &Found) -> Value {
    let mut value = if found.in_company { entry.value["hooks"][0].clone() } else { entry.value.clone() };
    let old = if found.in_company { found.innermost() } else { &found.value };
    if let (Some(new), Some(old)) = (value.as_object_mut(), old.as_object()) {
        new.extend(
            old.iter().filter(|(key, _)| is_theirs(entry, key)).map(|(key, value)| (key.clone(), value.clone())),
        );
    }
    value
}
