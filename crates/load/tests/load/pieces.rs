use serde_json::{Value, json};
use tackroom_core::{
    ErrorKind, Surface,
    plugin::{Part, Template, Transport},
};
use tackroom_load::{limits, template};

use crate::{FILLER, MANIFEST, assert_one_problem, names, plugin, process, text, try_plugin};

#[test]
fn references_are_parsed_once() {
    let var = |name: &str, default: Option<&str>| Part::Var { name: name.into(), default: default.map(Into::into) };
    let cases = [
        ("${CLAUDE_PLUGIN_ROOT}/a${PLUGIN_ROOT}", vec![Part::Root, text("/a"), Part::Root]),
        ("${CLAUDE_PLUGIN_ROOT:-.}${PLUGIN_DATA}${CLAUDE_PLUGIN_DATA}", vec![Part::Root, Part::Data, Part::Data]),
        ("${CLAUDE_PROJECT_DIR} ${TACKROOM_PROGRAM}", vec![Part::Project, text(" "), Part::Program]),
        ("${A}${B:-}${C:-x:-y}", vec![var("A", None), var("B", Some("")), var("C", Some("x:-y"))]),
        ("$A ${} ${1} ${a b} ${open", vec![text("$A ${} ${1} ${a b} ${open")]),
        ("", vec![text("")]),
    ];
    for (written, parts) in cases {
        assert_eq!(template(written), Template(parts));
    }
}

#[test]
fn servers_load_with_or_without_the_wrapper() {
    let servers = r#"{"db": {"command": "x", "args": ["${CLAUDE_PLUGIN_ROOT}/a"], "env": {"K": "v"}},
        "h": {"type": "streamable-http", "url": "u", "oauth": {"clientId": "c"}},
        "s": {"type": "sse", "url": "u"}, "w": {"type": "ws", "url": "u"}}"#;
    for file in [servers.to_owned(), format!("\u{feff}{{\"mcpServers\": {servers}}}")] {
        let plugin = plugin(&[(".mcp.json", &file)]);
        let [db, h, s, w] = plugin.servers.as_slice() else { panic!("{plugin:?}") };
        assert_eq!(process(db).args, [Template(vec![Part::Root, text("/a")])]);
        assert_eq!((&process(db).env["K"], &process(db).cwd), (&Template::text("v"), &None));
        let transports = (&h.transport, &s.transport, &w.transport);
        assert!(matches!(transports, (Transport::Http(_), Transport::Sse(_), Transport::Ws(_))));
        assert_eq!(Value::from(h.extras.clone()), json!({ "oauth": { "clientId": "c" } }));
        assert_eq!(plugin.problems, []);
    }
}

