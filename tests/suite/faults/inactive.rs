//! F21 to F28: installed, and yet nothing happens.

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tackroom::{GateKind, Host, Platform, Plugin, Runner, Scope, State, Surface, Tackroom, testing::Machine};
use tackroom_edit::{Document, Format, Scaffold};
use tackroom_tests::{all_ids, copy_folder, piece, read, write};

use crate::{
    configs::{at, holding},
    image::Image,
    setup::{At, BOTH, PROGRAM, Setup, built, demo, draft, link, succeeded},
};

fn on(host: Host) -> Tackroom {
    Tackroom::on(host, Runner::at(PROGRAM).named("tackroom")).unwrap()
}

#[test]
fn a_moved_config_folder_is_followed() {
    for (harness, variable, file) in
        [("claude", "CLAUDE_CONFIG_DIR", "settings.json"), ("codex", "CODEX_HOME", "config.toml")]
    {
        let machine = Machine::with([harness]).unwrap();
        let moved = machine.home().join("moved");
        succeeded(on(machine.host().with_var(variable, moved.to_str().unwrap())).install(&demo(1)));
        assert!(read(moved.join(file)).contains("demo") && !machine.home().join(format!(".{harness}")).exists());
        // The record knows the place, so the variable is not needed to leave.
        succeeded(on(machine.host()).uninstall("demo"));
        assert!(machine.files().keys().all(|path| !path.starts_with("home/")));
    }
}

#[test]
fn no_sibling_no_folder_for_an_absent_harness_and_no_project_in_the_home() {
    let setup = Setup::new(&["opencode"], At::User);
    write(setup.path(".config/opencode/opencode.jsonc"), "// mine\n{}\n");
    let everywhere = tackroom_tests::tackroom(&setup.machine);
    succeeded(everywhere.install(&demo(1)));
    assert!(read(setup.path(".config/opencode/opencode.jsonc")).contains("db-server"));
    assert!(!setup.path(".config/opencode/opencode.json").exists());
    assert!(
        setup
            .machine
            .files()
            .keys()
            .filter(|path| path.starts_with("home/"))
            .all(|path| path == "home/.config/" || path.starts_with("home/.config/opencode/"))
    );
    let error = everywhere.scope(Scope::Project { path: setup.root() }).install(&demo(1)).unwrap_err();
    assert!(error.message().contains("home folder cannot be a project"));
}

#[test]
fn a_hook_that_waits_for_approval_says_so_and_its_command_never_changes() {
    let setup = Setup::new(&["codex"], At::User);
    let (config, entry) =
        holding("hooks").into_iter().find(|(it, _)| it.harness == "codex" && it.at == At::User).unwrap();
    write(setup.path(&config.path), config.lived_in());
    setup.install(&demo(1));
    let first = at(&config.value(&setup), &entry.key).clone();
    setup.update(&demo(2));
    assert_eq!(*at(&config.value(&setup), &entry.key), first);
    let status = setup.tackroom.status(Some("demo")).unwrap();
    let hook = piece(&status, "codex", Surface::Hooks, "PreToolUse");
    assert_eq!((hook.state, hook.gate), (State::Gated, Some(GateKind::ContentHash)));
    assert!(hook.fix.as_ref().unwrap().contains("/hooks"));
    assert!(!read(setup.path(".codex/config.toml")).contains("trust"));
}

