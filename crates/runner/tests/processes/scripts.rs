//! Which scripts start, and what they get.

use std::fs;

use serde_json::{Value, json};
use tackroom_core::plugin::{Endpoint, Part, Server, Template, Transport};

use crate::machine::{Machine, hook, plugin, text};

cases![
    a_script_gets_the_payload_the_variables_and_the_folder,
    the_root_works_in_every_quoting,
    args_reach_the_program_without_a_shell,
    the_shell_key_is_honoured,
    matchers_mean_what_they_mean_natively,
    rules_mean_what_they_mean_natively,
    a_miss_starts_and_creates_nothing,
    equal_handlers_run_once,
    handlers_run_side_by_side,
    a_background_handler_is_not_waited_for_and_keeps_its_limit,
];

fn context(machine: &Machine) -> String {
    let answer = machine.fire("rich", "SessionStart", json!({})).json();
    answer["context"].as_str().unwrap_or_else(|| panic!("no context in {answer}")).to_owned()
}

fn a_script_gets_the_payload_the_variables_and_the_folder() {
    let mut plugin = plugin(&[hook("PreToolUse", "cat >payload; env >vars", json!({}))]);
    let secret = |name: &str| Template(vec![Part::Var { name: name.to_owned(), default: None }]);
    let options = [("mode", Template::text("fast")), ("api_key", secret("KEY")), ("unset", secret("NONE"))];
    plugin.options = options.map(|(key, value)| (key.to_owned(), value)).into();
    let mut machine = Machine::new(&plugin, false);
    machine.cwd = machine.home.clone();
    machine.vars.extend([("KEY", "k".to_owned()), ("CLAUDE_PROJECT_DIR", text(&machine.root()))]);
    let sent = json!({ "roots": [machine.work], "tool_name": "shell", "tool_input": { "line": "ls" } });
    assert_eq!(machine.fire("rich", "PreToolUse", sent).json(), json!({}));

    let payload: Value = serde_json::from_slice(&fs::read(machine.work.join("payload")).unwrap()).unwrap();
    let expected = json!({
        "hook_event_name": "PreToolUse", "cwd": machine.work, "roots": [machine.work], "session_id": "unknown",
        "transcript_path": "", "tool_name": "Bash", "tool_input": { "command": "ls" },
    });
    assert_eq!(payload, expected);
    let vars = fs::read_to_string(machine.work.join("vars")).unwrap();
    let (root, data) = (text(&machine.root()), text(&machine.folder.data("demo")));
    for (name, value) in [
        ("CLAUDE_PLUGIN_ROOT", root.as_str()),
        ("PLUGIN_ROOT", &root),
        ("CLAUDE_PLUGIN_DATA", &data),
        ("PLUGIN_DATA", &data),
        ("CLAUDE_PROJECT_DIR", &text(&machine.work)),
        ("CLAUDE_PLUGIN_OPTION_MODE", "fast"),
        ("CLAUDE_PLUGIN_OPTION_API_KEY", "k"),
        ("TACKROOM_HARNESS", "rich"),
        ("TACKROOM_PROGRAM", &machine.program),
    ] {
        assert!(vars.lines().any(|line| line == format!("{name}={value}")), "{name} in {vars}");
    }
    assert!(!vars.contains("OPTION_UNSET"));
    assert!(machine.folder.data("demo").is_dir() && !machine.folder.data(".gitignore").exists());
}

