use tackroom_core::Platform;
use tackroom_registry::detect::is_older;

use crate::machine::{Machine, harness};

fn version(machine: &Machine, id: &str) -> Option<String> {
    harness(id).version(&machine.host, machine)
}

#[test]
fn versions_compare_by_number() {
    for (found, needed, expected) in [
        ("2.1.195", "2.1.196", true),
        ("2.1.196", "2.1.196", false),
        ("2.1.1000", "2.1.196", false),
        ("2.0.999", "2.1.196", true),
        ("10.0.0", "9.9.9", false),
        ("1.0.71-beta.2", "1.0.71", true),
        ("1.0.72-0", "1.0.71", false),
        ("1.0.0-beta.1", "1.0.0-beta.2", true),
        ("1.0.0-beta.10", "1.0.0-beta.2", false),
        ("1.0.0-alpha.3", "1.0.0-beta.2", true),
        ("2025.09.04-rc_1", "2025.9.4", true),
        ("nightly", "1.0.71", false),
    ] {
        assert_eq!(is_older(found, needed), expected, "{found} against {needed}");
    }
}

#[test]
fn a_windows_shim_has_its_package_beside_it() {
    let mut machine = Machine::new();
    machine.host.platform = Platform::Win32;
    machine.file("bin/codex.cmd", "");
    machine.file("bin/node_modules/@openai/codex/package.json", r#"{"name": "@openai/codex", "version": "0.9.1"}"#);
    assert_eq!(version(&machine, "codex").as_deref(), Some("0.9.1"));
}

#[test]
fn a_version_file_needs_no_program() {
    let machine = Machine::new();
    machine.file("home/.config/manicode/freebuff-metadata.json", r#"{"version": "0.0.142"}"#);
    assert_eq!(version(&machine, "freebuff").as_deref(), Some("0.0.142"));
}

#[cfg(unix)]
#[test]
fn only_the_harnesss_own_manifest_above_the_real_program_counts() {
    let machine = Machine::new();
    let program = machine.program("lib/codex/bin/codex.js", "echo 7.7.7");
    std::os::unix::fs::symlink(program, machine.at("bin/codex")).unwrap();
    machine.file("lib/codex/bin/package.json", r#"{"name": "another", "version": "3.0.0"}"#);
    assert_eq!(version(&machine, "codex").as_deref(), Some("7.7.7"));
    machine.file("lib/codex/package.json", r#"{"name": "@openai/codex", "version": "0.9.1"}"#);
    assert_eq!(version(&machine, "codex").as_deref(), Some("0.9.1"));
}

#[cfg(unix)]
#[test]
fn a_program_that_would_open_a_window_or_download_itself_is_never_started() {
    let machine = Machine::new();
    for id in ["mastracode", "freebuff"] {
        machine.program(&format!("bin/{id}"), ": > started; echo 1.2.3");
        assert_eq!(version(&machine, id), None);
    }
    assert!(!machine.at("project/started").exists());
}

#[cfg(unix)]
#[test]
fn the_first_semver_that_a_program_prints_is_its_version() {
    let machine = Machine::new();
    for (script, expected) in [
        ("echo '2.1.196 (Claude Code)'", Some("2.1.196")),
        ("echo 'GitHub Copilot CLI 1.0.71.'", Some("1.0.71")),
        ("echo 'for api 2.0: tool/v0.46.0-nightly.3, node 22.1.0'", Some("0.46.0-nightly.3")),
        ("echo 'node 18.0.0 is old' >&2; echo 1.2.3", Some("1.2.3")),
        ("echo 1.2.3 >&2", Some("1.2.3")),
        (r"printf '\377\033[1m1.2.3\033[0m'", Some("1.2.3")),
        ("read answer || echo 1.2.3", Some("1.2.3")),
        ("printf '1.2.3 %0300000d' 0", Some("1.2.3")),
        ("echo 'needs node 22.0.0'; exit 1", None),
        ("echo 99999999999999999999999.1.1", None),
        ("echo nightly", None),
    ] {
        machine.program("bin/claude", script);
        assert_eq!(version(&machine, "claude").as_deref(), expected, "{script}");
    }
}

#[cfg(unix)]
#[test]
fn a_probe_gets_the_hosts_variables_and_none_of_this_process() {
    let mut machine = Machine::new();
    machine.set("GIVEN", "yes");
    machine.program("bin/claude", r#"echo "$1|$HOME|$PATH|$GIVEN|$CARGO_MANIFEST_DIR" > seen"#);
    version(&machine, "claude");
    let expected = format!("--version|{}|{}|yes|\n", machine.at("home").display(), machine.at("bin").display());
    assert_eq!(std::fs::read_to_string(machine.at("project/seen")).unwrap(), expected);
}
