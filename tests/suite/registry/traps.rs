//! Ways in which a well-meant write would harm the user's own setup.

use serde_json::json;
use tackroom::{Outcome, Platform, Plugin, State, Surface, registry::PathScope};
use tackroom_tests::{assert_same_files, piece, read, sample};

use crate::world::{SCOPES, World, each_row, harness, sample_piece, scope_named};

#[test]
fn a_file_that_the_tool_itself_would_reject_is_refused_untouched() {
    let table = r#"
        amp | ~/.config/amp/settings.json | BOM{}
        augment | ~/.augment/settings.json | {"mcpServers": {"theirs": {"command": "x", "args": "y"}}}
        claude | ~/.claude/settings.json | { /* mine */ }
        claude | ~/.claude/settings.json | {"model": 5}
        cline | ~/.cline/data/settings/cline_mcp_settings.json | {"mcpServers": {"a": {"type": "http", "url": "u"}}}
        codex | ~/.codex/config.toml | mcp_servers.theirs = { url = "u", env = { A = "b" } }
        codex | ~/.codex/hooks.json | {"version": 1, "hooks": {}}
        codex | ~/.codex/hooks.json | {"hooks": {"Stop": [{"hooks": [{"type": "http", "url": "u"}]}]}}
        crush | ~/.config/crush/crush.json | {"options": {},}
        cursor | ~/.cursor/mcp.json | {"mcpServers": {"theirs": {"type": "streamable-http", "url": "u"}}}
        cursor | ~/.cursor/hooks.json | {"version": 1, "hooks": {"PreToolUse": [{"command": "x"}]}}
        droid | ~/.factory/mcp.json | {"mcpServers": {},}
        droid | ~/.factory/hooks.json | {"Stop": [{"hooks": [{"type": "prompt", "prompt": "x"}]}]}
        freebuff | ~/.agents/mcp.json | {"mcpServers": {"theirs": {"command": "x", "cwd": "/"}}}
        kimi | ~/.kimi-code/config.toml | hooks = [{ event = "Stop", command = "x", name = "mine" }]
        kimi | ~/.kimi-code/mcp.json | BOM{}
        mastracode | ~/.mastracode/hooks.json | { /* mine */ }
        omp | ~/.omp/agent/mcp.json | { /* mine */ }
        openclaw | ~/.openclaw/openclaw.json | {mcpServers: {}}
        opencode | ~/.config/opencode/opencode.json | {"mcp": {"theirs": {"type": "stdio", "command": "x"}}}
        pi | ~/.pi/agent/mcp.json | { /* mine */ }
        qwen-code | ~/.qwen/settings.json | {"ui": {},}
    "#;
    each_row(table, |[id, file, text]| {
        let (world, text) = (World::on(Platform::Linux, &[id], PathScope::User), text.replace("BOM", "\u{feff}"));
        world.put(file, &text);
        let report = world.tackroom().install(&sample()).unwrap();
        assert_eq!(harness(&report, id).outcome, Outcome::Failed, "{report}");
        assert_eq!(read(world.path(file)), text);
    });
}

#[test]
fn what_the_tool_tolerates_is_kept() {
    let table = r#"
        amp | ~/.config/amp/settings.json | { /* mine */ "a": 1, }
        augment | ~/.augment/settings.json | { /* mine */ "a": 1, }
        claude | ~/.claude/settings.json | BOM{"mine": 1}
        codex | ~/.codex/config.toml | BOM# mine
        copilot-cli | ~/.copilot/settings.json | BOM{ /* mine */ "a": 1, }
        cursor | ~/.cursor/mcp.json | { /* mine */ "a": 1, }
        devin | ~/.config/devin/config.json | { /* mine */ }
        droid | ~/.factory/mcp.json | { /* mine */ }
        jetbrains-copilot | ~/.config/github-copilot/intellij/mcp.json | { "servers": { /* mine */ } }
        openclaw | ~/.openclaw/openclaw.json | BOM{ /* mine */ mcp: {servers: {a: {command: 'x'},},}, }
        opencode | ~/.config/opencode/opencode.json | BOM{ /* mine */ "a": 1, }
        qwen-code | ~/.qwen/settings.json | BOM{ /* mine */ }
        zed | ~/.config/zed/settings.json | { /* mine */ "a": 1, }
    "#;
    each_row(table, |[id, file, text]| {
        let (world, text) = (World::on(Platform::Linux, &[id], PathScope::User), text.replace("BOM", "\u{feff}"));
        world.put(file, &text);
        world.install();
        let installed = read(world.path(file));
        assert!(installed.contains("mine") && installed.contains("field-notes"), "{installed}");
        world.uninstall();
        assert_eq!(read(world.path(file)), text);
    });
}

#[test]
fn kilo_gets_no_user_config_before_its_first_start() {
    let world = World::new(&["kilo"], PathScope::User);
    world.install();
    let files = world.machine.files();
    let configs: Vec<_> = files.keys().filter(|name| name.ends_with(".json") || name.ends_with(".jsonc")).collect();
    assert_eq!(configs, ["home/.kilo/kilo.json"]);

    world.put("~/.config/kilo/.bash-permission-migrated", "");
    assert!(!world.status().has_drift(), "its first start moves nothing");
}

