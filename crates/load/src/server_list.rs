//! Lists of MCP servers as READMEs and other agents write them.

use serde_json::{Value, json};
use tackroom_core::{Error, ErrorKind};

use crate::{
    json::{self, Object},
    limits, names,
};

/// The keys under which agents keep their servers.
const WRAPPERS: &[&str] = &["mcpServers", "servers", "mcp_servers", "context_servers", "mcp"];

/// The servers of a pasted list, by name and in the plugin format. A lone server, which has no name, is under `""`.
pub fn parse(text: &str) -> Result<Vec<(String, Value)>, Error> {
    if text.len() as u64 > limits::TEXT_BYTES {
        return Err(limits::exceeded(limits::TEXT_BYTES >> 20, "MiB of text in one file"));
    }
    let hint = r#"paste it whole, as in {"mcpServers": {"NAME": {"command": "…"}}}"#;
    let refusal = |message: &str| Error::new(ErrorKind::Usage, names::printable(message)).with_hint(hint);

    // READMEs often show the inside of the object alone.
    let text = text.trim_start_matches('\u{FEFF}').trim();
    let whole = if text.starts_with('"') { format!("{{{}}}", text.trim_end_matches(',')) } else { text.to_owned() };
    let top = json::object(&whole).map_err(|flaw| refusal(&flaw.message.replacen("file", "text", 1)))?;

    let listed = if is_server(&top) { Object::from_iter([(String::new(), top.into())]) } else { entries(&top).clone() };
    if listed.is_empty() {
        return Err(refusal("the JSON lists no server"));
    }
    if listed.len() > limits::PIECES {
        return Err(limits::exceeded(limits::PIECES, "pieces"));
    }
    let mut servers = Vec::new();
    for (name, entry) in json::sorted(&listed) {
        let Some(mut entry) = entry.as_object().filter(|entry| is_server(entry)).cloned() else {
            return Err(refusal(&format!("`{name}` is no server: it has neither `command` nor `url`")));
        };
        normalize(&mut entry);
        servers.push((name.to_owned(), entry.into()));
    }
    Ok(servers)
}

/// The map of servers, with or without a key around it.
pub(crate) fn entries(top: &Object) -> &Object {
    match WRAPPERS.iter().find_map(|key| top.get(*key)?.as_object()) {
        Some(inner) if !is_server(inner) => entries(inner),
        _ => top,
    }
}

fn is_server(entry: &Object) -> bool {
    let is_given = |key: &&str| entry.get(*key).is_some_and(|value| value.is_string() || value.is_array());
    ["command", "url", "httpUrl", "serverUrl"].iter().any(is_given)
}

/// Brings the spellings that many agents share into the plugin format.
pub(crate) fn normalize(entry: &mut Object) {
    for (theirs, ours) in [("httpUrl", "url"), ("serverUrl", "url"), ("environment", "env"), ("transport", "type")] {
        if !entry.contains_key(ours) {
            let value = entry.remove(theirs);
            entry.extend(value.map(|value| (ours.to_owned(), value)));
        }
    }
    if let Some(Value::Array(words)) = entry.get("command").cloned()
        && let Some((program, args)) = words.split_first()
    {
        entry.insert("command".into(), program.clone());
        entry.insert("args".into(), args.into());
    }

    let url = json::string(entry, "url").filter(|_| !entry.contains_key("command"));
    let kind = match (json::string(entry, "type"), url) {
        (Some("local"), _) => Some("stdio"),
        (Some("streamableHttp" | "streamable_http"), _) => Some("http"),
        (None | Some("remote"), Some(url)) if url.trim_end_matches('/').ends_with("/sse") => Some("sse"),
        (None | Some("remote"), Some(_)) => Some("http"),
        _ => None,
    };
    entry.extend(kind.map(|kind| ("type".to_owned(), json!(kind))));

    for value in entry.get_mut("env").and_then(Value::as_object_mut).into_iter().flat_map(|env| env.values_mut()) {
        if let Some(text) = json::scalar_text(value) {
            *value = text.into();
        }
    }
    for key in ["command", "args", "env", "cwd", "url", "headers"] {
        if let Some(value) = entry.get_mut(key) {
            json::for_each_string(value, &mut |text| {
                *text = text.replace("${env:", "${").replace("${userHome}", "${HOME}")
            });
        }
    }
}
