//! Whatever goes wrong, the agent goes on and the user is told.

use std::{fs, thread};

use serde_json::{Value, json};
use tackroom_core::protocol::Shell;
use tackroom_runner::quote;

use crate::machine::{Machine, assert_only_notice, hook};

cases![
    a_crash_is_a_notice,
    a_missing_script_is_no_block,
    a_timeout_ends_the_children_too,
    a_runner_that_is_told_to_stop_ends_its_scripts,
    no_use_of_the_streams_hangs_the_runner,
    a_call_that_cannot_be_served_gets_no_opinion,
    odd_text_in_a_payload_does_not_switch_a_guard_off,
    a_missing_runner_blocks_nothing,
];

fn running(line: &str, keys: Value) -> Machine {
    Machine::with(&[hook("PreToolUse", line, keys)])
}

fn a_crash_is_a_notice() {
    for (line, keys, words) in [
        ("echo first >&2; echo boom >&2; exit 1", json!({}), "exited with status 1: boom"),
        ("kill -9 $$", json!({}), "was ended by signal"),
        ("no-such-program", json!({}), "exited with status 127"),
        ("no-such-program", json!({ "args": [] }), "could not start"),
        ("nul \0", json!({}), "could not start"),
    ] {
        let ran = running(line, keys).fire("rich", "PreToolUse", json!({}));
        assert_only_notice(&ran.json(), words);
        assert!(ran.stderr.starts_with("demo: the PreToolUse hook") && ran.stderr.contains(words), "{ran:?}");
    }
}

