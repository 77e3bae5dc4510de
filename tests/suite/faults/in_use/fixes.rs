//! Each fix that is a tackroom command works as it is printed, and leads to a state in which the check passes.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};
use tackroom_tests::write;

use super::user::{User, append, edit_json, replace, said};
use crate::setup::{At, draft};

/// A name, and what happens to an install of `demo` in Codex and Droid.
type Mishap = (&'static str, fn(&User));

const MISHAPS: &[Mishap] = &[
    ("a piece is gone", |user| fs::remove_file(user.path(".codex/agents/checker.toml")).unwrap()),
    ("a file is edited", |user| append(user.path(".factory/commands/greet.md"), "Mine.\n")),
    ("an entry is edited", |user| replace(user.path(".codex/config.toml"), "db-server", "my-server")),
    ("a harness is emptied", |user| fs::remove_dir_all(user.path(".factory")).unwrap()),
    ("a harness appears", |user| user.machine().add("cursor").unwrap()),
    ("the source changes", |user| append(source_of(user).join("instructions.md"), "More.\n")),
    ("our copy is edited", |user| append(user.setup.store().join("plugins/demo/h.sh"), "# Mine.\n")),
    ("our copy is gone", |user| fs::remove_dir_all(user.setup.store().join("plugins/demo")).unwrap()),
    ("the runner's file is empty", |user| write(user.setup.store().join("run/demo.json"), "")),
    ("an install is interrupted", |user| set_phase(user, "installing")),
    ("an uninstall is interrupted", |user| set_phase(user, "uninstalling")),
    ("the user's server is in the way", |user| {
        user.ok(&["uninstall", "demo"]);
        write(user.path(".factory/mcp.json"), "{\"mcpServers\": {\"db\": {\"command\": \"mine\"}}}");
        user.ok(&["install", source_of(user).to_str().unwrap()]);
    }),
    ("an edit outlives the uninstall", |user| {
        append(user.path(".factory/commands/greet.md"), "Mine.\n");
        user.ok(&["uninstall", "demo"]);
    }),
    ("a piece is switched off", |user| drop(user.setup.tackroom.disable("demo", &["greet"]).unwrap())),
];

/// In a project it lies inside, so that the record can name it.
fn source_of(user: &User) -> std::path::PathBuf {
    user.path("sources/demo")
}

fn set_phase(user: &User, phase: &str) {
    edit_json(user.setup.record_path("demo"), |record| record["journal"] = json!({ "phase": phase }));
}

/// The commands in backticks that the fixes of a report hold.
fn commands_in(report: &Value, found: &mut BTreeSet<String>) {
    match report {
        Value::Array(items) => items.iter().for_each(|item| commands_in(item, found)),
        Value::Object(members) => {
            let quoted = members.get("fix").and_then(Value::as_str).unwrap_or_default().split('`').skip(1).step_by(2);
            found.extend(quoted.filter(|text| text.starts_with("tackroom ")).map(str::to_owned));
            members.values().for_each(|member| commands_in(member, found));
        }
        _ => {}
    }
}

fn after(at: At, mishap: fn(&User)) -> User {
    let user = User::at(at, &["codex", "droid"]);
    let folder = source_of(&user);
    user.ok(&["install", &user.source(folder.to_str().unwrap(), draft("demo", 1))]);
    mishap(&user);
    user
}

fn try_each_fix(at: At) {
    for (name, mishap) in MISHAPS {
        let mut commands = BTreeSet::new();
        let mut user = Some(after(at, *mishap));
        for verb in ["status", "doctor"] {
            commands_in(&user.as_ref().unwrap().json(&[verb]), &mut commands);
        }
        assert!(!commands.is_empty(), "{name}: no fix is a command");

        for command in commands {
            let user = user.take().unwrap_or_else(|| after(at, *mishap));
            let words: Vec<_> = command.split(' ').skip(1).collect();
            let output = user.type_in(&words);
            assert!(output.status.success(), "{name}: `{command}` failed:\n{}", said(&output));

            let check = user.run(&["status", "--check"]);
            assert!(check.status.success(), "{name}: `{command}` did not mend it:\n{}", said(&check));
            let mut left = BTreeSet::new();
            commands_in(&user.json(&["status"]), &mut left);
            assert!(left.is_empty(), "{name}: after `{command}` the status still asks for {left:?}");
        }
    }
}

#[test]
fn each_printed_command_mends_the_users_set_up() {
    try_each_fix(At::User);
}

#[test]
fn each_printed_command_mends_a_project() {
    try_each_fix(At::Project);
}