#[test]
fn no_project_file_that_kilo_reads_refers_to_a_variable() {
    let world = World::new(&["kilo", "opencode"], PathScope::Project);
    world.put("opencode.json", "{}");
    let report = world.install();
    assert_eq!(piece(&report, "kilo", Surface::Mcp, "notes-remote").state, State::Unsupported);
    assert!(!read(world.path(".kilo/kilo.json")).contains("{env:"));
    assert_eq!(read(world.path("opencode.json")), "{}");
}

#[test]
fn a_droid_hook_joins_the_file_that_already_holds_its_event() {
    let world = World::new(&["droid"], PathScope::User);
    let theirs = json!({ "hooks": [{ "type": "command", "command": "their-guard" }] });
    world.put("~/.factory/settings.json", &json!({ "hooks": { "PreToolUse": [theirs] } }).to_string());
    let first = world.machine.files();
    world.install();

    let groups = world.value(&world.path("~/.factory/settings.json"))["hooks"]["PreToolUse"].take();
    assert_eq!((&groups[0], groups.as_array().unwrap().len()), (&theirs, 2));
    let events = world.value(&world.path("~/.factory/hooks.json"));
    assert_eq!(events.as_object().unwrap().keys().collect::<Vec<_>>(), ["SessionStart"]);
    world.uninstall();
    assert_same_files(&first, &world.machine.files(), "after uninstall");
}

#[test]
fn text_that_a_tool_would_run_or_expand_is_left_to_the_runner() {
    // harness | a server's argument | the value of one of its variables
    let table = "
        crush      | plain      | $(date)
        crush      | $(date)    | plain
        pi         | plain      | !date
        omp        | plain      | !date
        freebuff   | plain      | $HOME/x
        gemini     | $HOME      | plain
        mastracode | plain      | $HOME
        opencode   | {file:x}   | plain
        opencode   | {env:HOME} | plain
    ";
    each_row(table, |[id, argument, value]| {
        let world = World::new(&[id], PathScope::User);
        let plugin = Plugin::builder("odd").stdio_server("odd", "serve", &[argument], &[("VALUE", value)]);
        let report = world.install_plugin(&plugin.try_into().unwrap());
        let server = piece(&report, id, Surface::Mcp, "odd");
        match &server.path {
            Some(path) => assert!(read(path).contains("tackroom-runner"), "{}", read(path)),
            None => assert!(server.state == State::Unsupported && server.detail.is_some(), "{server:?}"),
        }
    });
}

#[cfg(unix)]
#[test]
fn the_words_of_a_server_survive_the_shell_that_augment_joins_them_for() {
    let world = World::new(&["augment"], PathScope::User);
    let plugin = Plugin::builder("odd").stdio_server("odd", "printf", &["[%s]", "two words", "a;b", "it's"], &[]);
    world.install_plugin(&plugin.try_into().unwrap());
    let entry = world.value(&world.path("~/.augment/settings.json"))["mcpServers"]["odd"].take();
    let words = [&entry["command"]].into_iter().chain(entry["args"].as_array().unwrap());
    let line = words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ");
    let output = world.machine.command("/bin/sh").args(["-c", &line]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "[two words][a;b][it's]", "{line}");
}

#[test]
fn no_script_lands_where_freebuff_would_import_it() {
    for scope in SCOPES {
        let world = World::with_all(scope);
        let plugin = Plugin::builder("scripted")
            .hook("PreToolUse", "Bash", "node ${CLAUDE_PLUGIN_ROOT}/lib/guard.js")
            .file("lib/guard.js", "")
            .skill("tidy", "---\ndescription: Tidies\n---\nRun tidy.js.\n")
            .file("skills/tidy/tidy.js", "");
        world.install_plugin(&plugin.try_into().unwrap());
        let files = world.machine.files();
        let below = files.keys().filter_map(|name| Some(name.split_once("/.agents/")?.1));
        let scripts: Vec<_> = below.filter(|name| name.ends_with(".js") || name.ends_with(".ts")).collect();
        assert!(!scripts.is_empty());
        assert!(scripts.iter().all(|name| name.split('/').any(|folder| folder == "skills")), "{scripts:?}");
    }
}

#[test]
fn a_server_is_not_written_where_the_tool_would_merge_it_into_a_broken_one() {
    // harness | our scope | a file at the other scope | its server, which has our server's name
    let table = r#"
        codex | project | ~/.codex/config.toml | mcp_servers.notes-local = { url = "https://a.example" }
        codex | user | .codex/config.toml | mcp_servers.notes-local = { url = "https://a.example" }
        crush | project | ~/.config/crush/crush.json | {"mcp": {"notes-local": {"type": "stdio", "command": "x", "args": ["y"]}}}
    "#;
    each_row(table, |[id, scope, file, text]| {
        let world = World::new(&[id], scope_named(scope));
        world.put(file, text);
        let report = world.install();
        assert_eq!(sample_piece(&report, id, "mcp").state, State::Conflict, "{report}");
        let ours = piece(&report, id, Surface::Mcp, "notes-remote").path.as_ref().unwrap();
        assert!(!read(ours).contains("notes-local"));
    });
}

#[test]
fn a_cursor_subagent_has_front_matter_that_can_be_split_by_line() {
    let world = World::new(&["cursor"], PathScope::User);
    let markdown = "---\ndescription: |\n  Reviews a diff.\n  Use it before a merge.\n---\nYou review.\n";
    world.install_plugin(&Plugin::builder("odd").subagent("reviewer", markdown).try_into().unwrap());
    let written = read(world.path("~/.cursor/agents/reviewer.md"));
    assert!(written.lines().any(|line| line == "description: Reviews a diff. Use it before a merge."), "{written}");
}
