//! Made-up harnesses, and a scratch machine with one plugin installed.

use std::{
    fs,
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tackroom_core::{
    plugin::{Hook, Plugin},
    prelude::*,
};
use tackroom_runner::{Folder, Invocation, manifest};

const ALL: &[Can] = &[Can::Block, Can::Ask, Can::Context, Can::Rewrite];

/// Can do everything, and prints the answer as it is.
pub static RICH: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[Can::Context]),
        Event::same("UserPromptSubmit", &[Can::Block, Can::Context]),
        Event::named("PreToolUse", "before", ALL),
        Event::same("PermissionRequest", &[Can::Block, Can::Rewrite]),
        Event::same("PostToolUse", &[Can::Context]),
        Event::same("Stop", &[Can::Block]),
        Event::same("SessionEnd", &[]),
    ])
    .tools(&[
        Tool::named("Bash", "shell").keys(&[("command", "line")]),
        Tool::named("Write", "save"),
        Tool::named("Edit", "save"),
        Tool::named("Edit", "patch").parts(Parts::Patch),
        Tool::named("Edit", "replace")
            .keys(&[("file_path", "path"), ("new_string", "after")])
            .parts(Parts::List("edits")),
    ])
    .mcp_tool("{server}/{tool}")
    .fields(&[("cwd", "/roots/0")])
    .last_message(LastMessage::InTranscript(|line| line["said"].as_str().map(str::to_owned)))
    .answer(plainly)
    .guard(Guard::ExitZero);

/// Can only block, names no MCP server, and has no session start.
pub static POOR: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("UserPromptSubmit", &[Can::Context]),
        Event::same("PreToolUse", &[Can::Block]),
        Event::same("PostToolUse", &[Can::Context]),
        Event::same("Stop", &[]),
    ])
    .mcp_tool("MCP:{tool}")
    .read(Some(|payload| payload["later"] != true))
    .answer(plainly)
    .opens_at(Some("UserPromptSubmit"));

