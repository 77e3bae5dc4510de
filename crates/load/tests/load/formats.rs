use serde_json::{Value, json};
use tackroom_core::{
    ErrorKind,
    plugin::{Part, Plugin, Template, Transport},
};
use tackroom_load::{Settings, choice::pieces, limits, load, read, review::review, server_list, template};

use crate::{FILLER, Files, MANIFEST, assert_one_problem, assert_says, names, process, settings, tree, try_plugin};

const GEMINI: &str = "gemini-extension.json";
const CODEX: &str = ".codex-plugin/plugin.json";
const CURSOR: &str = ".cursor-plugin/plugin.json";
const HOOKS: &str = "hooks/hooks.json";

/// Loads a tree, and checks that it loads the same from its own files, and as a Windows editor saves it.
#[track_caller]
fn plugin(files: Files<'_>) -> Plugin {
    let plugin = crate::plugin(files);
    assert_eq!(format!("{:?}", load(plugin.files.clone(), &settings()).unwrap()), format!("{plugin:?}"));

    let texts: Vec<String> = files.iter().map(|(_, text)| format!("\u{feff}{}", text.replace('\n', "\r\n"))).collect();
    let saved: Vec<_> = files.iter().zip(&texts).map(|((path, _), text)| (*path, text.as_str())).collect();
    let without_files = |plugin: &Plugin| format!("{:?}", Plugin { files: Default::default(), ..plugin.clone() });
    assert_eq!(without_files(&crate::plugin(&saved)), without_files(&plugin));
    plugin
}

fn written(plugin: &Plugin, file: Option<&String>) -> String {
    String::from_utf8(read(&plugin.files[file.unwrap()]).unwrap().into_owned()).unwrap()
}

