//! Finding a project's plugin, and what is remembered between events.

use std::{fs, time::SystemTime};

use serde_json::json;

use crate::machine::{Machine, hook, plugin, text};

cases![
    a_project_is_found_from_below_or_from_what_the_harness_says,
    a_user_entry_never_runs_a_projects_files,
    the_first_firing_of_a_session_carries_its_start,
    a_repeated_stop_is_marked_where_the_harness_does_not,
];

fn a_project_is_found_from_below_or_from_what_the_harness_says() {
    let mut machine = Machine::new(&plugin(&[hook("SessionStart", "echo $CLAUDE_PLUGIN_ROOT", json!({}))]), true);
    let found = json!({ "context": machine.root() });
    machine.cwd = machine.work.join("sub");
    assert_eq!(machine.fire("rich", "SessionStart", json!({})).json(), found);
    assert_eq!(fs::read_to_string(machine.folder.data(".gitignore")).unwrap(), "*\n");

    machine.cwd = machine.home.clone();
    assert_ne!(machine.fire("rich", "SessionStart", json!({})).json(), found);
    assert_eq!(machine.fire("rich", "SessionStart", json!({ "roots": [machine.work] })).json(), found);
    machine.vars.push(("CLAUDE_PROJECT_DIR", text(&machine.work)));
    assert_eq!(machine.fire("rich", "SessionStart", json!({})).json(), found);
}

fn a_user_entry_never_runs_a_projects_files() {
    let mut machine = Machine::new(&plugin(&[hook("SessionStart", "echo ran", json!({}))]), true);
    machine.project = false;
    machine.vars.push(("TACKROOM_HOME", text(&machine.folder.0)));
    crate::machine::assert_only_notice(&machine.fire("rich", "SessionStart", json!({})).json(), "own/run/demo.json");
}

fn the_first_firing_of_a_session_carries_its_start() {
    let start = r#"grep -q '"hook_event_name":"SessionStart".*"source":"startup"' && echo start"#;
    let machine =
        Machine::with(&[hook("UserPromptSubmit", "echo prompt", json!({})), hook("SessionStart", start, json!({}))]);
    let sessions = machine.folder.sessions();
    let (old, stranger) = (sessions.join("a".repeat(64)), sessions.join("notes"));
    fs::create_dir_all(&sessions).unwrap();
    for file in [&old, &stranger] {
        fs::File::create(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let context = |payload| machine.fire("poor", "UserPromptSubmit", payload).json()["context"].clone();
    assert_eq!(context(json!({ "session_id": "one", "later": true })), json!(null));
    assert_eq!(context(json!({ "session_id": "one" })), "start\n\nprompt");
    assert_eq!(context(json!({ "session_id": "../../two" })), "start\n\nprompt");
    assert_eq!(context(json!({ "session_id": "one" })), "prompt");
    assert!(!old.exists() && stranger.exists());
    assert_eq!(fs::read_dir(sessions).unwrap().count(), 3);
}

fn a_repeated_stop_is_marked_where_the_harness_does_not() {
    let machine = Machine::with(&[hook("Stop", r#"grep -q '"stop_hook_active":true' || exit 2"#, json!({}))]);
    let keeps_going = |payload| machine.fire("rich", "Stop", payload).json()["decision"] == "Block";
    assert_eq!([(); 4].map(|()| keeps_going(json!({ "session_id": "one" }))), [true, false, true, false]);
    assert_eq!([(); 2].map(|()| keeps_going(json!({ "stop_hook_active": false }))), [true, true]);
}
