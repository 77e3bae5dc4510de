//! The user's manifest and lock.

use std::{fs, os::unix::fs::symlink};

use tackroom_tests::{assert_same_files, copy_folder, read, write};

use crate::{
    forge::Forge,
    shell::{Shell, harness, replace},
};

const TOOLS: &str = "[plugins.tools]\nsource = \"acme/tools\"\n";

#[test]
fn two_laptops_share_one_dotfiles_folder() {
    let Some(forge) = Forge::new() else { return };
    let first = forge.release("tools", "1.0.0", &["lint", "ship"]);
    let work = forge.machine(&["claude", "codex"]);
    work.ok(&["install", "acme/tools", "--yes"]);
    work.ok(&["mcp", "add", "wiki", "https://wiki.example/mcp", "-H", "Authorization: Bearer ${WIKI_TOKEN}"]);
    work.ok(&["init"]);

    // One laptop links the two files, and the other their folder.
    let dotfiles = work.home().join("dotfiles");
    fs::create_dir(&dotfiles).unwrap();
    for file in [work.manifest(), work.lock()] {
        let real = dotfiles.join(file.file_name().unwrap());
        fs::rename(&file, &real).unwrap();
        symlink(real, file).unwrap();
    }
    let home = forge.machine(&["kiro"]);
    fs::create_dir_all(home.home().join(".config")).unwrap();
    symlink(&dotfiles, home.manifest().parent().unwrap()).unwrap();
    replace(work.manifest(), "source = \"acme/tools\"", "source = 'acme/tools' # daily");
    copy_folder(&work.plugin(), &dotfiles.join("notes"));
    work.ok(&["install", &dotfiles.join("notes").display().to_string()]);
    assert!(read(work.manifest()).contains("source = \"./notes\""));

    forge.release("tools", "2.0.0", &["lint", "test"]);
    home.ok(&["sync", "--locked", "--yes"]);
    assert_eq!(home.versions(&[]), ["field-notes 0.1.0", "tools 1.0.0", "wiki -"]);
    assert!(read(home.lock()).contains(&first));

    home.ok(&["update", "tools"]);
    home.ok(&["disable", "tools", "lint"]);
    home.ok(&["uninstall", "wiki"]);
    work.ok(&["sync", "--locked"]);
    assert_eq!(work.versions(&[]), ["field-notes 0.1.0", "tools 2.0.0"]);
    work.ok(&["status", "tools"]).says("disabled");
    assert!(work.manifest().is_symlink() && work.lock().is_symlink());
    assert!(read(work.manifest()).contains("source = 'acme/tools' # daily\ndisabled = [\"skills/lint\"]\n"));

    for laptop in [&work, &home] {
        let before = laptop.files();
        forge.offline(|| laptop.ok(&["sync", "--locked"]));
        laptop.ok(&["status", "--check"]);
        assert_same_files(&before, &laptop.files(), "a sync with nothing to do");
    }
}

#[test]
fn sync_resolves_only_what_the_lock_lacks() {
    let Some(forge) = Forge::new() else { return };
    forge.release("tools", "1.0.0", &["lint"]);
    let shell = forge.machine(&["kiro"]);
    shell.run(&["sync"]).exits(2).says("tackroom init");
    write(shell.manifest(), TOOLS);
    shell.ok(&["sync", "--yes"]);

    forge.release("tools", "2.0.0", &["lint"]);
    write(shell.manifest(), format!("{TOOLS}\n[plugins.notes]\nsource = \"acme/field-notes\"\n"));
    let before = shell.files();
    shell.run(&["sync", "--locked", "--yes"]).exits(1).says("`notes`");
    shell.run(&["sync"]).exits(2).says("guard_bash.py");
    shell.ok(&["sync", "--dry-run"]).says("tackroom.lock");
    assert_same_files(&before, &shell.files(), "a refused sync");
    shell.ok(&["sync", "--yes"]);
    assert_eq!(shell.versions(&[]), ["notes 0.1.0", "tools 1.0.0"]);

    write(shell.manifest(), format!("{TOOLS}ref = \"main\"\n"));
    shell.ok(&["sync"]);
    assert_eq!(shell.versions(&[]), ["tools 2.0.0"]);
    assert!(!read(shell.lock()).contains("notes"));
}

