//! A project that is committed, cloned and merged.

use std::{fs, path::Path};

use tackroom_tests::{read, sample_folder, write};

use crate::shell::{Shell, harness, replace};

/// A project with the sample installed and committed.
fn origin(harnesses: &[&str]) -> Option<Shell> {
    let shell = Shell::with(harnesses);
    shell.borrow("git").then(|| {
        shell.ok(&["install", "./field-notes", "--project"]);
        shell.commit(&shell.project());
        shell
    })
}

/// Another machine, whose project is a clone.
fn clone(origin: &Shell, harnesses: &[&str], options: &[&str]) -> Shell {
    let shell = Shell::with(harnesses);
    shell.borrow("git");
    fs::remove_dir_all(shell.project()).unwrap();
    let [from, to] = [origin.project(), shell.project()].map(|path| path.display().to_string());
    shell.git(&shell.home(), &[&["clone", "-q"], options, &[&from, &to]].concat());
    shell
}

#[track_caller]
fn assert_clean(shell: &Shell) {
    assert_eq!(shell.git(&shell.project(), &["status", "--porcelain"]), "");
}

#[test]
fn a_clone_needs_no_harness_and_changes_nothing() {
    let Some(origin) = origin(&tackroom_tests::all_ids()) else { return };
    let ci = clone(&origin, &[], &[]);
    ci.ok(&["status", "--project", "--check"]);
    ci.ok(&["install", "--project"]);
    ci.ok(&["update", "--project"]);
    assert_clean(&ci);
    replace(ci.plugin().join("instructions.md"), "dated", "signed");
    ci.run(&["status", "--project", "--check"]).exits(1).says("outdated");
}

#[test]
fn a_checkout_with_crlf_is_no_drift() {
    let Some(origin) = origin(&tackroom_tests::all_ids()) else { return };
    let windows = clone(&origin, &[], &["--config", "core.autocrlf=true"]);
    assert!(read(windows.project().join("AGENTS.md")).contains("\r\n"));
    assert!(!read(windows.project().join(".tackroom/plugins/field-notes/scripts/guard_bash.py")).contains('\r'));
    windows.ok(&["status", "--project", "--check"]);
    windows.ok(&["install", "--project"]);
    assert_clean(&windows);
    windows.ok(&["uninstall", "field-notes", "--project"]);
    assert_eq!(fs::read_dir(windows.project()).unwrap().count(), 2, "only .git and the source stay");
}

#[test]
fn a_teammate_adds_their_harness_and_an_update_keeps_the_absent_one_current() {
    let Some(origin) = origin(&["kiro"]) else { return };
    origin.ok(&["uninstall", "field-notes", "--project"]);
    origin.ok(&["install", "./field-notes", "--project", "--harness", "kiro"]);
    origin.commit(&origin.project());
    let teammate = clone(&origin, &["cursor"], &[]);
    let added = teammate.report(&["install", "--project"]);
    assert_eq!(
        (&harness(&added, "cursor")["outcome"], &harness(&added, "kiro")["outcome"]),
        (&"changed".into(), &"unchanged".into())
    );
    replace(teammate.plugin().join("agents/note-checker.md"), "You check", "Carefully check");
    teammate.ok(&["update", "--project"]);
    let agent = fs::read_dir(teammate.project().join(".kiro/agents")).unwrap().next().unwrap().unwrap();
    assert!(read(agent.path()).contains("Carefully check"));
}

#[test]
fn a_folder_outside_the_project_is_not_recorded() {
    let shell = Shell::with(&["cursor"]);
    let outside = sample_folder().display().to_string();
    shell.ok(&["install", &outside, "--project"]);
    let has_machine_path = |bytes: &Vec<u8>| {
        [&outside, &shell.home().display().to_string()]
            .iter()
            .any(|path| String::from_utf8_lossy(bytes).contains(*path))
    };
    assert!(!shell.files().values().any(has_machine_path));
    shell.ok(&["update", "--project"]).says("our copy was used");
}

#[test]
fn two_branches_that_each_add_a_plugin_merge() {
    let Some(shell) = origin(&["claude", "cursor"]) else { return };
    let project = shell.project();
    for name in ["one", "two"] {
        shell.git(&project, &["checkout", "-q", "-b", name, "main"]);
        write(
            project.join(name).join("skills").join(name).join("SKILL.md"),
            format!("---\ndescription: {name}\n---\nText."),
        );
        shell.ok(&["install", &format!("./{name}"), "--dir", "."]);
        shell.commit(&project);
    }
    shell.git(&project, &["merge", "-q", "--no-edit", "one"]);
    assert_eq!(shell.ok(&["status", "--project", "--check", "--json"]).json()["plugins"].as_array().unwrap().len(), 3);
    for name in ["one", "field-notes", "two"] {
        shell.ok(&["uninstall", name, "--project"]);
    }
    assert!([".tackroom", ".claude", ".cursor"].iter().all(|folder| !Path::new(&project).join(folder).exists()));
}
