//! A harness's call at one event, from its payload to our reply.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use serde_json::Value;
use tackroom_core::{
    Host,
    carried::Carried,
    protocol::{Answer, Can, Decision, Event, Protocol, Reply},
};

use crate::{
    Folder,
    carried::{self, Judge},
    events,
    folder::Installed,
    handler::Handler,
    held,
    hook_env::{HookEnv, session_folder},
    hook_run::HookRun,
    json,
    payload::{Translated, translate_in},
    prompts,
    session::{Marker, Session},
    shell_env, transcript,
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

    fn env<'a>(&'a self, session: &'a Session<'a>, payload: &Value) -> HookEnv<'a> {
        let mut env = HookEnv::new(session.plugin, self.host, self.exe, payload["cwd"].as_str());
        env.harness = Some(self.harness);
        env.session = Some(session);
        env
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

        let session = Session::new(&folder, &plugin, self.harness, &translated.payload);
        shell_env::take_prelude(&session, &mut translated.payload);
        let kept_going = stop_marker(&session, event, &mut translated);
        let mut verdict = Verdict::default();
        if let Err(cause) = transcript::supply(&session, protocol, &mut translated) {
            verdict.faults.push(format!("its hooks get no transcript: {cause}"));
        }

        let env = self.env(&session, &translated.payload);
        let carried = carried::read(&folder, self.harness, self.plugin, event).unwrap_or_else(|fault| {
            verdict.faults.push(fault);
            Carried::default()
        });
        verdict.join(Judge { carried: &carried, env: &env, protocol, event }.verdict(&translated, payload));
        if !carried.without_hooks.contains(event.ours) {
            verdict.join(run_hooks(&env, &session, protocol, event, &translated));
        }
        held::exchange(&session, protocol, event, &mut verdict);
        shell_env::apply(&session, event, &translated.payload, &mut verdict);
        transcript::clear_at_end(&session, event);

        let mut answer = verdict.answer(self.plugin, event, &translated, payload.clone());
        prompts::amend(&mut answer, &env, &folder, &translated.payload, &translated.tool_names);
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
        let (folder, plugin) = self.find(payload["cwd"].as_str()).ok()?;
        let hook = plugin.manifest.hooks.get(index.parse::<usize>().ok()?)?;
        let handler = Handler::new(hook).ok()?;
        // An update may have put another handler in that place.
        if !handler.script.in_background || payload["hook_event_name"] != hook.event {
            return None;
        }

        let session = Session::new(&folder, &plugin, self.harness, payload);
        let outcome = self.env(&session, payload).run(&handler, format!("{payload}\n").as_bytes());
        held::keep_late_answer(&session, &handler, Verdict::of(&handler, &outcome, &plugin.root)).ok()
    }
}

/// The event's hooks, after the SessionStart hooks where this firing stands in for a session's start.
fn run_hooks(
    env: &HookEnv<'_>,
    session: &Session<'_>,
    protocol: &Protocol,
    event: &Event,
    translated: &Translated,
) -> Verdict {
    let mut run = HookRun { env, waits_for_all: false, steps: Vec::new() };

    let mut verdict = Verdict::default();
    if protocol.opens_at == Some(event.ours) && session.plugin.manifest.has_hooks_on("SessionStart") {
        match session.marker("opened").set() {
            Ok(true) => verdict = run.open(&translated.payload),
            Ok(false) => {}
            Err(why) => verdict.faults.push(format!("the SessionStart hooks did not run: {why}")),
        }
    }
    verdict.join(run.fire(event.ours, translated));
    verdict
}

/// A script needs `stop_hook_active` in order not to keep the agent going for ever. Where the harness does not tell,
/// a marker does.
fn stop_marker<'a>(session: &'a Session<'_>, event: &Event, translated: &mut Translated) -> Option<Marker<'a>> {
    if !events::is_a_stop(event.ours) || !event.can.contains(&Can::Block) || translated.tells_of_repeated_stops {
        return None;
    }
    let marker = session.marker(event.ours);
    translated.payload["stop_hook_active"] = marker.is_set().into();
    Some(marker)
}

pub(crate) fn no_opinion(event: &Event, payload: Value, notice: Option<String>) -> Answer {
    let mut answer = Answer::new(event.ours, event.theirs);
    answer.payload = payload;
    answer.notice = notice;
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
    match json::parse(&String::from_utf8_lossy(&bytes)) {
        Ok(payload @ Value::Object(_)) => Ok(payload),
        Ok(_) => Err("the payload is not a JSON object".to_owned()),
        Err(cause) => Err(format!("the payload is not JSON: {cause}")),
    }
}