fn headers(plugin: &Plugin, index: usize) -> Vec<(&str, &Template)> {
    let Transport::Http(endpoint) = &plugin.servers[index].transport else { panic!("{:?}", plugin.servers) };
    endpoint.headers.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

#[test]
fn a_gemini_extension_gives_servers_options_and_context() {
    let manifest = json!({
        "name": "kit", "version": "1.2.0", "contextFileName": "NOTES.md", "excludeTools": ["run_shell_command(rm)"],
        "settings": [{ "name": "Key", "envVar": "KIT_KEY", "sensitive": true }],
        "mcpServers": {
            "local": { "command": "node", "args": ["${extensionPath}${/}s.js", "$MODE"], "cwd": "${extensionPath}",
                "trust": true, "includeTools": ["a"] },
            "far": { "httpUrl": "https://h.example/mcp", "headers": { "X-Key": "$KIT_KEY" } },
        },
    });
    let files = [(GEMINI, &*manifest.to_string()), ("NOTES.md", "Be brief.\n@./more.md\n"), ("more.md", "And kind.")];
    let plugin = plugin(&files);
    assert_eq!((&*plugin.name, plugin.version.as_deref()), ("kit", Some("1.2.0")));
    assert_eq!(plugin.instructions.as_deref(), Some("Be brief.\nAnd kind.\n"));
    assert_eq!(headers(&plugin, 0), [("X-Key", &template("${KIT_KEY}"))]);

    let local = process(&plugin.servers[1]);
    assert_eq!(local.args, [template("${CLAUDE_PLUGIN_ROOT}/s.js"), template("${MODE}")]);
    assert_eq!((&local.cwd, &local.env["KIT_KEY"]), (&Some(Template(vec![Part::Root])), &template("${KIT_KEY}")));
    assert_eq!(Value::from(plugin.foreign.keys[0].keys.clone()), json!({ "includeTools": ["a"] }));
    assert_eq!(plugin.permissions[0].rule, "Bash(rm *)");
    assert!(plugin.foreign.settings[0].keys.contains_key("excludeTools"));

    let options = [("KIT_KEY".to_owned(), "MY_KEY".to_owned())].into();
    let set = load(tree(&files), &Settings { options, ..settings() }).unwrap();
    assert_eq!(process(&set.servers[1]).env["KIT_KEY"], template("${MY_KEY}"));
}

#[test]
#[cfg(feature = "toml")]
fn a_gemini_command_keeps_its_placeholders_and_its_text_stays_text() {
    let command = "description = 'Review'\nprompt = '''\nOf {{args}}: !{git log --format={a}} @{a.md}\n\
        Pay $5! Never !`ls`. See ~/.gemini/extensions/kit/t.md'''";
    let files = [(GEMINI, r#"{"name": "kit"}"#), ("commands/git/review.toml", command), ("commands/bad.toml", "x = 1")];
    let plugin = plugin(&files);
    assert_eq!(names(&plugin.commands), ["git:review"]);
    assert_eq!(
        written(&plugin, plugin.commands[0].file.as_ref()),
        "---\ndescription: Review\n---\nOf $ARGUMENTS: !`git log --format={a}` @a.md\n\
         Pay \\$5! Never ! `ls`. See ${CLAUDE_PLUGIN_ROOT}/t.md"
    );
    assert_eq!(plugin.manifest["commands"]["git:review"]["source"], "./tackroom-converted/commands/git/review.md");
    assert_one_problem(&plugin, true, "no `prompt`");

    let prefixed = crate::plugin(&[files[0], ("commands/kit/go.toml", "prompt = 'Go.'")]);
    assert!(prefixed.manifest["commands"]["go"].is_object() && names(&prefixed.commands) == ["kit:go"]);

    let both = [files[0], files[1], FILLER];
    let skipped = load(tree(&both), &Settings { skip: ["git:review".to_owned()].into(), ..settings() }).unwrap();
    assert_eq!(names(&skipped.commands), ["filler"]);
}

#[test]
fn a_subagent_keeps_its_limit_on_tools_in_every_format() {
    let cases = [
        (GEMINI, "agents/a.md", "tools: [read_file, grep_search]\nmodel: gemini-pro", json!(["Read", "Grep"])),
        (
            CURSOR,
            "agents/a.md",
            "readonly: true\nmodel: fast",
            json!(["Read", "Grep", "Glob", "WebFetch", "WebSearch"]),
        ),
        (
            "plugin.json",
            "agents/a.agent.md",
            "name: The A\ntools: ['read', 'db/query']\nmodel: x",
            json!(["Read", "db/query"]),
        ),
    ];
    for (manifest, file, front, tools) in cases {
        let plugin = plugin(&[(manifest, r#"{"name": "kit"}"#), (file, &format!("---\n{front}\n---\nLook."))]);
        assert_eq!(Value::from(plugin.subagents[0].front.clone()), json!({ "name": "a", "tools": tools }));
        assert_eq!(plugin.manifest["agents"], json!(["./tackroom-converted/subagents/a.md"]));
        assert!(written(&plugin, plugin.subagents[0].file.as_ref()).contains("- Read\n"));
        assert!(plugin.foreign.keys[0].keys.contains_key("model"));
    }
}

#[test]
fn hooks_in_another_protocol_are_for_that_agent_alone() {
    let flat = json!({ "version": 1, "hooks": { "stop": [{ "command": "./hooks/h.sh now" }] } });
    let grouped = json!({ "hooks": { "SessionStart": [{ "hooks": [{ "command": "${extensionPath}/hooks/h.sh" }] }] } });
    let bash = json!({ "version": 1, "hooks": { "preToolUse": [{ "bash": "${PLUGIN_ROOT}/hooks/h.sh" }] } });
    for (manifest, hooks, harness) in
        [(CURSOR, flat, "cursor"), (GEMINI, grouped, "gemini"), ("plugin.json", bash, "copilot-cli")]
    {
        let plugin = plugin(&[(manifest, r#"{"name": "kit"}"#), (HOOKS, &hooks.to_string()), ("hooks/h.sh", "")]);
        let [hook] = plugin.foreign.hooks.as_slice() else { panic!("{plugin:?}") };
        assert_eq!((hook.harness, plugin.hooks.len(), plugin.problems.len()), (harness, 0, 0));
        assert!(plugin.files["hooks/h.sh"].executable);

        let [program] = review(&plugin).programs.try_into().unwrap();
        assert!(program.contains("${CLAUDE_PLUGIN_ROOT}/hooks/h.sh"), "{program}");
    }
}

#[test]
fn a_codex_plugin_keeps_working_folder_token_and_hooks() {
    let servers = json!({ "mcpServers": {
        "far": { "url": "https://h.example/mcp", "bearer_token_env_var": "KIT_TOKEN", "tool_timeout_sec": 9 },
        "near": { "command": "node", "args": ["./s.mjs"], "cwd": ".", "env_vars": ["HOME"] },
    }});
    let plugin = plugin(&[
        (CODEX, r#"{"name": "kit", "skills": "./skills/", "mcpServers": "./.mcp.json", "interface": {}}"#),
        (".mcp.json", &servers.to_string()),
        ("hooks.json", r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./s.mjs"}]}]}}"#),
        ("s.mjs", ""),
        ("skills/a/SKILL.md", ""),
    ]);
    assert_eq!(headers(&plugin, 0), [("Authorization", &template("Bearer ${KIT_TOKEN}"))]);
    let near = process(&plugin.servers[1]);
    assert_eq!((&near.cwd, &near.env["HOME"]), (&Some(Template(vec![Part::Root])), &template("${HOME}")));
    assert_eq!(plugin.hooks[0].handler["command"], "\"${CLAUDE_PLUGIN_ROOT}/s.mjs\"");
    assert_eq!((names(&plugin.skills), plugin.problems.len()), (vec!["a"], 0));
    assert_eq!(Value::from(plugin.manifest), json!({ "name": "kit" }));
}

#[test]
fn a_codex_plugin_of_hosted_apps_is_refused_with_that_reason() {
    let error = try_plugin(&[(CODEX, r#"{"name": "mail", "apps": "./.app.json"}"#), (".app.json", "{}")]).unwrap_err();
    assert_says(&error, "connectors that OpenAI hosts");
}

#[test]
fn a_cursor_plugin_takes_patterns_and_variables() {
    let manifest = json!({
        "name": "kit", "commands": "prompts/*.md", "skills": ["lib/*"],
        "variables": { "properties": { "API_TOKEN": {}, "REGION": { "default": "eu" } } },
    });
    let servers = r#"{"mcpServers": {"s": {"url": "https://h.example", "headers": {"A": "${API_TOKEN}", "B": "${REGION}", "C": "${env:C}"}}}}"#;
    let plugin = plugin(&[
        (CURSOR, &manifest.to_string()),
        ("mcp.json", servers),
        ("prompts/go.md", "Go."),
        ("prompts/old/no.md", ""),
        ("lib/a/SKILL.md", ""),
        ("rules/style.mdc", "---\nglobs: src/*.ts\n---\nBe neat."),
    ]);
    assert_eq!(plugin.rules[0].paths, ["src/*.ts"]);
    assert_eq!((names(&plugin.commands), names(&plugin.skills)), (vec!["go"], vec!["a"]));
    assert_eq!(
        headers(&plugin, 0),
        [("A", &template("${API_TOKEN}")), ("B", &template("eu")), ("C", &template("${C}"))]
    );
    assert_eq!(plugin.problems, []);
}

#[test]
fn a_copilot_plugin_has_its_own_places() {
    let plugin = plugin(&[
        (".github/plugin/plugin.json", r#"{"name": "kit", "agents": "team/"}"#),
        (".github/mcp.json", r#"{"mcpServers": {"s": {"type": "local", "command": "s", "tools": ["*"]}}}"#),
        ("team/lead.agent.md", "Lead."),
    ]);
    assert_eq!(Vec::from_iter(pieces(&plugin)), ["mcp/s", "subagents/lead"]);
    assert!(plugin.problems.is_empty() && plugin.foreign.keys.is_empty());
}

#[test]
fn a_tree_with_several_manifests_gives_each_piece_once() {
    let plugin = plugin(&[
        (MANIFEST, r#"{"name": "kit"}"#),
        (CODEX, r#"{"name": "kit-codex", "skills": "./skills/"}"#),
        (CURSOR, r#"{"name": "kit-cursor", "hooks": "./hooks/cursor.json"}"#),
        (GEMINI, r#"{"name": "kit-gemini", "mcpServers": {"db": {"command": "b"}, "more": {"command": "c"}}}"#),
        (".mcp.json", r#"{"db": {"command": "a"}}"#),
        (HOOKS, r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a"}]}]}}"#),
        ("hooks/cursor.json", r#"{"version": 1, "hooks": {"stop": [{"command": "a"}]}}"#),
        ("GEMINI.md", "For Gemini."),
        ("agents/a.md", ""),
        ("commands/c.md", ""),
        ("skills/s/SKILL.md", ""),
    ]);
    let expected =
        ["commands/c", "hooks/Stop", "instructions/instructions", "mcp/db", "mcp/more", "skills/s", "subagents/a"];
    assert_eq!((&*plugin.name, Vec::from_iter(pieces(&plugin))), ("kit", expected.map(String::from).into()));
    assert_eq!((plugin.hooks.len(), &process(&plugin.servers[0]).command), (1, &template("a")));
    assert_eq!((&plugin.instructions, plugin.foreign.instructions.as_ref().unwrap().harness), (&None, "gemini"));
    assert_one_problem(&plugin, false, "hooks for Cursor are left out");
}

#[test]
fn a_broken_manifest_is_an_error_unless_another_describes_the_tree() {
    for manifest in [GEMINI, CODEX, CURSOR, ".github/plugin/plugin.json"] {
        let error = try_plugin(&[FILLER, (manifest, "{\n\"name\": }")]).unwrap_err();
        assert_eq!(error.path(), Some(manifest.as_ref()));
        assert_one_problem(
            &crate::plugin(&[FILLER, (manifest, "{"), (MANIFEST, r#"{"name": "a"}"#)]),
            true,
            "not valid JSON",
        );
    }
    assert_one_problem(&plugin(&[FILLER, (CURSOR, r#"{"name": "a", "skills": "../*"}"#)]), true, "no pattern inside");
}

#[test]
fn the_limit_on_pieces_holds_in_other_formats() {
    let hooks = json!({ "hooks": { "stop": vec![json!({ "command": "a" }); limits::PIECES + 1] } });
    let error = try_plugin(&[(CURSOR, r#"{"name": "a"}"#), (HOOKS, &hooks.to_string())]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn an_entry_that_is_not_strict_and_lists_nothing_leaves_the_manifest_in_charge() {
    let files = tree(&[(MANIFEST, r#"{"name": "a", "mcpServers": {"db": {"command": "db"}}}"#)]);
    let entry = json!({ "name": "a", "strict": false }).as_object().cloned();
    let plugin = load(files, &Settings { entry, ..settings() }).unwrap();
    assert_eq!((plugin.servers.len(), plugin.problems.len()), (1, 0));
}

#[test]
fn a_pasted_list_of_servers_is_read_in_every_usual_shape() {
    let local = json!({ "command": "npx", "args": ["db"] });
    for text in [
        r#"{"mcpServers": {"db": {"command": "npx", "args": ["db"]}}}"#,
        "\u{feff}\"db\": {\"command\": \"npx\", \"args\": [\"db\"]},\r\n",
        r#"{"mcp": {"servers": {"db": {"command": ["npx", "db"]}}}}"#,
    ] {
        assert_eq!(server_list::parse(text).unwrap(), [("db".to_owned(), local.clone())], "{text}");
    }
    let lone = server_list::parse(r#"{"serverUrl": "https://h.example/sse"}"#).unwrap();
    assert_eq!(lone, [(String::new(), json!({ "type": "sse", "url": "https://h.example/sse" }))]);

    assert_says(&server_list::parse(r#"{"mcpServers": {"db": {"args": []}}}"#).unwrap_err(), "`db` is no server");
    assert_says(&server_list::parse("{").unwrap_err(), "not valid JSON");
}