/// Runs a hook's command line as a harness would.
pub fn fire(mut shell: Command, line: &str) {
    let mut child =
        shell.args(["-c", line]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": "ls" } });
    let _ = child.stdin.take().unwrap().write_all(payload.to_string().as_bytes());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
}

pub fn codex_hook(root: &Path) -> String {
    let hooks: Value = read(root.join(".codex/hooks.json")).parse().unwrap();
    let group = hooks["hooks"]["PreToolUse"].as_array().unwrap().last().unwrap();
    group["hooks"][0]["command"].as_str().unwrap().to_owned()
}

#[test]
fn a_home_with_quotes_and_dollars_runs_the_script_and_reads_back() {
    let machine = Machine::with(all_ids()).unwrap();
    let home = machine.home().join("a b'c$d");
    fs::create_dir(&home).unwrap();
    let plugin = draft("demo", 1).hook("PreToolUse", "Bash", "/bin/sh ${CLAUDE_PLUGIN_ROOT}/h.sh bare").stdio_server(
        "odd",
        "db-server",
        &["C:\\tools\\new", "a b", "${CLAUDE_PLUGIN_ROOT}/h.sh"],
        &[],
    );
    let host = Host::new(&home).with_path(machine.bin()).with_cwd(machine.project());
    succeeded(on(host).include_absent(true).install(&built(plugin)));
    let mut shell = machine.command("/bin/sh");
    shell.env("HOME", &home);
    fire(shell, &codex_hook(&home));
    assert_eq!(read(machine.home().join("ran")), "demo 1\ndemo 1\n");
    let (codex, server) =
        holding("mcp").into_iter().find(|(it, _)| it.harness == "codex" && it.at == At::User).unwrap();
    let script = home.join(".local/share/tackroom/plugins/demo/h.sh");
    let value = codex.parse(&fs::read(home.join(&codex.path)).unwrap());
    assert_eq!(at(&value, &server.beside("odd"))["args"], json!(["C:\\tools\\new", "a b", script]));
    // Every other command line must name the runner as one word too.
    for (config, entry) in holding("hooks").into_iter().filter(|(config, _)| config.at == At::User) {
        let value = config.parse(&fs::read(home.join(&config.path)).unwrap());
        let element = &at(&value, &entry.key)[0];
        let mut shell = machine.command("/bin/sh");
        shell.env("HOME", &home);
        fire(shell, element["command"].as_str().or(element["hooks"][0]["command"].as_str()).unwrap());
    }
}

#[test]
fn npx_goes_through_cmd_on_windows_only_where_the_harness_needs_that() {
    let plugin = built(Plugin::builder("demo").stdio_server("db", "npx", &["-y", "x"], &[]));
    for (platform, at) in [(Platform::Win32, At::User), (Platform::Win32, At::Project), (Platform::Linux, At::User)] {
        let machine = Machine::on(platform, all_ids()).unwrap();
        let (host, scope) = (machine.host(), tackroom_tests::scopes(&machine)[usize::from(at == At::Project)].clone());
        let report =
            succeeded(tackroom_tests::tackroom(&machine).scope(scope.clone()).include_absent(true).install(&plugin));
        let disk = tackroom::disk(&host);
        let cx = tackroom_core::Context::new(&host, &scope, &disk).for_plugin("demo", None, None);
        for backend in tackroom_core::backends() {
            let Some(servers) = backend.layout(&cx).ok().and_then(|layout| layout.mcp) else { continue };
            let text = read(piece(&report, backend.info().id, Surface::Mcp, "db").path.as_ref().unwrap());
            let is_due = servers.dialect.needs_cmd_shim && platform == Platform::Win32 && at == At::User;
            assert!(text.contains("npx"), "{text}");
            assert_eq!(text.contains("/c"), is_due, "{}: {text}", backend.info().id);
        }
    }
}

#[test]
fn a_clone_runs_its_hooks_from_a_subfolder_and_holds_no_path_of_this_machine() {
    let setup = Setup::with_all(At::Project);
    let plugin = draft("demo", 1).stdio_server("local", "/bin/sh", &["${CLAUDE_PLUGIN_ROOT}/h.sh"], &[]);
    setup.install(&Plugin::from_folder(setup.source("source", &plugin)).unwrap());
    for (path, bytes) in setup.machine.files() {
        assert!(!String::from_utf8_lossy(&bytes).contains(setup.outside().to_str().unwrap()), "{path}");
    }
    let clone = setup.outside().join("clone");
    copy_folder(&setup.root(), &clone);
    fs::remove_dir_all(setup.store()).unwrap();
    fs::create_dir_all(clone.join("src/deep")).unwrap();
    link(PROGRAM, setup.machine.bin().join("tackroom"));
    let mut shell = setup.machine.command("/bin/sh");
    shell.current_dir(clone.join("src/deep"));
    fire(shell, &codex_hook(&clone));
    assert_eq!(read(setup.outside().join("ran")), "demo 1\n");
}

#[test]
fn hooks_outlive_the_versioned_folder_of_the_installing_binary() {
    let setup = Setup::new(&["codex"], At::User);
    let binary = setup.outside().join("tool/1.2/bin/tool");
    link(PROGRAM, &binary);
    succeeded(Tackroom::on(setup.machine.host(), Runner::at(&binary)).unwrap().install(&demo(1)));
    fs::remove_dir_all(setup.outside().join("tool")).unwrap();
    assert!(!setup.store().join("bin/tool").is_symlink());
    fire(setup.machine.command("/bin/sh"), &codex_hook(&setup.root()));
    assert_eq!(read(setup.outside().join("ran")), "demo 1\n");
}

#[test]
fn a_secret_stays_a_reference() {
    let plugin = Plugin::builder("demo")
        .http_server("db", "https://db.example", &[("Authorization", "Bearer ${TOK}")])
        .stdio_server("local", "x", &["${TOK}"], &[("KEY", "${TOK}")]);
    for at in BOTH {
        let setup = Setup::with_all(at);
        let source = setup.source("source", &plugin);
        for arguments in
            [&["install", &source, "--dry-run"][..], &["install", &source, "--json"], &["status"], &["doctor"]]
        {
            let output = setup.command(arguments).env("TOK", "canary-7").output().unwrap();
            assert!(!output.stdout.is_empty() && !format!("{output:?}").contains("canary-7"), "{arguments:?}");
        }
        fs::remove_dir_all(setup.store().join("bin")).ok();
        let image = Image::of(&setup);
        assert!(image.0.keys().all(|path| image.text(path).is_none_or(|text| !text.contains("canary-7"))));
        let report = setup.tackroom.status(Some("demo")).unwrap();
        for server in report.plugins[0].harnesses.iter().flat_map(|it| &it.pieces).filter(|it| it.name == "db") {
            match &server.path {
                Some(path) => assert!(read(path).contains("TOK"), "{}", path.display()),
                None => assert!(server.state == State::Unsupported && server.detail.is_some()),
            }
        }
    }
}

#[test]
fn loose_front_matter_is_read_as_text_and_written_as_valid_yaml() {
    let loose = "---\ndescription: Use when: tests fail\nargument-hint: [from] [to]\n---\nBody.\n";
    for at in BOTH {
        let setup = Setup::with_all(at);
        setup.install(&built(Plugin::builder("demo").skill("a", loose).command("b", loose).subagent("c", loose)));
        let mut checked = 0;
        for (path, bytes) in setup.machine.files().into_iter().filter(|(path, _)| !path.contains(".tackroom")) {
            let text = String::from_utf8(bytes).unwrap();
            let Some((front, _)) = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---")) else {
                continue;
            };
            let document = Document::parse(front.into(), Format::Yaml, Scaffold::default());
            let front = document.unwrap_or_else(|cause| panic!("{path}: {cause}")).get(&[]).unwrap().unwrap();
            assert_eq!(front["description"], "Use when: tests fail", "{path}");
            assert!(front["argument-hint"].is_null() || front["argument-hint"] == "[from] [to]", "{path}");
            checked += 1;
        }
        assert!(checked > 20);
    }
}

