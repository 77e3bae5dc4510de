//! There is always a way on.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};

use serde_json::Value;
use tackroom::Plugin;
use tackroom_tests::{assert_same_files, copy_folder, read, sample_folder, write};

use super::user::{User, piece, replace, said};
use crate::{
    image::Image,
    setup::{At, PROGRAM, markdown},
};

#[test]
fn a_source_that_holds_the_target_settles_at_once() {
    let user = User::at(At::Project, &["claude", "codex", "copilot-cli"]);
    copy_folder(&sample_folder(), &user.machine().project());
    write(user.path("AGENTS.md"), "My own rules.\n");
    let before = user.machine().files();

    user.ok(&["install", "."]);
    let once = Image::of(&user.setup);
    user.ok(&["status", "--check"]);
    user.ok(&["install", "."]);
    user.ok(&["update"]);
    Image::of(&user.setup).assert_is(&once, "after more runs");

    user.ok(&["uninstall", "field-notes"]);
    assert_same_files(&before, &user.machine().files(), "after the uninstall");
}

#[test]
fn a_heal_restores_a_lone_server_that_the_agent_saved_over() {
    let user = User::with(&["cursor"]);
    user.ok(&["mcp", "add", "wiki", "https://wiki.example/mcp"]);
    write(user.path(".cursor/mcp.json"), "{\"mcpServers\": {}}");

    user.ok(&["heal"]);
    assert!(read(user.path(".cursor/mcp.json")).contains("wiki.example"));
}

#[test]
fn two_plugins_that_change_their_common_server_alike_both_update() {
    for updates in [&[&["update"][..]][..], &[&["update", "one"], &["update", "two"]]] {
        let user = User::with(&["cursor"]);
        let before = user.machine().files();
        for name in ["one", "two"] {
            user.ok(&["install", &user.source(name, Plugin::builder(name).stdio_server("db", "db-old", &[], &[]))]);
            replace(user.outside(name).join(".mcp.json"), "db-old", "db-new");
        }

        updates.iter().for_each(|update| drop(user.ok(update)));
        assert!(read(user.path(".cursor/mcp.json")).contains("db-new"));
        user.ok(&["status", "--check"]);
        user.ok(&["uninstall", "two"]);
        user.ok(&["uninstall", "one"]);
        assert_same_files(&before, &user.machine().files(), "after both have gone");
    }
}

#[test]
fn one_of_two_plugins_changes_their_common_server_only_by_force() {
    let user = User::with(&["cursor"]);
    for name in ["one", "two"] {
        user.ok(&["install", &user.source(name, Plugin::builder(name).stdio_server("db", "db-old", &[], &[]))]);
    }
    replace(user.outside("one/.mcp.json"), "db-old", "db-new");

    assert_eq!(piece(&user.report(&["update", "one"]), "cursor", "mcp", "db")["state"], "conflict");
    assert_eq!(piece(&user.report(&["update", "one", "--force"]), "cursor", "mcp", "db")["state"], "active");
    assert_eq!(piece(&user.report(&["status", "two"]), "cursor", "mcp", "db")["state"], "conflict");
}

#[test]
fn a_file_left_in_a_skills_folder_does_not_rename_the_skill() {
    let user = User::with(&["claude", "codex"]);
    let source = user.source("demo", Plugin::builder("demo").skill("review", &markdown("review", "Text.")));
    let skills = [user.path(".codex/skills/review"), user.path(".claude/skills/demo/skills/review")];

    for round in 0..3 {
        user.ok(&["install", &source]);
        user.ok(&["status", "--check"]);
        for skill in &skills {
            assert!(skill.join("SKILL.md").exists(), "round {round}: {}", skill.display());
            write(skill.join("mine.txt"), "mine");
        }
        user.ok(&["uninstall", "demo"]);
        assert!(skills.iter().all(|skill| skill.join("mine.txt").exists() && !skill.join("SKILL.md").exists()));
    }
}

#[test]
fn a_config_that_took_an_install_takes_the_uninstall() {
    const LIMIT: usize = 4 * 1024 * 1024;
    let user = User::with(&["codex"]);
    let source =
        user.source("demo", Plugin::builder("demo").stdio_server("db", "a-rather-long-name", &["and-more"], &[]));

    let mut installs = 0;
    for room in [64, 4096] {
        let text = format!("# {}\n", "x".repeat(LIMIT - room - 3));
        write(user.path(".codex/config.toml"), &text);
        installs += usize::from(user.run(&["install", &source]).status.success());
        user.ok(&["uninstall", "demo"]);
        assert!(read(user.path(".codex/config.toml")) == text);
    }
    assert!(installs > 0);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file system takes only Unicode names")]
fn a_project_whose_name_is_not_unicode_has_a_status_in_json() {
    let user = User::with(&["codex"]);
    let project = user.outside("").join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&project).unwrap();

    let sample = user.sample();
    for words in [&["install", &sample][..], &["status"]] {
        let mut command = user.machine().command(PROGRAM);
        let output = command.current_dir(&project).args(words).args(["--project", "--json"]).output().unwrap();
        assert!(output.status.success(), "{}", said(&output));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(piece(&report["plugins"][0], "codex", "skills", "note-style")["state"], "active");
    }
}

#[test]
fn hundreds_of_servers_go_into_toml_and_yaml_and_out_again() {
    let user = User::with(&["codex", "goose"]);
    let before = user.machine().files();
    let mut plugin = Plugin::builder("many");
    for number in 0..500 {
        plugin = plugin.stdio_server(&format!("server-{number}"), "serve", &[&number.to_string()], &[]);
    }

    user.ok(&["install", &user.source("many", plugin)]);
    assert_eq!(read(user.path(".codex/config.toml")).matches("[mcp_servers.").count(), 500);
    assert!(read(user.path(".config/goose/config.yaml")).contains("server-499"));
    user.ok(&["uninstall", "many"]);
    assert_same_files(&before, &user.machine().files(), "after the uninstall");
}
