//! For harnesses that drop every server of a file when a field of one has the wrong type.

use serde_json::Value;

/// The fault of a server with a usual field of the wrong type. `is_item` tests an argument, a variable or a header.
pub fn mistyped(entry: &Value, is_item: fn(&Value) -> bool) -> Option<&'static str> {
    let is_list = |list: &Value| list.as_array().is_some_and(|items| items.iter().all(is_item));
    let is_map = |map: &Value| map.as_object().is_some_and(|members| members.values().all(is_item));
    let faults = [
        (!entry.is_object(), "is not an object"),
        (entry.get("command").is_some_and(|text| !text.is_string()), "has a `command` that is not a string"),
        (entry.get("url").is_some_and(|text| !text.is_string()), "has a `url` that is not a string"),
        (entry.get("args").is_some_and(|list| !is_list(list)), "has `args` that are not a list of strings"),
        (entry.get("env").is_some_and(|map| !is_map(map)), "has an `env` that is not an object of strings"),
        (entry.get("headers").is_some_and(|map| !is_map(map)), "has `headers` that are not an object of strings"),
    ];
    faults.into_iter().find_map(|(is_wrong, fault)| is_wrong.then_some(fault))
}
