//! `tackroom import`. Every secret here is made up.

use std::{collections::BTreeMap, fs, path::Path};

use serde_json::{Value, json};
use tackroom_tests::{assert_same_files, read, write};

use crate::shell::{Shell, harness, pieces, replace};

const MARK: &str = "PLANTED";

/// A year of use: one piece of each kind, and what must stay behind.
fn claude_user(others: &[&str]) -> Shell {
    let shell = Shell::with(&[&["claude"], others].concat());
    let put = |path: &str, text: &str| write(shell.home().join(path), text);

    put(".claude.json", &json!({ "mcpServers": { "db": { "command": "db-server", "args": ["--fast"] } } }).to_string());
    let hook = json!({ "type": "command", "command": "python3 ~/.claude/hooks/guard.py" });
    let settings = json!({
        "model": "opus",
        "permissions": { "allow": ["Bash(ls *)"], "deny": ["Bash(git push --force *)"] },
        "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [hook] }] },
        "statusLine": { "type": "command", "command": "sh $HOME/.claude/line.sh" },
    });
    put(".claude/settings.json", &format!("{settings:#}"));
    put(".claude/hooks/guard.py", "import helper\n");
    put(".claude/hooks/helper.py", "pass\n");
    put(".claude/line.sh", "echo line\n");
    put(".claude/CLAUDE.md", "Be brief.\n");
    put(".claude/rules/api.md", "---\npaths: [\"src/**\"]\n---\nName each handler.\n");
    put(".claude/commands/ship.md", "---\ndescription: Ship it\n---\nShip $ARGUMENTS.\n");
    put(".claude/agents/critic.md", "---\nname: critic\ndescription: Finds faults\n---\nFind faults.\n");
    put(".claude/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nTidy up.\n");
    shell
}

fn files_of(shell: &Shell, part: &str) -> BTreeMap<String, Vec<u8>> {
    shell.files().into_iter().filter(|(path, _)| path.contains(part)).collect()
}

fn names(plugin: &Value, id: &str) -> Vec<String> {
    pieces(plugin, id).iter().map(|line| line.rsplit_once(' ').unwrap().0.to_owned()).collect()
}

/// Every file below `folder` that holds `text`.
fn holding(folder: &Path, text: &str) -> Vec<std::path::PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("bin") {
            found.extend(holding(&path, text));
        } else if path.is_file() && String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(text) {
            found.push(path);
        }
    }
    found.sort();
    found
}

#[test]
fn every_kind_of_piece_is_carried_and_the_source_is_left_alone() {
    let shell = claude_user(&["droid"]);
    let first = shell.files();
    let source = files_of(&shell, ".claude");

    let report = shell.ok(&["import", "claude", "--json"]).json();
    let expected = [
        "mcp db",
        "hooks PreToolUse",
        "commands ship",
        "subagents critic",
        "skills tidy",
        "instructions from-claude",
        "status-line from-claude",
        "permissions Bash(git push --force *)",
        "rules api",
    ];
    assert_eq!(names(&report["plugins"][0], "droid"), expected);
    assert!(shell.own().join("plugins/from-claude/files/hooks/helper.py").is_file());
    assert_same_files(&source, &files_of(&shell, ".claude"), "the source");

    let left = report["import"]["left_behind"].to_string();
    assert!(["allow rules (1)", "model settings (model)", "logins"].iter().all(|what| left.contains(what)), "{left}");

    assert_eq!(harness(&shell.report(&["import", "claude"]), "droid")["outcome"], "unchanged");
    shell.ok(&["status", "--check"]);
    shell.ok(&["uninstall", "from-claude"]);
    assert_same_files(&first, &shell.files(), "after uninstall");
}

