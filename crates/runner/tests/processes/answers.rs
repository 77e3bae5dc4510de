//! What the scripts' answers become.

use serde_json::{Value, json};
use tackroom_core::{ErrorKind, Host, backend, plugin::Hook};
use tackroom_runner::{made_up_payload, trace};

use crate::machine::{Machine, RICH, assert_only_notice, hook, plugin, saying};

cases![
    every_form_of_answer_is_read,
    the_strongest_decision_stands,
    answers_are_cut_down_to_what_the_event_can_do,
    a_refusal_can_be_an_exit_status,
    a_trace_shows_each_step,
];

fn permission(decision: &str, reason: &str) -> Hook {
    let specific = json!({ "permissionDecision": decision, "permissionDecisionReason": reason });
    saying("PreToolUse", json!({ "hookSpecificOutput": specific }))
}

fn rewrite(command: &str) -> Hook {
    let specific = json!({ "permissionDecision": "allow", "updatedInput": { "command": command } });
    saying("PreToolUse", json!({ "hookSpecificOutput": specific }))
}

fn answer(harness: &str, hooks: &[Hook]) -> Value {
    let (tool, key) = if harness == "rich" { ("shell", "line") } else { ("Bash", "command") };
    let payload = json!({ "tool_name": tool, "tool_input": { key: "ls" } });
    Machine::with(hooks).fire(harness, &hooks[0].event, payload).json()
}

