use std::path::Path;

use serde_json::json;
use tackroom_core::{Error, Host, plugin::Plugin};
use tackroom_load::{
    load,
    marketplace::Location,
    source::{Git, Opened, Request, open},
};

use crate::{MANIFEST, MARKETPLACE, assert_says, names, write};

fn opened(root: &Path, source: &str) -> Opened {
    open(&Request::parse(source, root).unwrap(), &Git::default()).unwrap()
}

fn loaded(root: &Path, source: &str) -> Result<Plugin, Error> {
    let fetched = opened(root, source).plugin(None, &Git::default())?;
    load(fetched.tree, &fetched.settings)
}

#[test]
fn what_people_paste_means_what_they_saw() {
    let cases = [
        ("o/r/skills/a", "https://github.com/o/r.git#:skills/a"),
        ("o/r/skills/a/SKILL.md#v1", "https://github.com/o/r.git#v1:skills/a"),
        ("o/r/tree/main/a", "https://github.com/o/r#main:a"),
        ("o/r@a", "https://github.com/o/r.git@a"),
        ("o/r@a#v1", "https://github.com/o/r.git@a#v1"),
        ("git@h.example:o/r.git@a", "git@h.example:o/r.git@a"),
        ("https://github.com/o/r?tab=readme-ov-file#install", "https://github.com/o/r"),
        ("https://github.com/o/r#readme", "https://github.com/o/r"),
        ("https://github.com/o/r/blob/main/skills/a/SKILL.md#L4", "https://github.com/o/r#main:skills/a"),
        ("https://github.com/o/r/blob/main/SKILL.md", "https://github.com/o/r#main"),
        ("https://raw.githubusercontent.com/o/r/refs/heads/main/a/SKILL.md", "https://github.com/o/r#main:a"),
        ("https://h.example/g/o/r/-/blob/v1/a/SKILL.md?ref_type=tags", "https://h.example/g/o/r#v1:a"),
    ];
    let empty = tempfile::tempdir().unwrap();
    for (pasted, meant) in cases {
        let request = Request::parse(pasted, empty.path()).unwrap();
        assert_eq!(request.origin().to_string(), meant);
        assert_eq!(Request::parse(meant, empty.path()).unwrap().origin(), request.origin());
    }
}

#[test]
fn what_was_typed_names_the_origin_that_it_led_to() {
    let empty = tempfile::tempdir().unwrap();
    let origin = |text: &str| Request::parse(text, empty.path()).unwrap().origin().clone();
    let cases = [
        ("o/r@a", "a@o/r", true),
        ("o/r@a", "o/r", true),
        ("o/r#fix/typo:p", "https://github.com/o/r/tree/fix/typo/p", true),
        ("o/r@a", "o/r@b", false),
        ("o/r/p", "o/r/q", false),
    ];
    for (recorded, typed, is_named) in cases {
        assert_eq!(origin(recorded).is_named_by(&origin(typed)), is_named, "{typed}");
    }
}

