//! Deny rules and path rules, as the runner carries them.

use std::{io::Write, process::Stdio};

use serde_json::{Value, json};
use tackroom::registry::Harness;
use tackroom_tests::write;

use crate::shell::Shell;

const RULE_TEXT: &str = "Name each handler after its route.";

fn with_guards(harnesses: &[&str]) -> Shell {
    let shell = Shell::with(harnesses);
    let deny = ["Bash(touch no *)", "Read(.env)", "Edit(db/**)", "mcp__db__drop", "WebFetch(domain:example.com)"];
    let manifest = json!({ "permissions": { "deny": deny, "ask": ["Bash(npm publish *)"] }, "rules": "./rules" });
    write(shell.project().join("guards/tackroom.json"), manifest.to_string());
    write(shell.project().join("guards/rules/api.md"), format!("---\npaths: src/**\n---\n{RULE_TEXT}\n"));
    shell
}

/// The joint answer in `hook test`.
fn answer(shell: &Shell, harness: &str, tool: &str, input: &Value) -> Value {
    let input = input.to_string();
    let args =
        ["hook", "test", "guards", "PreToolUse", "--harness", harness, "--tool", tool, "--input", &input, "--json"];
    shell.ok(&args).json()["answer"].take()
}

/// What the installed runner prints for one call of the harness.
fn call(shell: &Shell, harness: &str, event: &str, payload: &Value) -> String {
    let runner = shell.own().join("bin").join(format!("tackroom{}", std::env::consts::EXE_SUFFIX));
    let mut command = shell.command(runner);
    command.args(["tackroom-runner", "1", "hook", "guards", harness, event, "user"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();

    let output = child.wait_with_output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn shell_call(shell: &Shell, session: &str, command: &str) -> Value {
    json!({ "session_id": session, "cwd": shell.project(), "tool_name": "Bash", "tool_input": { "command": command } })
}

/// Each verdict is the one that Claude Code 2.1.358 gave for the same rules.
#[test]
fn a_shell_line_is_stopped_where_claude_code_stops_it() {
    let stopped = [
        "touch no",
        "echo x && touch no b",
        "X=1 touch no c",
        "/usr/bin/touch no d",
        "env touch no y",
        "sudo touch no x",
        "\"touch\" 'no' q",
        "c=touch; $c no w",
        "echo $(touch no v)",
        "cat .env",
        "head -n1 sub/.env",
        "grep A .env",
        "sed -n 1p .env",
        "cat < .env",
        "ls .env",
        "cp .env b.txt",
        "git diff .env",
        "echo x > db/a",
        "echo x >> db/a",
        "echo x | tee db/b",
        "rm db/a",
        "sed -i s/a/b/ db/a",
        "cp a.txt db/d",
        "mv a.txt db/e",
        "touch sub/db/f",
    ];
    let run = [
        "touch not e",
        "echo touch no",
        "grep .env a.txt",
        "echo .env",
        "source .env",
        "cat .env.example",
        "echo x > .env",
        "cp db/a e.txt",
        "cat db/a",
    ];

    let shell = with_guards(&[]);
    for (lines, decision) in [(&stopped[..], "block"), (&run[..], "none")] {
        for line in lines {
            assert_eq!(answer(&shell, "codex", "Bash", &json!({ "command": line }))["decision"], decision, "{line}");
        }
    }
}

#[test]
fn a_line_with_an_unknown_program_runs_unless_it_has_the_words_of_a_rule() {
    let shell = with_guards(&[]);
    assert_eq!(answer(&shell, "codex", "Bash", &json!({ "command": "$PYTHON build.py" }))["decision"], "none");
}

#[test]
fn every_harness_with_hooks_stops_a_denied_call_and_names_the_rule() {
    let shell = with_guards(&[]);
    let has_hooks = |harness: &Harness| harness.events().iter().any(|event| event.event == "PreToolUse");
    for id in Harness::all().filter(has_hooks).map(Harness::id) {
        let calls = [
            ("Bash", json!({ "command": "X=1 touch no a" }), "Bash(touch no *)"),
            ("Read", json!({ "file_path": "config/.env" }), "Read(.env)"),
            ("Write", json!({ "file_path": "db/schema.sql", "content": "x" }), "Edit(db/**)"),
            ("mcp__db__drop", json!({}), "mcp__db__drop"),
        ];
        for (tool, input, rule) in calls {
            let answer = answer(&shell, id, tool, &input);
            assert!(answer["reason"].as_str().is_some_and(|it| it.contains(rule)), "{id} {tool}: {answer}");
        }
        assert_eq!(answer(&shell, id, "mcp__db__list", &json!({}))["decision"], "none", "{id}");
    }
}

#[test]
fn an_ask_rule_asks_where_a_hook_can_and_refuses_elsewhere() {
    let shell = with_guards(&[]);
    let publish = json!({ "command": "npm publish" });
    assert_eq!(answer(&shell, "droid", "Bash", &publish)["decision"], "ask");
    assert_eq!(answer(&shell, "codex", "Bash", &publish)["decision"], "block");
}

#[test]
fn one_denied_file_stops_a_whole_patch() {
    let shell = with_guards(&["codex"]);
    shell.ok(&["install", "./guards"]);

    let patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: db/b.sql\n+b\n*** End Patch\n";
    let mut payload = shell_call(&shell, "one", patch);
    payload["tool_name"] = json!("apply_patch");
    assert!(call(&shell, "codex", "PreToolUse", &payload).contains("Edit(db/**)"));
}

#[cfg(unix)]
#[test]
fn a_link_does_not_hide_a_denied_file() {
    let shell = with_guards(&[]);
    write(shell.project().join(".env"), "A=1");
    std::os::unix::fs::symlink(".env", shell.project().join("settings.txt")).unwrap();
    assert_eq!(answer(&shell, "gemini", "Read", &json!({ "file_path": "settings.txt" }))["decision"], "block");
}

#[test]
fn a_path_rule_comes_once_in_a_session_and_only_for_its_paths() {
    let shell = with_guards(&["codex"]);
    shell.ok(&["install", "./guards"]);
    let brings_it =
        |session, line| call(&shell, "codex", "PostToolUse", &shell_call(&shell, session, line)).contains(RULE_TEXT);

    assert!(!brings_it("one", "cat lib/src/a.ts"));
    assert!(!brings_it("one", "ls src/"));
    assert!(brings_it("one", "sed -n 1,20p src/a.ts"));
    assert!(!brings_it("one", "cat src/b.ts"));
    assert!(brings_it("two", "cat src/b.ts"));
}

#[test]
fn a_harness_that_takes_only_the_rules_runs_none_of_the_plugins_hooks() {
    let shell = with_guards(&["codex"]);
    let hooks = json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "exit 2" }] }] } });
    write(shell.project().join("guards/hooks/hooks.json"), hooks.to_string());
    shell.ok(&["install", "./guards", "--only", "permissions"]);

    assert_eq!(call(&shell, "codex", "PreToolUse", &shell_call(&shell, "one", "ls")), "");
    assert!(call(&shell, "codex", "PreToolUse", &shell_call(&shell, "one", "touch no")).contains("deny"));
}

#[test]
fn check_names_the_file_and_line_of_an_allow_rule() {
    let shell = with_guards(&[]);
    write(
        shell.project().join("guards/tackroom.json"),
        "{\"rules\": \"./rules\",\n\"permissions\": {\n\"allow\": []}}",
    );
    shell.run(&["check", "guards"]).exits(1).says("tackroom.json:3").says("never widens");
}
