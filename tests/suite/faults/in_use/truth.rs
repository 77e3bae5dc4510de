//! The report says what is so.

use std::{fs, os::unix::fs::MetadataExt, os::unix::process::CommandExt, process::Command};

use serde_json::{Value, json};
use tackroom::Plugin;
use tackroom_tests::{read, write};

use super::user::{User, append, piece, said};
use crate::{
    inactive::{codex_hook, fire},
    setup::{draft, install_program, link, markdown, set_mode},
};

#[test]
fn damage_to_a_file_of_ours_is_seen_and_mended() {
    let user = User::with(&["codex"]);
    user.ok(&["install", &user.source("demo", draft("demo", 1))]);

    let cases = [
        ("bin/tackroom", ""),
        ("bin/tackroom", "#!/bin/sh\n"),
        ("run/demo.json", ""),
        ("run/demo.json", "{\"format\": 1}"),
        ("plugins/demo/h.sh", ""),
    ];
    for (count, (file, damage)) in cases.into_iter().enumerate() {
        write(user.setup.store().join(file), damage);
        user.fails(&["status", "--check"]);
        assert!(user.fails(&["doctor"]).contains(file));

        user.ok(&["heal"]);
        user.ok(&["status", "--check"]);
        fire(user.machine().command("/bin/sh"), &codex_hook(&user.machine().home()));
        assert_eq!(read(user.outside("ran")).lines().count(), count + 1, "{file}");
    }
}

/// A report without what only a dry run has.
fn as_if_real(mut report: Value) -> Value {
    report.as_object_mut().unwrap().remove("dry_run");
    for plugin in report["plugins"].as_array_mut().unwrap() {
        for change in plugin["changes"].as_array_mut().unwrap() {
            change.as_object_mut().unwrap().remove("diff");
        }
    }
    report
}

#[test]
fn the_dry_run_of_several_plugins_equals_the_real_run() {
    let user = User::with(&["codex", "gemini"]);
    for name in ["one", "two"] {
        user.source(&format!("market/{name}"), draft(name, 1));
    }
    let entries = ["one", "two"].map(|name| json!({ "name": name, "source": format!("./{name}") }));
    let market = json!({ "name": "market", "owner": { "name": "Acme" }, "plugins": entries });
    write(user.outside("market/.claude-plugin/marketplace.json"), market.to_string());
    let market = user.outside("market");

    let dry = user.json(&["install", market.to_str().unwrap(), "--all", "--dry-run"]);
    assert_eq!(piece(&dry["plugins"][1], "codex", "mcp", "db")["state"], "conflict");
    assert_eq!(as_if_real(dry), user.json(&["install", market.to_str().unwrap(), "--all"]));
}

#[test]
fn two_configs_that_a_link_makes_one_are_a_conflict_where_they_are_spelled_differently() {
    let user = User::with(&["cursor", "droid"]);
    write(user.path(".cursor/mcp.json"), "{}\n");
    link("../.cursor/mcp.json", user.path(".factory/mcp.json"));
    let plugin = Plugin::builder("demo").stdio_server("db", "db", &[], &[("TOKEN", "${X}")]);

    let report = user.report(&["install", &user.source("demo", plugin)]);
    assert_eq!(piece(&report, "droid", "mcp", "db")["state"], "conflict");
    assert!(read(user.path(".cursor/mcp.json")).contains("${env:X}"));
}

#[test]
fn a_whole_plugin_that_a_link_leads_into_a_shared_folder_is_named_as_a_double() {
    let user = User::with(&["claude", "codex"]);
    fs::create_dir_all(user.path(".agents/skills")).unwrap();
    link("../.agents/skills", user.path(".claude/skills"));

    let report = user.report(&["install", &user.sample()]);
    let doubles = piece(&report, "codex", "skills", "note-style")["duplicates"].to_string();
    assert!(doubles.contains(".agents/skills/field-notes/skills/note-style"), "{doubles}");
}

#[test]
fn a_file_of_ours_behind_a_link_is_no_edit_and_is_updated_there() {
    let user = User::with(&["droid"]);
    user.ok(&["install", &user.sample()]);
    let (ours, adopted) = (user.path(".factory/commands/note.md"), user.path("dotfiles/note.md"));
    fs::create_dir(user.path("dotfiles")).unwrap();
    fs::rename(&ours, &adopted).unwrap();
    link(&adopted, &ours);
    user.ok(&["status", "--check"]);

    append(user.outside("field-notes/commands/note.md"), "One more line.\n");
    user.ok(&["update"]);
    assert!(ours.is_symlink() && read(&adopted).contains("One more line."));
}

