//! One event of one plugin: which handlers it selects, and what they say.

use std::{io, process::Command, thread};

use serde::Serialize;
use serde_json::{Map, Value};
use tackroom_core::{digest::sorted_json, plugin::Hook, protocol::Decision};

use crate::{
    FORMAT, VERB, events,
    handler::Handler,
    hook_env::{HookEnv, inherit},
    matcher::Matcher,
    outcome::Outcome,
    parts,
    payload::{Translated, fill_in},
    rule::{Folders, Match, Rule, ToolCall},
    verdict::Verdict,
};

/// What became of one handler.
#[derive(Debug, Serialize)]
pub(crate) struct Step {
    pub event: String,
    pub command: String,
    pub matched: bool,
    /// Why it did not run, or why its answer does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    pub outcome: Option<Outcome>,
}

pub(crate) struct HookRun<'a> {
    pub env: &'a HookEnv<'a>,
    /// Whether to wait for background handlers too, in order to show what they did.
    pub waits_for_all: bool,
    pub steps: Vec<Step>,
}

impl<'a> HookRun<'a> {
    /// Runs the SessionStart hooks from the payload of a later event.
    pub fn open(&mut self, later: &Value) -> Verdict {
        let shared = ["session_id", "transcript_path", "cwd"].map(|key| (key.to_owned(), later[key].clone()));
        let mut members = Map::from_iter(shared);
        fill_in(&mut members, "SessionStart", &self.env.cwd);
        let translated = Translated { payload: Value::Object(members), ..Translated::default() };
        self.fire("SessionStart", &translated).without_decision()
    }

    /// Runs the event's hooks: once, or once for each file or edit of a call that has several.
    pub fn fire(&mut self, event: &str, translated: &Translated) -> Verdict {
        if translated.parts.is_empty() {
            return self.fire_once(event, translated);
        }

        let mut verdict = Verdict::default();
        let mut all_are_approved = true;
        let mut new_inputs = Vec::new();
        for part in &translated.parts {
            let mut one = self.fire_once(event, part);
            all_are_approved &= one.decision == Decision::Allow;
            new_inputs.push(one.input.take().filter(|input| *input != part.payload["tool_input"]));
            verdict.join(one);
        }

        if new_inputs.iter().any(Option::is_some) {
            verdict.input =
                parts::rejoin(translated.division, translated.keys, &translated.payload["tool_input"], new_inputs);
            verdict.rewrite_is_lost = verdict.input.is_none();
        }
        if verdict.decision == Decision::Allow && !all_are_approved {
            verdict.decision = Decision::None;
        }
        verdict
    }

