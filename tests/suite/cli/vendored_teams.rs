//! What git and other tools do to a project that commits its plugins' files.

use std::path::Path;

use tackroom_tests::{read, write};

use crate::{
    forge::Forge,
    shell::{Ran, Shell},
};

const CHECK: &[&str] = &["status", "--project", "--check"];

fn install_and_commit(shell: &Shell, source: &str) {
    shell.ok(&["install", source, "--project", "--yes"]);
    shell.commit(&shell.project());
}

/// The files of the project whose path holds `word`.
fn files_with(shell: &Shell, word: &str) -> Vec<String> {
    shell.files().into_keys().filter(|path| path.starts_with("project") && path.contains(word)).collect()
}

/// Runs the first command that a report gives as a fix.
#[track_caller]
fn follow_the_fix(shell: &Shell, ran: &Ran) {
    let said = format!("{}{}", ran.stdout, ran.stderr);
    let command = said.split('`').find_map(|quoted| quoted.strip_prefix("tackroom "));
    let words = command.unwrap_or_else(|| panic!("no command in {said}")).split(' ');
    shell.ok(&words.chain(["--yes"]).collect::<Vec<_>>());
}

#[test]
fn a_clone_is_whole_whoever_ignores_a_plugins_file() {
    let Some(forge) = Forge::new() else { return };
    forge.release("tools", "1.0.0", &["lint"]);
    let source = forge.repository("tools");
    for file in ["dist/s.js", "skills/lint/dist/a b.js", "skills/lint/x.log", "skills/lint/own.txt"] {
        write(source.join(file), "Needed.");
    }
    forge.commit("tools");
    write(source.join("skills/lint/.gitignore"), "own.txt\n");
    forge.commit("tools");

    let lead = forge.machine(&["claude", "codex"]);
    write(lead.project().join(".gitignore"), "dist/\n");
    write(lead.home().join(".config/git/ignore"), "*.log\n");
    lead.commit(&lead.project());
    install_and_commit(&lead, "acme/tools");
    lead.ok(&["install", "--project"]);
    assert_eq!(lead.uncommitted(), [""; 0]);

    let clone = forge.clone_of(&lead, &["codex"]);
    forge.offline(|| {
        clone.ok(CHECK);
        clone.ok(&["install", "--project"]);
    });
    assert_eq!(files_with(&clone, "skills/lint/"), files_with(&lead, "skills/lint/"));
    assert_eq!(clone.uncommitted(), [""; 0]);
    clone.ok(&["uninstall", "tools", "--project"]);
    assert_eq!(read(clone.project().join(".gitignore")), "dist/\n");
}

#[test]
fn what_only_a_plugins_makers_need_is_not_committed() {
    let Some(forge) = Forge::new() else { return };
    forge.release("tools", "1.0.0", &["lint"]);
    let source = forge.repository("tools");
    write(source.join("skills/lint/more.md"), "Read ../../docs/rules.md, and write to docs/plans/.");
    for file in ["docs/rules.md", "docs/plans/unused.md", "tests/unused.sh", "LICENSE"] {
        write(source.join(file), "Text.");
    }
    forge.commit("tools");

    let shell = forge.machine(&["claude"]);
    install_and_commit(&shell, "acme/tools");
    assert_eq!(files_with(&shell, "unused"), [""; 0]);
    assert!(!files_with(&shell, "docs/rules.md").is_empty() && !files_with(&shell, "LICENSE").is_empty());
    assert_eq!(shell.report(&["outdated", "--project"])["outdated"], false);
}

#[test]
fn a_skill_that_only_the_user_starts_draws_no_other_into_its_folder() {
    let Some(forge) = Forge::new() else { return };
    forge.release("tools", "1.0.0", &["lint", "ship"]);
    let ship = forge.repository("tools").join("skills/ship/SKILL.md");
    crate::shell::replace(ship, "description:", "disable-model-invocation: true\ndescription:");
    forge.commit("tools");

    let shell = forge.machine(&["claude", "codex", "gemini", "opencode", "copilot-cli"]);
    install_and_commit(&shell, "acme/tools");
    shell.ok(CHECK);
    shell.ok(&["install", "--project"]);
    assert_eq!(shell.uncommitted(), [""; 0]);
}

