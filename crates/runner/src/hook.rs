//! A harness's call at one event, from its payload to our reply.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use serde_json::Value;
use tackroom_core::{
    Host,
    protocol::{Answer, Can, Decision, Event, Protocol, Reply},
};

use crate::{
    Folder, events,
    folder::Installed,
    handler::Handler,
    hook_env::{HookEnv, session_folder},
    hook_run::HookRun,
    payload::translate_in,
    session::Marker,
    verdict::Verdict,
};

const PAYLOAD_BYTES: u64 = 64 << 20;

/// The words of a call, and the machine that it is made on.
pub(crate) struct Call<'a> {
    pub plugin: &'a str,
    pub harness: &'a str,
    pub scope: &'a str,
    pub host: &'a Host,
    pub exe: &'a Path,
}

impl Call<'_> {
    /// `cwd` is the working folder that the payload states.
    pub fn find(&self, cwd: Option<&str>) -> Result<(Folder, Installed), String> {
        let named = [self.host.var("CLAUDE_PROJECT_DIR"), cwd].into_iter().flatten().map(PathBuf::from);
        let starts: Vec<_> = std::iter::once(self.host.cwd.clone()).chain(named).collect();
        Installed::find(self.plugin, self.scope, self.exe, &starts)
    }

    fn env<'a>(&'a self, plugin: &'a Installed, payload: &Value) -> HookEnv<'a> {
        HookEnv { harness: Some(self.harness), ..HookEnv::new(plugin, self.host, self.exe, payload["cwd"].as_str()) }
    }

    /// Runs the plugin's hooks on the harness's payload.
    pub fn answer(&self, protocol: &Protocol, event: &Event, payload: &Value) -> Result<Answer, String> {
        tackroom_process::end_children_on_signals();
        let translate =
            |servers: &[&str]| translate_in(session_folder(self.host), protocol, event, payload.clone(), servers);
        let (folder, plugin) = self.find(None).or_else(|why| {
            let stated = translate(&[]).ok_or(why)?;
            self.find(stated.payload["cwd"].as_str())
        })?;
        let Some(mut translated) = translate(&plugin.manifest.server_names()) else {
            return Ok(no_opinion(event, payload.clone(), None));
        };
        let env = self.env(&plugin, &translated.payload);
        let mut run = HookRun { env: &env, waits_for_all: false, steps: Vec::new() };
        let marker = |fact| Marker::new(fact, &folder, &plugin, self.harness, &translated.payload);

        let mut verdict = Verdict::default();
        if protocol.opens_at == Some(event.ours)
            && plugin.manifest.hooks.iter().any(|hook| hook.event == "SessionStart")
        {
            match marker("opened").set() {
                Ok(true) => verdict = run.open(&translated.payload),
                Ok(false) => {}
                Err(why) => verdict.faults.push(format!("the SessionStart hooks did not run: {why}")),
            }
        }

        // A script needs `stop_hook_active` in order not to keep the agent going for ever.
        let is_ours_to_tell =
            events::is_a_stop(event.ours) && event.can.contains(&Can::Block) && !translated.tells_of_repeated_stops;
        let kept_going = is_ours_to_tell.then(|| marker(event.ours));
        if let Some(marker) = &kept_going {
            translated.payload["stop_hook_active"] = marker.is_set().into();
        }
        verdict.join(run.fire(event.ours, &translated));
        let mut answer = verdict.answer(self.plugin, event, &translated, payload.clone());
        crate::prompts::amend(&mut answer, &env, &folder, &translated.payload, &translated.tool_names);
        match kept_going {
            Some(marker) if answer.decision == Decision::Block => drop(marker.set()),
            Some(marker) => marker.clear(),
            None => {}
        }
        Ok(answer)
    }

    /// Runs the handler at `index` of the manifest on a payload that is already translated.
    pub fn run_in_background(&self, index: &str, payload: &Value) -> Option<()> {
        tackroom_process::end_children_on_signals();
        let (_, plugin) = self.find(payload["cwd"].as_str()).ok()?;
        let hook = plugin.manifest.hooks.get(index.parse::<usize>().ok()?)?;
        // An update may have put another handler in that place.
        let handler = Handler::new(hook).ok().filter(|handler| handler.script.in_background)?;
        (payload["hook_event_name"] == hook.event).then(|| {
            self.env(&plugin, payload).run(&handler, format!("{payload}\n").as_bytes());
        })
    }
}

pub(crate) fn no_opinion(event: &Event, payload: Value, notice: Option<String>) -> Answer {
    let mut answer = Answer::new(event.ours, event.theirs);
    (answer.payload, answer.notice) = (payload, notice);
    answer
}

/// The answer in the harness's form, with its notice on standard error too.
pub(crate) fn reply(protocol: &Protocol, answer: &Answer) -> Reply {
    let mut reply = (protocol.answer)(answer);
    if let Some(notice) = answer.notice.as_deref().filter(|notice| !reply.stderr.contains(notice)) {
        let gap = if reply.stderr.is_empty() { "" } else { "\n" };
        reply.stderr.extend([gap, notice, "\n"]);
    }
    reply
}

pub(crate) fn read_payload(stdin: &mut dyn Read) -> Result<Value, String> {
    let mut bytes = Vec::new();
    stdin
        .take(PAYLOAD_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| format!("cannot read the payload: {cause}"))?;
    if bytes.len() as u64 > PAYLOAD_BYTES {
        return Err(format!("the payload is over {} MiB", PAYLOAD_BYTES >> 20));
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text))) {
        Ok(payload @ Value::Object(_)) => Ok(payload),
        Ok(_) => Err("the payload is not a JSON object".to_owned()),
        Err(cause) => Err(format!("the payload is not JSON: {cause}")),
    }
}

/// JavaScript writes half of a surrogate pair as an escape that Rust refuses. That must not switch a guard off.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut out = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('\\') {
        let (before, escape) = rest.split_at(start);
        let (kept, length) = match unit(escape) {
            Some(0xD800..=0xDBFF) if matches!(unit(&escape[6..]), Some(0xDC00..=0xDFFF)) => (&escape[..12], 12),
            Some(0xD800..=0xDFFF) => ("\u{fffd}", 6),
            _ if escape.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        out.extend([before, kept]);
        rest = &escape[length..];
    }
    out + rest
}
