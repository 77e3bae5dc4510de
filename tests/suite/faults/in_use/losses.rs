//! Nothing of the user's is ever destroyed.

use std::{fs, process::Command};

use serde_json::json;
use tackroom::Plugin;
use tackroom_tests::{assert_same_files, read, write};

use super::user::{User, append, edit_json, piece, replace};
use crate::{
    image::Image,
    inactive::{codex_hook, fire},
    setup::{draft, link, markdown},
};

#[test]
fn force_reaches_only_the_harnesses_and_surfaces_that_are_named() {
    let user = User::with(&["codex", "droid"]);
    let sample = user.sample();
    user.ok(&["install", &sample]);
    let command = user.path(".factory/commands/note.md");
    append(&command, "my edit\n");

    user.ok(&["install", &sample, "--harness", "codex", "--force"]);
    user.ok(&["update", "--only", "mcp", "--force"]);
    assert!(read(&command).contains("my edit"));

    let said = user.ok(&["update", "--harness", "droid", "--only", "commands", "--force"]);
    let kept = user.files_with("my edit");
    assert!(kept.len() == 1 && kept[0].starts_with(user.setup.store().join("kept")), "{kept:?}");
    assert!(said.contains(kept[0].parent().unwrap().file_name().unwrap().to_str().unwrap()), "{said}");
}

#[test]
fn a_slot_that_the_user_took_back_returns_after_a_forced_update() {
    let user = User::with(&["claude"]);
    user.ok(&["install", &user.sample()]);
    let settings = user.path(".claude/settings.json");
    edit_json(&settings, |value| value["statusLine"] = json!({ "type": "command", "command": "my-line" }));

    assert!(user.report(&["update", "--force"])["warnings"].to_string().contains("comes back at uninstall"));
    assert!(!read(&settings).contains("my-line"));
    user.ok(&["uninstall", "field-notes"]);
    assert!(read(&settings).contains("my-line"));
}

#[test]
fn a_forced_uninstall_keeps_the_edit_that_it_removes() {
    let user = User::with(&["codex"]);
    user.ok(&["install", &user.sample()]);
    replace(user.path(".codex/AGENTS.md"), "field-notes -->\n", "field-notes -->\nmy own sentence\n");

    user.ok(&["uninstall", "field-notes", "--force"]);
    assert!(user.files_with("my own sentence").iter().any(|path| path.starts_with(user.setup.store().join("kept"))));
}

#[test]
fn the_files_of_a_source_are_never_taken_for_ours() {
    let user = User::with(&["zed", "codex"]);
    let skill = user.path(".agents/skills/mine");
    write(skill.join("SKILL.md"), markdown("mine", "My own."));
    let before = user.machine().files();

    user.ok(&["install", skill.to_str().unwrap()]);
    write(user.setup.record_path("mine"), "");
    user.ok(&["install", skill.to_str().unwrap()]);
    assert_same_files(&before, &user.machine().files(), "the harnesses read it where it is");
    user.ok(&["uninstall", "mine"]);
    assert_same_files(&before, &user.machine().files(), "after the uninstall");
}

#[test]
fn a_folder_that_is_away_for_a_while_is_not_forgotten() {
    let user = User::with(&["kimi"]);
    write(user.path(".kimi-code/mcp.json"), "{\"mcpServers\": {\"db\": {\"command\": \"mine\"}}}\n");
    write(user.path(".kimi-code/config.toml"), "");
    let before = user.machine().files();
    user.ok(&["install", &user.source("demo", draft("demo", 1)), "--force"]);

    fs::rename(user.path(".kimi-code"), user.outside("away")).unwrap();
    user.ok(&["heal"]);
    assert!(!user.path(".kimi-code").exists());
    fs::rename(user.outside("away"), user.path(".kimi-code")).unwrap();

    user.ok(&["uninstall", "demo"]);
    assert_same_files(&before, &user.machine().files(), "after the folder came back");
}