fn a_missing_script_is_no_block() {
    let interpreter = r#"echo "can't open file '$0': [Errno 2] No such file or directory" >&2; exit 2"#;
    let args = json!({ "args": ["-c", interpreter, "${CLAUDE_PLUGIN_ROOT}/my guard.py"] });
    let machine = running("sh", args);
    assert_only_notice(&machine.bash("ls"), "names a file that is gone");
    machine.script("my guard.py", "");
    assert_eq!(machine.bash("ls")["decision"], "Block");

    let machine = running(r#"sh "$CLAUDE_PLUGIN_ROOT"/gone.sh --flag || exit 2"#, json!({}));
    assert_only_notice(&machine.bash("ls"), "names a file that is gone");
    let machine = running("test -f ${CLAUDE_PLUGIN_ROOT}/key || { echo create key first >&2; exit 2; }", json!({}));
    assert_eq!(machine.bash("ls")["reason"], "create key first");
}

fn a_timeout_ends_the_children_too() {
    let machine = running("exec 3>held; trap '' TERM; sleep 9999 & wait", json!({ "timeout": 1.5 }));
    let held = machine.fifo("held");
    // The read ends only when no process holds the pipe any more.
    let reader = thread::spawn(move || fs::read(held).unwrap());
    assert_only_notice(&machine.bash("ls"), "timed out after 1.5 s");
    assert_eq!(reader.join().unwrap(), b"");
}

fn a_runner_that_is_told_to_stop_ends_its_scripts() {
    for signal in ["TERM", "INT", "HUP"] {
        let machine = running(&format!("exec 3>held; sleep 9999 & kill -{signal} $PPID; wait"), json!({}));
        let held = machine.fifo("held");
        let reader = thread::spawn(move || fs::read(held).unwrap());
        assert_only_notice(&machine.bash("ls"), "told to stop");
        assert_eq!(reader.join().unwrap(), b"");
    }
}

fn no_use_of_the_streams_hangs_the_runner() {
    let big = "x".repeat(2 << 20);
    let blocked = json!({ "decision": "Block", "reason": "no" });
    assert_eq!(running("echo no >&2; exit 2", json!({})).bash(&big), blocked);
    assert_eq!(
        running("head -c 9000000 /dev/zero; cat >/dev/null; echo no >&2; exit 2", json!({})).bash(&big),
        blocked
    );
    assert_only_notice(&running("head -c 9000000 /dev/zero", json!({})).bash("ls"), "printed too much");
    assert_only_notice(&running("cat /dev/zero", json!({})).bash("ls"), "was ended after printing");

    let machine = running("exec 3<&0; cat gate & echo no >&2; exit 2", json!({}));
    let gate = machine.fifo("gate");
    assert_eq!(machine.bash(&big), blocked);
    // This returns only if the daemon is still there, and lets it go.
    fs::write(gate, "").unwrap();
}

fn a_call_that_cannot_be_served_gets_no_opinion() {
    let machine = running("exit 2", json!({}));
    let check = |args: &str, stdin: &[u8], stdout: &str, words: &str| {
        let ran = machine.sh(&format!("{} tackroom-runner {args}", quote(&machine.program, Shell::Posix)), stdin);
        assert!(ran.code == 0 && ran.stdout == stdout && ran.stderr.contains(words), "{args}: {ran:?}");
    };
    let (call, go_on) = ("1 hook demo wary PreToolUse user", r#"{"go":"on"}"#);
    check("", b"", "", "knows no format");
    check("1 dance demo user", b"", "", "does not know the call");
    check("2 hook demo wary PreToolUse user", b"{}", go_on, "knows no format \"2\"");
    check("1 hook demo future PreToolUse user", b"{}", "", "\"future\"");
    check("1 hook demo wary Future user", b"{}", "", "no such event");
    check("1 hook demo wary PreToolUse galaxy", b"{}", go_on, "not a scope");
    check("1 hook demo wary PreToolUse project", b"{}", go_on, "not installed");
    check("1 hook ../run/demo wary PreToolUse user", b"{}", go_on, "not the name of a plugin");
    check("1 hook other wary PreToolUse user", b"{}", go_on, "other.json");
    check(call, b"", go_on, "not JSON");
    check(call, &[b'['; 9999], go_on, "not JSON");
    check(call, b"[]", go_on, "not a JSON object");
    check(call, &vec![b' '; 65 << 20], go_on, "over 64 MiB");
    fs::remove_dir(machine.root()).unwrap();
    check(call, b"{}", go_on, "is gone");
    for (manifest, words) in
        [(r#"{"format":2,"hooks":7}"#, "newer format 2"), ("{", "cannot use"), ("{}", "cannot use")]
    {
        fs::write(machine.folder.manifest("demo"), manifest).unwrap();
        check(call, b"{}", go_on, words);
    }
}

fn odd_text_in_a_payload_does_not_switch_a_guard_off() {
    let machine = running("cat >&2; exit 2", json!({}));
    let payload = [b"\xef\xbb\xbf", &br#"{"x":"\ud83d\ude00 \ud83d \\ud83d "#[..], b"\xff\"}"].concat();
    let answer = machine.sh(&machine.call("rich", "PreToolUse").command, &payload).json();
    let seen: Value = serde_json::from_str(answer["reason"].as_str().unwrap()).unwrap();
    assert_eq!(seen["x"], "😀 \u{fffd} \\ud83d \u{fffd}");
}

fn a_missing_runner_blocks_nothing() {
    for project in [false, true] {
        let machine = Machine::new(&crate::machine::plugin(&[]), project);
        fs::remove_file(machine.home.join("own/bin/tool")).unwrap();
        assert_eq!(machine.fire("rich", "PreToolUse", json!({})).json(), json!({}));
        assert_eq!(machine.fire("wary", "PreToolUse", json!({})).json(), json!({ "go": "on" }));
        assert_eq!(machine.fire("poor", "PreToolUse", json!({})).code, 127);
        let script = machine.invocation().hook_script(&machine.call("poor", "PreToolUse"), ".sh");
        assert!(script.starts_with("#!/bin/sh\n"));
        assert_eq!(machine.sh(&script, b"{}").code, 0);
    }
}
