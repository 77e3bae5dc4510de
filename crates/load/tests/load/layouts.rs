use tackroom_core::plugin::Plugin;
use tackroom_load::{Settings, all_pieces, load};

use crate::{Files, MANIFEST, assert_one_problem, assert_says, names, plugin, settings, tree, try_plugin};

fn picked(files: Files<'_>, piece: &str) -> Plugin {
    load(tree(files), &Settings { pick: Some([piece.to_owned()].into()), ..settings() }).unwrap()
}

#[test]
fn skills_are_found_wherever_people_keep_them() {
    let plugin = plugin(&[
        ("top/SKILL.md", "1"),
        ("top/examples/inner/SKILL.md", "a file of `top`"),
        ("skills/plain/SKILL.md", "2"),
        ("skills/.curated/dotted/SKILL.md", "3"),
        ("skills/web/ui/deep/SKILL.md", "4"),
        (".claude/skills/own/SKILL.md", "5"),
        (".agents/skills/group/shared/SKILL.md", "6"),
    ]);
    assert_eq!(names(&plugin.skills), ["plain", "dotted", "deep", "top", "shared", "own"]);
    assert_eq!(plugin.problems, []);
    assert_eq!(plugin.manifest["skills"].as_array().unwrap().len(), 5);
}

#[test]
fn everything_is_searched_only_when_the_usual_places_are_empty() {
    let deep = ("packages/a/far/SKILL.md", "---\nname: far-away\n---\n");
    assert_eq!(names(&plugin(&[deep, ("node_modules/x/y/SKILL.md", "")]).skills), ["far"]);

    let both = [deep, ("packages/a/far/data.txt", ""), ("near/SKILL.md", "")];
    let plugin = plugin(&both);
    assert_eq!((names(&plugin.skills), plugin.files.len()), (vec!["near"], 1));
    assert_one_problem(&plugin, false, "passed over: packages/a/far/SKILL.md");

    assert!(all_pieces(&tree(&both), &settings()).unwrap().contains("skills/far"));
    for name in ["far", "skills/far-away"] {
        let plugin = picked(&both, name);
        assert_eq!((names(&plugin.skills), plugin.files.len(), plugin.problems.len()), (vec!["far"], 2, 0));
    }
}

#[test]
fn no_skill_is_passed_over_in_silence() {
    let cases: [Files<'_>; 5] = [
        &[(".claude/skills/a/SKILL.md", "---\nname: a\n---\n")],
        &[("b/SKILL.md", "---\nmetadata:\n  internal: true\n---\n")],
        &[(".agents/skills/b/SKILL.md", ""), ("skills-lock.json", r#"{"skills": {"b": {}}}"#)],
        &[(".claude/skills/b/SKILL.md", ""), (MANIFEST, r#"{"name": "x"}"#)],
        &[("SKILL.md", "")],
    ];
    for files in cases {
        let plugin = plugin(&[files, &[("skills/a/SKILL.md", "---\nname: a\n---\n")]].concat());
        assert_eq!(names(&plugin.skills), ["a"]);
        assert_one_problem(&plugin, false, &format!("passed over: {}", files[0].0));
    }
}

#[test]
fn two_categories_can_have_folders_of_one_name() {
    let plugin = plugin(&[
        ("skills/go/test/SKILL.md", "---\nname: go-test\n---\n"),
        ("skills/js/test/SKILL.md", "---\nname: js-test\n---\n"),
    ]);
    assert_eq!(names(&plugin.skills), ["test", "js-test"]);
}

#[test]
fn a_manifest_that_lists_single_skills_gets_no_others_from_its_categories() {
    let skills = [("skills/new/a/SKILL.md", ""), ("skills/old/b/SKILL.md", "")];
    let with = |manifest| plugin(&[&skills[..], &[(MANIFEST, manifest)]].concat());
    assert_eq!(names(&with(r#"{"name": "x"}"#).skills), ["a", "b"]);
    assert_eq!(names(&with(r#"{"name": "x", "skills": ["./skills/new/a"]}"#).skills), ["a"]);
}

#[test]
fn a_plain_folder_of_subagents_installs() {
    let plugin = plugin(&[
        ("README.md", "# Agents"),
        ("critic.md", "---\nname: critic\ndescription: Judges\n---\n"),
        ("categories/web/ui.md", "---\nname: designer\ndescription: Draws\n---\n"),
    ]);
    assert_eq!(names(&plugin.subagents), ["designer", "critic"]);
    assert_eq!(plugin.manifest["agents"], serde_json::json!(["./categories/web/ui.md", "./critic.md"]));
}

#[test]
fn a_repository_that_is_an_agents_own_folder_installs() {
    let own = [(".claude/agents/a.md", ""), (".claude/commands/db/c.md", ""), (".claude/skills/s/SKILL.md", "")];
    let whole = plugin(&own);
    assert_eq!([names(&whole.subagents), names(&whole.commands), names(&whole.skills)], [["a"], ["db:c"], ["s"]]);
    assert!(plugin(&[own[0], ("skills/s/SKILL.md", "")]).subagents.is_empty());
}

#[test]
fn a_name_outside_ascii_is_spelled_out() {
    let files = [("skills/résumé/SKILL.md", "")];
    let by_folder = load(tree(&files), &Settings { fallback_name: "技能".into(), ..settings() }).unwrap();
    assert_eq!((&*by_folder.name, names(&by_folder.skills)), ("ji-neng", vec!["résumé"]));
    for manifest in [r#"{"name": "Café"}"#, r#"{"name": "Cafe\u0301"}"#] {
        assert_eq!(plugin(&[files[0], (MANIFEST, manifest)]).name, "cafe");
    }
}

#[test]
fn an_empty_tree_says_what_was_looked_for_and_what_is_there() {
    let error = try_plugin(&[("README.md", ""), ("src/main.rs", "")]).unwrap_err();
    assert_says(&error, "no SKILL.md, subagent, command, server, hook or instructions; it holds README.md, src/");
}

#[test]
fn what_the_first_release_installed_loads_as_it_did() {
    let stored: Settings = serde_json::from_str(r#"{"fallback_name": "demo"}"#).unwrap();
    let files = [("skills/a/SKILL.md", ""), ("b/SKILL.md", ""), ("gemini-extension.json", r#"{"name": "other"}"#)];
    let plugin = load(tree(&files), &stored).unwrap();
    assert_eq!((&*plugin.name, names(&plugin.skills), plugin.files.len()), ("demo", vec!["a"], 3));
}