    /// The handlers that run, with a step for every handler of the event.
    fn choose(&mut self, event: &str, translated: &Translated) -> Vec<Chosen<'a>> {
        let env = self.env;
        let names = self.names(event, translated);
        let mut chosen: Vec<Chosen<'a>> = Vec::new();
        for (index, hook) in env.plugin.manifest.hooks.iter().enumerate().filter(|(_, hook)| hook.event == event) {
            let note = match self.select(hook, &names, &translated.payload) {
                Ok(handler) if chosen.iter().any(|earlier| earlier.handler.script == handler.script) => {
                    Some("an equal handler runs".to_owned())
                }
                Ok(handler) => {
                    chosen.push(Chosen { handler, index, step: self.steps.len() });
                    None
                }
                Err(why) => Some(why),
            };
            let command = Handler::new(hook).map(|handler| handler.script.words().collect::<Vec<_>>().join(" "));
            let command = command.unwrap_or_default();
            self.steps.push(Step { event: event.to_owned(), command, matched: note.is_none(), note, outcome: None });
        }
        chosen
    }

    fn fire_once(&mut self, event: &str, translated: &Translated) -> Verdict {
        let env = self.env;
        let chosen = self.choose(event, translated);
        let mut verdict = Verdict::default();
        if chosen.is_empty() {
            return verdict;
        }
        let input = (sorted_json(&translated.payload) + "\n").into_bytes();
        let (waited, left): (Vec<_>, Vec<_>) =
            chosen.into_iter().partition(|one| self.waits_for_all || !one.handler.script.in_background);
        for one in left {
            if let Err(cause) = leave_running(env, one.index, &input) {
                verdict.faults.push(format!("a background {event} hook could not start: {cause}"));
            }
        }
        for (one, outcome) in waited.iter().zip(side_by_side(env, &waited, &input)) {
            let step = &mut self.steps[one.step];
            if one.handler.script.in_background {
                step.note = Some("it runs in the background, so its answer comes later".to_owned());
            } else {
                verdict.join(Verdict::of(&one.handler, &outcome, &env.plugin.root));
            }
            step.outcome = Some(outcome);
        }
        verdict
    }

    /// What matchers are compared with.
    fn names(&self, event: &str, translated: &Translated) -> Vec<String> {
        if !events::is_about_a_tool(event) {
            let value = |field: &str| translated.payload[field].as_str().unwrap_or_default().to_owned();
            return events::matched_field(event).map(value).into_iter().collect();
        }
        // A native reader of the plugin puts the plugin's name into the names of its servers' tools.
        let plugin = self.env.plugin;
        let servers = plugin.manifest.server_names();
        let qualified = translated.tool_names.iter().filter_map(|name| {
            let rest = name.strip_prefix("mcp__")?;
            let is_ours = |server: &&str| rest.strip_prefix(server).is_some_and(|tool| tool.starts_with("__"));
            let name = servers.iter().any(is_ours).then(|| format!("mcp__plugin_{}_{rest}", plugin.name))?;
            Some(name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"))
        });
        translated.tool_names.iter().cloned().chain(qualified).collect()
    }

    /// The handler, or why it does not run.
    fn select<'h>(&self, hook: &'h Hook, names: &[String], payload: &Value) -> Result<Handler<'h>, String> {
        let handler = Handler::new(hook)?;
        if let Some(first) = names.first() {
            let matcher = Matcher::new(hook.matcher.as_deref())?;
            if !names.iter().any(|name| matcher.matches(name)) {
                return Err(format!("the matcher `{}` misses `{first}`", hook.matcher.as_deref().unwrap_or_default()));
            }
        }
        let HookEnv { cwd, project, host, .. } = self.env;
        let call =
            ToolCall { names, input: &payload["tool_input"], folders: Folders { cwd, project, home: &host.home } };
        match handler.rule {
            Some(_) if !events::is_about_a_tool(&hook.event) => Err("`if` holds only at a tool's events".to_owned()),
            Some(rule) if Rule::parse(rule).selects(&call) == Match::No => Err(format!("the rule `{rule}` misses")),
            _ => Ok(handler),
        }
    }
}

struct Chosen<'a> {
    handler: Handler<'a>,
    /// Its place in the manifest.
    index: usize,
    /// Its place in [`HookRun::steps`].
    step: usize,
}

fn side_by_side(env: &HookEnv<'_>, chosen: &[Chosen<'_>], input: &[u8]) -> Vec<Outcome> {
    let run = |one: &Chosen<'_>| env.run(&one.handler, input);
    let Some((first, others)) = chosen.split_first() else { return Vec::new() };
    thread::scope(|scope| {
        let threads: Vec<_> =
            others.iter().map(|one| thread::Builder::new().spawn_scoped(scope, || run(one))).collect();
        let mut outcomes = vec![run(first)];
        for (one, thread) in others.iter().zip(threads) {
            outcomes.push(thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| run(one)));
        }
        outcomes
    })
}

/// Hands a background handler to a second runner, which outlives this one and keeps the time limit.
fn leave_running(env: &HookEnv<'_>, index: usize, input: &[u8]) -> io::Result<()> {
    let plugin = env.plugin;
    let scope = if plugin.in_project { "project" } else { "user" };
    let harness = env.harness.unwrap_or_default();
    let mut command = Command::new(env.exe);
    command.args([VERB, &FORMAT.to_string(), "background", &plugin.name, harness, &index.to_string(), scope]);
    inherit(&mut command, env.host);
    tackroom_process::detach(command, input)
}
