//! A firing on a given payload, with every step kept for the plugin's author.

use std::{fmt, path::Path};

use serde::Serialize;
use serde_json::Value;
use tackroom_core::{
    Backend, Error, ErrorKind, Host,
    carried::Carried,
    digest::sorted_json,
    plugin::Plugin,
    protocol::{Can, Decision, Event, Protocol},
};

use crate::{
    carried::Judge,
    events,
    folder::{Installed, Manifest},
    hook::{no_opinion, reply},
    hook_env::HookEnv,
    hook_run::{HookRun, Step},
    outcome::End,
    payload::translate_in,
    verdict::Verdict,
};

const SHOWN_LINES: usize = 20;
/// Where a harness that reads the plugin format itself applies deny rules and path rules.
const NATIVE_TOOL_EVENTS: &[Event] =
    &[Event::same("PreToolUse", &[Can::Block]), Event::same("PostToolUse", &[Can::Context])];

/// Each step from a harness's payload to the reply that it gets.
#[derive(Debug, Serialize)]
pub struct Trace {
    harness: &'static str,
    event: &'static str,
    harness_event: &'static str,
    harness_payload: Value,
    /// None when the protocol says that this firing is not the event.
    payload: Option<Value>,
    handlers: Vec<Step>,
    answer: Joint,
    reply: Spelled,
}

#[derive(Debug, Serialize)]
struct Joint {
    decision: &'static str,
    reason: Option<String>,
    context: Option<String>,
    input: Option<Value>,
    notice: Option<String>,
}

#[derive(Debug, Serialize)]
struct Spelled {
    exit: u8,
    stdout: String,
    stderr: String,
}

/// Runs the hooks of the plugin at `root` as `harness` would on `payload`. The scripts do run.
///
/// Where the harness carries SessionStart on a later event, that name stands for the first firing of the later one.
pub fn trace(
    plugin: &Plugin,
    root: &Path,
    data: &Path,
    host: &Host,
    harness: &'static dyn Backend,
    event: &str,
    payload: Value,
) -> Result<Trace, Error> {
    let info = harness.info();
    let protocol = info.protocol.unwrap_or(&Protocol::STANDARD);
    let row = match info.protocol {
        Some(protocol) => protocol.carrier(event).or(protocol.events.iter().find(|row| row.theirs == event)).copied(),
        None => events::native(event).or_else(|| {
            // An event that is newer than our table; the one name is kept for the life of the process.
            plugin.hooks.iter().any(|hook| hook.event == event).then(|| Event::same(event.to_owned().leak(), &[]))
        }),
    };
    let row = row.ok_or_else(|| {
        let mut known: Vec<_> = protocol.events.iter().map(|row| row.ours).collect();
        if known.is_empty() {
            known = vec!["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
        }
        Error::new(ErrorKind::Usage, format!("{} has no {event} event", info.name))
            .with_hint(format!("try one of {}", known.join(", ")))
    })?;
    if !payload.is_object() {
        return Err(Error::new(ErrorKind::Usage, "the payload is not a JSON object").with_hint("give one such as {}"));
    }

    let (root, data) = (host.cwd.join(root), host.cwd.join(data));
    let carried =
        Carried { permissions: plugin.permissions.clone(), rules: plugin.rules.clone(), ..Carried::default() };
    let plugin = Installed { name: plugin.name.clone(), root, data, manifest: Manifest::of(plugin), in_project: false };
    let judged = info.protocol.copied().unwrap_or(Protocol::STANDARD.events(NATIVE_TOOL_EVENTS));
    let exe = std::env::current_exe().unwrap_or_default();
    let translated = translate_in(&host.cwd, protocol, &row, payload.clone(), &plugin.manifest.server_names());
    let (answer, handlers) = match &translated {
        Some(translated) => {
            let env = HookEnv::new(&plugin, host, &exe, translated.payload["cwd"].as_str());
            let env = HookEnv { harness: Some(info.id), ..env };
            let mut run = HookRun { env: &env, waits_for_all: true, steps: Vec::new() };
            let opens = event == "SessionStart" && row.ours != event;
            let mut verdict = if opens { run.open(&translated.payload) } else { Verdict::default() };
            verdict.join(
                Judge { carried: &carried, env: &env, protocol: &judged, event: &row }.verdict(translated, &payload),
            );
            verdict.join(run.fire(row.ours, translated));
            (verdict.answer(&plugin.name, &row, translated, payload), run.steps)
        }
        None => (no_opinion(&row, payload, None), Vec::new()),
    };
    let reply = reply(protocol, &answer);
    let decision = match answer.decision {
        Decision::Allow => "allow",
        Decision::Ask => "ask",
        Decision::Block => "block",
        _ => "none",
    };
    let reason = Some(answer.reason).filter(|reason| !reason.is_empty());
    Ok(Trace {
        harness: info.id,
        event: row.ours,
        harness_event: row.theirs,
        harness_payload: answer.payload,
        payload: translated.map(|translated| translated.payload),
        handlers,
        answer: Joint { decision, reason, context: answer.context, input: answer.input, notice: answer.notice },
        reply: Spelled { exit: reply.code, stdout: reply.stdout, stderr: reply.stderr },
    })
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} sends {}\n  {}", self.harness, self.harness_event, sorted_json(&self.harness_payload))?;
        match &self.payload {
            Some(payload) => writeln!(f, "scripts get {}\n  {}", self.event, sorted_json(payload))?,
            None => writeln!(f, "that is no {}, so nothing runs", self.event)?,
        }
        if self.payload.is_some() && self.handlers.is_empty() {
            writeln!(f, "the plugin has no {} hook", self.event)?;
        }
        for step in &self.handlers {
            writeln!(f, "{} hook: {}", step.event, step.command)?;
            field(f, if step.matched { "note" } else { "skipped" }, step.note.as_deref())?;
            if let Some(outcome) = &step.outcome {
                match &outcome.end {
                    End::Exit(code) => field(f, "exit", Some(&code.to_string()))?,
                    End::Failure(how) => field(f, "failed", Some(how))?,
                }
                field(f, "stdout", Some(&outcome.stdout))?;
                field(f, "stderr", Some(&outcome.stderr))?;
            }
        }
        let Joint { decision, reason, context, input, notice } = &self.answer;
        writeln!(f, "joint answer: {}", if *decision == "none" { "no decision" } else { decision })?;
        field(f, "reason", reason.as_deref())?;
        field(f, "context", context.as_deref())?;
        field(f, "input", input.as_ref().map(sorted_json).as_deref())?;
        field(f, "notice", notice.as_deref())?;
        writeln!(f, "{} gets", self.harness)?;
        field(f, "exit", Some(&self.reply.exit.to_string()))?;
        field(f, "stdout", Some(&self.reply.stdout))?;
        field(f, "stderr", Some(&self.reply.stderr))
    }
}

fn field(f: &mut fmt::Formatter<'_>, label: &str, text: Option<&str>) -> fmt::Result {
    let mut lines = text.unwrap_or_default().lines();
    for (index, line) in lines.by_ref().take(SHOWN_LINES).enumerate() {
        let line = line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}");
        writeln!(f, "  {:8} {line}", if index == 0 { label } else { "" })?;
    }
    match lines.count() {
        0 => Ok(()),
        more => writeln!(f, "  {:8} and {more} more lines", ""),
    }
}
