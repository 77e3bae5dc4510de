//! What TOML edits look like, and what is refused.

use serde_json::json;
use tackroom_edit::Format::Toml;
use tackroom_edit::render;

use crate::{File, assert_refused, assert_removals, path};

#[test]
fn an_entry_follows_the_layout_of_its_file() {
    for (text, expected) in [
        ("", "[s.db]\nurl = \"u\"\nenv = { A = 1 }\n"),
        ("# c\r\n", "# c\r\n\r\n[s.db]\r\nurl = \"u\"\r\nenv = { A = 1 }\r\n"),
        ("[a]\n  b = 1", "[a]\n  b = 1\n\n[s.db]\n  url = \"u\"\n  env = { A = 1 }"),
        ("s = { a = 1 }\n", "s = { a = 1, db = { url = \"u\", env = { A = 1 } } }\n"),
    ] {
        assert_eq!(File::new(Toml, text).set("s.db", json!({ "env": { "A": 1 }, "url": "u" })), expected);
    }
    assert_eq!(File::new(Toml, "# on a\n[a]\n").set("k", 1.into()), "k = 1\n# on a\n[a]\n");
    assert_eq!(File::new(Toml, "f.a = 1\n[z]\n").set("f.b", 2.into()), "f.a = 1\nf.b = 2\n[z]\n");
}

#[test]
fn a_list_grows_the_way_it_is_written() {
    assert_eq!(File::new(Toml, "a = 1\n").push("hooks", json!({ "k": 1 })), "a = 1\n\n[[hooks]]\nk = 1\n");
    assert_eq!(File::new(Toml, "hooks = []\n").push("hooks", json!({ "k": 1 })), "hooks = [{ k = 1 }]\n");
    let mut file = File::new(Toml, "[[h]]\n[[h.in]]\n[[h]]\n");
    assert_eq!(file.push("h.0.in", json!({ "k": 1 })), "[[h]]\n[[h.in]]\n\n[[h.in]]\nk = 1\n[[h]]\n");
    assert_eq!(file.uninstall("h.0.in.1"), "[[h]]\n[[h.in]]\n[[h]]\n");
}

#[test]
fn removal_finds_every_spelling_and_leaves_comments() {
    assert_removals(
        Toml,
        &[
            ("# why\n[servers.\"db\"]\nc = 1 # mine\n\n# next\n[z]\n", "# why\n# mine\n\n# next\n[z]\n"),
            ("servers.db.c = 1\nk = 1\nservers.db.d = 2\n", "k = 1\n"),
            ("[servers.db]\nc = 1\n\n[z]\n\n[servers.db.env]\nA = 1\n", "[z]\n"),
            ("servers = { db.c = 1, a = 2, db.d = 3 }\n", "servers = { a = 2 }\n"),
        ],
    );
}

#[test]
fn a_replaced_entry_keeps_nothing_of_the_old() {
    let mut file = File::new(Toml, "[s.db]\ncommand = 'x'\n[s.db.env]\nA = 1\n\n[z]\n");
    assert_eq!(file.set("s.db", json!({ "url": "u" })), "[s.db]\nurl = \"u\"\n\n[z]\n");
    assert_eq!(file.set("s.db", 1.into()), "[z]\n\n[s]\ndb = 1\n");
}

#[test]
fn scattered_tables_come_back_after_other_changes() {
    let mut file = File::new(Toml, "[s.db]\nc = 'x'\n\n[z]\nk = 1\n\n[s.db.env]\nA = 1\n");
    let displaced = file.edit(|document| document.displace(&path("s.db"), &json!({ "url": "u" })));
    file.set("z.k", 1000.into());
    file.edit(|document| document.restore(&path("s.db"), &displaced));
    assert_eq!(file.text, "[s.db]\nc = 'x'\n\n[s.db.env]\nA = 1\n\n[z]\nk = 1000\n");
}

#[test]
fn a_table_that_made_way_for_a_plain_value_comes_back_byte_for_byte() {
    for (first, entry) in [
        ("k = 1\n\n[line] # mine\ntext = 'x'\n\n[z]\n", "line"),
        ("[s.db]\nc = 'x' # why\n\n[z]\nk = 1\n\n[s.db.env]\nA = 1", "s.db"),
        ("[s]\nk = 1\n\n[s.db]\nc = 0x10\n\n[s.other]\n", "s.db"),
        ("[s.other]\r\n[[s.db]]\r\nc = 'x'\r\n", "s.db"),
    ] {
        let mut file = File::new(Toml, first);
        let displaced = file.edit(|document| document.displace(&path(entry), &"ours".into()));
        assert_eq!(file.get(entry), Some("ours".into()));

        let mut changed = file.clone();
        file.edit(|document| document.restore(&path(entry), &displaced));
        assert_eq!(file.text, first);

        changed.text.insert_str(0, "added = 'by the user'\n");
        changed.edit(|document| document.restore(&path(entry), &displaced));
        assert_eq!(changed.get(entry), file.get(entry));
        assert!(first.lines().all(|line| changed.text.contains(line)), "{:?}", changed.text);
    }
}

#[test]
fn a_rendered_prompt_spans_lines() {
    let value = json!({ "prompt": "say \"hi\"\n\"\"\" \\n\"", "description": "d", "s": { "db": { "k": 1 } } });
    let expected = "description = \"d\"\nprompt = \"\"\"\nsay \"hi\"\n\\\"\\\"\" \\\\n\\\"\"\"\"\n\n[s.db]\nk = 1\n";
    assert_eq!(render(&value, Toml).unwrap(), expected);
    assert_eq!(File::new(Toml, expected).get(""), Some(value));
    assert!(render(&json!({ "k": null }), Toml).is_err());
}

#[test]
fn what_the_harness_would_reject_is_refused() {
    let deep = format!("a = {}{}", "[".repeat(50_000), "]".repeat(50_000));
    assert_refused(
        Toml,
        &[
            ("a = 1\na = 2\n", 2, "duplicate"),
            ("a = 1\n[b\n", 2, "unclosed"),
            ("a = 1\nservers = 'x'\n", 2, "`servers` is not a map"),
            (&deep, 1, "recurs"),
        ],
    );
}
