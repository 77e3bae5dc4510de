//! `doctor --probe`: starts a local server and completes the MCP handshake with it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(20);
const MAX_OUTPUT_BYTES: u64 = 16 * 1024 * 1024;

/// Whether the server answers. What it prints is never passed on, since it has the user's secrets.
pub fn handshake(mut command: Command) -> Result<(), String> {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut server = spawned.map_err(|cause| format!("it cannot be started: {cause}"))?;
    let (Some(mut input), Some(output)) = (server.stdin.take(), server.stdout.take()) else {
        return Err("it has no pipes".to_owned());
    };
    let (sender, replies) = mpsc::channel();
    thread::spawn(move || {
        let mut messages = BufReader::new(output.take(MAX_OUTPUT_BYTES))
            .lines()
            .map_while(Result::ok)
            .filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        let _ = sender.send(messages.find(|message| message["id"] == 1 && message["method"].is_null()));
    });
    let client = json!({ "name": "tackroom", "version": env!("CARGO_PKG_VERSION") });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let _ = writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params }));
    let verdict = match replies.recv_timeout(PATIENCE) {
        Ok(Some(reply)) if reply["result"]["protocolVersion"].is_string() => Ok(()),
        Ok(Some(_)) => Err("it refused the handshake".to_owned()),
        Ok(None) => Err("it ended without answering".to_owned()),
        Err(_) => Err(format!("it did not answer within {} s", PATIENCE.as_secs())),
    };
    let _ = writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    // The end of its input is how a server is told to stop, and it reaches the children of a launcher too.
    drop(input);
    let _ = server.kill();
    let _ = server.wait();
    verdict
}
