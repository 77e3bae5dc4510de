//! What the runner supplies in Claude Code's place, to a plugin that uses it.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    os::unix::fs::PermissionsExt,
    thread,
};

use serde_json::{Value, json};
use tackroom_core::{
    Surface,
    feature::{Feature, hooks},
    plugin::{Content, File, Hook},
};

use crate::machine::{Machine, assert_only_notice, hook, plugin, saying};

cases![
    a_transcript_has_claude_codes_shape_is_private_and_goes_at_the_end,
    a_plugin_that_uses_nothing_leaves_nothing,
    exported_variables_reach_shell_calls_and_no_script_sees_the_prelude,
    the_programs_of_bin_are_on_the_path,
    context_before_a_tool_waits_for_an_event_that_takes_it,
    a_background_finding_keeps_the_agent_going,
    an_http_handler_posts_the_payload_with_only_the_allowed_variables,
    context_in_another_agents_keys_counts_once,
    half_a_surrogate_pair_does_not_lose_a_denial,
    broken_json_is_a_notice,
];

fn using(feature: &'static Feature, handlers: &[Hook]) -> Machine {
    let mut plugin = plugin(handlers);
    plugin.uses.add(Surface::Hooks, &handlers[0].event, feature);
    Machine::new(&plugin, false)
}

fn shell_call(line: &str) -> Value {
    json!({ "session_id": "s", "tool_name": "shell", "tool_input": { "line": line }, "tool_response": "out" })
}

