//! Past a limit comes a clear refusal, under a cap on memory and processor time.

use std::{fs::File, path::Path};

use tackroom_tests::{read, write};

use crate::setup::{At, PROGRAM, Setup, draft};

/// Installs with at most 1 GiB of memory and 60 s of processor time. Gives the exit status and all output.
fn capped_install(setup: &Setup, source: &str) -> (Option<i32>, String) {
    // macOS has no cap on address space.
    let caps = if cfg!(target_os = "linux") { "ulimit -t 60 && ulimit -v 1048576" } else { "ulimit -t 60" };
    let mut shell = setup.machine.command("/bin/sh");
    let output =
        shell.args(["-c", &format!("{caps} && exec \"$0\" install \"$1\""), PROGRAM, source]).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn sparse(path: &Path, size: u64) {
    write(path, "");
    File::create(path).unwrap().set_len(size).unwrap();
}

fn alias_bomb() -> String {
    let levels = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    format!("a0: &a0 [x, x]\n{}", levels.collect::<String>())
}

#[test]
fn a_config_past_a_limit_is_refused() {
    let padding = || "# padding\n".repeat(420_000);
    let cases = [
        ("cursor", ".cursor/mcp.json", None, "256 MiB"),
        (
            "cursor",
            ".cursor/mcp.json",
            Some(format!("{{\"a\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000))),
            "256",
        ),
        ("codex", ".codex/config.toml", Some(padding()), "4 MiB"),
        ("codex", ".codex/config.toml", Some(format!("a = {}", "[".repeat(100_000))), "line 1"),
        ("goose", ".config/goose/config.yaml", Some(padding()), "4 MiB"),
        ("goose", ".config/goose/config.yaml", Some(format!("a: {}", "[".repeat(100_000))), "line 1"),
        ("goose", ".config/goose/config.yaml", Some(alias_bomb() + "extensions:\n  db: *a39\n"), "alias"),
    ];
    for (harness, file, text, cause) in cases {
        let setup = Setup::new(&[harness], At::User);
        let path = setup.path(file);
        text.as_ref().map_or_else(|| sparse(&path, 3 << 30), |text| write(&path, text));
        let (status, output) = capped_install(&setup, &setup.source("source", &draft("demo", 1)));
        assert!(status == Some(1) && output.contains(file) && output.contains(cause), "{status:?}: {output}");
        assert!(text.is_none_or(|text| read(&path) == text));
    }
}

#[test]
fn a_plugin_past_a_limit_is_refused() {
    let deep = "d/".repeat(70) + "file";
    for (file, size, cause) in
        [("big.bin", 2 << 30, "1024 MiB"), ("skills/review/SKILL.md", 5 << 20, "4 MiB"), (&deep, 1, "64")]
    {
        let setup = Setup::new(&["codex"], At::User);
        let source = setup.source("source", &draft("demo", 1));
        sparse(&Path::new(&source).join(file), size);
        let (before, (status, output)) = (setup.machine.files(), capped_install(&setup, &source));
        assert!(status == Some(1) && output.contains(cause), "{status:?}: {output}");
        assert_eq!(setup.machine.files(), before);
    }
}

#[test]
fn an_alias_bomb_in_front_matter_is_not_expanded() {
    let setup = Setup::new(&["codex"], At::User);
    let skill = format!("---\n{}description: *a39\n---\nBody.\n", alias_bomb());
    let (status, output) = capped_install(&setup, &setup.source("source", &draft("demo", 1).skill("bomb", &skill)));
    assert_eq!(status, Some(0), "{output}");
    let written = setup.machine.files().into_iter().find(|(path, _)| path.ends_with("bomb/SKILL.md"));
    assert!(written.unwrap().1.len() < 10_000);
}

#[test]
fn a_config_of_20_mb_is_well_within_the_limits() {
    let setup = Setup::new(&["cursor"], At::User);
    let path = setup.path(".cursor/mcp.json");
    let text = format!("{{\"history\": [{}0]}}", format!("{{\"text\": \"{}\"}},\n", "x".repeat(1000)).repeat(20_000));
    write(&path, &text);
    let (status, output) = capped_install(&setup, &setup.source("source", &draft("demo", 1)));
    assert!(status == Some(0) && read(&path).contains("db-server"), "{output}");
    assert!(setup.command(&["uninstall", "demo"]).output().unwrap().status.success());
    assert!(read(&path) == text);
}