#[test]
fn a_broken_server_is_skipped_alone() {
    let sound = r#"{"command": "x"}"#;
    let cases = [
        ("z", "3", "not an object"),
        ("z", "{}", "`command` is missing"),
        ("z", r#"{"url": "u"}"#, "no `type`"),
        ("z", r#"{"type": "pigeon"}"#, "`type` is unknown"),
        ("z", r#"{"command": "x", "args": [1]}"#, "`args` is not a list of strings"),
        ("z", r#"{"command": "x", "env": {"PORT": 1}}"#, "`PORT` in `env` is not a string"),
        ("z", r#"{"command": "x", "env": {"A=B": ""}}"#, "not a valid name"),
        ("z", r#"{"command": "${user_config.k}"}"#, "not declared"),
        ("../x", sound, "slash"),
        ("con", sound, "reserved"),
        ("a\\u001b[2J", sound, "`a\\u{1b}[2J` has a control character"),
        ("db", sound, "differs only in case"),
    ];
    for (name, entry, cause) in cases {
        let plugin = plugin(&[(".mcp.json", &format!("{{\"DB\": {sound},\n\"{name}\": {entry}}}"))]);
        assert_eq!(plugin.servers.iter().map(|server| &*server.name).collect::<Vec<_>>(), ["DB"]);
        assert_one_problem(&plugin, true, cause);
        assert_eq!((plugin.problems[0].line, plugin.problems[0].surface), (Some(2), Some(Surface::Mcp)), "{cause}");
    }
}

#[test]
fn a_working_folder_is_ignored_with_a_warning() {
    let plugin = plugin(&[(".mcp.json", r#"{"db": {"command": "x", "cwd": "/"}}"#)]);
    assert_eq!(process(&plugin.servers[0]).cwd, None);
    assert!(plugin.servers[0].extras.is_empty());
    assert_one_problem(&plugin, false, "`cwd` is ignored");
}

#[test]
fn hooks_keep_every_event_handler_type_and_key() {
    let first = json!({ "type": "command", "command": "a", "if": "Bash(make:*)", "timeout": 0.5 });
    let second = json!({ "type": "prompt", "prompt": "b" });
    let file = json!({ "description": "d", "modules": ["./m.ts"], "hooks": {
        "Future": [{ "matcher": "Edit|Write", "hooks": [first, second] }],
    }});
    let plugin = plugin(&[("hooks/hooks.json", &file.to_string())]);
    let hooks: Vec<_> = plugin.hooks.iter().map(|hook| json!([hook.event, hook.matcher, hook.handler])).collect();
    assert_eq!(hooks, [json!(["Future", "Edit|Write", first]), json!(["Future", "Edit|Write", second])]);
    assert_eq!(Value::from(plugin.hook_extras), json!({ "modules": ["./m.ts"] }));
    assert_eq!(plugin.native_parts, ["modules"]);
}

#[test]
fn a_broken_hook_is_skipped_alone() {
    let cases = [
        (r#""Bad": {}"#, "not a list"),
        (r#""../x": []"#, "not the name of an event"),
        (r#""Bad": [{"command": "x"}]"#, "no `hooks` list"),
        (r#""Bad": [{"matcher": 1, "hooks": []}]"#, "`matcher`"),
        (r#""Bad": [{"hooks": ["x"]}]"#, "not an object"),
        (r#""Bad": [{"hooks": [{"command": "x"}]}]"#, "`type` is missing"),
        (r#""Bad": [{"hooks": [{"type": "command", "command": ["x"]}]}]"#, "`command` is missing"),
        (r#""Bad": [{"hooks": [{"type": "command", "command": "x", "timeout": "9"}]}]"#, "`timeout`"),
    ];
    for (event, cause) in cases {
        let file = format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{{"type": "agent"}}]}}],{}{event}}}}}"#, '\n');
        let plugin = plugin(&[("hooks/hooks.json", &file)]);
        assert_eq!(plugin.hooks.len(), 1);
        assert_one_problem(&plugin, true, cause);
        assert_eq!(plugin.problems[0].line, Some(2), "{cause}");
    }
}

#[test]
fn a_broken_file_costs_only_its_own_pieces() {
    let cases = [
        (".mcp.json", "{\n,}", "not valid JSON", Some(2)),
        (".mcp.json", "[]", "not a JSON object", Some(1)),
        ("hooks/hooks.json", r#"{"Stop": []}"#, "no `hooks` object", Some(1)),
        ("agents/a.md", "-\0-\0-\0", "UTF-16", Some(1)),
        ("agents/a.md", "---\nname: ../x\n---\n", "slash", Some(1)),
        ("agents/a.md", "---\ntools: {read: true}\n---\n", "not a list of tools", Some(1)),
        ("skills/.hidden/SKILL.md", "x", "starts with a dot", Some(1)),
        ("tackroom.json", r#"{"instructions": "../x.md"}"#, "leads out", Some(1)),
        ("tackroom.json", r#"{"statusLine": "x"}"#, "no `command`", Some(1)),
        ("../outside.md", "x", "left out", None),
        ("commands/NUL.md", "x", "reserved", None),
        ("commands/filler.md/x", "x", "taken by another file", None),
    ];
    for (path, content, cause, line) in cases {
        let plugin = plugin(&[FILLER, (path, content)]);
        assert_eq!((names(&plugin.commands), plugin.subagents.len() + plugin.skills.len()), (vec!["filler"], 0));
        assert_one_problem(&plugin, true, cause);
        assert_eq!((plugin.problems[0].file.as_str(), plugin.problems[0].line), (path, line));
    }
}

#[test]
fn a_command_is_named_by_file_a_subagent_by_name_and_a_skill_by_folder() {
    let named = "---\nname: other\n---\n";
    let plugin = plugin(&[
        ("commands/db/reset.md", named),
        ("commands/notes.toml", ""),
        ("commands/._junk.md", "\0"),
        ("agents/a.md", named),
        ("agents/docs/NOTES.md", "no front matter"),
        ("skills/one/SKILL.md", named),
        ("skills/one/deeper/SKILL.md", named),
        ("SKILL.md", named),
    ]);
    assert_eq!(names(&plugin.commands), ["db:reset"]);
    assert_eq!(names(&plugin.subagents), ["other", "docs:NOTES"]);
    assert_eq!(names(&plugin.skills), ["one"]);
    assert_one_problem(&plugin, false, "passed over: SKILL.md");
}

#[test]
fn a_root_skill_is_the_one_skill() {
    assert_eq!(names(&plugin(&[("SKILL.md", "---\nname: solo\n---\n")]).skills), ["solo"]);
    assert_eq!(names(&plugin(&[("SKILL.md", "text")]).skills), ["demo"]);
}

#[test]
fn the_second_subagent_of_a_name_is_skipped() {
    let plugin = plugin(&[("agents/a.md", "---\nname: x\n---\n"), ("agents/b.md", "---\nname: X\n---\n")]);
    assert_eq!(names(&plugin.subagents), ["x"]);
    assert_one_problem(&plugin, true, "differs only in case");
}

#[test]
fn well_known_keys_have_one_type() {
    let cases = [
        ("tools: Read, Grep Glob", json!({ "tools": ["Read", "Grep", "Glob"] })),
        ("allowed-tools: Bash(git add, x:*), Read", json!({ "allowed-tools": ["Bash(git add, x:*)", "Read"] })),
        ("allowed-tools: [Bash(a, b), 'Read']", json!({ "allowed-tools": ["Bash(a, b)", "Read"] })),
        ("disallowedTools:\n  - Write", json!({ "disallowedTools": ["Write"] })),
        ("tools:\n  - Bash(npm run: *)", json!({ "tools": ["Bash(npm run: *)"] })),
        ("tools: []\nmodel:", json!({ "tools": [] })),
        ("argument-hint: [file]\nname: 7", json!({ "argument-hint": "[file]", "name": "7" })),
        ("description: >\n  folded", json!({ "description": "folded" })),
        ("description:\n  Use when: x", json!({ "description": "Use when: x" })),
    ];
    for (yaml, front) in cases {
        let plugin = plugin(&[("commands/a.md", &format!("---\n{yaml}\n---\n"))]);
        assert_eq!(Value::from(plugin.commands[0].front.clone()), front);
    }
}

#[test]
fn only_files_that_are_started_directly_become_executable() {
    let command = r#"A=1 "$CLAUDE_PLUGIN_ROOT"/a && exec "${CLAUDE_PLUGIN_ROOT:-.}/b c" ${CLAUDE_PLUGIN_ROOT}/data"#;
    let hooks = json!({ "hooks": { "Stop": [{ "hooks": [
        { "type": "command", "command": command },
        { "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/d e", "args": [] },
    ]}]}});
    let (hooks, servers) = (hooks.to_string(), r#"{"db": {"command": "${CLAUDE_PLUGIN_ROOT}/./f"}}"#);
    let mut files = vec![("hooks/hooks.json", hooks.as_str()), (".mcp.json", servers)];
    files.extend(["a", "b c", "d e", "f", "data"].map(|path| (path, "")));
    let plugin = plugin(&files);
    let marked: Vec<_> = plugin.files.iter().filter(|(_, file)| file.executable).map(|(path, _)| path).collect();
    assert_eq!(marked, ["a", "b c", "d e", "f"]);
}

#[test]
fn past_a_limit_the_plugin_is_refused() {
    let big = " ".repeat(limits::TEXT_BYTES as usize + 1);
    let many = json!({ "hooks": { "Stop": [{ "hooks": vec![0; limits::PIECES + 1] }] } }).to_string();
    let deep = "a/".repeat(limits::DEPTH + 1) + "x";
    let long_option = json!({ "name": "a", "userConfig": { "k": { "default": "x".repeat(1 << 20) } } }).to_string();
    let references = "${user_config.k}".repeat(100_000);
    let cases: [crate::Files<'_>; 4] = [
        &[("commands/a.md", &big)],
        &[("hooks/hooks.json", &many)],
        &[(&deep, "")],
        &[(MANIFEST, &long_option), ("commands/z.md", &references)],
    ];
    for files in cases {
        assert_eq!(try_plugin(files).map(drop).unwrap_err().kind(), ErrorKind::Limit);
    }
}
