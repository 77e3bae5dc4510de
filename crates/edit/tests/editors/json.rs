//! What JSON edits look like, and what is refused.

use serde_json::json;
use tackroom_edit::{Document, Format, Scaffold, Tolerance, render};

use crate::{File, JSON5, assert_refused, assert_removals, path};

fn strict() -> Format {
    Format::Json(Tolerance::default())
}

#[test]
fn an_entry_follows_the_layout_of_its_file() {
    for (text, expected) in [
        ("", "{\n  \"s\": {\n    \"db\": [1, 2]\n  }\n}\n"),
        ("{\"a\":1}", "{\"a\":1,\"s\":{\"db\":[1,2]}}"),
        ("{ \"a\": 1 }", "{ \"a\": 1, \"s\": {\"db\": [1, 2]} }"),
        ("{\r\n\t\"s\": {}\r\n}", "{\r\n\t\"s\": {\r\n\t\t\"db\": [1, 2]\r\n\t}\r\n}"),
        ("{\n    \"a\": 1 // c\n}", "{\n    \"a\": 1, // c\n    \"s\": {\n        \"db\": [1, 2]\n    }\n}"),
        ("{\n \"s\": {\n  \"a\": 1,\n },\n}", "{\n \"s\": {\n  \"a\": 1,\n  \"db\": [1, 2],\n },\n}"),
    ] {
        assert_eq!(File::new(JSON5, text).set("s.db", json!([1, 2])), expected);
    }
}

#[test]
fn keys_come_in_a_fixed_order() {
    let text = render(&json!({ "b": {}, "a": 1, "args": ["x"], "command": "c", "type": "t" }), strict()).unwrap();
    assert_eq!(
        text,
        "{\n  \"type\": \"t\",\n  \"command\": \"c\",\n  \"args\": [\"x\"],\n  \"a\": 1,\n  \"b\": {}\n}\n"
    );
}

