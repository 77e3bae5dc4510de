//! The command lines and files through which a harness reaches the runner.

use serde_json::{Map, Value, json};
use tackroom_core::{
    Platform,
    digest::ordered_json,
    layout::HookCall,
    protocol::{Answer, Event, Guard, Protocol, Shell},
};

use crate::{FORMAT, VERB, quote};

/// How one plugin's entries call the runner.
#[derive(Clone, Debug)]
pub struct Invocation<'a> {
    /// The runner: an absolute path at user scope, a bare name on PATH in a project.
    pub program: &'a str,
    /// The plugin's name.
    pub plugin: &'a str,
    /// Whether the entries are a project's.
    pub project: bool,
    /// Whose shell reads them. In a project every line is the same on all platforms.
    pub platform: Platform,
}

impl Invocation<'_> {
    /// The text by which a registered call is known: it is in every command line of that call.
    pub fn hook_mark(&self, harness: &str, event: &Event) -> String {
        self.args("hook", &[harness, event.ours]).join(" ")
    }

    /// The call for one event, in each shell and with the protocol's guard.
    pub fn hook_call(&self, harness: &str, protocol: &Protocol, event: &Event) -> HookCall {
        let mark = self.hook_mark(harness, event);
        let fallback = match protocol.guard {
            Guard::None => None,
            Guard::Answer => Some((protocol.answer)(&Answer::new(event.ours, event.theirs)).stdout),
            _ => Some(String::new()),
        };
        let fallback = fallback.as_deref().map(str::trim);
        let line = |shell| guarded(&self.line(&mark, shell), fallback, shell);

        let mut call = HookCall::default();
        call.plugin = self.plugin.to_owned();
        call.event = event.theirs;
        call.timeout = protocol.timeout;
        call.posix = line(Shell::Posix);
        call.powershell = line(Shell::PowerShell);
        call.command = match (self.project, self.platform, protocol.windows_shell) {
            (true, _, Shell::Cmd) => guarded_for_sh_and_cmd(&self.line(&mark, Shell::Posix), fallback),
            (false, Platform::Win32, shell) => line(shell),
            _ => call.posix.clone(),
        };
        call
    }

    /// A script file that makes `call`: PowerShell for the suffix `.ps1`, else `sh`. It exits 0 without a runner.
    pub fn hook_script(&self, call: &HookCall, suffix: &str) -> String {
        let origin = self.origin();
        if suffix.eq_ignore_ascii_case(".ps1") {
            format!("# {origin}\ntry {{ {} }} catch {{ exit 0 }}\nexit $LASTEXITCODE\n", call.powershell)
        } else {
            let end = "status=$?\n[ \"$status\" -lt 126 ] || exit 0\nexit \"$status\"";
            format!("#!/bin/sh\n# {origin}\n{}\n{end}\n", call.posix)
        }
    }

    /// A JavaScript module that calls the runner at `events`. `half` is the harness's part of it.
    pub fn bridge(&self, harness: &str, events: &[&Event], half: &str) -> String {
        let call = |event: &&Event| (event.ours.to_owned(), json!(self.args("hook", &[harness, event.ours])));
        let events = Value::Object(events.iter().map(call).collect::<Map<_, _>>());
        let table =
            ordered_json(&[("id", &json!(self.plugin)), ("command", &json!(self.program)), ("events", &events)]);
        ["// ", &self.origin(), "\nconst TACKROOM = ", &table, ";\n", include_str!("bridge.js"), half].concat()
    }

    /// The arguments with which the runner starts one of the plugin's servers.
    pub fn server_args(&self, server: &str) -> Vec<String> {
        self.args("serve", &[server])
    }

    /// The shell line that runs the plugin's status line.
    pub fn status_line(&self) -> String {
        let args = self.args("line", &[]).join(" ");
        if self.project || self.platform != Platform::Win32 {
            return self.line(&args, Shell::Posix);
        }
        // Git's bash and cmd.exe both take forward slashes and double quotes.
        let shell = if self.program.contains(['$', '`', '%']) { Shell::Posix } else { Shell::Cmd };
        format!("{} {args}", quote(&self.program.replace('\\', "/"), shell))
    }

    fn args(&self, action: &str, details: &[&str]) -> Vec<String> {
        let scope = if self.project { "project" } else { "user" };
        let format = FORMAT.to_string();
        [&[VERB, &format, action, self.plugin], details, &[scope]].concat().into_iter().map(str::to_owned).collect()
    }

    fn line(&self, args: &str, shell: Shell) -> String {
        let program = quote(self.program, shell);
        let operator = if shell == Shell::PowerShell && program != self.program { "& " } else { "" };
        format!("{operator}{program} {args}")
    }

    fn origin(&self) -> String {
        format!("Written by tackroom for the plugin {}.", self.plugin)
    }
}

/// With a `fallback`, the line exits 0, and prints that text when the runner fails.
fn guarded(line: &str, fallback: Option<&str>, shell: Shell) -> String {
    match (fallback, shell) {
        (None, _) => line.to_owned(),
        (Some(""), Shell::Cmd) => format!("{line} & exit 0"),
        (Some(""), _) => format!("{line}; exit 0"),
        (Some(text), Shell::Cmd) => format!("{line} || (echo {text}& exit 0)"),
        (Some(text), Shell::PowerShell) => {
            format!("try {{ {line}; if (!$?) {{ throw }} }} catch {{ echo {} }}; exit 0", quote(text, shell))
        }
        (Some(text), _) => format!("{line} || printf %s {}", quote(text, Shell::Posix)),
    }
}

/// `cmd.exe` knows `||` but not `;`, and has no `printf`, so that it alone reaches the `echo`.
fn guarded_for_sh_and_cmd(line: &str, fallback: Option<&str>) -> String {
    match fallback {
        None => line.to_owned(),
        Some("") => format!("{line} || exit 0"),
        Some(text) => format!("{} || echo {text}", guarded(line, fallback, Shell::Posix)),
    }
}
