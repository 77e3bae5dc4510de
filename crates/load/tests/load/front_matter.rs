use serde_json::{Map, Value, json};
use tackroom_load::front_matter::{parse, render};

use crate::Random;

const FRAGMENTS: &[&str] = &[
    "a", "b c", " ", "  ", "\n", "\n", "\n  ", "\t", ":", ": ", "k: ", "- ", "-", "---", "#", " #", "\"", "'", "\\",
    "[", "]", "{", "}", ",", "|", ">", "&", "*", "!", "%", "@", "`", "?", "1", "0x1", ".5", "e3", "true", "no", "null",
    "~", "é", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\r", "\x1b", "😀", "...", "<<",
];

#[test]
fn valid_yaml_reads_as_a_yaml_parser_reads_it() {
    let cases = [
        "name: a\ndescription: two words # why\nn: 3\nf: -1.5\nb: true\nnothing:\nno: no",
        "# comment\n\ntools:\n  - Read\n  # between\n  - 'Bash(git *)'\nnext: 1",
        "tools:\n- Read\n- Grep\nnext: 1",
        "tools: [Read, \"a, b\", [x], {k: v}, p: q, ] # why",
        "tools: [\n  Read, # why\n  Grep\n  ]",
        "m: {a: 1, 'b c': [], d: {}, \"e\":2, url: http://h/x}",
        "d: \"a\\n\\t\\\"\\u00e9\\x41\\\\ \\\n  b\n\n  c\"",
        "d: 'it''s\n  folded'",
        "d: plain\n  goes on\n\n  and on\ne: a#b",
        "d:\n  starts below\n  and goes on",
        "d: |\n  one\n    two\n\n  # three\n\ne: 1",
        "d: |-\n  one\n\ne: |+\n  two\n\nf: |2\n    three\ng: |\nh: 1",
        "d: > # why\n\n  one\n  two\n\n  three\n    four\n  five\ne: >-\n  six: seven",
        "hooks:\n  Stop:\n    - matcher: x\n      hooks:\n      - type: command\n        command: |\n          a\n          b\n    -\n      k: v\n    - - 1\n      - 2",
        "\"quoted key\": 1\nspaced key: 2\n'x:y': 3",
        "  name: indented\n  tools: Read",
        "{name: a, tools: [Read]}",
        "d: |\n  R&D, or *D* for short\ne: \"&a *a\\n\"",
    ];
    for yaml in cases {
        let document = parse(&format!("---\n{yaml}\n---\nbody"));
        let expected: Value = yaml_serde::from_str(&format!("{yaml}\n")).unwrap();
        assert_eq!(Value::from(document.front), expected, "{yaml}");
        assert_eq!((document.body.as_str(), document.loose), ("body", vec![]), "{yaml}");
    }
}

#[test]
fn loose_yaml_is_text_and_costs_no_other_key() {
    let run_on = "Use it.\n\n<example>\nContext: a test\nuser: \"hi\"\n</example>";
    let cases = [
        ("Use when: tests fail\\n #2", "Use when: tests fail\\n #2"),
        ("[from] [to]", "[from] [to]"),
        ("\"say \"hi\" twice\"", "say \"hi\" twice"),
        ("\"C:\\dir\"", "C:\\dir"),
        ("'never closed", "'never closed"),
        ("*alias", "*alias"),
        ("@team `code`", "@team `code`"),
        (run_on, run_on),
    ];
    for (written, read) in cases {
        let document = parse(&format!("---\nname: a\ndescription: {written}\ntools: Read\n---\n"));
        assert_eq!(Value::from(document.front), json!({ "name": "a", "description": read, "tools": "Read" }));
        assert_eq!(document.loose.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [3], "{written}");
    }
}

#[test]
fn the_fences_decide_what_is_body() {
    let cases = [
        ("\u{feff}---\r\na: 1\r\n---\r\n\r\nx\r\n", json!({ "a": 1 }), "\nx\n"),
        ("---\nm:\n  v: [1.10, 2, 0x1F]\n---\n", json!({ "m": { "v": ["1.10", 2, "0x1F"] } }), ""),
        ("--- \na: 1.10\n---", json!({ "a": "1.10" }), ""),
        ("---\n---\nx", json!({}), "x"),
        ("x\n---\na: 1\n---\n", json!({}), "x\n---\na: 1\n---\n"),
        ("---\na: 1\n", json!({}), "---\na: 1\n"),
        ("---\nprose\n---\nx", json!({}), "---\nprose\n---\nx"),
    ];
    for (text, front, body) in cases {
        let document = parse(text);
        assert_eq!((Value::from(document.front), document.body.as_str()), (front, body));
    }
}