fn every_form_of_answer_is_read() {
    let shell = |event, line| hook(event, line, json!({}));
    let block = |reason| json!({ "decision": "Block", "reason": reason });
    let behavior = json!({ "hookSpecificOutput": { "decision": { "behavior": "deny", "message": "no" } } });
    let context = json!({ "hookSpecificOutput": { "additionalContext": "c" }, "systemMessage": "m" });
    let halt = json!({ "continue": false, "stopReason": "enough", "decision": "block" });
    for (hook, expected) in [
        (shell("PreToolUse", "echo why >&2; exit 2"), block("why")),
        (shell("PreToolUse", "exit 2"), block("a PreToolUse hook of the plugin demo objects")),
        (shell("PreToolUse", r#"echo '{"decision":"approve"}'; echo no >&2; exit 2"#), block("no")),
        (shell("PreToolUse", "echo chatter; echo more >&2"), json!({})),
        (shell("SessionStart", "echo hello"), json!({ "context": "hello" })),
        (shell("UserPromptSubmit", "echo '[not json'"), json!({ "context": "[not json" })),
        (permission("deny", "no"), block("no")),
        (permission("ask", "sure?"), json!({ "decision": "Ask", "reason": "sure?" })),
        (permission("allow", ""), json!({ "decision": "Allow" })),
        (rewrite("ls -l"), json!({ "decision": "Allow", "input": { "line": "ls -l" } })),
        (saying("PreToolUse", json!({ "decision": "block", "reason": "old" })), block("old")),
        (saying("PreToolUse", json!({ "decision": "approve" })), json!({ "decision": "Allow" })),
        (saying("PreToolUse", json!({ "continue": false, "stopReason": "halt" })), block("halt")),
        (saying("PreToolUse", context), json!({ "context": "c", "notice": "m" })),
        (saying("PermissionRequest", behavior), block("no")),
        (saying("SessionStart", json!({ "additionalContext": "on top" })), json!({ "context": "on top" })),
        (saying("Stop", json!({ "decision": "block", "reason": "go on" })), block("go on")),
        (saying("Stop", json!({ "decision": "approve" })), json!({})),
        (saying("Stop", halt), json!({ "notice": "enough" })),
    ] {
        assert_eq!(answer("rich", std::slice::from_ref(&hook)), expected, "{hook:?}");
    }
}

fn the_strongest_decision_stands() {
    let asked = answer("rich", &[permission("allow", "a"), permission("ask", "b")]);
    assert_eq!(asked, json!({ "decision": "Ask", "reason": "b" }));
    let blocked =
        answer("rich", &[permission("deny", "a"), rewrite("x"), permission("ask", "b"), permission("deny", "c")]);
    assert_eq!(blocked, json!({ "decision": "Block", "reason": "a\nc" }));
}

fn answers_are_cut_down_to_what_the_event_can_do() {
    assert_eq!(answer("poor", &[permission("ask", "sure?")]), json!({ "decision": "Block", "reason": "sure?" }));
    assert_only_notice(&answer("poor", &[rewrite("safer"), permission("allow", "")]), "rewrote");
    assert_eq!(answer("poor", &[rewrite("ls")]), json!({ "decision": "Allow" }));
    let context = json!({ "hookSpecificOutput": { "additionalContext": "c" } });
    assert_eq!(answer("poor", &[saying("PreToolUse", context)]), json!({}));
    let block = |event| [saying(event, json!({ "decision": "block", "reason": "why" }))];
    assert_only_notice(&answer("poor", &block("Stop")), "why");
    assert_eq!(answer("rich", &block("PostToolUse")), json!({ "context": "why" }));

    let of_unnamed_server = json!({ "tool_name": "MCP:query" });
    let machine = Machine::with(&[permission("allow", "")]);
    assert_eq!(machine.fire("poor", "PreToolUse", of_unnamed_server).json(), json!({}));
}

fn a_refusal_can_be_an_exit_status() {
    let machine = Machine::with(&[permission("deny", "no")]);
    let mut call = machine.call("wary", "PreToolUse");
    call.posix.truncate(call.posix.find(" ||").unwrap());
    machine.script("hook", &machine.invocation().hook_script(&call, ""));
    let ran = machine.sh("sh ../own/plugins/demo/hook", b"{}");
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (2, "", "no"));
}

fn a_trace_shows_each_step() {
    let hooks = [
        hook("PreToolUse", "echo no >&2; exit 2", json!({ "matcher": "Bash" })),
        hook("PreToolUse", "lint", json!({ "matcher": "Edit" })),
        hook("SessionStart", "echo hello", json!({})),
    ];
    let machine = Machine::with(&[]);
    let host = Host::new(&machine.home);
    let run = |harness, event, payload| {
        let data = machine.home.join("data");
        trace(&plugin(&hooks), &machine.root(), &data, &host, backend(harness).unwrap(), event, payload)
    };
    let payload = made_up_payload(Some(&RICH), "PreToolUse", None, json!({ "command": "ls" }), None, "/".as_ref());
    let expected = r#"rich sends before
  {"hook_event_name":"before","roots":["/"],"session_id":"made-up","tool_input":{"line":"ls"},"tool_name":"shell","transcript_path":""}
scripts get PreToolUse
  {"cwd":"/","hook_event_name":"PreToolUse","roots":["/"],"session_id":"made-up","tool_input":{"command":"ls"},"tool_name":"Bash","transcript_path":""}
PreToolUse hook: echo no >&2; exit 2
  exit     2
  stderr   no
PreToolUse hook: lint
  skipped  the matcher `Edit` misses `Bash`
joint answer: block
  reason   no
rich gets
  exit     0
  stdout   {"decision":"Block","reason":"no"}
"#;
    assert_eq!(run("rich", "PreToolUse", payload).unwrap().to_string(), expected);

    let as_json = |harness, event, payload| serde_json::to_value(run(harness, event, payload).unwrap()).unwrap();
    let native = as_json("native", "PreToolUse", json!({ "tool_name": "Bash" }));
    assert_eq!((&native["handlers"][0]["exit"], &native["handlers"][1]["matched"]), (&json!(2), &json!(false)));
    assert!(native["reply"]["stdout"].as_str().unwrap().contains(r#""permissionDecision":"deny""#));
    let carried = as_json("poor", "SessionStart", json!({}));
    assert_eq!((&carried["event"], &carried["answer"]["context"]), (&json!("UserPromptSubmit"), &json!("hello")));
    assert_eq!(run("wary", "Stop", json!({})).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(run("rich", "Stop", json!([])).unwrap_err().kind(), ErrorKind::Usage);
}
