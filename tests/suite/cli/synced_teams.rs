//! A project that commits its manifest and lock, and has `sync` make the rest.

use tackroom_tests::{assert_same_files, read, sample_folder, write};

use crate::{
    forge::Forge,
    shell::{Ran, Shell, replace},
};

const SYNC: &[&str] = &["sync", "--project", "--locked", "--yes"];
const CHECK: &[&str] = &["status", "--project", "--check"];

/// A project with two plugins from the forge, and no manifest yet.
fn project(forge: &Forge, harnesses: &[&str]) -> Shell {
    forge.release("tools", "1.0.0", &["lint", "ship"]);
    let shell = forge.machine(harnesses);
    std::fs::remove_dir_all(shell.plugin()).unwrap();
    write(shell.project().join(".gitignore"), "/target\n");
    shell.commit(&shell.project());
    shell.ok(&["install", "acme/field-notes", "--project", "--yes"]);
    shell.ok(&["install", "acme/tools", "--project", "--yes"]);
    shell
}

fn pull(shell: &Shell, from: &Shell) {
    shell.git(&shell.project(), &["pull", "-q", "--ff-only", &from.project().display().to_string(), "main"]);
}

fn tracked(shell: &Shell) -> Vec<String> {
    shell.git(&shell.project(), &["ls-files"]).lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_synced_and_clean(shell: &Shell) {
    shell.ok(SYNC);
    shell.ok(CHECK);
    assert_eq!(shell.uncommitted(), [""; 0]);
}

#[test]
fn a_team_of_three_clones_syncs_and_updates() {
    let Some(forge) = Forge::new() else { return };
    let lead = project(&forge, &["claude", "codex"]);
    lead.ok(&["init", "--project"]);
    lead.commit(&lead.project());
    let committed = tracked(&lead);
    assert!(!committed.iter().any(|path| path.contains("skills") || path.starts_with(".tackroom")), "{committed:?}");

    let same = forge.clone_of(&lead, &["codex"]);
    same.run(&["sync", "--project"]).exits(2).says("guard_bash.py");
    assert_synced_and_clean(&same);

    // Other agents add entries, and change nothing that was there.
    let other = forge.clone_of(&lead, &["cursor", "gemini"]);
    other.ok(SYNC);
    let added = other.uncommitted();
    assert!(
        !added.is_empty() && added.iter().all(|path| path.ends_with(".json") || path.ends_with(".md")),
        "{added:?}"
    );
    assert_eq!(other.git(&other.project(), &["diff", "--name-only"]), "");
    other.commit(&other.project());
    pull(&lead, &other);
    assert_synced_and_clean(&lead);

    forge.release("tools", "2.0.0", &["lint", "test"]);
    lead.ok(&["update", "--project"]);
    assert_eq!(lead.uncommitted(), ["tackroom.lock"]);
    lead.commit(&lead.project());
    for teammate in [&same, &other, &forge.clone_of(&lead, &[])] {
        pull(teammate, &lead);
        assert_synced_and_clean(teammate);
        assert_eq!(teammate.versions(&["--project"]), ["field-notes 0.1.0", "tools 2.0.0"]);
    }
}

#[test]
fn entries_for_a_teammates_agent_follow_an_update_and_an_uninstall() {
    let Some(forge) = Forge::new() else { return };
    let lead = project(&forge, &["cursor"]);
    lead.ok(&["init", "--project"]);
    lead.ok(&["mcp", "add", "wiki", "https://wiki.example/old", "--project"]);
    lead.commit(&lead.project());

    let teammate = forge.clone_of(&lead, &["kiro"]);
    teammate.ok(SYNC);
    replace(teammate.project().join("tackroom.toml"), "/old", "/new");
    teammate.ok(SYNC);
    teammate.ok(&["uninstall", "field-notes", "--project"]);
    let servers = read(teammate.project().join(".cursor/mcp.json"));
    assert!(servers.contains("/new") && !servers.contains("field-notes"), "{servers}");

    teammate.commit(&teammate.project());
    pull(&lead, &teammate);
    lead.ok(SYNC);
    lead.ok(CHECK);
    // Only the machine that made a config knows that it may go once it is empty.
    assert_eq!(lead.git(&lead.project(), &["status", "--porcelain"]), "D .cursor/hooks.json");
}

#[test]
fn two_branches_that_each_update_merge_with_one_sync() {
    let Some(forge) = Forge::new() else { return };
    let shell = project(&forge, &["claude", "codex"]);
    let root = shell.project();
    shell.ok(&["init", "--project"]);
    shell.commit(&root);
    for (branch, version) in [("one", "2.0.0"), ("two", "3.0.0")] {
        shell.git(&root, &["checkout", "-q", "-b", branch, "main"]);
        assert_synced_and_clean(&shell);
        forge.release("tools", version, &["lint"]);
        shell.ok(&["update", "tools", "--project"]);
        shell.commit(&root);
    }
    forge.release("field-notes", "9.0.0", &["note-style"]);

    Ran::of(shell.command(shell.bin().join("git")).args(["merge", "one"])).exits(1).says("tackroom.lock");
    shell.run(SYNC).exits(1).says("conflict");
    shell.ok(&["sync", "--project"]);
    shell.commit(&root);
    let ci = forge.clone_of(&shell, &[]);
    assert_synced_and_clean(&ci);
    assert_eq!(ci.versions(&["--project"]), ["field-notes 0.1.0", "tools 3.0.0"]);
}

#[test]
fn a_project_moves_to_either_form_with_one_command() {
    let Some(forge) = Forge::new() else { return };
    let shell = project(&forge, &["claude", "kiro"]);
    shell.commit(&shell.project());
    let vendored = tracked(&shell);

    shell.ok(&["init", "--project"]);
    shell.commit(&shell.project());
    assert!(tracked(&shell).len() < 10, "{:?}", tracked(&shell));
    assert_synced_and_clean(&shell);

    shell.ok(&["init", "--project", "--vendor"]);
    shell.commit(&shell.project());
    assert_eq!(tracked(&shell), [vendored, vec!["tackroom.lock".into(), "tackroom.toml".into()]].concat());
    assert_eq!(read(shell.project().join(".gitignore")), "/target\n");
    let clone = forge.clone_of(&shell, &["kiro"]);
    forge.offline(|| assert_synced_and_clean(&clone));
}

#[test]
fn a_cloned_manifest_is_not_trusted() {
    let shell = Shell::with(&["cursor"]);
    let manifest = shell.project().join("tackroom.toml");
    let outside = sample_folder().display().to_string();
    let cases = [
        ("[plugins.field-notes]\nsource = './field-notes'".to_owned(), 2, "guard_bash.py"),
        ("[servers.db]\ncommand = 'run-db'".to_owned(), 2, "run-db"),
        (format!("[plugins.field-notes]\nsource = '{outside}'"), 1, "outside the project"),
    ];
    for (text, code, cause) in cases {
        write(&manifest, text);
        let before = shell.files();
        shell.run(&["sync", "--project"]).exits(code).says(cause);
        assert_same_files(&before, &shell.files(), cause);
    }

    write(&manifest, "[plugins.field-notes]\nsource = './field-notes'");
    let mine = shell.home().join("mine");
    write(&mine, "# Mine.\n");
    for link in ["tackroom.lock", ".gitignore"].map(|name| shell.project().join(name)) {
        std::os::unix::fs::symlink(&mine, &link).unwrap();
        shell.run(&["sync", "--project", "--yes"]).exits(1).says("link");
        assert_eq!(read(&mine), "# Mine.\n");
        std::fs::remove_file(link).unwrap();
    }
}

#[test]
fn a_folder_that_teammates_cannot_reach_must_be_vendored() {
    let shell = Shell::with(&["cursor"]);
    let outside = sample_folder().display().to_string();
    shell.ok(&["install", &outside, "--project"]);
    shell.run(&["init", "--project"]).exits(1).says("--vendor");
    shell.ok(&["init", "--project", "--vendor"]);
    shell.ok(&["sync", "--project", "--locked"]);
    assert_eq!(shell.versions(&["--project"]), ["field-notes 0.1.0"]);

    shell.ok(&["uninstall", "field-notes", "--project"]);
    shell.ok(&["init", "--project"]);
    shell.run(&["install", &outside, "--project"]).exits(1).says("--vendor");
    assert!(shell.versions(&["--project"]).is_empty());
}
