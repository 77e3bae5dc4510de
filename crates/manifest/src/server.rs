//! A `[servers.NAME]` table, and the plugin of one server that it stands for.

use serde_json::{Map, Value, json};
use tackroom_core::{Error, plugin::Tree};
use tackroom_load::Builder;

use crate::fields::Fields;

/// The keys of the table, in the order in which they are written. `extra` holds what only some agents know.
pub(crate) const KEYS: &[&str] = &["command", "args", "env", "cwd", "url", "type", "headers", "extra"];

const LOCAL_KEYS: &[&str] = &["args", "env", "cwd"];
const REMOTE_TYPES: &[&str] = &["http", "sse", "ws"];
const SERVERS_FILE: &str = ".mcp.json";
const PLUGIN_FILE: &str = ".claude-plugin/plugin.json";

/// The files of a plugin that is this one server.
pub fn tree(name: &str, server: &Map<String, Value>) -> Result<Tree, Error> {
    let mut entry = server.clone();
    if let Some(Value::Object(extra)) = entry.remove("extra") {
        for (key, value) in extra {
            entry.entry(key).or_insert(value);
        }
    }
    if entry.contains_key("url") {
        entry.entry("type").or_insert("http".into());
    }

    let mut servers = json!({ "mcpServers": { name: entry } });
    servers.sort_all_objects();
    Builder::new(name).file(SERVERS_FILE, format!("{servers:#}\n")).tree()
}

/// The table for a plugin that is one server and nothing else, as `mcp add` makes it.
pub fn of_tree(name: &str, tree: &Tree) -> Option<Map<String, Value>> {
    if tree.keys().any(|path| path != SERVERS_FILE && path != PLUGIN_FILE) {
        return None;
    }
    let bytes = tackroom_load::read(tree.get(SERVERS_FILE)?).ok()?;
    let file: Value = serde_json::from_slice(&bytes).ok()?;
    let servers = file["mcpServers"].as_object()?;
    if servers.len() != 1 {
        return None;
    }

    let mut table = Map::new();
    let mut extra = Map::new();
    for (key, value) in servers.get(name)?.as_object()? {
        let holder = if KEYS.contains(&key.as_str()) { &mut table } else { &mut extra };
        holder.insert(key.clone(), value.clone());
    }
    table.insert("extra".into(), extra.into());
    Some(without_defaults(table))
}

pub(crate) fn read(fields: &Fields<'_>) -> Result<Map<String, Value>, Error> {
    check_kind(fields)?;
    fields.table("extra")?;

    let table = Map::from_iter([
        ("command".into(), json!(fields.text("command")?)),
        ("args".into(), json!(fields.list("args")?)),
        ("env".into(), json!(fields.pairs("env")?)),
        ("cwd".into(), json!(fields.text("cwd")?)),
        ("url".into(), json!(fields.text("url")?)),
        ("type".into(), json!(fields.text("type")?)),
        ("headers".into(), json!(fields.pairs("headers")?)),
        ("extra".into(), json!(fields.json("extra"))),
    ]);
    Ok(without_defaults(table))
}

/// A server is local or remote, and has only the keys of its kind.
fn check_kind(fields: &Fields<'_>) -> Result<(), Error> {
    let is_local = fields.has("command");
    if is_local == fields.has("url") {
        let remedy = "give a local server a `command`, and a remote one a `url`";
        return Err(fields.fault("url", "a server needs either `command` or `url`", remedy));
    }

    let foreign_keys = if is_local { &["headers"] } else { LOCAL_KEYS };
    if let Some(key) = foreign_keys.iter().find(|key| fields.has(key)) {
        let kind = if is_local { "local" } else { "remote" };
        return Err(fields.fault(key, &format!("a {kind} server takes no `{key}`"), "remove that line"));
    }

    let types = if is_local { &["stdio"] } else { REMOTE_TYPES };
    if fields.text("type")?.is_some_and(|kind| !types.contains(&kind.as_str())) {
        return Err(fields.fault("type", "this server cannot have that type", &format!("use {}", types.join(", "))));
    }

    let is_address = |url: &str| ["http://", "https://", "ws://", "wss://", "${"].iter().any(|it| url.starts_with(it));
    if fields.text("url")?.is_some_and(|url| !is_address(&url)) {
        return Err(fields.fault("url", "this is not an address", "start it with https:// or http://"));
    }
    Ok(())
}

/// Drops what goes without saying, so that two spellings of one server are equal.
fn without_defaults(mut table: Map<String, Value>) -> Map<String, Value> {
    table.retain(|key, value| match value {
        Value::Null => false,
        Value::Array(list) => !list.is_empty(),
        Value::Object(map) => !map.is_empty(),
        Value::String(text) if key == "type" => text != "http" && text != "stdio",
        _ => true,
    });
    table
}
