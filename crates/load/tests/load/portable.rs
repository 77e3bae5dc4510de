use serde_json::{Value, json};
use tackroom_core::plugin::{Part, Plugin, Template, Transport};

use crate::{FILLER, MANIFEST, assert_one_problem, assert_says, names, plugin, process, text, try_plugin};

const PLUGIN_SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
const SKILL: (&str, &str) = ("skills/a/SKILL.md", "---\nname: a\ndescription: d\n---\n");

fn manifest() -> String {
    json!({ "$schema": PLUGIN_SCHEMA, "name": "portable", "version": "1" }).to_string()
}

fn server_file(servers: Value) -> String {
    json!({ "$schema": "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json", "mcpServers": servers }).to_string()
}

fn with_server(entry: Value) -> Plugin {
    plugin(&[("plugin.json", &manifest()), SKILL, ("mcp.json", &server_file(json!({ "db": entry })))])
}

#[test]
fn only_the_two_variables_of_the_format_expand() {
    let args = ["${PLUGIN_DATA}/${HOME}${CLAUDE_PLUGIN_ROOT}"];
    let plugin = with_server(json!({ "type": "stdio", "command": "./bin/db", "args": args }));
    let db = process(&plugin.servers[0]);
    assert_eq!(db.command, Template(vec![Part::Root, text("/bin/db")]));
    assert_eq!(db.args, [Template(vec![Part::Data, text("/${HOME}${CLAUDE_PLUGIN_ROOT}")])]);
    assert_eq!(db.cwd, Some(Template(vec![Part::Root])));
    assert_eq!((&db.env["PLUGIN_ROOT"].0[..], &db.env["PLUGIN_DATA"].0[..]), (&[Part::Root][..], &[Part::Data][..]));
    assert_eq!(Value::from(plugin.manifest), json!({ "name": "portable", "version": "1" }));

    let plugin = with_server(json!({ "type": "stdio", "command": "db", "cwd": "${PLUGIN_DATA}/a/../b" }));
    assert_eq!(process(&plugin.servers[0]).cwd, Some(Template(vec![Part::Data, text("/b")])));

    let plugin = with_server(json!({ "type": "sse", "url": "http://[::1]:1/", "headers": { "A": "${PLUGIN_ROOT}" } }));
    let Transport::Sse(endpoint) = &plugin.servers[0].transport else { panic!("{plugin:?}") };
    assert_eq!(endpoint.headers["A"], Template::text("${PLUGIN_ROOT}"));
}

#[test]
fn a_server_that_breaks_the_format_is_skipped_alone() {
    let cases = [
        (json!({ "command": "x" }), "`type`"),
        (json!({ "type": "stdio", "command": "x y" }), "not one program"),
        (json!({ "type": "stdio", "command": "./../x" }), "not one program"),
        (json!({ "type": "stdio", "command": "x", "cwd": "${PLUGIN_ROOT}/.." }), "`cwd`"),
        (json!({ "type": "stdio", "command": "x", "cwd": "../x" }), "`cwd`"),
        (json!({ "type": "stdio", "command": "x", "env": { "PLUGIN_ROOT": "" } }), "sets PLUGIN_ROOT"),
        (json!({ "type": "stdio", "command": "x", "timeout": 1 }), "no `timeout`"),
        (json!({ "type": "sse", "url": "http://localhost.example/" }), "`url`"),
        (json!({ "type": "sse", "url": "https://me@h.example/" }), "`url`"),
        (json!({ "type": "sse", "url": "https://h.example/", "headers": { "A": "", "a": "" } }), "twice"),
    ];
    for (entry, cause) in cases {
        let plugin = with_server(entry);
        assert_eq!((plugin.servers.len(), plugin.skills.len()), (0, 1));
        assert_one_problem(&plugin, true, cause);
    }
}

#[test]
fn a_skill_must_follow_the_agent_skills_rules() {
    for (front, cause) in [("name: other\ndescription: d", "`name`"), ("name: b", "`description`")] {
        let skill = format!("---\n{front}\n---\n");
        let plugin = plugin(&[("plugin.json", &manifest()), SKILL, ("skills/b/SKILL.md", &skill)]);
        assert_eq!(names(&plugin.skills), ["a"]);
        assert_one_problem(&plugin, true, cause);
    }
}

#[test]
fn a_bad_manifest_rejects_the_plugin_unless_there_is_another() {
    let cases = [
        (json!({ "$schema": PLUGIN_SCHEMA.replace("1.0.0", "9.0.0"), "name": "a" }), "`$schema`"),
        (json!({ "$schema": PLUGIN_SCHEMA, "name": "A--b" }), "`name`"),
        (json!({ "$schema": PLUGIN_SCHEMA }), "`name`"),
        (json!({ "$schema": PLUGIN_SCHEMA, "name": "a", "author": "me" }), "`author`"),
    ];
    for (manifest, cause) in cases {
        let manifest = ("plugin.json", &*manifest.to_string());
        assert_says(&try_plugin(&[manifest, SKILL]).unwrap_err(), cause);
        assert_one_problem(&plugin(&[manifest, SKILL, (MANIFEST, r#"{"name": "a"}"#)]), true, cause);
    }
}

#[test]
fn files_of_other_vendors_are_left_alone() {
    let plugin = plugin(&[FILLER, ("plugin.json", r#"{"name": "theirs"}"#), ("mcp.json", "{")]);
    assert_eq!((plugin.name.as_str(), plugin.problems), ("demo", vec![]));
}

#[test]
fn a_tree_in_both_formats_gives_each_piece_once() {
    let entry = json!({ "type": "stdio", "command": "portable" });
    let plugin = plugin(&[
        ("plugin.json", &manifest()),
        ("mcp.json", &server_file(json!({ "db": entry, "extra": entry }))),
        (MANIFEST, r#"{"name": "both"}"#),
        (".mcp.json", r#"{"db": {"command": "own"}}"#),
        SKILL,
        FILLER,
    ]);
    let commands: Vec<_> = plugin.servers.iter().map(|server| process(server).command.clone()).collect();
    assert_eq!(commands, [Template::text("own"), Template::text("portable")]);
    assert_eq!((plugin.name.as_str(), plugin.version.as_deref()), ("both", Some("1")));
    assert_eq!((plugin.skills.len(), plugin.commands.len(), plugin.problems), (1, 1, vec![]));
}
