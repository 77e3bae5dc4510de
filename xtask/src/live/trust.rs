//! How a user lets an agent load something: the agent's own command, or the record that its prompt writes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::job::{Input, read_log};
use super::machine::{Machine, text, write};

pub type Step = fn(&Machine) -> Result<()>;

pub fn claude_folder(machine: &Machine) -> Result<()> {
    let entry = json!({"hasTrustDialogAccepted": true});
    merge_json(&machine.home.join(".claude.json"), json!({"projects": {text(&machine.cwd): entry}}))
}

pub fn claude_servers(machine: &Machine) -> Result<()> {
    let names = ["notes-local", "notes-remote"].map(|server| format!("plugin:field-notes:{server}"));
    merge_json(&machine.cwd.join(".claude/settings.local.json"), json!({"enabledMcpjsonServers": names}))
}

pub fn codex_project(machine: &Machine) -> Result<()> {
    append_to_codex_config(machine, &format!("[projects.{}]\ntrust_level = \"trusted\"", json!(text(&machine.project))))
}

/// Approves each hook that Codex lists, with the hash that Codex itself computed.
pub fn codex_hooks(machine: &Machine) -> Result<()> {
    for hook in codex_hook_list(machine)?.iter().filter(|hook| hook["trustStatus"] != "trusted") {
        append_to_codex_config(
            machine,
            &format!("[hooks.state.{}]\ntrusted_hash = {}", hook["key"], hook["currentHash"]),
        )?;
    }
    Ok(())
}

/// Codex's own answer to `hooks/list`.
pub fn codex_hook_list(machine: &Machine) -> Result<Vec<Value>> {
    let hello = json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "live", "version": "1"}}});
    let dialogue = [
        ("", hello.to_string()),
        (r#""id":1"#, json!({"method": "initialized"}).to_string()),
        ("", json!({"id": 2, "method": "hooks/list", "params": {}}).to_string()),
        (r#""id":2"#, String::new()),
    ];
    let input = Input::Dialogue(dialogue.into_iter().map(|(awaited, line)| (awaited.to_owned(), line)).collect());
    let run = machine.run("hooks-list", &["codex", "app-server"], input)?;
    let mut replies = run.outcome.output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let hooks = replies
        .find(|reply| reply["id"] == 2)
        .and_then(|reply| reply["result"]["data"][0]["hooks"].as_array().cloned());
    hooks.with_context(|| format!("codex did not answer hooks/list: see {}", run.logs.display()))
}

fn append_to_codex_config(machine: &Machine, table: &str) -> Result<()> {
    let path = machine.home.join(".codex/config.toml");
    write(&path, &format!("{}\n{table}\n", read_log(&path)))
}

pub fn gemini_folder(machine: &Machine) -> Result<()> {
    merge_json(&machine.home.join(".gemini/trustedFolders.json"), json!({text(&machine.project): "TRUST_FOLDER"}))
}

pub fn gemini_distrust(machine: &Machine) -> Result<()> {
    merge_json(&machine.home.join(".gemini/trustedFolders.json"), json!({text(&machine.project): "DO_NOT_TRUST"}))
}

pub fn gemini_subagent(machine: &Machine) -> Result<()> {
    let Ok(file) = fs::read(machine.project.join(".gemini/agents/note-checker.md")) else { return Ok(()) };
    let record = json!({text(&machine.project): {"note-checker": sha256(&file)}});
    merge_json(&machine.home.join(".gemini/acknowledgments/agents.json"), record)
}

pub fn qwen_servers(machine: &Machine) -> Result<()> {
    for server in ["notes-local", "notes-remote"] {
        machine.succeed("approve", &["qwen", "mcp", "approve", server])?;
    }
    Ok(())
}

pub fn qwen_turn_folder_trust_on(machine: &Machine) -> Result<()> {
    merge_json(&machine.home.join(".qwen/settings.json"), json!({"security": {"folderTrust": {"enabled": true}}}))
}

pub fn qwen_folder(machine: &Machine) -> Result<()> {
    merge_json(&machine.home.join(".qwen/trustedFolders.json"), json!({text(&machine.project): "TRUST_FOLDER"}))
}

pub fn copilot_folder(machine: &Machine) -> Result<()> {
    merge_json(&machine.home.join(".copilot/config.json"), json!({"trustedFolders": [text(&machine.project)]}))
}

pub fn droid_folder(machine: &Machine) -> Result<()> {
    let folders = json!({text(&machine.project): {"trustedAt": "2026-01-01T00:00:00Z"}});
    merge_json(&machine.home.join(".factory/settings.json"), json!({"trustedFolders": folders}))
}

pub fn kimi_folder(machine: &Machine) -> Result<()> {
    let root = text(&machine.project);
    let name = format!("wd_project_{}", &sha256(root.as_bytes())[..12]);
    merge_json(&machine.home.join(".kimi-code/workspace-trust").join(name), json!({"root": root, "trustedAt": 1}))
}

pub fn pi_folder(machine: &Machine) -> Result<()> {
    merge_json(&machine.home.join(".pi/agent/trust.json"), json!({text(&machine.project): true}))
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Lays `patch` over a JSON file. Comment lines, with which Copilot starts its state file, are dropped.
pub fn merge_json(path: &Path, patch: Value) -> Result<()> {
    let old: String = read_log(path).lines().filter(|line| !line.starts_with("//")).collect();
    let mut value = match old.trim() {
        "" => json!({}),
        old => serde_json::from_str(old).with_context(|| format!("parse {}", path.display()))?,
    };
    merge(&mut value, patch);
    write(path, &format!("{value:#}\n"))
}

fn merge(value: &mut Value, patch: Value) {
    match (value, patch) {
        (Value::Object(fields), Value::Object(patch)) => {
            patch.into_iter().for_each(|(key, field)| merge(fields.entry(key).or_insert(Value::Null), field));
        }
        (value, patch) => *value = patch,
    }
}