#[test]
fn a_teammates_agent_moves_no_committed_file() {
    let Some(forge) = Forge::new() else { return };
    let lead = forge.machine(&["codex", "gemini", "opencode"]);
    install_and_commit(&lead, "acme/field-notes");
    let teammate = forge.clone_of(&lead, &["cursor"]);
    teammate.ok(&["install", "--project"]);
    assert_eq!(teammate.git(&teammate.project(), &["ls-files", "--deleted"]), "");
}

#[test]
fn a_merge_conflict_in_a_record_is_mended_without_a_double() {
    let Some(forge) = Forge::new() else { return };
    forge.release("tools", "1.0.0", &["lint"]);
    let shell = forge.machine(&["codex"]);
    let root = shell.project();
    install_and_commit(&shell, "acme/tools");
    for (branch, version) in [("one", "2.0.0"), ("two", "3.0.0")] {
        shell.git(&root, &["checkout", "-q", "-b", branch, "main"]);
        forge.release("tools", version, &["lint"]);
        shell.ok(&["update", "--project"]);
        shell.commit(&root);
    }
    Ran::of(shell.command(shell.bin().join("git")).args(["merge", "one"])).exits(1);

    follow_the_fix(&shell, &shell.run(CHECK).exits(1));
    shell.ok(CHECK);
    assert_eq!(files_with(&shell, "tools-lint"), [""; 0]);
    assert!(!shell.files().iter().any(|(path, bytes)| !path.contains(".git/") && bytes.starts_with(b"<<<<<<<")));
}

#[test]
fn litter_in_our_copy_does_not_haunt_another_branch() {
    let Some(forge) = Forge::new() else { return };
    let shell = forge.machine(&["codex"]);
    let root = shell.project();
    write(root.join(".gitignore"), "__pycache__/\n");
    shell.commit(&root);
    shell.git(&root, &["checkout", "-q", "-b", "with-plugin"]);
    install_and_commit(&shell, "acme/field-notes");
    write(root.join(".tackroom/plugins/field-notes/scripts/__pycache__/guard.pyc"), "x");

    shell.git(&root, &["checkout", "-q", "main"]);
    shell.ok(CHECK);
    shell.ok(&["update", "--project"]);
    assert!(shell.versions(&["--project"]).is_empty());
}

#[test]
fn one_command_mends_what_a_formatter_did() {
    let Some(forge) = Forge::new() else { return };
    let shell = forge.machine(&["claude", "codex"]);
    install_and_commit(&shell, "acme/field-notes");
    let reformat = |path: &Path| match path.extension().and_then(|it| it.to_str()) {
        Some("md") => write(path, read(path).replace("-->\n", "-->\n\n") + "\n"),
        Some("json") => write(path, read(path).replace("  ", "\t")),
        _ => {}
    };

    for shared in ["AGENTS.md", ".codex/hooks.json"] {
        reformat(&shell.project().join(shared));
    }
    shell.ok(CHECK);

    for path in shell.git(&shell.project(), &["ls-files"]).lines() {
        reformat(&shell.project().join(path));
    }
    follow_the_fix(&shell, &shell.run(CHECK).exits(1));
    shell.ok(CHECK);
}

#[test]
fn generated_files_keep_their_line_ends_and_are_marked_for_forges() {
    let Some(forge) = Forge::new() else { return };
    let lead = forge.machine(&["cline"]);
    install_and_commit(&lead, "acme/field-notes");
    let script = files_with(&lead, "hooks/PreToolUse").remove(0).replace("project/", "");

    std::fs::remove_file(lead.project().join(&script)).unwrap();
    lead.git(&lead.project(), &["-c", "core.autocrlf=true", "checkout", "--", &script]);
    assert!(!read(lead.project().join(&script)).contains('\r'));
    for path in [script.as_str(), ".tackroom/plugins/field-notes/README.md"] {
        assert!(lead.git(&lead.project(), &["check-attr", "linguist-generated", path]).ends_with("set"));
    }
}