#[test]
fn a_subagent_is_translated_and_what_is_lost_is_said() {
    let subagent = "---\nname: checker\ndescription: Checks.\ntools: Read, Skill\ncolor: red\n---\nCheck.\n";
    for at in BOTH {
        let setup = Setup::with_all(at);
        let report = setup.install(&built(Plugin::builder("demo").subagent("checker", subagent)));
        for harness in report.plugins[0].harnesses.iter().filter(|harness| !harness.pieces.is_empty()) {
            let checker = piece(&report, &harness.id, Surface::Subagents, "checker");
            let Some(text) = checker.path.as_ref().map(read) else {
                assert!(checker.state == State::Unsupported && checker.detail.is_some(), "{}", harness.id);
                continue;
            };
            let notes = checker.notes.join("; ");
            assert!(text.contains("color") || notes.contains("color"), "{}: {notes}\n{text}", harness.id);
            assert!(
                text.contains("tools") || text.contains("permission") || notes.contains("tool"),
                "{}: {notes}\n{text}",
                harness.id
            );
        }
        let gemini = piece(&report, "gemini", Surface::Subagents, "checker");
        assert!(read(gemini.path.as_ref().unwrap()).contains("read_file"));
    }
}

#[test]
fn a_hook_gets_the_harnesss_units_and_tool_names() {
    let setup = Setup::new(&["gemini"], At::Project);
    setup.install(&demo(1));
    link(PROGRAM, setup.machine.bin().join("tackroom"));
    let settings: Value = read(setup.path(".gemini/settings.json")).parse().unwrap();
    let handler = &settings["hooks"]["BeforeTool"][0]["hooks"][0];
    assert!(handler["timeout"].as_u64().unwrap() >= 30_000, "Gemini counts milliseconds: {handler}");
    for tool in ["read_file", "run_shell_command"] {
        let payload = json!({ "hook_event_name": "BeforeTool", "tool_name": tool, "tool_input": {} });
        fire(setup.machine.command("/bin/sh"), &format!("echo '{payload}' | {}", handler["command"].as_str().unwrap()));
    }
    assert_eq!(read(setup.outside().join("ran")), "demo 1\n");
}
