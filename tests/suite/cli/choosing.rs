//! Several sources in one run, and the choice of pieces, harnesses and names.

use tackroom_tests::write;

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
