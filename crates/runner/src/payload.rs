//! A harness's payload, turned into the plugin format's.

use std::path::Path;

use serde_json::{Map, Value, json};
use tackroom_core::{
    digest::sorted_json,
    protocol::{Event, Parts, Protocol},
};

use crate::{
    events,
    json::{self, rename},
    matcher::synonym,
    parts,
};

/// Stands in for a session or a server that the harness does not name.
pub(crate) const UNKNOWN: &str = "unknown";

/// A payload in the plugin format's words.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Translated {
    /// What a script reads on its standard input. Fields that only the harness has are kept.
    pub payload: Value,
    /// Every name under which a matcher finds the tool.
    pub tool_names: Vec<String>,
    /// What scripts get in place of this, if the call holds several files or edits: one call for each.
    pub parts: Vec<Translated>,
    /// How the call was divided.
    pub(crate) division: Parts,
    /// The keys of the tool's input that differ, as (ours, theirs).
    pub(crate) keys: &'static [(&'static str, &'static str)],
    /// Whether the tool is of an MCP server that the harness does not name.
    pub(crate) server_is_a_guess: bool,
    /// Whether the harness says if a stop follows a blocked one.
    pub(crate) tells_of_repeated_stops: bool,
}

/// Turns a harness's payload for `event` into the plugin format's. `servers` are the names of the plugin's servers.
///
/// There is none when the payload is no object, or when the protocol says that this firing is not the event.
pub fn translate(protocol: &Protocol, event: &Event, payload: Value, servers: &[&str]) -> Option<Translated> {
    translate_in(Path::new("."), protocol, event, payload, servers)
}

/// The same, with the folder that stands in for a missing `cwd`.
pub(crate) fn translate_in(
    cwd: &Path,
    protocol: &Protocol,
    event: &Event,
    mut payload: Value,
    servers: &[&str],
) -> Option<Translated> {
    let find = |(ours, pointer): &(&str, &str)| {
        payload.pointer(pointer).filter(|value| !value.is_null()).map(|value| ((*ours).to_owned(), value.clone()))
    };
    // Backwards, so that the first row of a key is the last to be written.
    let found: Vec<_> = protocol.fields.iter().rev().filter_map(find).collect();
    payload.as_object_mut()?.extend(found);
    parse_input(&mut payload);
    if protocol.read.is_some_and(|read| !read(&mut payload)) {
        return None;
    }
    parse_input(&mut payload);

    let Value::Object(mut members) = payload else { return None };
    let tells_of_repeated_stops = members.get("stop_hook_active").is_some_and(Value::is_boolean);
    let mut translated = Translated { tells_of_repeated_stops, ..Translated::default() };
    fill_in(&mut members, event.ours, cwd);
    translated.payload = Value::Object(members);
    if events::is_about_a_tool(event.ours) {
        translated.name_the_tool(protocol, servers);
        translated.shape_input();
    }
    if event.ours == "PostToolUse" {
        translated.shape_response();
    }
    translated.divide();
    Some(translated)
}

fn parse_input(payload: &mut Value) {
    if let Some(input) = payload.get_mut("tool_input")
        && let Some(Ok(parsed @ Value::Object(_))) = input.as_str().map(json::parse)
    {
        *input = parsed;
    }
}

/// Adds the fields that scripts count on.
pub(crate) fn fill_in(members: &mut Map<String, Value>, event: &str, cwd: &Path) {
    members.insert("hook_event_name".to_owned(), json!(event));
    let usual = match event {
        "SessionStart" => {
            members
                .retain(|key, value| key != "source" || matches!(value.as_str(), Some("resume" | "clear" | "compact")));
            Some(("source", json!("startup")))
        }
        "SessionEnd" => Some(("reason", json!("other"))),
        "UserPromptSubmit" => Some(("prompt", json!(""))),
        "PreCompact" | "PostCompact" => Some(("trigger", json!("auto"))),
        _ if events::is_a_stop(event) => Some(("stop_hook_active", json!(false))),
        _ if events::is_about_a_tool(event) => Some(("tool_input", json!({}))),
        _ => None,
    };
    let always =
        [("cwd", json!(cwd.to_string_lossy())), ("session_id", json!(UNKNOWN)), ("transcript_path", json!(""))];
    for (key, value) in always.into_iter().chain(usual) {
        if members.get(key).is_none_or(|present| present.is_null() || present == "") {
            members.insert(key.to_owned(), value);
        }
    }
}

impl Translated {
    /// A tool's input with the harness's keys again: of several spellings, the one that `original` used.
    pub(crate) fn their_input(&self, mut input: Value, original: &Value) -> Value {
        let (used, others): (Vec<_>, Vec<_>) = self.keys.iter().partition(|(_, theirs)| has_key(original, theirs));
        rename(&mut input, used.into_iter().chain(others));
        input
    }

    fn name_the_tool(&mut self, protocol: &Protocol, servers: &[&str]) {
        let theirs = self.payload["tool_name"].as_str().unwrap_or_default();
        let rows = || protocol.tools.iter().filter(|tool| tool.theirs == theirs);
        let mut names: Vec<_> = rows().map(|tool| tool.ours.to_owned()).collect();
        if let Some(first) = rows().next() {
            self.keys = first.keys;
            self.division = first.parts;
        } else if let Some((server, tool)) = mcp_tool_in_any_form(protocol, theirs, servers) {
            self.server_is_a_guess = server.is_none();
            let candidates = match (server, servers) {
                (Some(server), _) => vec![server],
                (None, [only]) => vec![*only],
                (None, _) => [&[UNKNOWN], servers].concat(),
            };
            names.extend(candidates.iter().map(|server| format!("mcp__{server}__{tool}")));
        } else {
            names.push(theirs.to_owned());
        }
        let synonyms: Vec<_> = names.iter().filter_map(|name| synonym(name)).map(str::to_owned).collect();
        names.extend(synonyms);
        self.payload["tool_name"] = json!(names.first());
        self.tool_names = names;
    }