#[test]
fn a_run_in_a_copied_home_leaves_the_first_alone() {
    let mut user = User::with(&["claude", "codex"]);
    let source = user.source("demo", draft("demo", 1));
    user.ok(&["install", &source]);
    let second = user.outside("second");
    assert!(Command::new("cp").arg("-a").arg(user.machine().home()).arg(&second).status().unwrap().success());
    let first = Image::of(&user.setup);

    user.vars.insert("HOME", second.clone());
    append(user.outside("demo/instructions.md"), "More.\n");
    user.ok(&["update"]);
    user.ok(&["status", "--check"]);
    assert!(codex_hook(&second).starts_with(second.to_str().unwrap()));
    user.ok(&["uninstall", "demo"]);
    assert!(!second.join(".codex").exists());
    Image::of(&user.setup).assert_is(&first, "the first home");
}

#[test]
fn a_heal_mends_a_home_that_was_moved() {
    let mut user = User::with(&["claude", "codex"]);
    user.ok(&["install", &user.source("demo", draft("demo", 1))]);
    let moved = user.outside("moved");
    fs::rename(user.machine().home(), &moved).unwrap();
    user.vars.insert("HOME", moved.clone());

    assert!(!user.fails(&["status", "--check"]).contains("conflict"));
    user.ok(&["heal"]);
    user.ok(&["status", "--check"]);
    let mut shell = user.machine().command("/bin/sh");
    shell.env("HOME", &moved);
    fire(shell, &codex_hook(&moved));
    assert_eq!(read(user.outside("ran")), "demo 1\n");
}

#[test]
fn another_profile_is_left_as_it_is_listed_and_cleared_at_uninstall() {
    let mut user = User::with(&["codex"]);
    let work = user.path("work");
    write(work.join("config.toml"), "model = \"mine\"\n");
    let before = user.machine().files();
    user.vars.insert("CODEX_HOME", work.clone());
    user.ok(&["install", &user.sample()]);
    let installed = Image::of_folders(std::slice::from_ref(&work));

    user.vars.clear();
    user.machine().add("droid").unwrap();
    user.ok(&["heal"]);
    user.ok(&["update"]);
    Image::of_folders(std::slice::from_ref(&work)).assert_is(&installed, "the other profile");
    assert!(user.path(".codex/hooks.json").exists());
    assert!(user.report(&["status"])["warnings"].to_string().contains(work.to_str().unwrap()));

    user.vars.insert("CODEX_HOME", work);
    user.ok(&["status", "--check"]);
    user.ok(&["uninstall", "field-notes"]);
    assert_same_files(&before, &user.machine().files(), "both profiles");
}

#[test]
fn a_link_that_was_turned_leads_to_one_more_profile() {
    let user = User::with(&["codex"]);
    for profile in ["one", "two"] {
        write(user.path(profile).join("config.toml"), "model = \"mine\"\n");
    }
    link("one", user.path(".codex"));
    user.ok(&["install", &user.sample()]);

    fs::remove_file(user.path(".codex")).unwrap();
    link("two", user.path(".codex"));
    user.ok(&["heal"]);
    assert!(user.path("one/hooks.json").exists() && user.path("two/hooks.json").exists());

    user.ok(&["uninstall", "field-notes"]);
    for profile in ["one", "two"] {
        assert_eq!(read(user.path(profile).join("config.toml")), "model = \"mine\"\n");
        assert_eq!(fs::read_dir(user.path(profile)).unwrap().count(), 1);
    }
}

