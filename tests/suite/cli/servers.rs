//! `mcp add` with pasted JSON, `mcp list` and `mcp remove`.

use std::fs::File;

use serde_json::json;
use tackroom_tests::{assert_same_files, read, write};

use crate::shell::{Ran, Shell};

const README: &str = r#"{"mcpServers": {
    "db": {"command": "db-server", "args": ["--port", "1"], "env": {"DB_KEY": "${env:DB_KEY}"}, "cwd": "/srv/db"},
    "Team Wiki": {"url": "https://wiki.example/mcp"}}}"#;

#[test]
fn pasted_json_is_taken_as_an_argument_a_file_or_standard_input() {
    let shell = Shell::with(&["cursor"]);
    let file = shell.project().join("servers.json");
    write(&file, format!("\u{feff}{}", README.replace('\n', "\r\n")));
    let before = shell.files();

    for args in [&[README][..], &["servers.json"], &["-"], &[]] {
        let added =
            Ran::of(shell.tackroom(&[&["mcp", "add"], args].concat()).stdin(File::open(&file).unwrap())).exits(0);
        assert!(!added.stderr.contains("warning"), "{}", added.stderr);
        let config = read(shell.home().join(".cursor/mcp.json"));
        assert!(
            ["${env:DB_KEY}", "/srv/db", "Team-Wiki", "wiki.example"].iter().all(|text| config.contains(text)),
            "{config}"
        );

        shell.ok(&["mcp", "remove", "db"]);
        shell.ok(&["mcp", "remove", "Team-Wiki"]);
        assert_same_files(&before, &shell.files(), "added and removed");
    }
}

#[test]
fn bad_input_adds_nothing() {
    let shell = Shell::with(&["cursor"]);
    let before = shell.files();
    shell.run(&["mcp", "add", r#"{"mcpServers": {"a": {"command": "a"}, "b": {}}}"#]).exits(2).says("`b` is no server");
    shell.run(&["mcp", "add", r#"{"mcpServers": "#]).exits(2).says("line 1");
    shell.run(&["mcp", "add", r#"{"command": "a"}"#]).exits(2).says("mcp add NAME JSON");
    shell.run(&["mcp", "add", "other", README]).exits(2).says("Team Wiki, db");
    shell.run(&["mcp", "add", "db"]).exits(2).says("no server was given");
    shell.run(&["mcp", "add", "db", "--transport", "sse", "--", "db-server"]).exits(2).says("takes an address");
    assert_same_files(&before, &shell.files(), "refusals");
}

#[test]
fn the_list_has_every_server_and_only_an_added_one_is_removed() {
    let shell = Shell::with(&["claude"]);
    shell.ok(&["mcp", "list"]).says("No server");
    shell.ok(&["install", "./field-notes"]);
    shell.ok(&["mcp", "add", "wiki", "https://wiki.example/events", "--transport", "sse"]);
    assert!(
        shell
            .files()
            .iter()
            .any(|(path, bytes)| path.contains(".claude") && String::from_utf8_lossy(bytes).contains(r#""sse""#))
    );

    let listed = shell.ok(&["mcp", "list", "--json"]).json();
    let servers = listed["servers"].as_array().unwrap();
    assert!(
        servers.contains(&json!({ "name": "wiki", "plugin": null, "harnesses": { "claude": "active" } })),
        "{listed}"
    );
    shell.ok(&["mcp", "list"]).says("notes-local (of field-notes): active in claude");

    shell.run(&["mcp", "remove", "notes-local"]).exits(2).says("--skip mcp/notes-local");
    shell.run(&["mcp", "remove", "field-notes"]).exits(1).says("no server");
    shell.run(&["mcp", "remove", "wikki"]).exits(1).says("did you mean `wiki`?");
}

#[test]
fn a_literal_token_draws_a_warning_that_does_not_repeat_it() {
    let shell = Shell::with(&["cursor"]);
    let cases: [(&[&str], &str); 4] = [
        (&["-e", "API_KEY=canary", "--", "s"], "'API_KEY=${API_KEY}'"),
        (&["https://h.example", "-H", "Authorization: Bearer canary"], "'Authorization: Bearer ${DB_TOKEN}'"),
        (&["https://h.example?apiKey=canary"], "'apiKey=${DB_TOKEN}'"),
        (&["--", "s", "--access-token", "canary"], "'${DB_TOKEN}'"),
    ];
    for (args, form) in cases {
        let ran = shell.ok(&[&["mcp", "add", "db"], args].concat()).says(form);
        assert!(!ran.stderr.contains("canary"), "{}", ran.stderr);
    }
    assert_eq!(
        shell.ok(&["mcp", "add", "db", "-e", "KEY_FILE=/k", "-e", "TOKEN", "--", "s", "--port", "1"]).stderr,
        ""
    );
}
