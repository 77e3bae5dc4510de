use tackroom_core::{Context, Host, Platform, Scope, backend};
use tackroom_registry::{Signal, current, detect, from_env, from_project};

use crate::machine::{Machine, harness};

fn signal(machine: &Machine, id: &str) -> Option<Signal> {
    detect::signal(backend(id).unwrap(), &Context::new(&machine.host, &Scope::User, machine))
}

#[test]
fn the_environment_names_the_agent_and_a_fork_comes_before_its_parent() {
    let cases: [(&[(&str, &str)], _); 9] = [
        (&[], None),
        (&[("CLAUDECODE", "1")], Some("claude")),
        (&[("CLAUDECODE", "")], None),
        (&[("CLAUDE_CONFIG_DIR", "/x"), ("CODEX_HOME", "/x"), ("OMP_PROFILE", "x")], None),
        (&[("CLAUDECODE", "1"), ("CLAUDE_CODE_ENTRYPOINT", "cli"), ("OMPCODE", "1")], Some("omp")),
        (&[("OPENCODE", "1"), ("OPENCODE_PID", "7")], Some("opencode")),
        (&[("OPENCODE", "1"), ("OPENCODE_PID", "7"), ("KILO", "1")], Some("kilo")),
        (&[("CODEX_CI", "1")], Some("codex")),
        (&[("CODEX_CI", "other")], None),
    ];
    for (vars, expected) in cases {
        let host = vars.iter().fold(Host::new("/nowhere"), |host, (name, value)| host.with_var(*name, *value));
        assert_eq!(from_env(&host).map(|found| found.id), expected, "{vars:?}");
    }
}

#[test]
fn the_environment_comes_first_and_then_a_single_project_match() {
    let mut machine = Machine::new();
    let id = |machine: &Machine| current(&machine.host, machine).map(|found| found.id);
    machine.file("project/AGENTS.md", "");
    machine.folder("project/.agents/skills");
    assert_eq!(id(&machine), None);

    machine.folder("project/.codex");
    assert_eq!(id(&machine), Some("codex"));

    let second = machine.folder("project/.cursor");
    assert_eq!((id(&machine), from_project(&machine.host.cwd, &machine).len()), (None, 2));
    machine.ours.push(second);
    assert_eq!(id(&machine), Some("codex"));

    machine.set("GEMINI_CLI", "1");
    assert_eq!(id(&machine), Some("gemini"));
}

#[test]
fn a_folder_is_a_sign_unless_tackroom_made_it() {
    let mut machine = Machine::new();
    assert_eq!(signal(&machine, "codex"), None);
    let path = machine.folder("home/.codex");
    assert_eq!(signal(&machine, "codex"), Some(Signal::Marker { path: path.clone() }));
    machine.ours.push(path);
    assert_eq!(signal(&machine, "codex"), None);
}

#[test]
fn a_file_is_no_sign_where_a_folder_is_expected() {
    let machine = Machine::new();
    machine.file("home/.codex", "");
    assert_eq!(signal(&machine, "codex"), None);
}

#[test]
fn a_folder_that_another_program_accounts_for_takes_a_proof() {
    let mut machine = Machine::new();
    let foreign = machine.folder("home/.gemini/config");
    assert_eq!(signal(&machine, "gemini"), None);

    machine.ours = vec![foreign];
    assert!(signal(&machine, "gemini").is_some(), "an install for another harness must not hide this one");

    machine.ours = vec![machine.at("home/.gemini")];
    let path = machine.file("home/.gemini/projects.json", "{}");
    assert_eq!(signal(&machine, "gemini"), Some(Signal::Marker { path }));
}

#[test]
fn a_marker_in_the_project_is_no_reason_to_write_in_the_home() {
    let machine = Machine::new();
    let found = Some(Signal::Marker { path: machine.folder("project/.devin") });
    assert_eq!(signal(&machine, "devin"), None);
    assert_eq!(harness("devin").detect_installed(&machine.host, &machine), found);
}

#[test]
fn what_was_looked_for_follows_overrides() {
    let mut machine = Machine::new();
    machine.set("CODEX_HOME", machine.at("moved"));
    let cx = Context::new(&machine.host, &Scope::User, &machine);
    let moved = machine.at("moved").display().to_string();
    assert_eq!(detect::looked_for(backend("codex").unwrap(), &cx), ["`codex` on PATH", &moved]);
}

#[test]
fn on_windows_a_program_has_an_extension_from_pathext() {
    let mut machine = Machine::new();
    machine.host.platform = Platform::Win32;
    machine.file("bin/codex", "");
    assert_eq!(harness("codex").binary(&machine.host), None);
    let shim = machine.file("bin/codex.cmd", "");
    assert_eq!(harness("codex").binary(&machine.host), Some(shim));
    machine.set("PathExt", ".EXE;");
    assert_eq!(harness("codex").binary(&machine.host), None);
}

#[cfg(unix)]
#[test]
fn a_program_is_the_first_executable_file_on_path() {
    let mut machine = Machine::new();
    machine.host.path = ["plain", "folder", "first", "second"].map(|name| machine.at(name)).into();
    machine.file("plain/codex", "");
    machine.folder("folder/codex");
    machine.program("second/codex", "");
    let path = machine.program("first/codex", "");
    assert_eq!(signal(&machine, "codex"), Some(Signal::Binary { path }));
}

#[cfg(unix)]
#[test]
fn a_namesake_on_path_is_reported_but_proves_nothing_and_is_not_started() {
    let machine = Machine::new();
    let namesake = machine.program("bin/kimi", ": > started; echo 1.2.3");
    let found = harness("kimi").installation(&machine.host, &machine);
    assert_eq!((found.installed, found.binary, found.version), (false, Some(namesake), None));
    assert!(!machine.at("project/started").exists());
}
