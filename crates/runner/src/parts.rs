//! A call that holds several files or edits, as the calls that Claude Code would have made.

use serde_json::{Value, json};
use tackroom_core::protocol::Parts;

use crate::{
    json::{self, rename},
    patch,
};

/// A tool's keys that differ, as (ours, theirs).
type Keys = &'static [(&'static str, &'static str)];

/// One call of a tool of the plugin format.
pub(crate) struct Part {
    /// Its names, where they are not those of the whole call.
    pub tools: &'static [&'static str],
    pub input: Value,
}

/// The parts of `input`, whose outer keys are already ours. With none, hooks see the call as it is.
pub(crate) fn divide(parts: Parts, keys: Keys, input: &Value) -> Vec<Part> {
    let part = |input| Part { tools: &[], input };
    match parts {
        Parts::Patch => patch_parts(input),
        Parts::List(key) => list_items(key, keys, input).into_iter().map(part).collect(),
        Parts::Found(find) => find(input).into_iter().map(part).collect(),
        _ => Vec::new(),
    }
}

fn patch_parts(input: &Value) -> Vec<Part> {
    let members = input.as_object().into_iter().flat_map(|members| members.values());
    let texts = members.chain([input]).filter_map(Value::as_str);
    texts.flat_map(patch::changes).map(|(tools, input)| Part { tools, input }).collect()
}

fn list_items(key: &str, keys: Keys, input: &Value) -> Vec<Value> {
    let Some(mut shared) = input.as_object().cloned() else { return Vec::new() };
    let list = match shared.remove(key) {
        // Some harnesses take a list that the model has written as text.
        Some(Value::String(text)) => json::parse(&text).ok(),
        other => other,
    };
    let Some(Value::Array(items)) = list else { return Vec::new() };

    let mut inputs = Vec::new();
    for mut item in items {
        if item.is_string() {
            item = json!({ "file_path": item });
        }
        rename(&mut item, keys.iter().map(|&(ours, theirs)| (theirs, ours)));

        let mut input = shared.clone();
        if let Value::Object(members) = item {
            input.extend(members);
        }
        inputs.push(Value::Object(input));
    }
    // An edit beside the list must not hide behind it.
    if shared.contains_key("new_string") {
        inputs.push(Value::Object(shared));
    }
    inputs
}

/// The whole input again, with the new input of each part that has one. Only a list can be put together again.
pub(crate) fn rejoin(parts: Parts, keys: Keys, whole: &Value, new_inputs: Vec<Option<Value>>) -> Option<Value> {
    let Parts::List(key) = parts else { return None };
    let mut whole = whole.clone();
    let is_alone = new_inputs.len() == 1;
    for (index, input) in new_inputs.into_iter().enumerate() {
        let Some(Value::Object(members)) = input else { continue };
        for (name, value) in members {
            let item = whole.get_mut(key)?.get_mut(index)?;
            if item.is_string() && name == "file_path" {
                *item = value;
            } else if let Some(place) = place_in(item, &name, keys) {
                *place = value;
            } else if is_alone {
                whole[name] = value;
            } else if whole[&name] != value {
                // The other parts share this key.
                return None;
            }
        }
    }
    Some(whole)
}

fn place_in<'a>(item: &'a mut Value, name: &str, keys: Keys) -> Option<&'a mut Value> {
    let spellings = keys.iter().filter(|(ours, _)| *ours == name).map(|&(_, theirs)| theirs);
    let used = spellings.chain([name]).find(|key| item.get(key).is_some())?;
    item.get_mut(used)
}
