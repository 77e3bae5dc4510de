//! A copy is never more readable, or more committable, than its source.

use std::process::Command;

use tackroom::Plugin;
use tackroom_tests::{program, write};

use super::user::{User, said};
use crate::setup::{At, draft, link, markdown, mode, set_mode};

#[test]
fn a_harnesss_own_folder_is_refused_as_a_source() {
    let user = User::with(&["claude", "codex"]);
    write(user.path(".claude/commands/hi.md"), "Hi.");
    write(user.path(".claude/.credentials.json"), "{\"token\": \"made-up-token\"}");

    for source in [user.path(".claude"), user.machine().home()] {
        for flags in [&[][..], &["--dry-run"]] {
            let output = user.run(&[&["install", source.to_str().unwrap()], flags].concat());
            assert!(!output.status.success() && !said(&output).contains("made-up-token"), "{}", said(&output));
        }
    }
    assert!(user.fails(&["install", user.path(".claude").to_str().unwrap()]).contains("tackroom import claude"));
    assert_eq!(user.files_with("made-up-token").len(), 1);
}

#[test]
fn a_private_file_stays_private_in_every_copy_and_out_of_a_dry_run() {
    let user = User::with(&["claude"]);
    let source = user.source("demo", draft("demo", 1));
    write(user.outside("demo/key.txt"), "made-up-key");
    set_mode(&user.outside("demo/key.txt"), 0o600);

    assert!(!user.json(&["install", &source, "--dry-run"]).to_string().contains("made-up-key"));
    user.ok(&["install", &source]);
    let copies = user.files_with("made-up-key");
    assert!(copies.len() == 2 && copies.iter().all(|copy| mode(copy) == 0o600), "{copies:?}");
}

#[test]
fn what_the_source_ignores_reaches_a_project_only_if_a_piece_needs_it() {
    let Some(git) = program("git") else { return };
    let user = User::at(At::Project, &["claude", "codex"]);
    link(&git, user.machine().bin().join("git"));
    let server = Plugin::builder("demo").stdio_server("db", "node", &["${CLAUDE_PLUGIN_ROOT}/dist/s.js"], &[]);
    let source = user.source("demo", server);
    write(user.outside("demo/.gitignore"), ".env\ndist/\n");
    write(user.outside("demo/.env"), "TOKEN=made-up-token");
    write(user.outside("demo/dist/s.js"), "serve()");
    let init = Command::new(git).env_clear().args(["init", "--quiet", &source]).status();
    assert!(init.unwrap().success());

    assert!(user.report(&["install", &source])["warnings"].to_string().contains("dist/s.js"));
    assert!(user.files_with("made-up-token").is_empty() && !user.files_with("serve()").is_empty());
}

#[test]
fn litter_is_never_copied_is_no_edit_and_takes_no_name() {
    let user = User::with(&["codex"]);
    let before = user.machine().files();
    let source = user.source("demo", Plugin::builder("demo").skill("review", &markdown("review", "Text.")));
    write(user.outside("demo/skills/review/.DS_Store"), "from the source");
    user.ok(&["install", &source]);
    assert!(user.files_with("from the source").is_empty());

    write(user.path(".codex/skills/review/.DS_Store"), "x");
    write(user.setup.store().join("plugins/demo/__pycache__/a.pyc"), "x");
    user.ok(&["status", "--check"]);
    user.ok(&["uninstall", "demo"]);
    assert!(user.machine().files() == before && !user.setup.record_path("demo").exists());

    write(user.path(".codex/skills/review/.DS_Store"), "x");
    user.ok(&["install", &source]);
    assert!(user.path(".codex/skills/review/SKILL.md").exists());
}
