//! What scripts answered: each one read, all joined, and the whole cut down to what the harness can do.

use std::path::Path;

use serde_json::Value;
use tackroom_core::protocol::{Answer, Can, Decision, Event};

use crate::{
    events,
    handler::{Handler, Script},
    json,
    outcome::{End, Outcome},
    payload::Translated,
    shell::reference,
};

const REASON_CHARS: usize = 10_000;
const NOTICE_CHARS: usize = 400;

#[derive(Debug, Default)]
pub(crate) struct Verdict {
    pub decision: Decision,
    pub reasons: Vec<String>,
    pub context: Vec<String>,
    pub input: Option<Value>,
    /// Whether a script gave a new input that cannot be passed on.
    pub rewrite_is_lost: bool,
    /// The scripts' own messages to the user.
    messages: Vec<String>,
    /// The runner's messages to the user.
    pub faults: Vec<String>,
    /// Whether a script said `continue: false`.
    halts: bool,
}

impl Verdict {
    /// Reads what one handler did.
    pub fn of(handler: &Handler<'_>, outcome: &Outcome, root: &Path) -> Self {
        let stdout = without_async_line(outcome.stdout.trim_start_matches('\u{feff}').trim());
        let stderr = outcome.stderr.trim();
        let json = json::parse(stdout).ok().filter(Value::is_object);
        match (&outcome.end, json) {
            (End::Exit(0), _) if outcome.cut_short => {
                Self::fault(handler, "printed too much, so its answer is ignored", stderr)
            }
            (End::Exit(0), Some(json)) => Self::of_json(handler.event, &json),
            (End::Exit(0), None) => Self::of_text(handler, stdout),
            (End::Exit(2), _) if misses_its_file(&handler.script, stderr, root) => {
                Self::fault(handler, "names a file that is gone", stderr)
            }
            (End::Exit(2), json) => {
                let mut reasons = match json {
                    Some(json) if stderr.is_empty() => Self::of_json(handler.event, &json).reasons,
                    _ => vec![stderr.to_owned()],
                };
                if let Some(heading) = handler.wakes_with.filter(|heading| !heading.is_empty()) {
                    reasons.insert(0, heading.to_owned());
                }
                Self { decision: Decision::Block, reasons, ..Self::default() }
            }
            (End::Exit(code), _) => Self::fault(handler, &format!("exited with status {code}"), stderr),
            (End::Failure(how), _) => Self::fault(handler, how, stderr),
        }
    }

    fn fault(handler: &Handler<'_>, what: &str, stderr: &str) -> Self {
        let mut fault = format!("the {} hook `{}` {what}", handler.event, clip(handler.script.command, 80));
        if let Some(last_line) = stderr.lines().next_back() {
            fault += &format!(": {}", clip(last_line.trim(), NOTICE_CHARS));
        }
        Self { faults: vec![fault], ..Self::default() }
    }

    fn of_text(handler: &Handler<'_>, stdout: &str) -> Self {
        let text_is_context = matches!(handler.event, "SessionStart" | "UserPromptSubmit");
        // A script may have logged a line before its answer.
        let ends_in_json = !text_is_context && stdout.contains("\n{") && stdout.ends_with('}');

        let mut verdict = Self::default();
        if stdout.starts_with('{') || ends_in_json {
            verdict = Self::fault(handler, "printed something that is not one JSON object, so it decides nothing", "");
        }
        if text_is_context && !stdout.is_empty() {
            verdict.context.push(stdout.to_owned());
        }
        verdict
    }

    fn of_json(event: &str, json: &Value) -> Self {
        let text = |value: &Value| Vec::from_iter(value.as_str().filter(|t| !t.trim().is_empty()).map(str::to_owned));
        let specific = &json["hookSpecificOutput"];
        let (word, reason, input) = match event {
            "PermissionRequest" if specific["decision"].is_object() => {
                let decision = &specific["decision"];
                (&decision["behavior"], &decision["message"], &decision["updatedInput"])
            }
            "PreToolUse" if specific["permissionDecision"].is_string() => {
                let reason = specific.get("permissionDecisionReason").unwrap_or(&json["reason"]);
                (&specific["permissionDecision"], reason, &specific["updatedInput"])
            }
            _ => (&json["decision"], &json["reason"], &specific["updatedInput"]),
        };
        let is_before_a_tool = matches!(event, "PreToolUse" | "PermissionRequest");
        let decision = match word.as_str() {
            Some("block" | "deny") => Decision::Block,
            Some("ask") if event == "PreToolUse" => Decision::Ask,
            Some("allow" | "approve") if is_before_a_tool => Decision::Allow,
            _ => Decision::None,
        };
        // A script that sees another agent's variables may answer in that agent's keys.
        let contexts = [&specific["additionalContext"], &json["additionalContext"], &json["additional_context"]];
        let mut verdict = Self {
            decision,
            reasons: text(reason),
            context: contexts.into_iter().flat_map(text).take(1).collect(),
            input: (is_before_a_tool && input.is_object()).then(|| input.clone()),
            messages: text(&json["systemMessage"]),
            ..Self::default()
        };
        if json["continue"] == false {
            let why = text(&json["stopReason"]);
            verdict.join(if events::is_a_stop(event) {
                Self { halts: true, messages: why, ..Self::default() }
            } else {
                Self { decision: Decision::Block, reasons: why, ..Self::default() }
            });
        }
        verdict
    }