#[test]
fn an_uninstall_that_cannot_read_a_folder_fails_and_keeps_its_record() {
    const NOBODY: u32 = 65534;
    let user = User::with(&["droid"]);
    let before = user.machine().files();
    user.ok(&["install", &user.sample()]);

    // Root reads any folder, so it hands the machine to another user.
    let program = user.outside("tackroom");
    install_program(&program);
    let is_root = fs::metadata(&program).unwrap().uid() == 0;
    if is_root {
        let owner = NOBODY.to_string();
        assert!(Command::new("chown").args(["-R", &owner]).arg(user.setup.outside()).status().unwrap().success());
    }
    let uninstall = || {
        let mut command = user.machine().command(&program);
        if is_root {
            command.uid(NOBODY);
        }
        command.args(["uninstall", "field-notes"]).output().unwrap()
    };

    set_mode(&user.path(".factory/commands"), 0o000);
    let refused = uninstall();
    assert!(!refused.status.success() && said(&refused).contains(".factory/commands"), "{}", said(&refused));
    assert!(user.setup.record_path("field-notes").exists());

    set_mode(&user.path(".factory/commands"), 0o755);
    assert!(uninstall().status.success());
    assert!(user.machine().files() == before);
}

#[test]
fn what_the_user_has_already_is_named_as_a_double() {
    let user = User::with(&["claude", "cursor"]);
    let hook = json!({ "hooks": [{ "type": "command", "command": "sh ~/scripts/h.sh" }] });
    write(user.path(".claude/settings.json"), json!({ "hooks": { "PreToolUse": [hook] } }).to_string());
    let server = json!({ "mcpServers": { "mine": { "type": "http", "url": "https://db.example/mcp" } } });
    write(user.path(".cursor/mcp.json"), server.to_string());
    write(user.path(".claude.json"), server.to_string());

    let plugin = draft("demo", 1).http_server("wiki", "https://db.example/mcp", &[]);
    let report = user.report(&["install", &user.source("demo", plugin)]);
    assert!(piece(&report, "claude", "hooks", "PreToolUse")["duplicates"].to_string().contains("settings.json"));
    for harness in ["claude", "cursor"] {
        assert!(piece(&report, harness, "mcp", "wiki")["notes"].to_string().contains("`mine`"), "{harness}");
        assert!(piece(&report, harness, "mcp", "db")["duplicates"].is_null(), "{harness}");
    }
}

#[test]
fn a_plugin_that_claude_code_has_from_its_own_marketplace_is_said() {
    let user = User::with(&["claude"]);
    let installed = json!({ "version": 2, "plugins": { "demo@acme": [{ "scope": "user", "installPath": "/x" }] } });
    write(user.path(".claude/plugins/installed_plugins.json"), installed.to_string());
    write(user.path(".claude/settings.json"), json!({ "enabledPlugins": { "demo@acme": true } }).to_string());

    let report = user.report(&["install", &user.source("demo", draft("demo", 1))]);
    let skill = piece(&report, "claude", "skills", "review");
    assert!(skill["state"] == "shadowed" && skill["detail"].to_string().contains("demo@acme"), "{skill}");
}

#[test]
fn a_piece_keeps_its_name_when_harnesses_join_and_a_rename_gives_its_true_reason() {
    let plugin = || Plugin::builder("p").command("zork", &markdown("zork", "Text."));
    let user = User::with(&["codex"]);
    user.ok(&["install", &user.source("p", plugin())]);
    user.machine().add("qwen-code").unwrap();
    user.machine().add("zed").unwrap();
    user.ok(&["heal"]);
    assert!(piece(&user.report(&["status"]), "codex", "commands", "zork")["installed_as"].is_null());

    let user = User::with(&["codex", "qwen-code", "zed"]);
    let report = user.report(&["install", &user.source("p", plugin())]);
    let notes = piece(&report, "zed", "commands", "zork")["notes"].to_string();
    assert!(notes.contains("Qwen Code reads this folder too") && !notes.contains("taken"), "{notes}");
}

#[test]
fn a_language_server_is_carried_and_is_no_mcp_server() {
    let user = User::with(&["claude"]);
    write(user.outside("lsp/.claude-plugin/plugin.json"), "{\"name\": \"lsp\"}");
    write(
        user.outside("lsp/.lsp.json"),
        "{\"go\": {\"command\": \"gopls\", \"extensionToLanguage\": {\".go\": \"go\"}}}",
    );

    let report = user.report(&["install", user.outside("lsp").to_str().unwrap()]);
    assert!(!report["harnesses"].to_string().contains("\"mcp\""), "{report:#}");
    assert!(user.path(".claude/skills/lsp/.lsp.json").exists());
    user.ok(&["uninstall", "lsp"]);
    assert!(!user.path(".claude").exists());
}
