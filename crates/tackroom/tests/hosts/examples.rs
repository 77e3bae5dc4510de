//! Each example by itself.

use std::fs;

use serde_json::{Value, json};
use tackroom::{Runner, Tackroom, testing::Machine};

use crate::programs::{config, download, feed, fire, server, succeed};

fn count_request() -> Value {
    let params = json!({ "name": "count_words", "arguments": { "text": "one two three" } });
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
}

fn count_in(reply: &[u8]) -> Value {
    serde_json::from_slice::<Value>(reply).unwrap()["result"]["content"][0]["text"].take()
}

#[test]
fn the_smallest_host_installs_its_embedded_tree_where_an_agent_is_found() {
    let machine = Machine::with(["droid"]).unwrap();
    let printed = succeed(&machine, &download(&machine, "smallest"), &[]);
    assert!(printed.starts_with("releases 1.0.0"), "{printed}");
    let files = machine.files();
    let skill = files.iter().find(|(path, _)| path.ends_with("skills/release/SKILL.md")).unwrap().1;
    assert_eq!(skill, include_bytes!("../../examples/smallest/plugin/skills/release/SKILL.md"));
    assert!(!files.contains_key("home/.cursor/"), "{:?}", files.keys());
}

#[cfg(unix)]
#[test]
fn an_embedded_script_can_be_run_as_a_hook() {
    let machine = Machine::with(["droid"]).unwrap();
    succeed(&machine, &download(&machine, "smallest"), &[]);
    let answer = fire(&machine, "releases", "PreToolUse", "cargo publish --locked");
    assert!(answer.starts_with("blocked") && answer.contains("left to a person"), "{answer}");
    assert_eq!(fire(&machine, "releases", "PreToolUse", "cargo test"), "");
}

#[test]
fn a_server_and_a_hook_in_the_hosts_binary_outlive_that_binary() {
    let machine = Machine::with(["droid"]).unwrap();
    let toolbox = download(&machine, "toolbox");
    succeed(&machine, &toolbox, &["setup"]);
    fs::remove_file(toolbox).unwrap();

    let reply = feed(&mut server(&machine, "toolbox"), &format!("{}\n", count_request()));
    assert_eq!(count_in(&reply.stdout), "3");
    let answer = fire(&machine, "toolbox", "PreToolUse", "git push --force");
    assert!(answer.starts_with("blocked") && answer.contains("--force-with-lease"), "{answer}");
    assert_eq!(fire(&machine, "toolbox", "PreToolUse", "git push"), "");
}

#[test]
fn the_session_start_hook_is_silent_when_all_is_well_and_restores_what_is_lost() {
    let machine = Machine::with(["droid"]).unwrap();
    succeed(&machine, &download(&machine, "toolbox"), &["setup"]);
    let installed = machine.files();
    assert_eq!(fire(&machine, "toolbox", "SessionStart", ""), "");

    fs::remove_file(machine.home().join(".factory/mcp.json")).unwrap();
    fire(&machine, "toolbox", "SessionStart", "");
    assert_eq!(machine.files(), installed);
}

#[test]
fn the_ready_made_subcommands_plan_check_and_undo() {
    let machine = Machine::with(["cursor", "droid"]).unwrap();
    let (toolbox, before) = (download(&machine, "toolbox"), machine.files());
    assert!(succeed(&machine, &toolbox, &["setup", "--dry-run"]).contains("mcpServers"));
    assert_eq!(machine.files(), before);

    succeed(&machine, &toolbox, &["setup", "--harness", "droid"]);
    assert!(!machine.home().join(".cursor/mcp.json").exists());
    let diagnosis = succeed(&machine, &toolbox, &["doctor", "--probe", "--json"]);
    assert!(diagnosis.contains("completed the MCP handshake"), "{diagnosis}");

    succeed(&machine, &toolbox, &["uninstall"]);
    assert_eq!(machine.files(), before);
}

// On macOS the added bytes would break the program's signature.
#[cfg(not(target_os = "macos"))]
#[test]
fn an_upgrade_replaces_a_runner_that_is_running() {
    use std::io::Write;

    use crate::programs::{runner, start, upgrade};

    let machine = Machine::with(["droid"]).unwrap();
    let toolbox = download(&machine, "toolbox");
    succeed(&machine, &toolbox, &["setup"]);
    let mut serving = start(&mut server(&machine, "toolbox"));

    upgrade(&toolbox, b"upgraded");
    succeed(&machine, &toolbox, &["heal"]);
    assert!(fs::read(runner(&machine, "toolbox")).unwrap().ends_with(b"upgraded"));
    assert!(fire(&machine, "toolbox", "PreToolUse", "git push --force").starts_with("blocked"));

    writeln!(serving.stdin.take().unwrap(), "{}", count_request()).unwrap();
    assert_eq!(count_in(&serving.wait_with_output().unwrap().stdout), "3");
}

#[test]
fn a_backend_of_the_hosts_own_joins_the_install_and_other_programs_leave_its_claims() {
    let machine = Machine::with(["droid"]).unwrap();
    let settings = machine.home().join(".acme/settings.json");
    fs::create_dir(settings.parent().unwrap()).unwrap();
    fs::write(&settings, "{ \"theme\": \"dark\" }\n").unwrap();
    let (host, before) = (download(&machine, "own_backend"), machine.files());

    succeed(&machine, &host, &[]);
    let in_acme = || config(&machine, ".acme/settings.json")["servers"]["wiki"]["url"].take();
    assert_eq!(in_acme(), "https://wiki.example/mcp");
    assert_eq!(config(&machine, ".factory/mcp.json")["mcpServers"]["wiki"]["url"], in_acme());

    // This program was not built with Acme.
    let stranger = Tackroom::on(machine.host(), Runner::at(&host)).unwrap();
    stranger.update(Some("wiki")).unwrap();
    stranger.uninstall("wiki").unwrap();
    assert!(!machine.home().join(".factory/mcp.json").exists());
    assert_eq!(in_acme(), "https://wiki.example/mcp");

    succeed(&machine, &host, &["uninstall"]);
    assert_eq!(machine.files(), before);
}
