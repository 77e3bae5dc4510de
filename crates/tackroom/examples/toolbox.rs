//! A host that is its own MCP server and its own hook, with the ready-made `setup`, `uninstall`, `doctor` and `heal`.

use std::{
    error::Error,
    io::{self, BufRead},
    process::ExitCode,
};

use clap::Parser;
use serde_json::{Value, json};
use tackroom::{Plugin, Tackroom};

/// Counts words for coding agents, and keeps them from force-pushing.
#[derive(Parser)]
enum Cli {
    /// Serve MCP on standard input and output
    Mcp,
    /// Judge a shell command, as a PreToolUse hook
    Guard,
    #[command(flatten)]
    Agents(tackroom::commands::Command),
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // Before clap, which does not know the runner's arguments.
    let runner = tackroom::runner();
    match Cli::parse() {
        Cli::Mcp => serve(),
        Cli::Guard => guard(),
        Cli::Agents(command) => {
            let output = command.run(Tackroom::new(runner)?, &plugin()?)?;
            print!("{}", output.text);
            Ok(output.exit_code())
        }
    }
}

/// `${TACKROOM_PROGRAM}` is tackroom's copy of this binary, so the original may move.
fn plugin() -> Result<Plugin, tackroom::Error> {
    Plugin::builder("toolbox")
        .version(env!("CARGO_PKG_VERSION"))
        .stdio_server("toolbox", "${TACKROOM_PROGRAM}", &["mcp"], &[])
        .hook("PreToolUse", "Bash", r#""${TACKROOM_PROGRAM}" guard"#)
        .hook("SessionStart", "", r#""${TACKROOM_PROGRAM}" heal"#)
        .instructions("Count words with the `count_words` tool.")
        .try_into()
}

/// The payload and the answer are Claude Code's, whichever agent is calling.
fn guard() -> Result<ExitCode, Box<dyn Error>> {
    let payload: Value = serde_json::from_reader(io::stdin())?;
    let words: Vec<_> = payload["tool_input"]["command"].as_str().unwrap_or_default().split_whitespace().collect();
    if words.contains(&"push") && words.contains(&"--force") {
        eprintln!("Use --force-with-lease.");
        return Ok(ExitCode::from(2));
    }
    Ok(ExitCode::SUCCESS)
}

/// Just enough MCP for one tool. A real server would use an MCP crate.
fn serve() -> Result<ExitCode, Box<dyn Error>> {
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let (Some(id), Some(method)) = (request.get("id"), request["method"].as_str()) else { continue };
        let reply = match answer(method, &request["params"]) {
            Some(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            None => json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "no such method" } }),
        };
        println!("{reply}");
    }
    Ok(ExitCode::SUCCESS)
}

fn answer(method: &str, params: &Value) -> Option<Value> {
    Some(match method {
        "initialize" => json!({
            "protocolVersion": "2025-06-18",
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "toolbox", "version": env!("CARGO_PKG_VERSION") },
        }),
        "ping" => json!({}),
        "tools/list" => json!({ "tools": [{
            "name": "count_words",
            "description": "Counts the words of a text.",
            "inputSchema": { "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] },
        }] }),
        "tools/call" => {
            let count = params["arguments"]["text"].as_str().unwrap_or_default().split_whitespace().count();
            json!({ "content": [{ "type": "text", "text": count.to_string() }] })
        }
        _ => return None,
    })
}
