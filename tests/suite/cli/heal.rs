//! One test for each row of the table in docs/heal.md.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use tackroom::{Outcome, Plugin, Report, State, Surface, Tackroom};
use tackroom_tests::{assert_same_files, piece, read, sample, tackroom, write};

use crate::shell::{Shell, replace};

fn installed(harnesses: &[&str]) -> (Shell, Tackroom) {
    let shell = Shell::with(harnesses);
    let tackroom = tackroom(&shell);
    tackroom.install(&Plugin::from_folder(shell.plugin()).unwrap()).unwrap();
    (shell, tackroom)
}

fn agent(shell: &Shell) -> PathBuf {
    shell.home().join(".cursor/agents/note-checker.md")
}

/// Fails at the first change to a path that has `text` in it, and from then on.
fn stopping_at(tackroom: &Tackroom, text: &'static str) -> Tackroom {
    let has_stopped = std::sync::atomic::AtomicBool::new(false);
    tackroom.clone().before_each_write(move |path| {
        let is_due = path.to_string_lossy().contains(text);
        if has_stopped.fetch_or(is_due, std::sync::atomic::Ordering::Relaxed) || is_due {
            Err(io::Error::other("stopped"))
        } else {
            Ok(())
        }
    })
}

#[track_caller]
fn assert_idle(tackroom: &Tackroom) {
    let report = tackroom.clone().before_each_write(|path| panic!("it writes {}", path.display())).heal().unwrap();
    assert_eq!((report.to_string().as_str(), report.needs_restart()), ("", false));
}

#[track_caller]
fn assert_heals(report: Result<Report, tackroom::Error>, harness: &str) {
    let report = report.unwrap();
    assert_eq!(report.plugins[0].harness(harness).unwrap().outcome, Outcome::Changed, "{report:?}");
    assert!(report.needs_restart() && report.to_string().contains("Restart"));
}

fn version(number: &str, text: &str) -> Plugin {
    Plugin::builder("tool")
        .version(number)
        .instructions(text)
        .skill("one", "---\ndescription: d\n---\nOne.")
        .try_into()
        .unwrap()
}

#[test]
fn all_is_well() {
    let shell = Shell::with(&tackroom_tests::all_ids());
    shell.ok(&["install", "./field-notes"]);
    fs::remove_file(shell.own().join("lock")).unwrap();
    fs::remove_file(shell.own().join("versions.json")).unwrap();
    // Any harness that is started now leaves a trace.
    for program in fs::read_dir(shell.bin()).unwrap().filter(|_| cfg!(unix)) {
        write(program.unwrap().path(), "#!/bin/sh\n: > \"$HOME/started\"\n");
    }
    let before = shell.files();
    let ran = shell.ok(&["heal"]);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("", ""));
    assert_same_files(&before, &shell.files(), "a healthy heal");
    assert!(!shell.own().join("lock").exists());
    assert_idle(&tackroom(&shell));
    fs::remove_file(shell.own().join("checkup.json")).unwrap();
    assert_idle(&tackroom(&shell));
}

#[test]
fn a_missing_entry_is_restored_among_many_plugins() {
    let shell = Shell::with(&["cursor"]);
    for number in 0..12 {
        let name = format!("server{number}");
        let plugin = Plugin::builder(&name).stdio_server(&name, "x", &[], &[]).instructions("Text.");
        tackroom(&shell).install(&plugin.try_into().unwrap()).unwrap();
    }
    assert_idle(&tackroom(&shell));
    // The file keeps its size, and the entry is one of the last to be looked for.
    replace(shell.home().join(".cursor/mcp.json"), "server9", "another");
    assert!(tackroom(&shell).heal().unwrap().to_string().starts_with("server9 was brought up to date"));
}

#[test]
fn a_missing_piece_is_restored() {
    let (shell, tackroom) = installed(&["cursor"]);
    let before = shell.files();
    fs::remove_file(agent(&shell)).unwrap();
    fs::remove_file(shell.home().join(".cursor/mcp.json")).unwrap();
    assert_heals(tackroom.heal(), "cursor");
    assert_same_files(&before, &shell.files(), "healed");
}

#[test]
fn a_missing_file_of_our_copy_is_restored() {
    let (shell, tackroom) = installed(&["claude", "cursor"]);
    let script = shell.own().join("plugins/field-notes/scripts/guard_bash.py");
    fs::remove_dir_all(shell.own().join("plugins")).unwrap();
    assert_eq!(piece(&tackroom.status(None).unwrap(), "cursor", Surface::Hooks, "PreToolUse").state, State::Missing);
    assert_heals(tackroom.heal(), "cursor");
    fs::remove_dir_all(shell.plugin()).unwrap();
    fs::remove_file(&script).unwrap();
    assert_heals(tackroom.heal(), "cursor");
    assert!(read(script).contains("forbidden-word"));
}

#[test]
fn a_missing_runner_is_restored() {
    let (shell, tackroom) = installed(&["cursor"]);
    fs::remove_dir_all(shell.own().join("bin")).unwrap();
    assert_heals(tackroom.heal(), "cursor");
    assert_eq!(fs::read_dir(shell.own().join("bin")).unwrap().count(), 1);
}

#[test]
fn an_interrupted_install_is_finished() {
    let shell = Shell::with(&["cursor"]);
    assert!(stopping_at(&tackroom(&shell), ".cursor").install(&sample()).unwrap().has_failures());
    assert_heals(tackroom(&shell).heal(), "cursor");
    assert!(!tackroom(&shell).status(None).unwrap().has_drift());
}