#[test]
fn status_tells_of_a_change_in_the_source_and_update_carries_it() {
    let shell = claude_user(&["droid"]);
    shell.ok(&["import", "claude"]);
    let servers = shell.home().join(".factory/mcp.json");

    write(shell.home().join(".claude.json"), r#"{"mcpServers": {"wiki": {"command": "wiki-server"}}}"#);
    replace(shell.home().join(".claude/skills/tidy/SKILL.md"), "Tidy up", "Tidy well");
    shell.ok(&["status"]).says("tackroom update");

    shell.ok(&["update"]);
    assert!(read(&servers).contains("wiki-server") && !read(&servers).contains("db-server"));
    assert!(read(shell.home().join(".factory/skills/tidy/SKILL.md")).contains("Tidy well"));
    assert!(!shell.ok(&["status"]).stdout.contains("tackroom update"));
}

#[test]
fn a_broken_config_is_an_error_and_what_came_from_it_stays() {
    let shell = claude_user(&["droid"]);
    shell.ok(&["import", "claude"]);

    write(shell.home().join(".claude.json"), "{\n\"mcpServers\": {\n\"db\": oops oops");
    replace(shell.home().join(".claude/CLAUDE.md"), "brief", "thorough");
    shell.run(&["update"]).exits(1).says(".claude.json").says("line 3");

    assert!(read(shell.home().join(".factory/mcp.json")).contains("db-server"));
    assert!(read(shell.home().join(".factory/AGENTS.md")).contains("thorough"));
}

#[test]
fn an_agent_is_not_given_what_it_has_or_reads() {
    let shell = claude_user(&["codex", "opencode"]);
    let config = "[mcp_servers.database]\ncommand = \"db-server\"\nargs = [\"--fast\"]\n";
    write(shell.home().join(".codex/config.toml"), config);
    let plugin = shell.report(&["import", "claude"]);

    assert_eq!(read(shell.home().join(".codex/config.toml")), config);
    let in_opencode = names(&plugin, "opencode");
    assert!(in_opencode.contains(&"mcp db".to_owned()), "{in_opencode:?}");
    assert!(!in_opencode.iter().any(|name| name.starts_with("skills") || name.starts_with("instructions")));
    assert!(shell.home().join(".codex/skills/tidy/SKILL.md").is_file());
    assert!(!shell.home().join(".agents/skills/tidy").exists());
}

#[test]
fn nothing_reaches_the_source_through_a_shared_folder() {
    let shell = Shell::with(&["codex", "gemini", "opencode", "zed"]);
    write(shell.home().join(".codex/skills/tidy/SKILL.md"), "---\nname: tidy\ndescription: Tidies\n---\nTidy up.\n");
    let plugin = shell.report(&["import", "codex"]);

    assert!(!shell.home().join(".agents").exists());
    assert_eq!(pieces(&plugin, "gemini"), ["skills tidy active"]);
    assert_eq!(pieces(&plugin, "zed"), ["skills tidy unsupported"]);
}

#[test]
fn what_tackroom_installed_is_not_imported() {
    let shell = Shell::with(&["codex", "droid"]);
    write(shell.home().join(".codex/AGENTS.md"), "Be brief.\n");
    shell.ok(&["install", "./field-notes", "--harness", "codex"]);

    assert_eq!(names(&shell.report(&["import", "codex"]), "droid"), ["instructions from-codex"]);
    assert!(!read(shell.home().join(".factory/AGENTS.md")).contains("FIELD-NOTES"));
}

#[test]
fn a_folder_gets_a_plain_plugin_and_nothing_is_installed_or_overwritten() {
    let shell = claude_user(&["droid"]);
    shell.ok(&["import", "claude", "--to", "mine"]);
    assert!(!shell.own().exists());
    shell.ok(&["check", "mine"]);

    let folder = shell.project().join("mine");
    assert!(read(folder.join("hooks/hooks.json")).contains("python3 ${CLAUDE_PLUGIN_ROOT}/files/hooks/guard.py"));
    shell.ok(&["import", "claude", "--to", "mine"]);

    write(folder.join("instructions.md"), "Edited.");
    shell.run(&["import", "claude", "--to", "mine"]).exits(2).says("instructions.md");
    assert_eq!(read(folder.join("instructions.md")), "Edited.");
}

fn servers_with_secrets() -> Value {
    let script = "echo \"$API_KEY $PLAIN $1 $2\"";
    json!({ "mcpServers": {
        "local": {
            "command": "/bin/sh",
            "args": ["-c", script, "--token", "PLANTED-flag", "postgres://app:PLANTED-login@db.example/x"],
            "env": { "API_KEY": "PLANTED-env", "PLAIN": "sk-PLANTED-shape" },
        },
        "remote": {
            "type": "http",
            "url": "https://example.com/mcp?api_key=PLANTED-url",
            "headers": { "Authorization": "Bearer PLANTED-header", "X-Api-Key": "PLANTED-key" },
            "oauth": { "clientSecret": "PLANTED-oauth" },
        },
    }})
}

fn plant_secrets(shell: &Shell) {
    let put = |path: &str, text: &str| write(shell.home().join(path), text);
    let mut state = servers_with_secrets();
    state["primaryApiKey"] = json!("PLANTED-state");
    put(".claude.json", &state.to_string());
    put(".claude/.credentials.json", "PLANTED-credentials");
    put(".claude/history.jsonl", "PLANTED-history");
    put(".claude/projects/a/session.jsonl", "PLANTED-transcript");
    put(".claude/skills/tidy/.env", "A=PLANTED-dotenv");
    put(".claude/hooks/token.txt", "PLANTED-beside");
    write(shell.project().join(".mcp.json"), servers_with_secrets().to_string());

    let hook = |command: &str| json!([{ "hooks": [{ "type": "command", "command": command }] }]);
    let settings = json!({
        "env": { "ANTHROPIC_API_KEY": "PLANTED-settings" },
        "hooks": {
            "Stop": hook("curl -H 'Authorization: Bearer PLANTED-hook' example.com"),
            "SessionStart": hook("python3 ~/.claude/hooks/guard.py ~/.claude/.credentials.json ~/.claude/history.jsonl"),
        },
    });
    put(".claude/settings.json", &settings.to_string());
}

#[test]
fn no_secret_reaches_a_written_file_or_any_output() {
    let shell = claude_user(&tackroom_tests::all_ids());
    plant_secrets(&shell);
    let root = shell.home().with_file_name("");
    let planted = holding(&root, MARK);

    let commands: &[&[&str]] = &[
        &["import", "claude", "--dry-run"],
        &["import", "claude", "--to", "mine"],
        &["import", "claude"],
        &["import", "claude", "--project"],
        &["update", "--dry-run"],
        &["status"],
        &["doctor"],
    ];
    for args in commands.iter().flat_map(|args| [args.to_vec(), [args, &["--json"][..]].concat()]) {
        let ran = shell.run(&args);
        assert!(ran.code == 0 || args[0] == "doctor", "{args:?}\n{}{}", ran.stdout, ran.stderr);
        assert!(!ran.stdout.contains(MARK) && !ran.stderr.contains(MARK), "{args:?}\n{}{}", ran.stdout, ran.stderr);
    }

    let mut written = holding(&root, MARK);
    written.retain(|path| !planted.contains(path));
    assert_eq!(written.len(), 2, "one private file for each scope: {written:?}");
    for file in &written {
        assert!(file.starts_with(shell.own().join("private")), "{file:?}");
        assert_eq!(read(file).matches(MARK).count(), 8, "only the local server's four values, each twice");
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&file.metadata().unwrap().permissions()) & 0o077, 0);
    }
    shell.ok(&["import", "claude"]).says("REMOTE_TOKEN").says("REMOTE_API_KEY");

    shell.ok(&["uninstall", "from-claude"]);
    shell.ok(&["uninstall", "from-claude", "--project"]);
    fs::remove_dir_all(shell.project().join("mine")).unwrap();
    assert_eq!(holding(&root, MARK), planted);
}