#[test]
fn one_skill_of_a_source_is_a_plugin_of_its_own() {
    let root = tempfile::tempdir().unwrap();
    write(
        &root.path().join("m"),
        &[
            (MARKETPLACE, r#"{"plugins": [{"name": "p", "source": "./p"}, {"name": "q", "source": "./p"}]}"#),
            (&format!("p/{MANIFEST}"), r#"{"name": "p", "mcpServers": {"db": {"command": "db"}}}"#),
            ("p/skills/draw/SKILL.md", "---\nname: p-draw\n---\nSee ../../shared/colours.md"),
            ("p/skills/other/SKILL.md", ""),
            ("p/shared/colours.md", ""),
            ("p/docs/big.md", ""),
        ],
    );
    for (source, name) in [("./m@draw", "draw"), ("draw@m", "draw"), ("./m@p-draw", "p-draw")] {
        let plugin = loaded(root.path(), source).unwrap();
        assert_eq!((&*plugin.name, names(&plugin.skills), plugin.servers.len()), (name, vec!["draw"], 0));
        assert_eq!(Vec::from_iter(plugin.files.keys()), [MANIFEST, "shared/colours.md", "skills/draw/SKILL.md"]);
    }
    write(root.path(), &[("m/.agents/skills/aside/SKILL.md", "")]);
    assert_eq!(opened(root.path(), "m").unlisted_skills(), ["aside"]);
    assert_eq!(loaded(root.path(), "m/p/skills/other/SKILL.md").unwrap().name, "other");
    assert_says(&loaded(root.path(), "./m@drew").unwrap_err(), "did you mean `draw`");
}

#[test]
fn the_marketplaces_of_other_agents_are_read_and_each_name_counts_once() {
    let root = tempfile::tempdir().unwrap();
    let codex = json!({ "plugins": [
        { "name": "a", "source": { "source": "local", "path": "./a" }, "policy": { "installation": "AVAILABLE" } },
        { "name": "off", "source": "./a", "policy": { "installation": "NOT_AVAILABLE" } },
    ]});
    let cursor = r#"{"plugins": [{"name": "a", "source": "b"}, {"name": "far", "source": "https://h.example/o/r"}]}"#;
    let copilot = r#"{"plugins": [{"name": "c", "source": "./a", "strict": false}]}"#;
    write(
        root.path(),
        &[
            (".agents/plugins/marketplace.json", &codex.to_string()),
            (".cursor-plugin/marketplace.json", cursor),
            (".github/plugin/marketplace.json", copilot),
            ("a/SKILL.md", ""),
        ],
    );

    let market = opened(root.path(), ".");
    assert!(market.needs_choice());
    assert_eq!(Vec::from_iter(market.entries().iter().map(|entry| &*entry.name)), ["a", "off", "far", "c"]);
    assert!(matches!(market.entries()[2].location, Location::Git { .. }));
    assert!(!market.entries()[3].fields.contains_key("strict"));
    assert_eq!(json!(loaded(root.path(), "a@.").unwrap().manifest), json!({ "name": "a" }));
    assert_says(&loaded(root.path(), "off@.").unwrap_err(), "not available");
}

#[test]
fn a_marketplace_of_one_entry_or_of_lost_folders_needs_no_choice() {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), &[(MARKETPLACE, r#"{"plugins": [{"name": "only", "source": "./a"}]}"#), ("a/SKILL.md", "")]);
    assert_eq!(loaded(root.path(), ".").unwrap().name, "only");

    write(
        root.path(),
        &[(MARKETPLACE, r#"{"plugins": [{"name": "x", "source": "./x"}, {"name": "y", "source": "./y"}]}"#)],
    );
    assert_eq!(names(&loaded(root.path(), ".").unwrap().skills), ["a"]);
}

#[test]
fn a_marketplace_that_claude_code_knows_goes_by_its_name() {
    let home = tempfile::tempdir().unwrap();
    let known = r#"{"official": {"source": {"source": "github", "repo": "o/r", "ref": "v1"}}}"#;
    write(home.path(), &[(".claude/plugins/known_marketplaces.json", known)]);
    let host = Host::new(home.path()).with_cwd(home.path());

    assert_eq!(Request::parse_on("a@official", &host).unwrap().origin().to_string(), "a@https://github.com/o/r.git#v1");
    assert_says(&Request::parse_on("a@oficial", &host).unwrap_err(), "did you mean `official`?");
}

#[test]
#[cfg(unix)]
fn a_link_may_lead_anywhere_in_its_marketplace() {
    let root = tempfile::tempdir().unwrap();
    let list = r#"{"plugins": [{"name": "p", "source": "./p"}]}"#;
    write(root.path(), &[(MARKETPLACE, list), ("p/README.md", ""), ("shared/a/SKILL.md", "")]);
    std::os::unix::fs::symlink("../shared", root.path().join("p/skills")).unwrap();

    assert_eq!(names(&loaded(root.path(), "p@.").unwrap().skills), ["a"]);
    assert_says(&loaded(root.path(), "p").unwrap_err(), "nothing to install");
}
