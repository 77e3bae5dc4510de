//! Several sources in one run, and the choice of pieces, harnesses and names.

use tackroom_tests::{assert_same_files, write};

use crate::shell::Shell;

/// A folder of skills in the project, each with a file beside it.
fn publish(shell: &Shell, folder: &str, skills: &[&str]) {
    for name in skills {
        let skill = shell.project().join(folder).join("skills/.curated").join(name);
        write(skill.join("SKILL.md"), format!("---\nname: {name}\ndescription: About {name}\n---\nUse it."));
        write(skill.join("notes.txt"), format!("notes of {name}"));
    }
}

fn skills_in_kiro(shell: &Shell) -> Vec<String> {
    let folders = std::fs::read_dir(shell.home().join(".kiro/skills")).into_iter().flatten();
    let mut names: Vec<_> = folders.map(|folder| folder.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn one_source_that_fails_does_not_stop_the_others() {
    let shell = Shell::with(&["kiro"]);
    publish(&shell, "one", &["draw"]);
    publish(&shell, "two", &["read", "sing"]);

    shell.run(&["install", "./one", "./two", "--ref", "v1"]).exits(2).says("only one source");
    shell.run(&["install", "./one", "./gone", "./two@sing"]).exits(1).says("`./gone`");
    assert_eq!(skills_in_kiro(&shell), ["draw", "sing"]);
    shell.ok(&["update"]);
    shell.ok(&["status", "--check"]);
    assert_eq!(skills_in_kiro(&shell), ["draw", "sing"]);
}

#[test]
fn a_choice_holds_through_updates_and_heals() {
    let shell = Shell::with(&["kiro", "cursor"]);
    publish(&shell, "kit", &["draw", "read", "sing"]);
    let before = shell.files();
    shell.run(&["install", "./kit", "--skill", "drew"]).exits(2).says("skills/draw");
    assert_same_files(&before, &shell.files(), "a mistyped name");

    shell.ok(&["install", "./kit", "--skill", "draw", "--pick", "read", "--except", "cursor"]);
    publish(&shell, "kit", &["write"]);
    shell.ok(&["update"]);
    std::fs::remove_dir_all(shell.home().join(".kiro/skills/draw")).unwrap();
    shell.ok(&["heal"]);
    assert_eq!(skills_in_kiro(&shell), ["draw", "read"]);
    assert!(!shell.home().join(".cursor/skills").exists());
    assert!(!shell.own().join("plugins/kit/skills/.curated/sing").exists());

    shell.ok(&["uninstall", "kit"]);
    shell.ok(&["install", "./kit", "--skip", "skills/read,sing", "--as", "mine"]);
    shell.ok(&["update", "mine"]);
    assert_eq!(skills_in_kiro(&shell), ["draw", "write"]);
}

#[test]
fn a_skill_of_a_marketplace_needs_no_entry_to_be_named() {
    let shell = Shell::with(&["kiro"]);
    publish(&shell, "market/one", &["draw", "read"]);
    publish(&shell, "market/two", &["sing"]);
    let list = r#"{"plugins": [{"name": "one", "source": "./one"}, {"name": "two", "source": "./two"}]}"#;
    write(shell.project().join("market/.claude-plugin/marketplace.json"), list);

    shell.run(&["install", "./market", "--all", "--as", "both"]).exits(2).says("names one plugin");
    shell.ok(&["install", "./market", "--skill", "read,sing"]);
    assert_eq!(skills_in_kiro(&shell), ["read", "sing"]);
    shell.ok(&["uninstall", "./market@read"]);
    assert_eq!(skills_in_kiro(&shell), ["sing"]);
}
