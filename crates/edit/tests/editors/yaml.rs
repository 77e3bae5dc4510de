//! What YAML edits look like, and what is refused.

use serde_json::json;
use tackroom_edit::Format::Yaml;
use tackroom_edit::render;

use crate::{File, assert_refused, assert_removals, path};

#[test]
fn an_entry_follows_the_layout_of_its_file() {
    for (text, expected) in [
        ("# c\r\n", "# c\r\ns:\r\n  db:\r\n    k: \"no\"\r\n"),
        ("s:\n    a: 1\n# next\nz: 1", "s:\n    a: 1\n    db:\n        k: \"no\"\n# next\nz: 1"),
        ("s: # c\nz: 1\n", "s: # c\n  db:\n    k: \"no\"\nz: 1\n"),
        ("s: null # c\n", "s: # c\n  db:\n    k: \"no\"\n"),
        ("{s: ~}\n", "{s: {db: {k: \"no\"}}}\n"),
        ("s: {a: 1}\n", "s: {a: 1, db: {k: \"no\"}}\n"),
    ] {
        let mut file = File::new(Yaml, text);
        assert_eq!(file.set("s.db", json!({ "k": "no" })), expected);
        assert_eq!(file.uninstall("s.db"), text);
    }
    assert_eq!(File::new(Yaml, "l:\n- a\n").push("l", json!({ "a": 1, "b": 2 })), "l:\n- a\n- a: 1\n  b: 2\n");
}

#[test]
fn a_whole_file_is_in_block_style() {
    let text = render(&json!({ "l": [{ "k": 1 }], "args": ["-y", "x"], "name": "a b" }), Yaml).unwrap();
    assert_eq!(text, "name: a b\nargs: [\"-y\", x]\nl:\n  - k: 1\n");
}

#[test]
fn removal_leaves_comments_and_neighbours() {
    assert_removals(
        Yaml,
        &[
            (
                "servers:\n  # why\n  db:\n    k: 1 # mine\n  # next\n  a: 1\n",
                "servers:\n  # why\n  # mine\n  # next\n  a: 1\n",
            ),
            ("servers:\n  'db':\n    args:\n    - x\nz: 1\n", "servers: {}\nz: 1\n"),
            ("servers: {db: 1, a: 2}\n", "servers: {a: 2}\n"),
        ],
    );
}

#[test]
fn a_container_of_ours_stays_for_a_comment() {
    let mut file = File::new(Yaml, "a: 1\n");
    file.text = file.set("s.db", 1.into()).replace("  db", "  # mine\n  db");
    assert_eq!(file.uninstall("s.db"), "a: 1\ns:\n  # mine\n");
}

#[test]
fn what_the_harness_would_reject_is_refused() {
    assert_refused(
        Yaml,
        &[
            ("a: b: c\n", 1, "not allowed"),
            ("a:\n\tb: 1\n", 2, "cannot start any token"),
            ("a: 1\nb: 2\na: 3\n", 3, "`a` is repeated"),
            ("a: *nowhere\n", 1, "unknown anchor"),
            ("---\na: 1\n---\nb: 2\n", 3, "several YAML documents"),
            ("a: 1\nb: 2\rc: 3\n", 2, "lone CR"),
            ("a:\n    b: 1\n  \u{2028}# c\nz: 1\n", 3, "cannot be edited safely"),
            ("- a\n", 1, "not a map"),
            ("a: 1\nservers: x\n", 2, "`servers` is not a map"),
            ("a: &a {k: 1}\nservers: *a\n", 2, "alias"),
            (&format!("a: {}", "[".repeat(100_000)), 1, "too deep"),
            (&format!("a:\n{}x\n", "- ".repeat(500)), 2, "too deep"),
        ],
    );
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels = (1..10).map(|level| format!("k{level}: &k{level} [{}]\n", format!("*k{}, ", level - 1).repeat(9)));
    let nested = format!("k0: &k0 x\n{}", levels.collect::<String>());
    let wide = format!("a: &a {}\nb: [{}]\n", "x".repeat(10_000), "*a,".repeat(10_000));
    for text in [nested, wide] {
        assert!(File::new(Yaml, &text).open().unwrap_err().message.contains("aliases expand"));
    }
}

#[test]
fn an_edit_that_an_alias_would_spread_is_refused() {
    let text = "servers: &all\n  a: 1\ncopy: *all\n";
    let mut file = File::new(Yaml, text);
    assert!(file.try_edit(|document| document.set(&path("servers.db"), &1.into())).is_err());
    assert_eq!(file.text, text);
}

#[test]
fn an_anchor_ends_at_a_colon() {
    let mut file = File::new(Yaml, "&a:\n");
    file.try_edit(|document| document.set(&path("servers.db"), &1.into())).unwrap();
    file.try_edit(|document| document.remove(&path("servers.db")).and_then(|()| document.prune())).unwrap();
    assert_eq!(file.text, "&a:\n");
}
