//! Payloads on their way in.

use tackroom_core::prelude::*;
use tackroom_runner::{made_up_payload, translate};

static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[Event::named("PreToolUse", "before", &[]), Event::named("UserPromptSubmit", "asked", &[])])
    .tools(&[
        Tool::named("Bash", "shell").keys(&[("command", "line")]),
        Tool::named("Write", "save").keys(&[("file_path", "path")]),
        Tool::named("Edit", "save"),
    ])
    .mcp_tool("mcp_{server}_{tool}")
    .fields(&[
        ("session_id", "/ids/root"),
        ("session_id", "/task"),
        ("cwd", "/roots/0"),
        ("prompt", "/asked/text"),
        ("tool_name", "/call/name"),
        ("tool_input", "/call/args"),
    ])
    .read(Some(|payload| payload["session_id"] != "not this event"));

fn ours(event: &'static str, payload: Value) -> Option<Value> {
    translate(&PROTOCOL, &Event::same(event, &[]), payload, &["my-db"]).map(|translated| translated.payload)
}

#[test]
fn fields_are_moved_and_the_rest_filled_in() {
    let expected = json!({
        "hook_event_name": "SessionStart", "cwd": ".", "session_id": "unknown", "transcript_path": "", "source": "startup",
    });
    assert_eq!(ours("SessionStart", json!({ "source": "new", "cwd": "", "hook_event_name": "x" })), Some(expected));
    let session = |payload| ours("Stop", payload).unwrap()["session_id"].clone();
    assert_eq!(session(json!({ "ids": { "root": "a" }, "task": "b" })), "a");
    assert_eq!(session(json!({ "ids": { "root": null }, "task": "b" })), "b");
    assert_eq!(ours("Stop", json!({ "task": "not this event" })), None);
}

#[test]
fn a_tool_gets_our_name_and_keys() {
    let payload =
        ours("PreToolUse", json!({ "call": { "name": "shell", "args": r#"{"line":"ls","more":1}"# } })).unwrap();
    assert_eq!(
        (&payload["tool_name"], &payload["tool_input"]),
        (&json!("Bash"), &json!({ "command": "ls", "more": 1 }))
    );

    let cwd = std::env::temp_dir();
    let theirs = json!({ "cwd": cwd, "tool_name": "save", "tool_input": { "path": "./a", "file_path": "decoy" } });
    let translated = translate(&PROTOCOL, &PROTOCOL.events[0], theirs, &[]).unwrap();
    assert_eq!(translated.tool_names, ["Write", "Edit"]);
    assert_eq!(translated.payload["tool_input"], json!({ "file_path": cwd.join("a") }));
}

#[test]
fn mcp_tools_are_recognised() {
    for (form, theirs, expected) in [
        ("mcp__{server}__{tool}", "mcp__x__a__b", "mcp__x__a__b"),
        ("mcp_{server}_{tool}", "mcp_my_db_run_query", "mcp__my-db__run_query"),
        ("mcp_{server}_{tool}", "mcp_other_run_query", "mcp__other__run_query"),
        ("{server}-{tool}", "my-db-query", "mcp__my-db__query"),
        ("{server}-{tool}", "launch-process", "launch-process"),
        ("{tool}_{server}", "run_query_my-db", "mcp__my-db__run_query"),
        ("@{server}/{tool}", "@é/query", "mcp__é__query"),
        ("MCP:{tool}", "MCP:query", "mcp__my-db__query"),
        ("{tool}", "query", "query"),
    ] {
        let translated =
            translate(&PROTOCOL.mcp_tool(form), &PROTOCOL.events[0], json!({ "tool_name": theirs }), &["my-db"]);
        assert_eq!(translated.unwrap().payload["tool_name"], expected, "{form}");
    }
}

#[test]
fn a_result_gets_our_shape() {
    let shell = |stdout| json!({ "stdout": stdout, "stderr": "", "interrupted": false });
    for (tool, theirs, expected) in [
        ("shell", json!("out"), shell("out")),
        ("shell", json!(null), shell("")),
        ("shell", json!([{ "text": "a" }, "b"]), shell("a\nb")),
        (
            "shell",
            json!({ "output": "o" }),
            json!({ "output": "o", "stdout": "o", "stderr": "", "interrupted": false }),
        ),
        ("save", json!("done"), json!({ "output": "done" })),
        ("mcp_a_b", json!("rows"), json!([{ "type": "text", "text": "rows" }])),
    ] {
        let payload = ours("PostToolUse", json!({ "tool_name": tool, "tool_response": theirs })).unwrap();
        assert_eq!(payload["tool_response"], expected);
    }
}

#[test]
fn any_value_in_any_field_gives_an_object_or_nothing() {
    let values = [json!(null), json!(1), json!(""), json!("shell"), json!("{"), json!([[]]), json!({ "line": {} })];
    for value in &values {
        assert_eq!(ours("PostToolUse", value.clone()).is_some(), value.is_object());
        for other in &values {
            let payload = json!({ "tool_name": value, "cwd": value, "tool_input": other, "tool_response": other });
            assert!(ours("PostToolUse", payload).unwrap()["tool_name"].is_string());
        }
    }
}

#[test]
fn a_made_up_payload_is_the_harnesss_and_translates_back() {
    let made_up = |event, tool, input| made_up_payload(Some(&PROTOCOL), event, tool, input, Some("hi"), "/w".as_ref());
    let expected = json!({
        "hook_event_name": "before", "ids": { "root": "made-up" }, "roots": ["/w"], "transcript_path": "",
        "asked": { "text": "hi" }, "call": { "name": "shell", "args": { "line": "ls" } },
    });
    assert_eq!(made_up("PreToolUse", Some("Bash"), json!({ "command": "ls" })), expected);
    for (tool, input) in
        [("Write", json!({ "file_path": "/a" })), ("mcp__my-db__query", json!({})), ("Glob", json!({}))]
    {
        let payload = ours("PreToolUse", made_up("PreToolUse", Some(tool), input.clone())).unwrap();
        assert_eq!(
            (&payload["tool_name"], &payload["tool_input"], &payload["cwd"]),
            (&json!(tool), &input, &json!("/w"))
        );
    }
    assert_eq!(ours("UserPromptSubmit", made_up("UserPromptSubmit", None, Value::Null)).unwrap()["prompt"], "hi");
}
