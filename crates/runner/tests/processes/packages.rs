//! A plugin's npm packages, with a stand-in for npm.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use tackroom_core::Host;
use tackroom_runner::packages::{self, State};

cases![packages_follow_the_lock_file, a_failed_install_leaves_nothing, foreign_packages_stay];

/// A copy that needs a package, and a host whose `npm` runs `script`.
fn copy_and_host(script: &str) -> (tempfile::TempDir, PathBuf, Host) {
    let home = tempfile::tempdir().unwrap();
    let root = home.path().join("plugins/demo");
    fs::create_dir_all(&root).unwrap();
    fs::write(root.join("package.json"), "\u{feff}{\"dependencies\":{\"a\":\"1\"}}").unwrap();
    fs::write(root.join("package-lock.json"), "one").unwrap();

    let npm = home.path().join("npm");
    fs::write(&npm, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&npm, fs::Permissions::from_mode(0o755)).unwrap();
    let host = Host::new(home.path()).with_path(home.path()).with_path("/usr/bin").with_path("/bin");
    (home, root, host)
}

fn packages_follow_the_lock_file() {
    let script = r#"[ "$1 $2" = "ci --ignore-scripts" ] && mkdir node_modules && cp package-lock.json node_modules/a"#;
    let (_home, root, host) = copy_and_host(script);
    for lock in ["one", "two"] {
        fs::write(root.join("package-lock.json"), lock).unwrap();
        assert_eq!(packages::state(&root), State::Missing);
        packages::install(&root, &host).unwrap();
        assert_eq!(packages::state(&root), State::Ready);
        assert_eq!(fs::read_to_string(root.join("node_modules/a")).unwrap(), lock);
    }

    fs::remove_file(root.join("package-lock.json")).unwrap();
    assert_eq!(packages::state(&root), State::Unlocked);
}

fn a_failed_install_leaves_nothing() {
    let (home, root, host) = copy_and_host("mkdir node_modules; echo token >&2; exit 1");
    assert_eq!(packages::install(&root, &host), Err("`npm ci` ended with exit status: 1".to_owned()));
    assert_eq!(packages::state(&root), State::Missing);
    assert_eq!(fs::read_dir(home.path().join("plugins")).unwrap().count(), 1);
}

fn foreign_packages_stay() {
    let (_home, root, host) = copy_and_host("exit 1");
    fs::create_dir_all(root.join("node_modules/mine")).unwrap();
    packages::install(&root, &host).unwrap();
    assert!(root.join("node_modules/mine").is_dir());
}