#[test]
fn what_is_edited_or_added_in_our_copy_stays() {
    let user = User::with(&["codex"]);
    user.ok(&["install", &user.source("demo", draft("demo", 1))]);
    let copy = user.setup.store().join("plugins/demo");
    append(copy.join("h.sh"), "# my edit\n");
    write(copy.join("notes.db"), "my notes");

    fs::remove_file(user.path(".codex/agents/checker.toml")).unwrap();
    user.ok(&["heal"]);
    user.ok(&["update"]);
    assert!(user.ok(&["uninstall", "demo"]).contains("notes.db"));
    assert!(read(copy.join("h.sh")).contains("my edit") && read(copy.join("notes.db")) == "my notes");

    user.ok(&["uninstall", "demo", "--force"]);
    assert!(!copy.exists() && !user.setup.record_path("demo").exists());
    assert_eq!((user.files_with("my edit").len(), user.files_with("my notes").len()), (1, 1));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_not_deleted() {
    let user = User::with(&["codex"]);
    user.ok(&["install", &user.source("demo", draft("demo", 1))]);
    let files = [user.path(".codex/agents/checker.toml"), user.setup.store().join("plugins/demo/instructions.md")];
    for file in &files {
        let time = fs::metadata(file).unwrap().modified().unwrap();
        replace(file, "Text", "Mine");
        fs::File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
    }

    user.ok(&["uninstall", "demo"]);
    assert!(files.iter().all(|file| read(file).contains("Mine")));
}

#[test]
fn two_sources_with_one_name_both_stay() {
    let user = User::with(&["codex"]);
    for owner in ["one", "two"] {
        write(user.outside(&format!("{owner}/agent-skills/skills/{owner}/SKILL.md")), markdown(owner, "Text."));
    }
    let install = |owner| user.report(&["install", user.outside(&format!("{owner}/agent-skills")).to_str().unwrap()]);

    assert_eq!(install("one")["name"], "agent-skills");
    assert_eq!(install("two")["name"], "two-agent-skills");
    assert_eq!(install("two")["name"], "two-agent-skills");
    user.ok(&["update"]);
    assert!(user.path(".codex/skills/one").exists() && user.path(".codex/skills/two").exists());
    assert_eq!(user.json(&["status"])["plugins"].as_array().unwrap().len(), 2);
}

#[test]
fn an_update_removes_nothing_for_only_or_harness() {
    let user = User::with(&["codex", "droid"]);
    user.ok(&["install", &user.sample()]);
    let installed = user.machine().files();
    user.ok(&["update", "--only", "mcp"]);
    user.ok(&["update", "--harness", "codex"]);
    user.ok(&["update"]);
    assert_same_files(&installed, &user.machine().files(), "after the updates");
}

#[test]
fn the_same_install_twice_gives_the_same_result() {
    let user = User::with(&["codex", "droid"]);
    let sample = user.sample();
    user.ok(&["install", &sample, "--harness", "codex", "--only", "mcp"]);
    user.ok(&["install", &sample, "--harness", "droid"]);
    let once = user.machine().files();
    assert!(user.path(".factory/commands/note.md").exists() && !user.path(".codex/agents").exists());

    user.ok(&["install", &sample, "--harness", "droid"]);
    assert_same_files(&once, &user.machine().files(), "the second time");
}

#[test]
fn an_option_that_the_new_version_refuses_stops_the_update() {
    let user = User::with(&["codex"]);
    let source = user.source("demo", Plugin::builder("demo").stdio_server("db", "db", &["${user_config.size}"], &[]));
    let manifest = user.outside("demo/.claude-plugin/plugin.json");
    let declare = |max: u32| {
        let size = json!({ "type": "number", "title": "Size", "description": "Size", "default": 1, "max": max });
        edit_json(&manifest, |value| value["userConfig"] = json!({ "size": size }));
    };
    declare(100);
    user.ok(&["install", &source, "--set", "size=77"]);

    declare(10);
    assert!(user.fails(&["update"]).contains("--set size="));
    assert!(read(user.path(".codex/config.toml")).contains("77"));
    user.ok(&["update", "--set", "size=7"]);
}

#[test]
fn the_installed_version_stays_until_the_new_one_is_whole() {
    let user = User::with(&["codex"]);
    let sample = user.sample();
    user.ok(&["install", &sample]);
    let installed = user.machine().files();

    let hooks = user.outside("field-notes/hooks/hooks.json");
    write(&hooks, format!("<<<<<<< HEAD\n{}=======\n{{}}\n>>>>>>> theirs\n", read(&hooks)));
    assert!(user.fails(&["update"]).contains("hooks/hooks.json"));
    user.fails(&["install", &sample]);
    assert_same_files(&installed, &user.machine().files(), "after the refused update");
    assert_eq!(piece(&user.report(&["update", "--force"]), "codex", "mcp", "notes-local")["state"], "active");
}