fn the_root_works_in_every_quoting() {
    for line in [
        "sh ${CLAUDE_PLUGIN_ROOT}/h.sh",
        "sh $CLAUDE_PLUGIN_ROOT/h.sh",
        "sh ${PLUGIN_ROOT}/h.sh",
        r#"sh "${CLAUDE_PLUGIN_ROOT}/h.sh""#,
        r#"sh "$CLAUDE_PLUGIN_ROOT"/h.sh"#,
        "sh '${CLAUDE_PLUGIN_ROOT}/h.sh'",
        "sh ${CLAUDE_PLUGIN_ROOT:-.}/h.sh",
        r#"sh "${CLAUDE_PLUGIN_ROOT:-.}/h.sh""#,
        "sh ${CLAUDE_PLUGIN_ROOT:-${NONE}}/h.sh",
        "sh ${NONE:-${CLAUDE_PLUGIN_ROOT}}/h.sh",
        r#"echo "$(sh ${CLAUDE_PLUGIN_ROOT}/h.sh)""#,
        r#"echo "`sh ${CLAUDE_PLUGIN_ROOT}/h.sh`""#,
        r#"(: "it's" \'); sh ${CLAUDE_PLUGIN_ROOT}/h.sh"#,
        "# it's\nsh ${CLAUDE_PLUGIN_ROOT}/h.sh",
        ": <<END\nit's\nEND\nsh ${CLAUDE_PLUGIN_ROOT}/h.sh",
        "cat <<END\n${CLAUDE_PLUGIN_ROOT}/h.sh\nEND",
        "sh -c 'sh ${CLAUDE_PLUGIN_ROOT}/h.sh'",
        r#"/bin/sh -ec 'sh "${CLAUDE_PLUGIN_ROOT}/h.sh"'"#,
        r#"sh -c "sh ${CLAUDE_PLUGIN_ROOT}/h.sh""#,
        r#"sh -c "sh '${CLAUDE_PLUGIN_ROOT}/h.sh'""#,
        r#"sh -c "sh \"${CLAUDE_PLUGIN_ROOT}/h.sh\"""#,
        r#"eval "sh ${CLAUDE_PLUGIN_ROOT}/h.sh""#,
    ] {
        let machine = Machine::with(&[hook("SessionStart", line, json!({}))]);
        machine.script("h.sh", r#"printf %s "$0""#);
        assert_eq!(context(&machine), text(&machine.root().join("h.sh")), "{line}");
    }
    let literal = r"echo '$CLAUDE_PLUGIN_ROOT' \${CLAUDE_PLUGIN_ROOT} '${CLAUDE_PLUGIN_ROOTS}'";
    let machine = Machine::with(&[hook("SessionStart", literal, json!({}))]);
    assert_eq!(context(&machine), "$CLAUDE_PLUGIN_ROOT ${CLAUDE_PLUGIN_ROOT} ${CLAUDE_PLUGIN_ROOTS}");
}

fn args_reach_the_program_without_a_shell() {
    let args = json!({ "args": ["%s|", "${CLAUDE_PLUGIN_ROOT}/x", "$HOME; *", "${HOME}", "${user_config.mode}"] });
    let mut plugin = plugin(&[hook("SessionStart", "printf", args)]);
    plugin.options.insert("mode".to_owned(), Template::text("${PLUGIN_ROOT}"));
    let machine = Machine::new(&plugin, false);
    assert_eq!(context(&machine), format!("{}/x|$HOME; *|${{HOME}}|${{PLUGIN_ROOT}}|", text(&machine.root())));
}

fn the_shell_key_is_honoured() {
    for (shell, program, expected) in [
        ("bash", "bash", r#"-c run "${CLAUDE_PLUGIN_ROOT}""#),
        ("powershell", "pwsh", "-NoProfile -NonInteractive -Command run ${env:CLAUDE_PLUGIN_ROOT}"),
    ] {
        let mut machine =
            Machine::with(&[hook("SessionStart", "run ${CLAUDE_PLUGIN_ROOT}", json!({ "shell": shell }))]);
        machine.script(program, r#"printf %s "$*""#);
        machine.vars.push(("PATH", text(&machine.root())));
        assert_eq!(context(&machine), expected);
    }
}

/// Whether a handler with `keys` starts.
fn starts(event: &str, keys: Value, payload: Value) -> bool {
    let mut plugin = plugin(&[hook(event, ": >started", keys)]);
    let transport = Transport::Http(Endpoint::default());
    plugin.servers.push(Server { name: "db".to_owned(), transport, extras: Default::default() });
    let machine = Machine::new(&plugin, false);
    assert_eq!(machine.fire("rich", event, payload).json(), json!({}));
    machine.work.join("started").exists()
}

fn matchers_mean_what_they_mean_natively() {
    for (matcher, tool, expected) in [
        ("", "shell", true),
        ("*", "shell", true),
        ("Bash", "shell", true),
        ("Bas", "shell", false),
        ("shell", "shell", false),
        ("Read|Bash", "shell", true),
        ("Read, Bash", "shell", true),
        ("^Ba", "shell", true),
        ("as.", "shell", true),
        ("^Re.*", "shell", false),
        ("(", "shell", false),
        ("Edit", "save", true),
        ("Task", "Agent", true),
        ("mcp__db__query", "db/query", true),
        ("mcp__plugin_demo_db__query", "db/query", true),
        ("mcp__plugin_demo_.*", "other/query", false),
        ("mcp__.*", "other/query", true),
    ] {
        let started = starts("PreToolUse", json!({ "matcher": matcher }), json!({ "tool_name": tool }));
        assert_eq!(started, expected, "{matcher} on {tool}");
    }
    assert!(starts("SessionStart", json!({ "matcher": "startup|clear" }), json!({})));
    assert!(!starts("SessionStart", json!({ "matcher": "startup|clear" }), json!({ "source": "resume" })));
    assert!(starts("Stop", json!({ "matcher": "ignored" }), json!({})));
}

fn rules_mean_what_they_mean_natively() {
    let command = |line: &str| json!({ "tool_name": "shell", "tool_input": { "line": line } });
    let file = |path: &str| json!({ "tool_name": "save", "tool_input": { "file_path": path } });
    let fetch = |url: &str| json!({ "tool_name": "WebFetch", "tool_input": { "url": url } });
    for (rule, payload, expected) in [
        ("Bash", command("ls"), true),
        ("Read", command("ls"), false),
        ("Bash(git *)", command("git push"), true),
        ("Bash(git *)", command("git"), true),
        ("Bash(git *)", command("gitk"), false),
        ("Bash(git *)", command("echo git push"), false),
        ("Bash(git *)", command("echo 'a; git push' \"b && git push\""), false),
        ("Bash(git *)", command("cd x && A='b c' git push 2>&1 | tee log"), true),
        ("Bash(git *)", command("echo \"$(git log)\""), true),
        ("Bash(git *)", command("echo `git log`"), true),
        ("Bash(git *)", command("if true; then timeout 5 git push; fi"), true),
        ("Bash(git *)", command("echo 'never closed"), true),
        ("Bash(git * main)", command("git push origin main"), true),
        ("Bash(make:*)", command("make all"), true),
        ("Bash(make:*)", command("makefile"), false),
        ("Bash(npm test)", command("npm test --watch"), false),
        ("Edit(*.ts)", file("src/a.ts"), true),
        ("Edit(*.ts)", file("src/a.tsx"), false),
        ("Edit(*.ts)", json!({ "tool_name": "save" }), true),
        ("Edit(src/**)", file("lib/../src/x/a.ts"), true),
        ("Edit(src/*.ts)", file("src/x/a.ts"), false),
        ("Edit(/src/**/*.[jt]s)", file("src/a.js"), true),
        ("Edit(~/work/a)", file("a"), true),
        ("Edit(//etc/*)", file("/etc/hosts"), true),
        ("Edit(//etc/*)", file("etc/hosts"), false),
        ("WebFetch(domain:example.com)", fetch("https://example.com:8/a"), true),
        ("WebFetch(domain:example.com)", fetch("https://example.org/example.com"), false),
        ("mcp__db", json!({ "tool_name": "db/query" }), true),
    ] {
        assert_eq!(starts("PreToolUse", json!({ "if": rule }), payload.clone()), expected, "{rule} on {payload}");
    }
    assert!(!starts("Stop", json!({ "if": "Bash" }), json!({})));
}

fn a_miss_starts_and_creates_nothing() {
    let machine = Machine::with(&[hook("PreToolUse", "exit 2", json!({ "matcher": "Read" }))]);
    assert_eq!(machine.bash("ls"), json!({}));
    assert!(!machine.folder.0.join("data").exists());
}

fn equal_handlers_run_once() {
    let with = |keys| hook("PreToolUse", "echo ran >>log", keys);
    let machine = Machine::with(&[with(json!({})), with(json!({ "matcher": "Bash" })), with(json!({ "if": "Bash" }))]);
    machine.bash("ls");
    assert_eq!(fs::read_to_string(machine.work.join("log")).unwrap(), "ran\n");
}

fn handlers_run_side_by_side() {
    let with = |line| hook("SessionStart", line, json!({ "timeout": 60 }));
    let machine = Machine::with(&[with("cat meeting"), with("echo met >meeting; echo second")]);
    machine.fifo("meeting");
    assert_eq!(context(&machine), "met\n\nsecond");
}

fn a_background_handler_is_not_waited_for_and_keeps_its_limit() {
    let machine = Machine::with(&[
        hook("PreToolUse", "cat >echoed; exit 2", json!({ "async": true })),
        hook("PreToolUse", "exec 3>held; sleep 9999", json!({ "asyncRewake": true, "timeout": 2 })),
    ]);
    let (echoed, held) = (machine.fifo("echoed"), machine.fifo("held"));
    let line = "x".repeat(300_000);
    // This read ends only when the second script is ended, and the first cannot end before the last read.
    let reader = std::thread::spawn(move || fs::read(held).unwrap());
    assert_eq!(machine.bash(&line), json!({}));
    assert_eq!(reader.join().unwrap(), b"");
    let payload: Value = serde_json::from_slice(&fs::read(echoed).unwrap()).unwrap();
    assert_eq!(payload["tool_input"]["command"], line);
}