#[test]
fn slashes_are_escaped_on_request() {
    let value = json!({ "u": "http://h/a/*x*/" });
    let text = render(&value, Format::Json(Tolerance { escape_slashes: true, ..Tolerance::default() })).unwrap();
    assert!(text.contains(r#""http:\/\/h/a\/\u002ax*\/""#), "{text}");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
}

#[test]
fn removal_leaves_comments_and_neighbours() {
    assert_removals(
        JSON5,
        &[
            ("{servers:{db:1,a:2}}", "{servers:{a:2}}"),
            ("{servers:{a:1, db:1 ,b:2}}", "{servers:{a:1,b:2}}"),
            ("{servers:{\n  a:1,\n  // above\n  db:1 // beside\n}}", "{servers:{\n  a:1\n  // above\n  // beside\n}}"),
            ("{servers:{\n  a:1, // c\n  db:1 }}", "{servers:{\n  a:1 // c\n  }}"),
            ("{servers:{\n  db:{ // inside\n  },\n  a:1\n}}", "{servers:{\n  // inside\n  a:1\n}}"),
            ("{a:1}", "{a:1}"),
        ],
    );
}

#[test]
fn a_container_of_ours_stays_for_what_the_user_put_in_it() {
    let mut file = File::new(JSON5, "");
    file.text = file.set("s.db", 1.into()).replace("\"db\"", "// mine\n    \"db\"");
    assert_eq!(file.uninstall("s.db"), "{\n  \"s\": {\n    // mine\n  }\n}\n");

    let mut file = File::new(strict(), "{\"a\":1}");
    file.text = file.push("hooks.Stop", json!({ "hooks": ["ours"] })).replace("[\"ours\"", "[\"mine\",\"ours\"");
    assert_eq!(file.uninstall("hooks.Stop.0.hooks.1"), r#"{"a":1,"hooks":{"Stop":[{"hooks":["mine"]}]}}"#);
}

#[test]
fn the_scaffold_follows_a_list_that_shrinks() {
    let mut file = File::new(strict(), r#"{"l":[0,{},{"k":[]}]}"#);
    file.push("l.1.k", 1.into());
    file.uninstall("l.0");
    assert_eq!(file.uninstall("l.0.k.0"), r#"{"l":[{},{"k":[]}]}"#);
}

#[test]
fn merged_scaffolds_serve_the_last_plugin_to_go() {
    let mut file = File::new(strict(), "{}");
    file.set("s.a", 1.into());
    let first = std::mem::take(&mut file.scaffold);
    file.set("t.b", 1.into());
    file.scaffold.merge(&first);
    file.uninstall("s.a");
    assert_eq!(file.uninstall("t.b"), "{}");
}

#[test]
fn an_entry_is_restored_even_if_ours_is_gone() {
    let mut file = File::new(JSON5, "{line: {n: 1.50 /* c */}}");
    let displaced = file.edit(|document| document.displace(&path("line"), &1.into()));
    let mut now_strict = File::new(strict(), "{\"a\":1}");
    now_strict.edit(|document| document.restore(&path("line"), &displaced));
    assert_eq!(now_strict.text, r#"{"a":1,"line":{"n":1.5}}"#);
    assert!(file.try_edit(|document| document.restore(&path("line"), "[")).is_err());
}

#[test]
fn json5_reads_as_its_values() {
    let file = File::new(JSON5, "{b: 'a\\x41\\\n\\ud83d\\ude00', a: [-0x10, +5., .5], \"\\u0063\": null}");
    assert_eq!(file.get(""), Some(json!({ "b": "aA😀", "a": [-16, 5.0, 0.5], "c": null })));
    assert_eq!(file.open().unwrap().keys(), ["a", "b", "c"]);
}

#[test]
fn what_the_harness_would_reject_is_refused() {
    let deep = format!("{{\"a\":{}", "[".repeat(100_000));
    assert_refused(
        strict(),
        &[
            ("{\"a\":1,,}", 1, "expected a key"),
            ("{\n\"a\":1\n\"b\":2}", 3, "expected a comma"),
            ("{\n\"a\":1,\n}", 2, "trailing comma"),
            ("\n// c\n", 2, "comments are not allowed"),
            ("\u{feff}{}", 1, "byte order mark"),
            ("{'a':1}", 1, "single quotes"),
            ("{\"a\":01}", 1, "expected a value"),
            ("{\"a\":\"C:\\x\"}", 1, "unknown escape"),
            ("{\"a\":\"\n\"}", 1, "not closed"),
            ("{\"a\":[", 1, "the file ends"),
            ("{}\n{}", 2, "after the closing"),
            ("[]", 1, "not a map"),
            ("{\n\"servers\":\"x\"}", 2, "`servers` is not a map"),
            ("{\"servers\":{},\n\"\\u0073ervers\":{}}", 2, "`servers` is repeated"),
            (&deep, 1, "too deep"),
        ],
    );
    for (bytes, cause) in [(&b"\xff\xfe{\0}\0"[..], "UTF-16"), (b"{\0}\0", "UTF-16"), (b"{\"\xe9\":1}", "not UTF-8")] {
        let error = Document::parse(bytes.to_vec(), JSON5, Scaffold::default()).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
    let error = File::new(strict(), "{\"l\":{}}").try_edit(|document| document.push(&path("l"), &1.into()));
    assert_eq!(error.unwrap_err().to_string(), "line 1: `l` is not a list");
}

#[test]
fn stored_forms_do_not_change() {
    let commented = Format::Json(Tolerance { comments: true, ..Tolerance::default() });
    let stored = json!([{ "json": {} }, { "json": { "comments": true } }, "toml", "yaml"]);
    assert_eq!(json!([strict(), commented, Format::Toml, Format::Yaml]), stored);

    let mut file = File::new(strict(), "{\"l\":[\n{}]}");
    file.push("l.0.k", 1.into());
    assert_eq!(json!(file.scaffold), json!({ "created": [["l", 0, "k"]], "opened": [{ "path": ["l", 0] }] }));
    assert_eq!(json!(Scaffold::default()), json!({}));
}