fn a_transcript_has_claude_codes_shape_is_private_and_goes_at_the_end() {
    let machine = using(&hooks::TRANSCRIPT, &[hook("Stop", "cat >payload", json!({}))]);
    let theirs = machine.work.join("theirs.jsonl");
    let noise = "{\"other\":1}\n".repeat(10_000);
    fs::write(&theirs, format!("{{\"said\":\"early\"}}\n{{\"said\":\"done\"}}\n{noise}")).unwrap();
    machine.fire("rich", "UserPromptSubmit", json!({ "session_id": "s", "prompt": "go" }));
    machine.fire("rich", "UserPromptSubmit", json!({ "session_id": "another", "prompt": "elsewhere" }));
    machine.fire("rich", "PostToolUse", shell_call("ls"));
    machine.fire("rich", "Stop", json!({ "session_id": "s", "transcript_path": theirs }));

    let payload: Value = fs::read_to_string(machine.work.join("payload")).unwrap().parse().unwrap();
    let path = payload["transcript_path"].as_str().unwrap();
    let lines = fs::read_to_string(path).unwrap();
    let messages: Vec<_> = lines.lines().map(|line| line.parse::<Value>().unwrap()["message"].take()).collect();
    let expected = json!([
        { "role": "user", "content": "go" },
        { "role": "assistant", "content": [{ "type": "tool_use", "id": null, "name": "Bash", "input": { "command": "ls" } }] },
        { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": null, "content": "out" }] },
        { "role": "assistant", "content": [{ "type": "text", "text": "done" }] },
    ]);
    assert_eq!(json!(messages), expected);
    assert!(lines.contains(r#""role":"assistant""#));
    assert_eq!(payload["last_assistant_message"], "done");
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);

    machine.fire("rich", "SessionEnd", json!({ "session_id": "s" }));
    assert!(!fs::exists(path).unwrap() && theirs.exists());
}

fn a_plugin_that_uses_nothing_leaves_nothing() {
    let events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SessionEnd"];
    let machine = Machine::with(&events.map(|event| hook(event, "true", json!({}))));
    for event in events {
        assert_eq!(machine.fire("rich", event, shell_call("ls")).json(), json!({}));
    }
    assert!(!machine.folder.sessions().exists());
}

fn rewritten(machine: &Machine, line: &str) -> String {
    let answer = machine.fire("rich", "PreToolUse", shell_call(line)).json();
    assert!(answer["decision"].is_null(), "{answer}");
    answer["input"]["line"].as_str().unwrap_or(line).to_owned()
}

fn exported_variables_reach_shell_calls_and_no_script_sees_the_prelude() {
    let export = hook("SessionStart", r#"echo 'export MOOD="very good"' >>"$CLAUDE_ENV_FILE""#, json!({}));
    let machine = using(&hooks::ENV_FILE, &[export, hook("PostToolUse", "cat >payload", json!({}))]);
    assert_eq!(rewritten(&machine, "echo $MOOD"), "echo $MOOD");
    machine.fire("rich", "SessionStart", json!({ "session_id": "s" }));
    let line = rewritten(&machine, "echo $MOOD");
    assert_eq!(machine.sh(&line, b"").stdout, "very good\n");

    let lookalike = ". /tmp/.sessions/a/demo.env.sh; ls";
    for (sent, seen) in [(line.as_str(), "echo $MOOD"), (lookalike, lookalike)] {
        machine.fire("rich", "PostToolUse", shell_call(sent));
        let payload: Value = fs::read_to_string(machine.work.join("payload")).unwrap().parse().unwrap();
        assert_eq!(payload["tool_input"]["command"], seen);
    }
}

fn the_programs_of_bin_are_on_the_path() {
    let mut plugin = plugin(&[]);
    let file = File { content: Content::Bytes(Vec::new().into()), size: 0, executable: true };
    plugin.files.insert("bin/greet".to_owned(), file);
    let machine = Machine::new(&plugin, false);
    fs::create_dir(machine.root().join("bin")).unwrap();
    machine.script("bin/greet", "echo hello");

    assert_eq!(rewritten(&machine, "ls"), "ls");
    assert_eq!(machine.sh(&rewritten(&machine, "greet | cat"), b"").stdout, "hello\n");
}

fn context_before_a_tool_waits_for_an_event_that_takes_it() {
    let advice = saying("PreToolUse", json!({ "hookSpecificOutput": { "additionalContext": "mind" } }));
    let machine = using(&hooks::TOOL_CONTEXT, &[advice]);
    assert_eq!(machine.fire("poor", "PreToolUse", shell_call("ls")).json(), json!({}));
    assert_eq!(machine.fire("poor", "PostToolUse", shell_call("ls")).json(), json!({ "context": "mind" }));
    assert_eq!(machine.fire("poor", "PostToolUse", shell_call("ls")).json(), json!({}));
}

fn a_background_finding_keeps_the_agent_going() {
    let keys = json!({ "asyncRewake": true, "rewakeMessage": "Review:" });
    let machine = using(&hooks::ASYNC_ANSWER, &[hook("PostToolUse", "echo leak >&2; exit 2", keys.clone())]);
    // The second runner, which is otherwise not waited for.
    let background =
        machine.call("rich", "PostToolUse").command.replace(" hook ", " background ").replace("PostToolUse", "0");
    machine.sh(&background, br#"{"session_id":"s","hook_event_name":"PostToolUse"}"#);
    let blocked = json!({ "decision": "Block", "reason": "Review:\nleak" });
    assert_eq!(machine.fire("rich", "Stop", json!({ "session_id": "s" })).json(), blocked);
    assert_eq!(machine.fire("rich", "Stop", json!({ "session_id": "s" })).json(), json!({}));

    let machine = Machine::with(&[hook("Stop", "echo leak >&2; exit 2", keys)]);
    assert_eq!(machine.fire("rich", "Stop", json!({})).json(), blocked);
}

/// Answers one request, and returns it.
fn serve(listener: TcpListener, status: &'static str, answer: &'static str) -> thread::JoinHandle<String> {
    thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            assert_ne!(stream.read_line(&mut request).unwrap(), 0);
        }
        let length = request.lines().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap().parse().unwrap();
        stream.by_ref().take(length).read_to_string(&mut request).unwrap();
        write!(stream.get_mut(), "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{answer}", answer.len()).unwrap();
        request
    })
}

fn an_http_handler_posts_the_payload_with_only_the_allowed_variables() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let handler = json!({
        "type": "http", "url": format!("http://{}/check", listener.local_addr().unwrap()),
        "headers": { "X-Keys": "${OPEN}|$SHUT" }, "allowedEnvVars": ["OPEN"],
    });
    let handler = handler.as_object().unwrap().clone();
    let mut machine = Machine::with(&[Hook { event: "PreToolUse".to_owned(), matcher: None, handler }]);
    machine.vars.extend([("OPEN", "a\"b\nc".to_owned()), ("SHUT", "secret".to_owned())]);

    let denial = r#"{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"no"}}"#;
    let server = serve(listener.try_clone().unwrap(), "200 OK", denial);
    assert_eq!(machine.bash("ls"), json!({ "decision": "Block", "reason": "no" }));
    let request = server.join().unwrap();
    assert!(request.starts_with("POST /check ") && request.contains("X-Keys: a\"bc|\r\n"), "{request}");
    assert!(request.contains(r#""tool_input":{"command":"ls"}"#), "{request}");

    let server = serve(listener, "500 Oops", denial);
    assert_only_notice(&machine.bash("ls"), "got no answer");
    server.join().unwrap();
}

fn context_in_another_agents_keys_counts_once() {
    for answer in [
        json!({ "additionalContext": "a" }),
        json!({ "additional_context": "a" }),
        json!({ "additional_context": "a", "hookSpecificOutput": { "additionalContext": "a" } }),
    ] {
        let machine = Machine::with(&[saying("SessionStart", answer)]);
        assert_eq!(machine.fire("rich", "SessionStart", json!({})).json(), json!({ "context": "a" }));
    }
}

fn half_a_surrogate_pair_does_not_lose_a_denial() {
    let denial = r#"printf '%s\n' '{"async":true}' '{"decision":"block","reason":"no \ud83c"}'"#;
    let machine = Machine::with(&[hook("PreToolUse", denial, json!({}))]);
    assert_eq!(machine.bash("ls"), json!({ "decision": "Block", "reason": "no \u{fffd}" }));
}

fn broken_json_is_a_notice() {
    for line in [r#"echo '{"decision":"block",}'"#, r#"echo checking; echo '{"decision":"block"}'"#] {
        assert_only_notice(&Machine::with(&[hook("PreToolUse", line, json!({}))]).bash("ls"), "not one JSON object");
    }
}
