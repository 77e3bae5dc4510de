use serde_json::{Value, json};
use tackroom_core::{
    ErrorKind,
    plugin::{Plugin, Template},
};
use tackroom_load::{Settings, load};

use crate::{
    FILLER, Files, MANIFEST, MARKETPLACE, Random, assert_one_problem, assert_says, names, plugin, process, settings,
    tree, try_plugin,
};

const HOOKS: &str = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a"}]}]}}"#;
const PARTS: Files<'_> = &[
    FILLER,
    ("agents/default.md", ""),
    ("skills/a/SKILL.md", ""),
    ("skills/b/SKILL.md", ""),
    ("more/x.md", "---\nmodel: opus\n---\nbody"),
    ("more/c/SKILL.md", ""),
    ("hooks/hooks.json", HOOKS),
    (".mcp.json", r#"{"db": {"command": "file"}}"#),
];

fn with(manifest: Option<Value>, entry: Option<Value>) -> Plugin {
    let mut files = tree(PARTS);
    files.extend(manifest.iter().flat_map(|manifest| tree(&[(MANIFEST, &manifest.to_string())])));
    let settings = Settings { entry: entry.and_then(|entry| entry.as_object().cloned()), ..settings() };
    let mut plugin = load(files, &settings).unwrap();
    // Few manifests here point at every skill. The tests of layouts cover that warning.
    plugin.problems.retain(|problem| !problem.message.starts_with("passed over"));
    plugin
}

#[test]
fn a_name_must_be_safe_in_a_path_and_in_a_shell() {
    let named = |name: &str| try_plugin(&[FILLER, (MANIFEST, &json!({ "name": name }).to_string())]);
    assert_eq!(named("F_x.y").unwrap().name, "F_x.y");
    for name in ["", "../x", "a b", "-a", ".a", "a.", "a..b", "CON", "com1.x", "a\x1b", "$(a)", "é/x", &"a".repeat(65)]
    {
        let error = named(name).unwrap_err();
        assert_says(&error, "not a safe name");
        assert!(!error.to_string().contains('\x1b'));
    }
}

#[test]
fn a_folder_name_is_tidied() {
    let named = |name: &str| load(tree(&[FILLER]), &Settings { fallback_name: name.into(), ..settings() });
    assert_eq!(named("My Plugin (2)").unwrap().name, "My-Plugin-2");
    assert_says(&named("…").unwrap_err(), "has no name");
}

#[test]
fn a_broken_manifest_is_an_error_with_its_line() {
    let error = try_plugin(&[FILLER, (MANIFEST, "{\n\"name\": }")]).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Plugin, Some(MANIFEST.as_ref())));
    assert_says(&error, "line 2");
}

#[test]
fn an_empty_plugin_says_why() {
    assert_says(&try_plugin(&[("README.md", "")]).unwrap_err(), "nothing to install");
    assert_says(&try_plugin(&[(MARKETPLACE, "{}")]).unwrap_err(), "is a marketplace");
    assert_says(&try_plugin(&[(".mcp.json", "{")]).unwrap_err(), ".mcp.json:1: the file is not valid JSON");
}

