//! The flags, exit codes and JSON fields of the last release are all still there.
//!
//! The fixtures are what the released binary showed: `TACKROOM_RECORD=<its path> cargo test --test cli released`.

use std::{collections::BTreeSet, env, ffi::OsStr, path::Path};

use serde_json::Value;
use tackroom_tests::{read, write};

use crate::shell::{Ran, Shell, TACKROOM, replace};

/// Lists facts about a binary, one a line.
type Survey = fn(&OsStr) -> BTreeSet<String>;

fn assert_still_holds(name: &str, survey: Survey) {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/released").join(name);
    if let Some(released) = env::var_os("TACKROOM_RECORD") {
        write(&fixture, survey(&released).into_iter().map(|line| line + "\n").collect::<String>());
    }

    let (released, current) = (read(fixture), survey(TACKROOM.as_ref()));
    let lost: Vec<_> = released.lines().filter(|line| !current.contains(*line)).collect();
    assert!(
        released.lines().count() > 50 && lost.is_empty(),
        "released, and now gone or changed:\n{}",
        lost.join("\n")
    );
}

#[test]
fn the_released_flags_are_still_taken() {
    assert_still_holds("flags.txt", |program| {
        let shell = Shell::with(&[]);
        let commands = "install, update, uninstall, status, heal, doctor, mcp add, check, hook test, list, detect, \
                        info, paths, explore, demo, completions, ";
        let mut facts = BTreeSet::new();
        for command in commands.split(", ") {
            let help = Ran::of(shell.command(program).args(command.split_whitespace()).arg("--help")).exits(0).stdout;
            facts.extend(help.lines().flat_map(flags).map(|flag| format!("{command}: {flag}")));
        }
        facts
    });
}

/// The flags of a line of help such as `-e, --env <NAME=VALUE>  Set a variable`, and whether each takes a value.
fn flags(line: &str) -> Vec<String> {
    let spelling = line.trim().split("  ").next().unwrap();
    if !spelling.starts_with('-') {
        return Vec::new();
    }
    let value = if spelling.contains('<') { " VALUE" } else { "" };
    let names = spelling.split([' ', ',']).filter(|word| word.starts_with('-'));
    names.map(|name| format!("{}{value}", name.trim_end_matches('.'))).collect()
}

#[test]
fn the_released_exit_codes_and_json_fields_are_still_given() {
    assert_still_holds("answers.txt", |program| {
        let shell = Shell::with(&["claude", "codex", "cursor", "gemini"]);
        let mut facts = BTreeSet::new();
        let mut ask = |when: &str, line: &str| {
            let ran = Ran::of(shell.command(program).args(line.split(' ')));
            let mut answer = vec![format!("exit {}", ran.code)];
            if let Ok(json) = serde_json::from_str(&ran.stdout) {
                fields(&json, "", &mut answer);
            }
            // A harness has notes in `check` where it does not serve the scope, and all now serve the user's.
            if line.starts_with("check") {
                let in_project = Ran::of(shell.command(program).args(line.split(' ')).arg("--project"));
                fields(&in_project.stdout.parse().unwrap(), "", &mut answer);
            }
            facts.extend(answer.iter().map(|fact| format!("{when}: {line}: {fact}")));
        };

        for line in
            ["list", "detect", "info codex", "paths codex", "check ./field-notes", "install ./field-notes --dry-run"]
        {
            ask("at first", &format!("{line} --json"));
        }
        for line in
            ["nonsense", "install", "install ./absent", "install ./field-notes --harness nobody", "uninstall absent"]
        {
            ask("wrongly", line);
        }
        for line in ["install ./field-notes --json", "status --check --json", "doctor --json", "heal"] {
            ask("installed", line);
        }

        std::fs::remove_file(shell.home().join(".cursor/mcp.json")).unwrap();
        for line in ["status", "status --check --json", "heal --json", "status --check"] {
            ask("with a file lost", line);
        }

        replace(shell.plugin().join(".claude-plugin/plugin.json"), "0.1.0", "0.2.0");
        for line in ["status --json", "update --json", "uninstall field-notes --json"] {
            ask("with a new version", line);
        }

        write(shell.home().join(".cursor/mcp.json"), "{ broken");
        ask("with a broken config", "mcp add wiki https://wiki.example/mcp --json");
        write(shell.plugin().join("hooks/hooks.json"), "{ broken");
        ask("with a broken plugin", "check ./field-notes --json");
        facts
    });
}

/// Each field with its type, and the words of those fields on which a script branches.
fn fields(value: &Value, path: &str, found: &mut Vec<String>) {
    let is_a_word = [".state", ".outcome", ".action", ".surface", ".scope"].iter().any(|field| path.ends_with(field));
    match value {
        Value::Object(map) => map.iter().for_each(|(key, inner)| fields(inner, &format!("{path}.{key}"), found)),
        Value::Array(list) => list.iter().for_each(|inner| fields(inner, &format!("{path}[]"), found)),
        Value::String(word) if is_a_word => found.push(format!("{path} is {word:?}")),
        Value::String(_) => found.push(format!("{path} is a string")),
        Value::Number(_) => found.push(format!("{path} is a number")),
        Value::Bool(_) => found.push(format!("{path} is a boolean")),
        Value::Null => {}
    }
}