/// Refuses by exit status, and must be told when there is no opinion.
pub static WARY: Protocol = Protocol::STANDARD
    .events(&[Event::same("PreToolUse", &[Can::Block])])
    .answer(|answer| answer.blocked().map_or(Reply::text(r#"{"go":"on"}"#), Reply::refusal))
    .guard(Guard::Answer);

fn plainly(answer: &Answer) -> Reply {
    Reply::json(json!({
        "decision": (answer.decision != Decision::None).then(|| format!("{:?}", answer.decision)),
        "reason": Some(&answer.reason).filter(|reason| !reason.is_empty()),
        "context": answer.context,
        "input": answer.input,
        "notice": answer.notice,
    }))
}

struct MadeUp(&'static Info);

impl Backend for MadeUp {
    fn info(&self) -> &'static Info {
        self.0
    }

    fn layout(&self, _: &Context<'_>) -> Result<Layout, Skip> {
        Ok(Layout::new())
    }
}

static INFOS: [Info; 4] = [
    Info::new("rich", "Rich").protocol(Some(&RICH)),
    Info::new("poor", "Poor").protocol(Some(&POOR)),
    Info::new("wary", "Wary").protocol(Some(&WARY)),
    Info::new("native", "Native"),
];
register!(MadeUp(&INFOS[0]));
register!(MadeUp(&INFOS[1]));
register!(MadeUp(&INFOS[2]));
register!(MadeUp(&INFOS[3]));

/// A handler of the type `command`, with more keys. `matcher` among them goes to its group.
pub fn hook(event: &str, command: &str, more: Value) -> Hook {
    let Value::Object(mut handler) = more else { panic!("not an object: {more}") };
    let matcher = handler.remove("matcher").map(|matcher| matcher.as_str().unwrap().to_owned());
    handler.extend([("type".to_owned(), json!("command")), ("command".to_owned(), json!(command))]);
    Hook { event: event.to_owned(), matcher, handler }
}

/// A handler that prints `answer`.
pub fn saying(event: &str, answer: Value) -> Hook {
    hook(event, &format!("printf %s '{answer}'"), json!({}))
}

pub fn plugin(hooks: &[Hook]) -> Plugin {
    Plugin { name: "demo".to_owned(), hooks: hooks.to_vec(), ..Plugin::default() }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{self:?}");
        if self.stdout.is_empty() { json!({}) } else { serde_json::from_str(&self.stdout).unwrap() }
    }
}

pub struct Machine {
    _scratch: tempfile::TempDir,
    pub home: PathBuf,
    pub work: PathBuf,
    pub folder: Folder,
    pub program: String,
    pub project: bool,
    /// Where the harness starts its command lines.
    pub cwd: PathBuf,
    pub vars: Vec<(&'static str, String)>,
}

impl Machine {
    pub fn with(hooks: &[Hook]) -> Self {
        Self::new(&plugin(hooks), false)
    }

    /// The home's name breaks any quoting that is not exact, and runs a command if it is ever read as code.
    pub fn new(plugin: &Plugin, project: bool) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("a b'c$d\"$(touch injected)");
        let (own, work) = (home.join("own"), home.join("work"));
        let folder = Folder(if project { work.join(".tackroom") } else { own.clone() });
        for path in [own.join("bin"), work.join("sub"), folder.plugin("demo"), folder.0.join("run")] {
            fs::create_dir_all(path).unwrap();
        }
        symlink(std::env::current_exe().unwrap(), own.join("bin/tool")).unwrap();
        fs::write(folder.manifest("demo"), manifest(plugin)).unwrap();
        let program = if project { "tool".to_owned() } else { text(&own.join("bin/tool")) };
        let vars = vec![("HOME", text(&home)), ("PATH", format!("{}:/usr/bin:/bin", text(&own.join("bin"))))];
        Self { _scratch: scratch, cwd: work.clone(), home, work, folder, program, project, vars }
    }

    pub fn root(&self) -> PathBuf {
        self.folder.plugin("demo")
    }

    pub fn script(&self, name: &str, body: &str) {
        fs::write(self.root().join(name), format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(self.root().join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A pipe in the working folder, by which a case waits for a script without a clock.
    pub fn fifo(&self, name: &str) -> PathBuf {
        assert_eq!(self.sh(&format!("mkfifo {name}"), b"").code, 0);
        self.work.join(name)
    }

    pub fn invocation(&self) -> Invocation<'_> {
        Invocation { program: &self.program, plugin: "demo", project: self.project, platform: Platform::Linux }
    }

    pub fn call(&self, harness: &str, event: &str) -> HookCall {
        let protocol = tackroom_core::backend(harness).unwrap().info().protocol.unwrap();
        self.invocation().hook_call(harness, protocol, protocol.event(event).unwrap())
    }

    pub fn fire(&self, harness: &str, event: &str, payload: Value) -> Ran {
        self.sh(&self.call(harness, event).command, payload.to_string().as_bytes())
    }

    /// The answer to a shell command in the harness that can do everything.
    pub fn bash(&self, line: &str) -> Value {
        self.fire("rich", "PreToolUse", json!({ "tool_name": "shell", "tool_input": { "line": line } })).json()
    }

    pub fn sh(&self, line: &str, stdin: &[u8]) -> Ran {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]).env_clear().envs(self.vars.iter().cloned()).current_dir(&self.cwd);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin).ok();
        let output = child.wait_with_output().unwrap();
        assert!(!self.work.join("injected").exists(), "a path was run as code by: {line}");
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap(), stdout, stderr }
    }
}

pub fn text(path: &Path) -> String {
    path.to_str().unwrap().to_owned()
}

#[track_caller]
pub fn assert_only_notice(answer: &Value, words: &str) {
    let is_alone = answer.as_object().unwrap().len() == 1;
    assert!(is_alone && answer["notice"].as_str().is_some_and(|notice| notice.contains(words)), "{words}: {answer}");
}