#[cfg(unix)]
#[test]
fn a_local_server_gets_its_secrets_at_once_and_a_new_one_after_an_update() {
    let shell = claude_user(&["droid"]);
    plant_secrets(&shell);
    let start = || {
        let config: Value = read(shell.home().join(".factory/mcp.json")).parse().unwrap();
        let entry = &config["mcpServers"]["local"];
        let mut command = shell.command(entry["command"].as_str().unwrap());
        command.args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
        crate::shell::Ran::of(&mut command).exits(0).stdout
    };

    shell.ok(&["import", "claude"]);
    assert_eq!(start(), "PLANTED-env sk-PLANTED-shape PLANTED-flag postgres://app:PLANTED-login@db.example/x\n");

    replace(shell.home().join(".claude.json"), "PLANTED-env", "PLANTED-new");
    shell.ok(&["status"]).says("tackroom update");
    shell.ok(&["update"]);
    assert!(start().starts_with("PLANTED-new "));
}

#[cfg(unix)]
#[test]
fn a_marketplace_plugin_comes_from_the_cache_and_then_follows_upstream() {
    let shell = claude_user(&["droid"]);
    if !shell.borrow("git") {
        return;
    }
    let upstream = shell.project().join("market");
    write(
        upstream.join(".claude-plugin/marketplace.json"),
        r#"{"name": "mk", "plugins": [{"name": "demo", "source": "./demo"}]}"#,
    );
    write(upstream.join("demo/commands/hello.md"), "First version.");
    let commit = shell.commit(&upstream);

    let plugins = shell.home().join(".claude/plugins");
    let (clone, copy) = (plugins.join("marketplaces/mk"), plugins.join("cache/mk/demo/1"));
    tackroom_tests::copy_folder(&upstream.join(".claude-plugin"), &clone.join(".claude-plugin"));
    tackroom_tests::copy_folder(&upstream.join("demo"), &copy);
    let source = json!({ "source": "git", "url": format!("file://{}", upstream.display()) });
    write(
        plugins.join("known_marketplaces.json"),
        json!({ "mk": { "source": source, "installLocation": clone } }).to_string(),
    );
    let row = json!({ "scope": "user", "installPath": copy, "gitCommitSha": commit });
    write(plugins.join("installed_plugins.json"), json!({ "plugins": { "demo@mk": [row] } }).to_string());
    write(shell.home().join(".claude/settings.json"), r#"{"enabledPlugins": {"demo@mk": true, "old@mk": false}}"#);

    write(upstream.join("demo/commands/hello.md"), "Second version.");
    shell.commit(&upstream);
    let source_files = files_of(&shell, "home/.claude");
    shell.ok(&["import", "claude"]).says("the plugin old@mk");
    assert!(read(shell.home().join(".factory/commands/hello.md")).contains("First version."));

    shell.ok(&["update", "demo", "--yes"]);
    assert!(read(shell.home().join(".factory/commands/hello.md")).contains("Second version."));
    assert_same_files(&source_files, &files_of(&shell, "home/.claude"), "the source");
}

#[test]
fn with_no_plugin_installed_the_import_that_fits_is_suggested() {
    let shell = claude_user(&["droid"]);
    shell.ok(&["status"]).says("tackroom import claude");
    shell.run(&[]).says("tackroom import claude");

    shell.ok(&["import", "claude"]);
    assert!(!shell.ok(&["status"]).stdout.contains("tackroom import"));
    assert!(!Shell::with(&["claude", "droid"]).ok(&["status"]).stdout.contains("tackroom import"));
}

#[test]
fn the_removal_of_the_last_piece_is_carried_across() {
    let shell = Shell::with(&["claude", "droid"]);
    write(shell.home().join(".claude.json"), r#"{"mcpServers": {"db": {"command": "db-server"}}}"#);
    shell.ok(&["import", "claude"]);

    write(shell.home().join(".claude.json"), r#"{"mcpServers": {}}"#);
    shell.run(&["status", "--check"]).exits(1);
    shell.ok(&["update"]);
    assert!(!shell.home().join(".factory/mcp.json").exists());
}

#[test]
fn an_agent_that_reads_only_part_of_a_file_gets_the_rest() {
    let shell = claude_user(&["cursor", "opencode"]);
    write(shell.home().join(".claude/CLAUDE.md"), "\u{feff}Be brief.\r\n@more.md\r\n");
    write(shell.home().join(".claude/more.md"), "Be kind.\n");
    let plugin = shell.report(&["import", "claude"]);

    // Cursor runs the hooks in Claude Code's settings, and keeps none of the deny rules there.
    let in_cursor = names(&plugin, "cursor");
    assert!(in_cursor.contains(&"permissions Bash(git push --force *)".to_owned()), "{in_cursor:?}");
    assert!(read(shell.own().join("run/cursor/rules/from-claude.json")).contains("PreToolUse"));
    assert!(names(&plugin, "opencode").contains(&"rules more".to_owned()));
}

#[test]
fn a_manifest_can_name_a_harness_as_a_source() {
    let shell = claude_user(&["droid", "opencode"]);
    let source = files_of(&shell, "home/.claude");
    write(shell.home().join(".config/tackroom/tackroom.toml"), "[plugins.mine]\nsource = \"import:claude\"\n");

    assert!(!names(&shell.report(&["sync"]), "opencode").contains(&"skills tidy".to_owned()));
    assert_same_files(&source, &files_of(&shell, "home/.claude"), "the source");

    replace(shell.home().join(".claude/CLAUDE.md"), "brief", "thorough");
    shell.ok(&["sync"]);
    assert!(read(shell.home().join(".factory/AGENTS.md")).contains("thorough"));
    shell.ok(&["status", "--check"]);
}
