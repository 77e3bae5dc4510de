//! Each thing that `doctor` looks at, found and then mended.

use std::fs;

use tackroom_tests::{assert_same_files, write};

use crate::shell::{Ran, Shell, replace};

/// The findings that are not `ok`, as `status message`. Each must have a remedy.
fn findings(ran: &Ran) -> String {
    let json = ran.json();
    let found = json["checks"].as_array().unwrap().iter().filter(|check| check["status"] != "ok");
    let lines = found.inspect(|check| assert!(check["fix"].is_string(), "{check}"));
    let lines: String = lines
        .map(|check| format!("{} {}\n", check["status"].as_str().unwrap(), check["message"].as_str().unwrap()))
        .collect();
    assert_eq!(ran.code, i32::from(lines.lines().any(|line| line.starts_with("fail "))), "{lines}");
    lines
}

#[track_caller]
fn assert_finds(ran: &Ran, status: &str, text: &str) {
    let found = findings(ran);
    assert!(
        found.lines().any(|line| line.starts_with(status) && line.contains(text)),
        "no {status} {text:?} in\n{found}"
    );
}

#[test]
fn it_finds_what_the_plugin_needs_and_writes_nothing() {
    let shell = Shell::with(&["codex"]);
    shell.ok(&["install", "./field-notes"]);
    let before = shell.files();
    let ran = shell.run(&["doctor", "--json"]);
    assert_finds(&ran, "fail", "`python3`");
    assert_finds(&ran, "warn", "NOTES_TOKEN");
    assert_finds(&ran, "warn", "gated");
    assert_same_files(&before, &shell.files(), "doctor");
}

#[test]
fn it_finds_damage() {
    let shell = Shell::with(&["claude", "codex"]);
    let doctor = || shell.run(&["doctor", "--json"]);
    write(shell.home().join(".claude/settings.json"), "{ // mine\n}");
    assert_finds(&doctor(), "fail", "settings.json");
    fs::remove_file(shell.home().join(".claude/settings.json")).unwrap();
    assert_eq!(findings(&doctor()), "");
    shell.ok(&["install", "./field-notes"]);
    replace(shell.own().join("plugins/field-notes/scripts/guard_bash.py"), "forbidden", "allowed");
    assert_finds(&doctor(), "fail", "recorded hash");
    fs::remove_dir_all(shell.own().join("bin")).unwrap();
    assert_finds(&doctor(), "fail", "is the runner");
    assert_finds(
        &Ran::of(shell.tackroom(&["doctor", "--json"]).env("CLAUDE_CONFIG_DIR", "")),
        "fail",
        "CLAUDE_CONFIG_DIR",
    );
}

#[test]
fn it_finds_a_plugin_that_is_in_both_scopes() {
    let shell = Shell::with(&["cursor"]);
    shell.ok(&["install", "./field-notes"]);
    shell.ok(&["install", "./field-notes", "--project"]);
    assert_finds(&shell.run(&["doctor", "--project", "--json"]), "warn", "`PreToolUse` may load twice");
}

#[test]
fn it_finds_a_server_that_one_harness_reads_in_anothers_file() {
    let shell = Shell::with(&["claude", "copilot-cli"]);
    write(shell.project().join(".mcp.json"), "{}");
    shell.ok(&["install", "./field-notes", "--project"]);
    assert_finds(&shell.run(&["doctor", "--project", "--json"]), "warn", "`notes-local` may load twice");
}

#[test]
fn a_probe_completes_the_handshake_or_fails() {
    let shell = Shell::with(&["cursor"]);
    if !shell.borrow("python3") {
        return;
    }
    shell.ok(&["install", "./field-notes"]);
    assert!(!shell.ok(&["doctor"]).stdout.contains("handshake"));
    shell.ok(&["doctor", "--probe"]).says("`notes-local` completed the MCP handshake");
    let only_discovers = "import json, sys\nfor line in sys.stdin:\n  asked = json.loads(line)\n  \
        reply = dict(result=dict(supportedVersions=['2026-07-28'])) if asked['method'] == 'server/discover' \
        else dict(error=dict(code=-32601))\n  print(json.dumps(dict(id=asked['id'], **reply)), flush=True)";
    shell.ok(&["mcp", "add", "modern", "--", "python3", "-c", only_discovers]);
    shell.ok(&["doctor", "--probe"]).says("`modern` completed the MCP handshake");
    shell.ok(&["mcp", "add", "mute", "--", "python3", "-c", "pass"]);
    assert_finds(&shell.run(&["doctor", "--probe", "--json"]), "fail", "ended without answering");
}