#[test]
fn an_interrupted_uninstall_is_finished() {
    let (shell, tackroom) = installed(&["cursor"]);
    assert!(stopping_at(&tackroom, "note-checker").uninstall("field-notes").unwrap().has_failures());
    tackroom.heal().unwrap();
    assert!(!shell.home().join(".cursor").exists() && tackroom.status(None).unwrap().plugins.is_empty());
}

#[test]
fn a_new_harness_is_adopted_with_the_chosen_surfaces() {
    let shell = Shell::with(&["kiro"]);
    tackroom(&shell).only([Surface::Subagents]).install(&sample()).unwrap();
    shell.add("cursor").unwrap();
    assert_heals(tackroom(&shell).heal(), "cursor");
    assert!(agent(&shell).exists() && !shell.home().join(".cursor/mcp.json").exists());
}

#[test]
fn a_new_harness_that_was_left_out_stays_out() {
    let shell = Shell::with(&["kiro"]);
    tackroom(&shell).harnesses(["kiro"]).unwrap().install(&sample()).unwrap();
    shell.add("cursor").unwrap();
    assert_idle(&tackroom(&shell));
}

#[test]
fn a_harness_that_was_taken_out_stays_out() {
    let (_shell, tackroom) = installed(&["cursor", "kiro"]);
    tackroom.clone().harnesses(["cursor"]).unwrap().uninstall("field-notes").unwrap();
    assert_idle(&tackroom);
}

#[test]
fn an_uninstalled_plugin_does_not_come_back() {
    let (shell, tackroom) = installed(&["cursor"]);
    // An edited piece keeps the record alive.
    replace(agent(&shell), "You check", "I check");
    for force in [false, true] {
        tackroom.clone().force(force).uninstall("field-notes").unwrap();
        assert_idle(&tackroom);
        assert_eq!(tackroom.self_heal(&sample()).unwrap().to_string(), "");
        assert!(!shell.home().join(".cursor/mcp.json").exists());
    }
}

#[test]
fn a_disabled_piece_stays_so() {
    let (shell, tackroom) = installed(&["codex", "cursor"]);
    replace(
        shell.home().join(".codex/config.toml"),
        "[mcp_servers.notes-local]",
        "[mcp_servers.notes-local]\nenabled = false",
    );
    fs::remove_file(agent(&shell)).unwrap();
    assert_eq!(piece(&tackroom.heal().unwrap(), "codex", Surface::Mcp, "notes-local").state, State::Disabled);
}

#[test]
fn an_edited_piece_stays_so() {
    let (shell, tackroom) = installed(&["cursor"]);
    replace(agent(&shell), "You check", "I check");
    assert_idle(&tackroom);
    fs::remove_file(shell.home().join(".cursor/mcp.json")).unwrap();
    assert_heals(tackroom.force(true).heal(), "cursor");
    assert!(read(agent(&shell)).contains("I check"));
}

#[test]
fn a_plugin_removed_from_a_harness_by_hand_stays_out_until_an_install() {
    let (shell, tackroom) = installed(&["cursor", "kiro"]);
    fs::remove_dir_all(shell.home().join(".cursor")).unwrap();
    assert_idle(&tackroom);
    tackroom.update(None).unwrap();
    assert!(tackroom.status(None).unwrap().to_string().contains("removed from this harness by hand"));
    tackroom.install(&sample()).unwrap();
    assert!(agent(&shell).exists());
}

#[test]
fn a_harness_that_is_gone_is_forgotten_and_adopted_again() {
    let (shell, tackroom) = installed(&["cursor", "kiro"]);
    fs::remove_dir_all(shell.home().join(".cursor")).unwrap();
    let is_cursor = |path: &Path| path.file_name().unwrap().to_string_lossy().contains("cursor");
    fs::read_dir(shell.bin())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| is_cursor(path))
        .for_each(|path| fs::remove_file(path).unwrap());
    assert_eq!(tackroom.heal().unwrap().to_string(), "");
    assert!(!shell.home().join(".cursor").exists());
    assert_idle(&tackroom);
    shell.add("cursor").unwrap();
    assert_heals(tackroom.heal(), "cursor");
}

#[test]
fn a_newer_or_changed_embedded_plugin_is_installed() {
    let shell = Shell::with(&["kiro"]);
    tackroom(&shell).install(&version("1.9.0", "first")).unwrap();
    for (number, text) in [("1.10.0", "newer"), ("1.10.0", "changed")] {
        assert_heals(tackroom(&shell).self_heal(&version(number, text)), "kiro");
        assert!(read(shell.home().join(".kiro/steering/tool.md")).contains(text));
    }
}

#[test]
fn an_older_embedded_plugin_replaces_nothing() {
    let shell = Shell::with(&["kiro"]);
    let rules = shell.home().join(".kiro/steering/tool.md");
    tackroom(&shell).install(&version("1.10.0", "newer")).unwrap();
    fs::remove_file(&rules).unwrap();
    assert_heals(tackroom(&shell).self_heal(&version("1.9.0", "older")), "kiro");
    assert!(read(rules).contains("newer"));
}

#[test]
fn it_does_not_wait_for_the_lock() {
    let (shell, tackroom) = installed(&["cursor"]);
    fs::remove_file(agent(&shell)).unwrap();
    let lock = fs::File::open(shell.own().join("lock")).unwrap();
    lock.lock().unwrap();
    assert_idle(&tackroom.on_progress(|progress| panic!("{progress:?}")));
}