#[test]
fn each_choice_in_the_manifest_holds_and_can_be_taken_back() {
    let Some(forge) = Forge::new() else { return };
    forge.release("tools", "1.0.0", &["lint", "ship"]);
    let shell = forge.machine(&["kiro", "droid"]);
    let has = |folder: &str, skill: &str| shell.home().join(folder).join("skills").join(skill).exists();

    write(shell.manifest(), format!("harnesses = [\"kiro\"]\n{TOOLS}skip = [\"ship\"]\n"));
    shell.ok(&["sync", "--yes"]);
    assert!(has(".kiro", "lint") && !has(".kiro", "ship"));
    assert_eq!(harness(&shell.report(&["install", "./field-notes"]), "droid")["outcome"], "skipped");
    assert_eq!(read(shell.manifest()).matches("harnesses").count(), 1);

    forge.release("tools", "2.0.0", &["lint"]);
    write(shell.manifest(), TOOLS);
    shell.ok(&["sync"]);
    assert_eq!(harness(&shell.report(&["status", "tools"]), "droid")["pieces"][0]["state"], "active");
    assert!(has(".kiro", "ship"), "the skipped skill comes from the locked commit");

    for choice in ["enabled = false", "except = [\"kiro\"]", "only = [\"mcp\"]", "harnesses = [\"droid\"]"] {
        write(shell.manifest(), format!("{TOOLS}{choice}\n"));
        forge.offline(|| shell.ok(&["sync"]));
        assert!(!has(".kiro", "lint"), "{choice}");
        write(shell.manifest(), TOOLS);
        forge.offline(|| shell.ok(&["sync"]));
        assert!(has(".kiro", "lint"), "{choice}");
    }
}

#[test]
fn a_tree_that_differs_from_its_digest_is_refused() {
    let Some(forge) = Forge::new() else { return };
    forge.release("tools", "1.0.0", &["lint"]);
    let first = forge.machine(&["kiro"]);
    write(first.manifest(), TOOLS);
    first.ok(&["sync", "--yes"]);

    let second = forge.machine(&["kiro"]);
    write(second.manifest(), TOOLS);
    write(second.lock(), read(first.lock()).replace("sha256:", "sha256:0"));
    second.run(&["sync", "--yes"]).exits(1).says("digest").says("tackroom update tools");
    assert!(second.versions(&[]).is_empty());
    second.ok(&["update", "tools", "--yes"]);
    assert_eq!(read(second.lock()), read(first.lock()));
}

#[test]
fn a_fault_in_the_manifest_stops_every_change() {
    let shell = Shell::with(&["kiro"]);
    shell.ok(&["install", "./field-notes"]);
    shell.ok(&["init"]);
    replace(shell.manifest(), "source =", "sorce =");
    let before = shell.files();
    for command in [&["sync"][..], &["uninstall", "field-notes"], &["disable", "field-notes"], &["update"]] {
        shell.run(command).exits(1).says("tackroom.toml: line ").says("did you mean `source`?");
    }
    assert_same_files(&before, &shell.files(), "with a faulty manifest");
    shell.ok(&["heal"]);
}

#[test]
fn sync_leaves_what_a_host_program_installed() {
    let shell = Shell::with(&["kiro"]);
    let runner = tackroom::Runner::at(shell.plugin().join("instructions.md")).named("mytool");
    let plugin = tackroom::Plugin::from_folder(shell.plugin()).unwrap();
    tackroom::Tackroom::on(shell.host(), runner).unwrap().install(&plugin).unwrap();
    shell.ok(&["init"]);
    assert!(!read(shell.manifest()).contains("field-notes"));
    shell.ok(&["sync"]);
    assert_eq!(shell.versions(&[]), ["field-notes 0.1.0"]);
}

#[test]
fn a_repository_is_fetched_once_for_all_its_plugins() {
    let Some(forge) = Forge::new() else { return };
    let mut manifest = String::new();
    for name in ["one", "two", "three"] {
        write(forge.repository("many").join(name).join("commands").join(format!("{name}.md")), "Text.");
        manifest += &format!("[plugins.{name}]\nsource = \"acme/many\"\npath = \"{name}\"\n");
    }
    forge.commit("many");
    let shell = forge.machine(&["claude"]);
    write(shell.manifest(), manifest);

    let trace = shell.home().join("trace");
    crate::shell::Ran::of(shell.tackroom(&["sync", "--yes"]).env("GIT_TRACE", &trace)).exits(0);
    assert_eq!(read(trace).matches("built-in: git fetch").count(), 1);
    assert_eq!(shell.versions(&[]).len(), 3);
}

#[test]
fn an_entry_in_another_repository_is_locked_at_that_repositorys_commit() {
    let Some(forge) = Forge::new() else { return };
    forge.release("tools", "1.0.0", &["lint"]);
    let list =
        r#"{"name": "market", "plugins": [{"name": "tools", "source": {"source": "github", "repo": "acme/tools"}}]}"#;
    write(forge.repository("market").join(".claude-plugin/marketplace.json"), list);
    forge.commit("market");
    let first = forge.machine(&["kiro"]);
    first.ok(&["init"]);
    first.ok(&["install", "tools@acme/market", "--yes"]);

    forge.release("tools", "2.0.0", &["lint"]);
    let second = forge.machine(&["kiro"]);
    copy_folder(first.manifest().parent().unwrap(), second.manifest().parent().unwrap());
    second.ok(&["sync", "--locked", "--yes"]);
    assert_eq!(second.versions(&[]), ["tools 1.0.0"]);
}