    fn shape_input(&mut self) {
        rename(&mut self.payload["tool_input"], self.keys.iter().map(|&(ours, theirs)| (theirs, ours)));
        self.name_file_in_full();
    }

    fn divide(&mut self) {
        let found = parts::divide(self.division, self.keys, &self.payload["tool_input"]);
        if found.is_empty() {
            return;
        }

        // A patch may be large, so it is not copied for each of its parts.
        let whole_input = self.payload["tool_input"].take();
        for part in found {
            let mut tool_names: Vec<_> = part.tools.iter().map(|&name| name.to_owned()).collect();
            if tool_names.is_empty() {
                tool_names.clone_from(&self.tool_names);
            }
            let mut one = Self { payload: self.payload.clone(), tool_names, ..Self::default() };
            one.payload["tool_name"] = json!(one.tool_names.first());
            one.payload["tool_input"] = part.input;
            one.name_file_in_full();
            self.parts.push(one);
        }
        self.payload["tool_input"] = whole_input;
    }

    /// The format's file tools always do.
    fn name_file_in_full(&mut self) {
        let cwd = Path::new(self.payload["cwd"].as_str().unwrap_or_default());
        if let Some(file) = self.payload["tool_input"]["file_path"].as_str()
            && matches!(self.payload["tool_name"].as_str(), Some("Read" | "Write" | "Edit" | "MultiEdit"))
            && cwd.is_absolute()
            && !file.is_empty()
            && !file.starts_with(['~', '/', '\\'])
        {
            self.payload["tool_input"]["file_path"] = json!(cwd.join(file.trim_start_matches("./")).to_string_lossy());
        }
    }

    fn shape_response(&mut self) {
        let name = self.tool_names.first().map_or("", String::as_str);
        let response = &mut self.payload["tool_response"];
        if name == "Bash" {
            let stdout = text_of(response);
            if !response.is_object() {
                *response = json!({});
            }
            for (key, value) in [("stdout", json!(stdout)), ("stderr", json!("")), ("interrupted", json!(false))] {
                if response[key].is_null() {
                    response[key] = value;
                }
            }
        } else if response.is_null() {
            *response = json!({});
        } else if response.is_string() {
            let text = response.take();
            *response = if name.starts_with("mcp__") {
                json!([{ "type": "text", "text": text }])
            } else {
                json!({ "output": text })
            };
        }
    }
}

fn has_key(value: &Value, key: &str) -> bool {
    value.as_object().is_some_and(|members| members.contains_key(key) || members.values().any(|v| has_key(v, key)))
}

pub(crate) fn text_of(response: &Value) -> String {
    match response {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        _ => {
            let text = ["stdout", "output", "text", "content", "result"].iter().find_map(|key| response.get(key));
            text.map_or_else(|| sorted_json(response), text_of)
        }
    }
}

fn mcp_tool_in_any_form<'a>(
    protocol: &Protocol,
    name: &'a str,
    servers: &[&'a str],
) -> Option<(Option<&'a str>, &'a str)> {
    let other = protocol.other_mcp_tool.and_then(|(form, kept)| mcp_tool(form, kept, name, servers));
    other.or_else(|| mcp_tool(protocol.mcp_tool, usize::MAX, name, servers))
}

/// The server, where the harness names it, and the tool in a name of the shape `form`.
///
/// The name has the first `kept` characters of the server's.
fn mcp_tool<'a>(form: &str, kept: usize, name: &'a str, servers: &[&'a str]) -> Option<(Option<&'a str>, &'a str)> {
    let Some((before, after)) = form.split_once("{server}") else {
        let (before, after) = form.split_once("{tool}").filter(|_| form != "{tool}")?;
        return Some((None, name.strip_prefix(before)?.strip_suffix(after)?));
    };
    let server_is_first = after.contains("{tool}");
    let (lead, between, tail) = if server_is_first {
        after.split_once("{tool}").map(|(between, tail)| (before, between, tail))?
    } else {
        before.split_once("{tool}").map(|(lead, between)| (lead, between, after))?
    };
    let both = name.strip_prefix(lead)?.strip_suffix(tail)?;
    let cuts = both.char_indices().filter_map(|(at, _)| Some((&both[..at], both[at..].strip_prefix(between)?)));
    let mut readings: Vec<_> = cuts.map(|(a, b)| if server_is_first { (a, b) } else { (b, a) }).collect();
    readings.retain(|(server, tool)| !server.is_empty() && !tool.is_empty());

    // Harnesses replace the punctuation in a server's name, each in its own way.
    let fold = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    let ours =
        |written: &str| servers.iter().find(|server| server.chars().take(kept).map(fold).eq(written.chars().map(fold)));
    let known = readings.iter().filter_map(|&(server, tool)| Some((*ours(server)?, tool)));
    // A lone `_` or `-` is in the names of built-in tools too, so it proves nothing about a stranger's server.
    let is_marked = !lead.is_empty() || !tail.is_empty() || !matches!(between, "" | "_" | "-");
    let (server, tool) =
        known.max_by_key(|(server, _)| server.len()).or(readings.first().copied().filter(|_| is_marked))?;
    Some((Some(server), tool))
}
