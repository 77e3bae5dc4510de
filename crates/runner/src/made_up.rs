use std::path::Path;

use serde_json::{Map, Value, json};
use tackroom_core::protocol::Protocol;

use crate::{events, json::rename, payload::fill_in};

/// A payload for `event` as a harness would send it, made by running its tables backwards.
///
/// `event`, `tool` (Bash without one) and the keys of `input` are in the plugin format's words.
pub fn made_up_payload(
    protocol: Option<&Protocol>,
    event: &str,
    tool: Option<&str>,
    mut input: Value,
    prompt: Option<&str>,
    cwd: &Path,
) -> Value {
    let protocol = protocol.unwrap_or(&Protocol::STANDARD);
    let (ours, theirs) = protocol.carrier(event).map_or((event, event), |event| (event.ours, event.theirs));
    let mut members = Map::new();
    let mut set = |key: &str, value| drop(members.insert(key.to_owned(), value));
    set("session_id", json!("made-up"));
    if let Some(prompt) = prompt {
        set("prompt", json!(prompt));
    }
    if events::is_about_a_tool(ours) {
        let tool = tool.unwrap_or("Bash");
        let row = protocol.tools.iter().find(|row| row.ours == tool);
        rename(&mut input, row.iter().flat_map(|row| row.keys.iter().copied()));
        let name = match (row, tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"))) {
            (Some(row), _) => row.theirs.to_owned(),
            (None, Some((server, tool))) => protocol.mcp_tool.replace("{server}", server).replace("{tool}", tool),
            (None, None) => tool.to_owned(),
        };
        set("tool_name", json!(name));
        set("tool_input", input);
    }
    if ours == "PostToolUse" {
        set("tool_response", json!(""));
    }
    fill_in(&mut members, ours, cwd);
    members.insert("hook_event_name".to_owned(), json!(theirs));

    let moved: Vec<_> =
        protocol.fields.iter().filter_map(|(key, to)| Some((*key, *to, members.remove(*key)?))).collect();
    let mut payload = Value::Object(members);
    for (key, pointer, value) in moved {
        match place(&mut payload, pointer) {
            Some(place) => *place = value,
            None => payload[key] = value,
        }
    }
    payload
}

/// The free place that a JSON pointer names, with the objects and lists on the way made as needed.
fn place<'a>(mut at: &'a mut Value, pointer: &str) -> Option<&'a mut Value> {
    for step in pointer.split('/').skip(1) {
        if at.is_null() {
            *at = if step == "0" { json!([null]) } else { json!({}) };
        }
        at = match at {
            Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?)?,
            Value::Object(members) => members.entry(step.replace("~1", "/").replace("~0", "~")).or_insert(Value::Null),
            _ => return None,
        };
    }
    at.is_null().then_some(at)
}