#[test]
fn native_parts_are_something_to_install() {
    let manifest = (MANIFEST, r#"{"name": "a", "lspServers": {}}"#);
    let plugin = plugin(&[manifest, (".lsp.json", "{}"), ("bin/x", ""), ("settings.json", r#"{"agent": "a"}"#)]);
    assert_eq!(plugin.native_parts, [".lsp.json", "bin/", "lspServers", "settings.json"]);
}

#[test]
fn commands_and_agents_replace_the_default_and_the_rest_add() {
    let manifest = json!({
        "name": "a", "author": "me", "version": 2, "commands": "./more/x.md", "agents": ["./more/x.md"],
        "skills": ["./more/", "./skills/a"], "userConfig": {},
        "hooks": ["./hooks/hooks.json", { "Setup": [{ "hooks": [{ "type": "command", "command": "b" }] }] }],
        "mcpServers": ["./.mcp.json", { "db": { "command": "inline" } }],
    });
    let plugin = with(Some(manifest), None);
    assert_eq!((names(&plugin.commands), names(&plugin.subagents)), (vec!["x"], vec!["x"]));
    assert_eq!(names(&plugin.skills), ["a", "b", "c"]);
    assert_eq!(plugin.hooks.iter().map(|hook| &*hook.event).collect::<Vec<_>>(), ["Stop", "Setup"]);
    assert_eq!(plugin.servers.iter().map(|db| &process(db).command).collect::<Vec<_>>(), [&Template::text("inline")]);
    assert_eq!(plugin.problems, []);
    let handed_on = json!({
        "name": "a", "author": { "name": "me" }, "version": "2", "commands": ["./more/x.md"],
        "agents": ["./more/x.md"], "skills": ["./more", "./skills/a"],
    });
    assert_eq!(Value::from(plugin.manifest), handed_on);
}

#[test]
fn the_manifest_can_describe_commands() {
    let commands = json!({
        "file": { "source": "./more/x.md", "allowedTools": ["Read"] },
        "inline": { "content": "Hi", "argumentHint": "<x>" },
    });
    let plugin = with(Some(json!({ "name": "a", "commands": commands })), None);
    let loaded: Vec<_> = plugin.commands.iter().map(|one| json!([one.name, one.file, one.front, one.body])).collect();
    let file = json!(["file", "more/x.md", { "model": "opus", "allowed-tools": ["Read"] }, "body"]);
    assert_eq!(loaded, [file, json!(["inline", null, { "argument-hint": "<x>" }, "Hi"])]);
    assert_eq!(plugin.manifest["commands"], commands);
}

#[test]
fn a_bad_path_is_reported_and_not_handed_on() {
    let cases = [
        ("commands", json!("./../x.md"), true, "leads out", Some(json!([]))),
        ("skills", json!(["/etc"]), true, "leads out", None),
        ("hooks", json!("C:\\hooks.json"), true, "leads out", None),
        ("agents", json!("./gone.md"), true, "missing", Some(json!([]))),
        ("mcpServers", json!("./more"), true, "is a folder", None),
        ("mcpServers", json!("./x.mcpb"), true, "bundle", None),
        ("hooks", json!({ "hooks": {} }), true, "never run", None),
        ("commands", json!({ "x": {} }), true, "either `source` or `content`", Some(json!([]))),
        ("commands", json!("more/x.md"), false, "does not start with `./`", Some(json!(["./more/x.md"]))),
        ("agents", json!(["./agents"]), false, "only files", Some(json!(["./agents/default.md"]))),
        ("keywords", json!("a"), false, "wrong type", None),
    ];
    for (key, value, fault, cause, handed_on) in cases {
        let plugin = with(Some(json!({ "name": "a", key: value })), None);
        assert_one_problem(&plugin, fault, cause);
        assert_eq!(plugin.manifest.get(key), handed_on.as_ref(), "{cause}");
    }
}

#[test]
fn a_strict_entry_adds_to_the_manifest() {
    let entry = json!({ "name": "b", "version": "9", "description": "d", "commands": "./more/x.md", "tags": [] });
    let plugin = with(Some(json!({ "name": "a", "version": "1" })), Some(entry));
    assert_eq!(names(&plugin.commands), ["filler", "x"]);
    let expected =
        json!({ "name": "a", "version": "1", "description": "d", "commands": ["./commands", "./more/x.md"] });
    assert_eq!(Value::from(plugin.manifest), expected);
}

#[test]
fn a_loose_entry_is_the_manifest() {
    let entry = json!({ "name": "b", "strict": false, "skills": ["./skills/b"] });
    let plugin = with(Some(json!({ "name": "a", "commands": "./more/x.md" })), Some(entry));
    assert_eq!(
        (plugin.name.as_str(), names(&plugin.commands), names(&plugin.skills)),
        ("b", vec!["filler"], vec!["b"])
    );
    assert_one_problem(&plugin, false, "`commands` is ignored");
}

#[test]
fn no_shape_of_manifest_is_handed_on_with_a_path_that_leaves_the_tree() {
    fn shape(random: &mut Random, depth: usize) -> Value {
        let words = ["source", "content", "hooks", "type", "command", "args", "default", "./more", "./", "../x", ""];
        let word = |random: &mut Random| words[random.below(words.len())].to_owned();
        match random.below(if depth < 4 { 6 } else { 3 }) {
            0 => [json!(null), json!(1), json!(true), json!("./more/x.md")][random.below(4)].clone(),
            1 | 2 => word(random).into(),
            3 => (0..random.below(3)).map(|_| shape(random, depth + 1)).collect(),
            _ => (0..random.below(3)).map(|_| (word(random), shape(random, depth + 1))).collect(),
        }
    }
    let mut random = Random(3);
    for _ in 0..2000 {
        let mut manifest = json!({ "name": "a" });
        for key in ["commands", "agents", "skills", "hooks", "mcpServers", "userConfig", "author", "repository"] {
            manifest[key] = shape(&mut random, 0);
        }
        let plugin = with(Some(manifest), None);
        let paths = ["commands", "agents", "skills"].map(|key| plugin.manifest.get(key).and_then(Value::as_array));
        assert!(paths.into_iter().flatten().flatten().all(|path| !path.as_str().unwrap().contains("..")));
    }
}
