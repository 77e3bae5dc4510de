//! Installing from git repositories and marketplaces, all of them local.

use std::{fs, path::PathBuf};

use tackroom_tests::{assert_same_files, copy_folder, read, write};

use crate::shell::{Shell, harness, replace};

/// A machine with git, on which `acme/<name>` is the repository `forge/acme/<name>` in the project.
fn with_forge() -> Option<Shell> {
    let shell = Shell::with(&["kiro"]);
    let forge = shell.project().join("forge");
    let rule = "insteadOf = https://github.com/\n\tinsteadOf = https://me:t0ken@github.com/";
    write(shell.home().join(".gitconfig"), format!("[url \"file://{}/\"]\n\t{rule}\n", forge.display()));
    shell.borrow("git").then_some(shell)
}

/// The sample as the repository `acme/notes`, and its URL.
fn publish(shell: &Shell) -> (PathBuf, String) {
    let repository = shell.project().join("forge/acme/notes.git");
    copy_folder(&shell.plugin(), &repository);
    shell.commit(&repository);
    let url = format!("file://{}", repository.display());
    (repository, url)
}

fn release(shell: &Shell, repository: &std::path::Path, from: &str, to: &str) -> String {
    replace(repository.join(".claude-plugin/plugin.json"), from, to);
    shell.commit(repository)
}

#[test]
fn a_git_source_shows_its_programs_and_takes_a_yes() {
    let Some(shell) = with_forge() else { return };
    let (repository, url) = publish(&shell);
    replace(repository.join("commands/note.md"), "Then say", "Then\u{200b} say");
    let commit = shell.commit(&repository);
    let before = shell.files();
    shell.run(&["install", &url]).exits(2).says("guard_bash.py").says("notes_server.py").says("U+200B").says("--yes");
    assert_same_files(&before, &shell.files(), "without a yes");
    assert_eq!(shell.report(&["install", &url, "--yes"])["commit"], *commit);

    release(&shell, &repository, "0.1.0", "0.2.0");
    shell.ok(&["update"]).says("0.1.0 -> 0.2.0");
    replace(repository.join("hooks/hooks.json"), "python3", "python4");
    release(&shell, &repository, "0.2.0", "0.3.0");
    shell.run(&["update", "field-notes"]).exits(2).says("python4");
    assert_eq!(shell.report(&["status"])["version"], "0.2.0");
    assert_eq!(shell.report(&["update", "--yes"])["version"], "0.3.0");
}

#[test]
fn each_form_of_source_installs() {
    let Some(shell) = with_forge() else { return };
    let (repository, url) = publish(&shell);
    shell.git(&repository, &["tag", "v1"]);
    copy_folder(&shell.plugin(), &repository.join("inner"));
    replace(repository.join("inner/.claude-plugin/plugin.json"), "0.1.0", "7.0.0");
    let head = release(&shell, &repository, "0.1.0", "0.2.0");
    let (at_tag, in_folder, at_commit) = (format!("{url}#v1"), format!("{url}#main:inner"), format!("{url}#{head}"));
    for (args, version) in [
        (&["acme/notes"][..], "0.2.0"),
        (&[&at_tag], "0.1.0"),
        (&[&in_folder], "7.0.0"),
        (&[&at_commit], "0.2.0"),
        (&["acme/notes", "--ref", "v1"], "0.1.0"),
        (&["acme/notes", "--path", "inner"], "7.0.0"),
    ] {
        assert_eq!(shell.report(&[&["install", "--yes"], args].concat())["version"], version, "{args:?}");
        assert_eq!(shell.report(&["update"])["version"], version, "{args:?}");
        shell.ok(&["uninstall", "field-notes"]);
    }
}

#[test]
fn an_update_stays_on_its_tag_and_follows_it_when_it_moves() {
    let Some(shell) = with_forge() else { return };
    let (repository, url) = publish(&shell);
    shell.git(&repository, &["tag", "v1"]);
    shell.ok(&["install", &format!("{url}#v1"), "--yes"]);
    let head = release(&shell, &repository, "0.1.0", "0.2.0");
    assert_eq!(harness(&shell.report(&["update"]), "kiro")["outcome"], "unchanged");
    shell.git(&repository, &["tag", "--force", "v1"]);
    assert_eq!(shell.report(&["update"])["commit"], *head);
}

