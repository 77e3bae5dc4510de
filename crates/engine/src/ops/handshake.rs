//! `doctor --probe`: starts a local server and sees whether it speaks MCP.

use std::{process::Command, time::Duration};

use serde_json::{Value, json};
use tackroom_process::{End, Supervised};

const PATIENCE: Duration = Duration::from_secs(20);
/// For a server that has had the time to start.
const SECOND_TRY: Duration = Duration::from_secs(5);

/// Whether the server answers. What it prints is never passed on, since it has the user's secrets.
pub fn handshake(command: Command) -> Result<(), String> {
    let mut server = Supervised::start(command).map_err(|cause| format!("it cannot be started: {cause}"))?;
    let client = json!({ "name": "tackroom", "version": env!("CARGO_PKG_VERSION") });

    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let first = ask(&mut server, 1, "initialize", params, PATIENCE);
    if first.as_ref().is_ok_and(|result| result["protocolVersion"].is_string()) {
        send(&mut server, &json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        return Ok(());
    }

    // The revision of 2026-07-28 has no `initialize`.
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": client,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let second = ask(&mut server, 2, "server/discover", json!({ "_meta": meta }), SECOND_TRY);
    if second.is_ok_and(|result| result["supportedVersions"].is_array()) {
        return Ok(());
    }
    first?;
    Err("it refused the handshake".to_owned())
}

/// The result in the server's reply. It is null if the reply is an error.
fn ask(server: &mut Supervised, id: u8, method: &str, params: Value, limit: Duration) -> Result<Value, String> {
    send(server, &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
    let reply_in = |output: &[u8]| {
        let lines = output.split(|byte| *byte == b'\n');
        let mut messages = lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        messages.find(|message| message["id"] == id && message["method"].is_null())
    };
    match server.read_until(limit, reply_in) {
        Ok(Ok(mut reply)) => Ok(reply["result"].take()),
        Ok(Err(End::TimedOut)) => Err(format!("it did not answer within {} s", limit.as_secs())),
        _ => Err("it ended without answering".to_owned()),
    }
}

fn send(server: &mut Supervised, message: &Value) {
    server.send(format!("{message}\n").as_bytes());
}
