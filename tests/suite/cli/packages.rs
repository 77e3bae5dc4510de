//! A plugin whose hook needs npm packages, with a stand-in for npm.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::shell::{Shell, pieces};

fn plugin_with_packages(shell: &Shell) -> String {
    let root = shell.plugin().with_file_name("needy");
    fs::create_dir_all(root.join("hooks")).unwrap();
    let hooks =
        r#"{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"node ${CLAUDE_PLUGIN_ROOT}/h.js"}]}]}}"#;
    fs::write(root.join("hooks/hooks.json"), hooks).unwrap();
    fs::write(root.join("h.js"), "require('left-pad')").unwrap();
    fs::write(root.join("package.json"), r#"{"dependencies":{"left-pad":"1"}}"#).unwrap();
    fs::write(root.join("package-lock.json"), "{}").unwrap();
    root.display().to_string()
}

fn put_npm(shell: &Shell) {
    let npm = shell.bin().join("npm");
    fs::write(&npm, "#!/bin/sh\n/bin/mkdir -p node_modules/left-pad && : >node_modules/left-pad/index.js\n").unwrap();
    fs::set_permissions(npm, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_hook_is_active_only_with_its_packages_and_they_go_at_uninstall() {
    let shell = Shell::with(&["cursor"]);
    let source = plugin_with_packages(&shell);
    let copy = shell.own().join("plugins/needy");
    let state = || pieces(&shell.run(&["status", "--json"]).json()["plugins"][0], "cursor").join("");

    shell.run(&["install", &source]).says("npm packages are not installed");
    assert!(state().contains("gated"), "{}", state());

    put_npm(&shell);
    shell.ok(&["update", "needy", "--dry-run"]);
    assert!(!copy.join("node_modules").exists());
    shell.ok(&["update", "needy"]);
    assert!(copy.join("node_modules/left-pad/index.js").exists());
    assert!(state().contains("active"), "{}", state());

    shell.ok(&["uninstall", "needy"]);
    assert!(!copy.exists());
}