#[test]
fn what_cannot_be_fetched_changes_nothing() {
    let Some(shell) = with_forge() else { return };
    let (repository, url) = publish(&shell);
    shell.run(&["install", &format!("{url}#v9"), "--yes"]).exits(1).says("v9");
    assert_ne!(shell.run(&["install", "--yes", "--", "--upload-pack=touch ran"]).code, 0);
    shell.ok(&["install", &url, "--yes"]);
    fs::remove_dir_all(repository).unwrap();
    let before = shell.files();
    shell.run(&["update"]).exits(1).says("notes.git");
    fs::remove_file(shell.bin().join("git")).unwrap();
    shell.run(&["update"]).exits(1).says("git").says("PATH");
    assert_same_files(&before, &shell.files(), "failed updates");
    assert!(!shell.project().join("ran").exists());
    shell.ok(&["status", "--check"]);
}

#[test]
fn a_token_in_a_url_is_neither_stored_nor_shown() {
    let Some(shell) = with_forge() else { return };
    publish(&shell);
    let done = shell.ok(&["install", "https://me:t0ken@github.com/acme/notes.git", "--yes", "--json"]);
    let failed = shell.run(&["install", "https://me:t0ken@github.com/acme/none.git", "--yes"]).exits(1);
    let record = read(shell.own().join("ledger/field-notes.json"));
    assert!(
        [done.stdout, done.stderr, failed.stdout, failed.stderr, record].iter().all(|text| !text.contains("t0ken"))
    );
}

#[test]
fn a_name_stays_with_its_repository() {
    let Some(shell) = with_forge() else { return };
    let (_, url) = publish(&shell);
    shell.ok(&["install", &url, "--yes"]);
    assert_eq!(shell.report(&["install", "./field-notes"])["name"], "project-field-notes");
    assert!(shell.report(&["status", "field-notes"])["source"].as_str().unwrap().contains("forge"));

    shell.ok(&["uninstall", "./field-notes"]);
    let replaced = shell.report(&["install", "./field-notes", "--force"]);
    assert_eq!(replaced["name"], "field-notes");
    assert!(!replaced["source"].as_str().unwrap().contains("forge"));
}

#[test]
fn a_marketplace_gives_local_remote_and_self_described_entries() {
    let Some(shell) = with_forge() else { return };
    publish(&shell);
    let market = shell.project().join("forge/acme/market.git");
    write(market.join("local/commands/hi.md"), "Hi.");
    write(market.join("shared/one/SKILL.md"), "---\nname: one\ndescription: d\n---\nOne.");
    let entries = r#"[
        {"name": "local", "source": "./local"},
        {"name": "field-notes", "source": {"source": "github", "repo": "acme/notes"}},
        {"name": "described", "source": "./shared", "strict": false, "skills": ["./one"]}]"#;
    write(
        market.join(".claude-plugin/marketplace.json"),
        format!(r#"{{"name": "mk", "owner": {{"name": "me"}}, "plugins": {entries}}}"#),
    );
    shell.commit(&market);
    let before = shell.files();

    let listed = shell.run(&["install", "acme/market"]).exits(2).says("--all");
    assert_eq!(listed.stdout.lines().count(), 3);
    assert_ne!(shell.run(&["install", "nobody@acme/market", "--yes"]).says("nobody").code, 0);
    assert_eq!(shell.report(&["install", "described@acme/market", "--yes"])["name"], "described");
    assert!(shell.home().join(".kiro/skills/one/SKILL.md").exists());
    assert_eq!(
        shell.ok(&["install", "acme/market", "--all", "--yes", "--json"]).json()["plugins"].as_array().unwrap().len(),
        3
    );
    assert!(!shell.ok(&["update", "--json"]).stdout.contains("\"changed\""));
    for name in ["local", "described", "field-notes"] {
        shell.ok(&["uninstall", name]);
    }
    assert_same_files(&before, &shell.files(), "a marketplace");
}
