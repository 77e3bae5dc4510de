use tackroom_core::Platform;
use tackroom_registry::{Category, ResolveOptions, resolve_template};

use crate::machine::harness;

#[test]
fn geminis_config_on_windows() {
    let options = ResolveOptions::new(Platform::Win32, r"C:\Users\dev").with_var("ProgramData", r"C:\ProgramData");
    let paths = harness("gemini").resolve(&options);
    let config: Vec<_> = paths.get(Category::Config).iter().map(|entry| entry.path.as_str()).collect();
    assert_eq!(
        config,
        [r"C:\Users\dev/.gemini/settings.json", ".gemini/settings.json", r"C:\ProgramData/gemini-cli/settings.json"]
    );
}

#[test]
fn each_placeholder_and_what_only_looks_like_one() {
    let options = ResolveOptions::new(Platform::Linux, "/home/é")
        .with_project_root("/work/app/")
        .with_var("DATA", "/data")
        .with_var("EMPTY", "");
    for (template, expected) in [
        ("", ""),
        ("~", "/home/é"),
        ("~/.tool/", "/home/é/.tool/"),
        ("~dev/x", "~dev/x"),
        ("a/~/b", "a/~/b"),
        ("/mnt${HOME}/a${HOME}", "/mnt/home/é/a/home/é"),
        ("${PROJECT_ROOT}/.tool", "/work/app/.tool"),
        ("${OTHER}/${HOME", "${OTHER}/${HOME"),
        ("%DATA%/x/%DATA%", "/data/x//data"),
        ("%data%/x", "%data%/x"),
        ("%UNSET%DATA%/x", "%UNSET%DATA%/x"),
        ("%EMPTY%/x", "%EMPTY%/x"),
        ("100%/%%/a%DATA%", "100%/%%/a/data"),
        (".claude/skills/", ".claude/skills/"),
        ("<é>/*.jsonl", "<é>/*.jsonl"),
    ] {
        assert_eq!(resolve_template(template, &options), expected, "{template}");
    }
}

#[test]
fn a_value_is_not_expanded_again() {
    let options = ResolveOptions::new(Platform::Linux, "/home/%X%/${PROJECT_ROOT}").with_var("X", "${HOME}");
    assert_eq!(resolve_template("~/%X%", &options), "/home/%X%/${PROJECT_ROOT}/${HOME}");
}

#[test]
fn an_unknown_platform_lists_the_three() {
    let error = "windows".parse::<Platform>().unwrap_err().to_string();
    assert_eq!(error, "`windows` is not a platform\n  fix: use linux, darwin or win32");
}