#[test]
fn aliases_and_deep_nesting_stay_small() {
    let bomb: String = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
    let brackets = format!("a: {}\n", "[".repeat(100_000));
    let dashes = format!("a:\n  {}x\n", "- ".repeat(100_000));
    let inner_bomb = format!("a:\n  k0: &k0 x\n  {}", bomb.trim_end().replace('\n', "\n  ") + "\n");
    for yaml in [bomb, inner_bomb, brackets, dashes] {
        let document = parse(&format!("---\n{yaml}tools: Read\n---\n"));
        assert_eq!(document.front["tools"], "Read");
        assert!(!document.loose.is_empty());
        assert!(Value::from(document.front).to_string().len() < 2 * yaml.len());
    }
}

#[test]
fn rendering_is_ordered_and_quotes_only_what_needs_it() {
    let front = json!({
        "tools": ["Read", "Bash(git *)"], "description": "Use when: a\nb", "name": "a", "argument-hint": "[file]",
        "model": "no", "version": "1.0", "empty": [], "meta": { "b": [{ "x": 1, "z": true }], "a": "It's 5, ok" },
    });
    let expected = "---\nname: a\ndescription: \"Use when: a\\nb\"\nargument-hint: \"[file]\"\nempty: []\nmeta:\n  \
        a: It's 5, ok\n  b:\n    - x: 1\n      z: true\nmodel: \"no\"\ntools:\n  - Read\n  - Bash(git *)\n\
        version: \"1.0\"\n---\nbody";
    assert_eq!(render(front.as_object().unwrap(), "body"), expected);
}

#[test]
fn an_empty_map_never_turns_the_body_into_front_matter() {
    assert_eq!(render(&Map::new(), "body"), "body");
    let body = "---\ntools: Bash\n---\nx";
    let document = parse(&render(&Map::new(), body));
    assert_eq!((document.front, document.body.as_str()), (Map::new(), body));
}

fn random_value(random: &mut Random, depth: usize) -> Value {
    match random.below(if depth < 3 { 8 } else { 6 }) {
        0 => [json!(null), json!(true), json!(-7), json!(2.5)][random.below(4)].clone(),
        6 => (0..random.below(3)).map(|_| random_value(random, depth + 1)).collect(),
        7 => (0..random.below(3)).map(|_| (random.text(FRAGMENTS, 3), random_value(random, depth + 1))).collect(),
        _ => random.text(FRAGMENTS, 4).into(),
    }
}

#[track_caller]
fn strict(rendered: &str) -> Value {
    let yaml = rendered.strip_prefix("---\n").unwrap().strip_suffix("---\n").unwrap();
    yaml_serde::from_str(yaml).unwrap_or_else(|error| panic!("{error} in {yaml}"))
}

#[test]
fn whatever_is_rendered_reads_back_the_same_in_both_parsers() {
    let mut random = Random(1);
    for _ in 0..5000 {
        let front: Map<_, _> = (0..3).map(|_| (random.text(FRAGMENTS, 2), random_value(&mut random, 0))).collect();
        let rendered = render(&front, "");
        assert_eq!(strict(&rendered), Value::from(front.clone()), "{rendered}");
        assert_eq!(parse(&rendered).front, front, "{rendered}");
    }
}

#[test]
fn a_key_too_long_for_its_line_reads_back_at_any_depth() {
    for key in ["k, ".repeat(700) + "k", "\0".repeat(200)] {
        let front = json!({ "description": "d", &key: [{ &key: { &key: 1, "z": 2 } }], "z": { "a": 1, &key: "v" } });
        let rendered = render(front.as_object().unwrap(), "");
        assert_eq!(strict(&rendered), front);
        let document = parse(&rendered);
        assert_eq!((Value::from(document.front), document.loose), (front, Vec::new()));
    }
}

#[test]
fn any_text_parses_to_something_that_renders_as_valid_yaml() {
    let mut random = Random(2);
    for _ in 0..20_000 {
        let front = parse(&format!("---\nname: a\nk: {}\n---\n", random.text(FRAGMENTS, 14))).front;
        assert_eq!(strict(&render(&front, "")), Value::from(front));
    }
}
