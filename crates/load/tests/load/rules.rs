//! Deny rules and path rules.

use tackroom_core::plugin::Plugin;

use crate::{FILLER, plugin};

fn with_rule(file: &str, text: &str) -> Plugin {
    plugin(&[FILLER, ("tackroom.json", r#"{"rules": "./rules"}"#), (file, text)])
}

fn faults(plugin: &Plugin) -> Vec<(&str, Option<usize>)> {
    let faults = plugin.problems.iter().filter(|problem| problem.fault);
    faults.map(|problem| (problem.file.as_str(), problem.line)).collect()
}

#[test]
fn a_plugin_may_hold_nothing_but_deny_rules() {
    let manifest = r#"{"permissions": {"ask": ["Read(.env)", "Write(db/**)"], "deny": ["Read(.env)"]}}"#;
    let plugin = plugin(&[("tackroom.json", manifest)]);

    let rules: Vec<_> = plugin.permissions.iter().map(|it| format!("{} {}", it.effect, it.rule)).collect();
    assert_eq!(rules, ["deny Read(.env)", "ask Edit(db/**)"]);
    assert_eq!(plugin.problems, []);
}

#[test]
fn an_allow_and_a_malformed_rule_are_faults_with_their_lines() {
    let manifest = "{\"permissions\": {\n\"allow\": [\"Bash\"],\n\"deny\": [\n\"Read(.env)\",\n\"Bash(rm\"\n]}}";
    let plugin = plugin(&[("tackroom.json", manifest)]);

    assert_eq!(faults(&plugin), [("tackroom.json", Some(2)), ("tackroom.json", Some(5))]);
    assert_eq!(plugin.permissions.len(), 1);
}

#[test]
fn globs_start_at_the_root_and_have_no_braces() {
    let cases: &[(&str, &[&str])] = &[
        ("paths:\n  - \"src/**/*.{ts,tsx}\"\n  - ./lib/", &["src/**/*.ts", "src/**/*.tsx", "lib/**"]),
        ("paths: *.rs, docs/{a,b}/**", &["**/*.rs", "docs/a/**", "docs/b/**"]),
        ("paths: [\"{a,{b,c}}/x\"]", &["a/x", "b/x", "c/x"]),
        ("globs: **/*.py,tests/**\nalwaysApply: false", &["**/*.py", "tests/**"]),
        ("globs: src/**\nalwaysApply: true", &[]),
        ("paths: \"**\"", &[]),
    ];
    for (front, globs) in cases {
        let plugin = with_rule("rules/a.md", &format!("---\n{front}\n---\nBe brief.\n"));
        assert_eq!(plugin.rules[0].paths, *globs, "{front}");
        assert_eq!(plugin.rules[0].body, "Be brief.");
    }
}

#[test]
fn a_rule_saved_on_windows_reads_the_same() {
    let plugin = with_rule("rules/web/api.md", "\u{feff}---\r\npaths:\r\n  - src/**\r\n---\r\nOne.\r\nTwo.\r\n");

    assert_eq!(plugin.rules[0].name, "web-api");
    assert_eq!(plugin.rules[0].paths, ["src/**"]);
    assert_eq!(plugin.rules[0].body, "One.\nTwo.");
}

#[test]
fn unusable_paths_are_a_fault_and_never_mean_everywhere() {
    for paths in ["5", "[\"src/{a\"]", "[\"../x/**\"]", "[\"!src/**\"]"] {
        let plugin = with_rule("rules/a.md", &format!("---\ndescription: x\npaths: {paths}\n---\nText."));
        assert_eq!(faults(&plugin), [("rules/a.md", Some(3))], "{paths}");
        assert!(plugin.rules.is_empty());
    }
}

#[test]
fn a_rule_that_the_model_chooses_says_when_it_applies() {
    let plugin = with_rule("rules/a.mdc", "---\ndescription: Writing SQL\nglobs:\nalwaysApply: false\n---\nUse CTEs.");

    assert_eq!(plugin.rules[0].body, "Follow the next rule only where this applies: Writing SQL\n\nUse CTEs.");
}
