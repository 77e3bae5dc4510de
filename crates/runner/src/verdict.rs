//! What scripts answered: each one read, all joined, and the whole cut down to what the harness can do.

use std::path::Path;

use serde_json::Value;
use tackroom_core::protocol::{Answer, Can, Decision, Event};

use crate::{
    events,
    handler::Script,
    outcome::{End, Outcome},
    payload::Translated,
    shell::reference,
};

const REASON_CHARS: usize = 10_000;
const NOTICE_CHARS: usize = 400;

#[derive(Debug, Default)]
pub(crate) struct Verdict {
    pub decision: Decision,
    reasons: Vec<String>,
    context: Vec<String>,
    input: Option<Value>,
    /// The scripts' own messages to the user.
    messages: Vec<String>,
    /// The runner's messages to the user.
    pub faults: Vec<String>,
    /// Whether a script said `continue: false`.
    halts: bool,
}

impl Verdict {
    /// Reads what one script did at `event`.
    pub fn of(event: &str, script: &Script<'_>, outcome: &Outcome, root: &Path) -> Self {
        let stdout = outcome.stdout.trim_start_matches('\u{feff}').trim();
        let stderr = outcome.stderr.trim();
        let json = serde_json::from_str(stdout).ok().filter(Value::is_object);
        let fault = |what: &str| {
            let last_line = stderr.lines().next_back().map(|line| format!(": {}", clip(line.trim(), NOTICE_CHARS)));
            let (command, last_line) = (clip(script.command, 80), last_line.unwrap_or_default());
            Self { faults: vec![format!("the {event} hook `{command}` {what}{last_line}")], ..Self::default() }
        };
        match (&outcome.end, json) {
            (End::Exit(0), _) if outcome.cut_short => fault("printed too much, so its answer is ignored"),
            (End::Exit(0), Some(json)) => Self::of_json(event, &json),
            (End::Exit(0), None) => {
                let is_context = !stdout.is_empty() && matches!(event, "SessionStart" | "UserPromptSubmit");
                Self { context: is_context.then(|| stdout.to_owned()).into_iter().collect(), ..Self::default() }
            }
            (End::Exit(2), _) if misses_its_file(script, stderr, root) => fault("names a file that is gone"),
            (End::Exit(2), json) => {
                let stated = json.filter(|_| stderr.is_empty()).map(|json| Self::of_json(event, &json).reasons);
                let reasons = stated.unwrap_or_else(|| vec![stderr.to_owned()]);
                Self { decision: Decision::Block, reasons, ..Self::default() }
            }
            (End::Exit(code), _) => fault(&format!("exited with status {code}")),
            (End::Failure(how), _) => fault(how),
        }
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
        let mut verdict = Self {
            decision,
            reasons: text(reason),
            context: text(&specific["additionalContext"]),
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
            (self.decision, self.reasons) = (other.decision, other.reasons);
        } else if other.decision == self.decision {
            self.reasons.extend(other.reasons);
        }
        self.context.extend(other.context);
        self.input = other.input.or(self.input.take());
        self.messages.extend(other.messages);
        self.faults.extend(other.faults);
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
        let can = |what| event.can.contains(&what);
        let mut reason = clip(self.reasons.join("\n").trim(), REASON_CHARS);
        if reason.is_empty() && self.decision >= Decision::Ask {
            let verb = if self.decision == Decision::Ask { "asks for approval" } else { "objects" };
            reason = format!("a {} hook of the plugin {plugin} {verb}", event.ours);
        }
        if self.halts {
            self.decision = Decision::None;
        }
        if self.decision == Decision::Ask && !can(Can::Ask) {
            self.decision = Decision::Block;
        }
        if self.decision == Decision::Block {
            self.input = None;
            if !can(Can::Block) {
                self.decision = Decision::None;
                if events::is_after_a_tool(event.ours) && can(Can::Context) {
                    self.context.push(reason.clone());
                } else {
                    self.faults.push(format!("a hook objects, but {} cannot be blocked here: {reason}", event.ours));
                }
            }
        }
        let changes_input = self.input.as_ref().is_some_and(|input| *input != translated.payload["tool_input"]);
        let rewrite_is_lost = changes_input && !can(Can::Rewrite);
        if rewrite_is_lost {
            self.faults.push("a hook rewrote the tool's input, which cannot be done here".to_owned());
        }
        // An approval holds only for the call that the script had in mind.
        if self.decision == Decision::Allow && (rewrite_is_lost || translated.server_is_a_guess) {
            self.decision = Decision::None;
        }

        let mut answer = Answer::new(event.ours, event.theirs);
        answer.decision = self.decision;
        if self.decision != Decision::None {
            answer.reason = reason;
        }
        answer.context = (can(Can::Context) && !self.context.is_empty()).then(|| self.context.join("\n\n"));
        let input = self.input.filter(|_| changes_input && !rewrite_is_lost);
        answer.input = input.map(|input| translated.their_input(input, &payload));
        self.messages.extend(self.faults.iter().map(|fault| format!("{plugin}: {fault}")));
        answer.notice = (!self.messages.is_empty()).then(|| clip(&self.messages.join("\n"), REASON_CHARS));
        answer.payload = payload;
        answer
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