    /// The stronger decision stands, with the reasons of all who made it.
    pub fn join(&mut self, other: Self) {
        if other.decision > self.decision {
            self.decision = other.decision;
            self.reasons = other.reasons;
        } else if other.decision == self.decision {
            add_new(&mut self.reasons, other.reasons);
        }
        add_new(&mut self.context, other.context);
        self.input = other.input.or(self.input.take());
        add_new(&mut self.messages, other.messages);
        add_new(&mut self.faults, other.faults);
        self.rewrite_is_lost |= other.rewrite_is_lost;
        self.halts |= other.halts;
    }

    /// For hooks that run at another event than their own, and must not decide that one.
    pub fn without_decision(mut self) -> Self {
        if std::mem::take(&mut self.decision) == Decision::Block {
            self.messages.append(&mut self.reasons);
        }
        self
    }

    /// The answer at `event`. `payload` is the harness's own.
    pub fn answer(mut self, plugin: &str, event: &Event, translated: &Translated, payload: Value) -> Answer {
        let reason = self.reason(plugin, event);
        self.fit_decision(event, &reason);
        self.fit_rewrite(event, translated);

        let mut answer = Answer::new(event.ours, event.theirs);
        answer.decision = self.decision;
        if self.decision != Decision::None {
            answer.reason = reason;
        }
        if event.can.contains(&Can::Context) && !self.context.is_empty() {
            answer.context = Some(self.context.join("\n\n"));
        }
        answer.input = self.input.map(|input| translated.their_input(input, &payload));
        self.messages.extend(self.faults.iter().map(|fault| format!("{plugin}: {fault}")));
        if !self.messages.is_empty() {
            answer.notice = Some(clip(&self.messages.join("\n"), REASON_CHARS));
        }
        answer.payload = payload;
        answer
    }

    fn reason(&self, plugin: &str, event: &Event) -> String {
        let stated = clip(self.reasons.join("\n").trim(), REASON_CHARS);
        match self.decision {
            Decision::Ask if stated.is_empty() => {
                format!("a {} hook of the plugin {plugin} asks for approval", event.ours)
            }
            Decision::Block if stated.is_empty() => format!("a {} hook of the plugin {plugin} objects", event.ours),
            _ => stated,
        }
    }

    /// Turns the decision into one that the harness can act on.
    fn fit_decision(&mut self, event: &Event, reason: &str) {
        let can = |what| event.can.contains(&what);
        if self.halts {
            self.decision = Decision::None;
        }
        if self.decision == Decision::Ask && !can(Can::Ask) {
            self.decision = Decision::Block;
        }
        if self.decision != Decision::Block {
            return;
        }

        self.input = None;
        self.rewrite_is_lost = false;
        if can(Can::Block) {
            return;
        }
        self.decision = Decision::None;
        if events::is_after_a_tool(event.ours) && can(Can::Context) {
            self.context.push(reason.to_owned());
        } else {
            self.faults.push(format!("a hook objects, but {} cannot be blocked here: {reason}", event.ours));
        }
    }

    fn fit_rewrite(&mut self, event: &Event, translated: &Translated) {
        if self.input.as_ref() == Some(&translated.payload["tool_input"]) {
            self.input = None;
        }
        if self.input.is_some() && !event.can.contains(&Can::Rewrite) {
            self.input = None;
            self.rewrite_is_lost = true;
        }
        if self.rewrite_is_lost {
            self.faults.push("a hook rewrote the tool's input, which cannot be done here".to_owned());
        }
        // An approval holds only for the call that the script had in mind.
        if self.decision == Decision::Allow && (self.rewrite_is_lost || translated.server_is_a_guess) {
            self.decision = Decision::None;
        }
    }
}

/// A script may print `{"async": true}` as a line of its own before its answer.
fn without_async_line(stdout: &str) -> &str {
    match stdout.split_once('\n') {
        Some((first, rest)) if json::parse(first).is_ok_and(|json| json["async"] == true) => rest.trim(),
        _ => stdout,
    }
}

/// Several handlers, or one on several files, often say the same.
fn add_new(texts: &mut Vec<String>, more: Vec<String>) {
    for text in more {
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
}

fn clip(text: &str, chars: usize) -> String {
    text.char_indices().nth(chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Whether exit 2 came from an interpreter that could not open a file which the command names in the plugin.
fn misses_its_file(script: &Script<'_>, stderr: &str, root: &Path) -> bool {
    let complaint = stderr.to_ascii_lowercase();
    let is_missing = |after: &str| {
        // The path ends at a space, unless it is in quotes.
        let quoted = after.trim_start_matches(['"', '\'']).split(['"', '\'']).next().unwrap_or_default();
        let bare = quoted.split(|c: char| c.is_whitespace() || ";&|<>()`".contains(c)).next().unwrap_or_default();
        let name = bare.rsplit(['/', '\\']).next().unwrap_or_default();
        let is_gone = |path: &str| !root.join(path.trim_start_matches(['/', '\\'])).exists();
        !name.is_empty() && !bare.contains(['$', '*']) && stderr.contains(name) && is_gone(bare) && is_gone(quoted)
    };
    let mut starts = script.words().flat_map(|word| word.match_indices('$').map(move |(start, _)| &word[start..]));
    ["no such file", "can't open", "cannot open"].iter().any(|words| complaint.contains(words))
        && starts
            .any(|text| reference(text).is_some_and(|(name, end)| name.ends_with("_ROOT") && is_missing(&text[end..])))
}
