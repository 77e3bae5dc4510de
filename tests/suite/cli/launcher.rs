//! The command as npx or uvx starts it: out of a package, which is on PATH only for that run.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use tackroom_tests::{assert_same_files, read, write};

use crate::shell::{Ran, Shell, TACKROOM};

const INSTALL: [&str; 4] = ["install", "./field-notes", "--project", "--json"];

/// A machine with the binary in a package, and the folder that holds it.
fn with_package() -> (Shell, PathBuf) {
    let shell = Shell::with(&["claude"]);
    let folder = shell.home().join("cache/node_modules/.bin");
    fs::create_dir_all(&folder).unwrap();
    // Another process copies it: a file that a thread of this one has open for writing cannot be run.
    Ran::of(std::process::Command::new("cp").arg(TACKROOM).arg(folder.join("tackroom"))).exits(0);
    (shell, folder)
}

fn launch(shell: &Shell, package: &Path, on_path: &Path, args: &[&str]) -> Ran {
    let path = env::join_paths([package, on_path, &shell.bin()]).unwrap();
    Ran::of(shell.command(package.join("tackroom")).env("PATH", path).args(args)).exits(0)
}

fn waits_for_path(ran: &Ran) -> bool {
    ran.stdout.contains("`tackroom` is not on PATH")
}

#[test]
fn a_project_set_up_from_a_package_leaves_the_command_on_path() {
    let (shell, package) = with_package();
    let bin = shell.home().join(".local/bin");
    let before = shell.files();
    launch(&shell, &package, &bin, &[&INSTALL[..], &["--dry-run"]].concat());
    assert_same_files(&before, &shell.files(), "after a dry run");

    let installed = launch(&shell, &package, &bin, &INSTALL);
    assert!(installed.stderr.contains(".local/bin/tackroom") && !waits_for_path(&installed), "{}", installed.stdout);
    assert!(fs::read(bin.join("tackroom")).unwrap() == fs::read(TACKROOM).unwrap());
    assert!(!launch(&shell, &package, &bin, &INSTALL).stderr.contains("copied"));

    // A newer package replaces the copy.
    let newer = [fs::read(TACKROOM).unwrap(), b"newer".to_vec()].concat();
    Ran::of(std::process::Command::new("sh").args(["-c", "printf newer >>tackroom"]).current_dir(&package)).exits(0);
    launch(&shell, &package, &bin, &INSTALL);
    assert!(fs::read(bin.join("tackroom")).unwrap() == newer);

    fs::remove_file(bin.join("tackroom")).unwrap();
    assert!(waits_for_path(&launch(&shell, &package, &bin, &["status", "--project", "--json"])));
    assert!(!bin.join("tackroom").exists());
}

#[test]
fn a_command_of_the_users_own_is_never_replaced() {
    let (shell, package) = with_package();
    let bin = shell.home().join(".local/bin");
    launch(&shell, &package, &bin, &INSTALL);
    write(bin.join("tackroom"), "mine");
    launch(&shell, &package, &bin, &INSTALL);
    assert_eq!(read(bin.join("tackroom")), "mine");
}

#[test]
fn nothing_goes_outside_the_home_and_the_report_says_what_is_left_to_do() {
    let (shell, package) = with_package();
    let installed = launch(&shell, &package, &shell.bin(), &INSTALL);
    assert!(waits_for_path(&installed) && installed.stderr.contains("not on PATH yet"), "{}", installed.stdout);
    assert!(shell.home().join(".local/bin/tackroom").exists() && !shell.bin().join("tackroom").exists());
}

#[test]
fn no_copy_is_made_where_nothing_calls_the_command() {
    let (shell, package) = with_package();
    let bin = shell.home().join(".local/bin");
    launch(&shell, &package, &bin, &["install", "./field-notes"]);
    launch(&shell, &package, &bin, &[&INSTALL[..], &["--only", "skills"]].concat());
    assert!(!bin.exists());
}
