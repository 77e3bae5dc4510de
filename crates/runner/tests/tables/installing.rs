//! What is written and said at install.

use tackroom_core::{
    plugin::{Endpoint, Hook, Part, Plugin, Process, Server, Template, Transport},
    prelude::*,
};
use tackroom_runner::{Invocation, manifest, quote, support};

const EVENT: Event = Event::named("PreToolUse", "before", &[Can::Block]);
const MARK: &str = "tackroom-runner 1 hook demo h PreToolUse";

fn at(program: &str, project: bool, platform: Platform) -> Invocation<'_> {
    Invocation { program, plugin: "demo", project, platform }
}

fn protocol(guard: Guard, shell: Shell) -> Protocol {
    Protocol::STANDARD.guard(guard).windows_shell(shell).answer(|_| Reply::json(json!({ "go": 1 })))
}

#[test]
fn words_are_quoted_for_each_shell() {
    for (word, shell, expected) in [
        ("/a/b-1.x", Shell::Posix, "/a/b-1.x"),
        ("a b'c$d${e}", Shell::Posix, r#"'a b'"'"'c$''d$''{e}'"#),
        (r"C:\a", Shell::Posix, r"'C:\a'"),
        (r"C:\a", Shell::Cmd, r"C:\a"),
        (r"C:\a&b\", Shell::Cmd, r#""C:\a&b\\""#),
        ("a%b", Shell::Cmd, r#""a"^%"b""#),
        ("a b'c’", Shell::PowerShell, "'a b''c’’'"),
        ("c$d", Shell::PowerShell, "('c$' + 'd')"),
    ] {
        assert_eq!(quote(word, shell), expected);
    }
}

#[test]
fn command_lines_carry_their_guard() {
    let user = at(r"C:\a b\t.exe", false, Platform::Win32);
    let project = at("t", true, Platform::Win32);
    for (invocation, guard, shell, expected) in [
        (&user, Guard::None, Shell::Cmd, r#""C:\a b\t.exe" @ user"#),
        (&user, Guard::None, Shell::PowerShell, r"& 'C:\a b\t.exe' @ user"),
        (&user, Guard::ExitZero, Shell::Posix, r"'C:\a b\t.exe' @ user; exit 0"),
        (&user, Guard::ExitZero, Shell::Cmd, r#""C:\a b\t.exe" @ user & exit 0"#),
        (&user, Guard::Answer, Shell::Cmd, r#""C:\a b\t.exe" @ user || (echo {"go":1}& exit 0)"#),
        (&project, Guard::None, Shell::Cmd, "t @ project"),
        (&project, Guard::ExitZero, Shell::PowerShell, "t @ project; exit 0"),
        (&project, Guard::ExitZero, Shell::Cmd, "t @ project || exit 0"),
        (&project, Guard::Answer, Shell::Cmd, r#"t @ project || printf %s '{"go":1}' || echo {"go":1}"#),
    ] {
        let call = invocation.hook_call("h", &protocol(guard, shell), &EVENT);
        assert_eq!(call.command, expected.replace('@', MARK));
        assert_eq!((call.plugin.as_str(), call.event, call.timeout), ("demo", "before", 600));
        for line in [&call.posix, &call.powershell, &invocation.hook_script(&call, ".ps1")] {
            assert!(line.contains(&invocation.hook_mark("h", &EVENT)), "{line}");
        }
        if invocation.project {
            let elsewhere = at("t", true, Platform::Linux).hook_call("h", &protocol(guard, shell), &EVENT);
            assert_eq!(elsewhere.command, call.command);
        }
    }
    assert_eq!(user.status_line(), r#""C:/a b/t.exe" tackroom-runner 1 line demo user"#);
    assert_eq!(project.server_args("db").join(" "), "tackroom-runner 1 serve demo db project");
}

#[test]
fn a_bridge_starts_with_its_table() {
    let bridge = at("/a\"b/t", false, Platform::Linux).bridge("h", &[&EVENT], "// their half\n");
    let lines: Vec<_> = bridge.lines().collect();
    assert_eq!(lines[0], "// Written by tackroom for the plugin demo.");
    let args = r#"["tackroom-runner","1","hook","demo","h","PreToolUse","user"]"#;
    assert_eq!(
        lines[1],
        format!(r#"const TACKROOM = {{"id":"demo","command":"/a\"b/t","events":{{"PreToolUse":{args}}}}};"#)
    );
    assert!(bridge.ends_with("\n// their half\n"));
}

#[test]
fn a_manifest_is_sorted_and_leaves_out_remote_addresses() {
    let server = |name: &str, transport| Server { name: name.to_owned(), transport, extras: Map::new() };
    let local = Process { command: Template(vec![Part::Root]), ..Process::default() };
    let remote = Endpoint { url: Template::text("http://127.0.0.1"), ..Endpoint::default() };
    let servers = vec![server("db", Transport::Stdio(local)), server("web", Transport::Http(remote))];
    let text = manifest(&Plugin { servers, status_line: Some("date".to_owned()), ..Plugin::default() });
    let expected = concat!(
        r#"{"format":1,"hooks":[],"options":{},"remote_servers":["web"],"#,
        r#""servers":{"db":{"args":[],"command":["root"],"cwd":null,"env":{}}},"status_line":"date"}"#
    );
    assert_eq!(text.replace([' ', '\n'], ""), expected);
    assert!(text.starts_with("{\n  \"format\": 1,\n") && text.ends_with("}\n"));
}

#[test]
fn support_names_what_is_lost() {
    static PROTOCOL: Protocol = Protocol::STANDARD
        .events(&[
            EVENT,
            Event::same("UserPromptSubmit", &[Can::Block, Can::Context]),
            Event::same("PostToolUse", &[Can::Context]),
            Event::same("Stop", &[]),
            Event::same("SubagentStop", &[]),
        ])
        .tools(&[Tool::named("Bash", "shell")])
        .opens_at(Some("UserPromptSubmit"));
    let said = |protocol, event: &str, matcher: &str, mut handler: Value| {
        handler["command"] = json!("x");
        let handler = handler.as_object().unwrap().clone();
        let hook = Hook { event: event.to_owned(), matcher: Some(matcher.to_owned()), handler };
        support(&hook, protocol).map_or_else(
            |why| format!("no: {why}"),
            |notes| notes.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
        )
    };
    let rewake = json!({ "asyncRewake": true, "rewakeMessage": "m", "statusMessage": "s", "timeout": 1 });
    for (event, matcher, handler, expected) in [
        ("UserPromptSubmit", "(", json!({}), ""),
        ("PostToolUse", "Bash|Read", json!({}), ""),
        ("PostToolUse", "mcp__db__query", json!({}), ""),
        ("PreToolUse", "", json!({}), ""),
        ("SubagentStop", "", json!({}), "cannot keep the agent going"),
        ("Stop", "", rewake, "the agent waits for it, since it could not be woken later; ignores statusMessage"),
        ("SessionStart", "", json!({}), "runs at a session's first UserPromptSubmit, so its context arrives then"),
        ("SessionStart", "compact", json!({}), "no: it tells only of a session's start, which the matcher leaves out"),
        ("Setup", "", json!({}), "no: it has no Setup event"),
        ("PreToolUse", "Glob|Grep", json!({}), "no: none of its tools is known as Glob or Grep"),
        (
            "Stop",
            "",
            json!({ "type": "agent" }),
            "no: only command and http hooks can run there, and this one has the type `agent`",
        ),
    ] {
        assert_eq!(said(&PROTOCOL, event, matcher, handler), expected);
    }
    assert!(said(&PROTOCOL, "PreToolUse", "(?!Read)", json!({})).starts_with("no: the matcher `(?!Read)` cannot be"));
    static CAPITALISED: Protocol = PROTOCOL.tools(&[Tool::named("Bash", "Shell")]);
    assert_eq!(said(&CAPITALISED, "PostToolUse", "Grep", json!({})), "");
}
