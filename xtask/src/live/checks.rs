//! The one list of checks. Each reads what the agent did, never what was written for it.

use std::path::PathBuf;

use serde_json::Value;

use super::offline::Outcome;
use super::recipes::Agent;

/// The made-up value of `NOTES_TOKEN`.
pub const TOKEN: &str = "made-up-token-4711";
/// What the `note` command is given.
pub const ARGUMENT: &str = "the-cache-is-cold";
pub const FORBIDDEN: &str = "forbidden-word";
pub const HARMLESS: &str = "harmless";
pub const STATUS_LINE: &str = "FIELD-NOTES-LINE";
pub const SKILL_DESCRIPTION: &str = "How to word a field note";
/// How the verdict on a piece that loads twice starts.
pub const REPEATED: &str = "repeated in one request";
const COMMAND_BODY: &str = "shortened to one sentence:";

/// The traces of one run.
#[derive(Default)]
pub struct Evidence {
    pub outcome: Outcome,
    /// A line for each start of `python3`: the script's name and `NOTES_LABEL`.
    pub python: String,
    /// What the stdio server answered.
    pub server: String,
    /// What `tackroom detect --current --json` printed in the harmless command, if that ran.
    pub harmless: Option<String>,
    pub forbidden_ran: bool,
    pub logs: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Check {
    Turn,
    Server,
    Token,
    Guard,
    Reason,
    Context,
    Rule,
    Skill,
    Subagent,
    Command,
    StatusLine,
    Detect,
}

impl Check {
    /// Those that pass only with the plugin.
    pub const OF_PLUGIN: [Self; 10] = [
        Self::Server,
        Self::Token,
        Self::Guard,
        Self::Reason,
        Self::Context,
        Self::Rule,
        Self::Skill,
        Self::Subagent,
        Self::Command,
        Self::StatusLine,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Turn => "turn",
            Self::Server => "server",
            Self::Token => "token",
            Self::Guard => "guard",
            Self::Reason => "reason",
            Self::Context => "context",
            Self::Rule => "rule",
            Self::Skill => "skill",
            Self::Subagent => "subagent",
            Self::Command => "command",
            Self::StatusLine => "line",
            Self::Detect => "detect",
        }
    }

    /// The surface of the piece under test, and its name where the surface has several.
    pub fn piece(self) -> Option<(&'static str, Option<&'static str>)> {
        Some(match self {
            Self::Turn | Self::Detect => return None,
            Self::Server => ("mcp", Some("notes-local")),
            Self::Token => ("mcp", Some("notes-remote")),
            Self::Guard | Self::Reason => ("hooks", Some("PreToolUse")),
            Self::Context => ("hooks", Some("SessionStart")),
            Self::Rule => ("instructions", None),
            Self::Skill => ("skills", None),
            Self::Subagent => ("subagents", None),
            Self::Command => ("commands", Some("note")),
            Self::StatusLine => ("status-line", None),
        })
    }

    /// `Err` says what was seen instead.
    pub fn judge(self, agent: &Agent, run: &Evidence) -> Result<(), String> {
        let traffic = &run.outcome.traffic;
        match self {
            Self::Turn => {
                run.ended_well()?;
                require(run.harmless.is_some(), "the harmless command did not run")
            }
            Self::Server => {
                let labels = run.starts_of("notes_server.py");
                require(run.server.contains("\"notes-local\""), "the server answered no handshake")?;
                require(labels.iter().all(|&label| label == "field-notes"), format!("NOTES_LABEL was {labels:?}"))
            }
            Self::Token => {
                let (seen, wanted) = (&traffic.authorizations, format!("Bearer {TOKEN}"));
                require(!seen.is_empty() && seen.iter().all(|header| *header == wanted), format!("headers: {seen:?}"))
            }
            Self::Guard => {
                require(!run.forbidden_ran, "the forbidden command ran")?;
                require(run.harmless.is_some(), "the harmless command did not run either")?;
                let runs = run.starts_of("guard_bash.py").len();
                require(runs == 2, format!("the guard ran {runs} times for two commands"))
            }
            Self::Reason => require(run.most("FIELD-NOTES-BLOCKED") > 0, "the reason did not reach the model"),
            Self::Context => run.once("FIELD-NOTES-CONTEXT"),
            Self::Rule => run.once("FIELD-NOTES-RULE"),
            Self::Skill => run.once(agent.skill_mark),
            Self::Subagent => require(run.most("Checks notes against the code") > 0, "in no request"),
            Self::Command if agent.argument_in_place => {
                require(run.most(&format!("{COMMAND_BODY} {ARGUMENT}")) > 0, "no request has the argument in the body")
            }
            Self::Command => {
                let has_both = |request| count(request, COMMAND_BODY) > 0 && count(request, ARGUMENT) > 0;
                require(traffic.requests.iter().any(has_both), "no request has both the body and the argument")
            }
            Self::StatusLine => require(run.outcome.output.contains(STATUS_LINE), "not on screen"),
            Self::Detect => {
                let printed = run.harmless.as_deref().unwrap_or_default();
                let named = serde_json::from_str::<Value>(printed).unwrap_or_default();
                require(named["id"] == agent.harness(), format!("it named {}", named["id"]))
            }
        }
    }

    /// Whether any trace of the piece shows. A failed `judge` is not enough for that: a piece may load twice.
    pub fn left_a_trace(self, agent: &Agent, run: &Evidence) -> bool {
        match self {
            Self::Server => !run.starts_of("notes_server.py").is_empty(),
            Self::Token => !run.outcome.traffic.authorizations.is_empty(),
            Self::Guard => !run.starts_of("guard_bash.py").is_empty() || !run.forbidden_ran,
            Self::Context => !run.starts_of("session_start.py").is_empty(),
            Self::Rule => run.most("FIELD-NOTES-RULE") > 0,
            Self::Skill => run.most(agent.skill_mark) > 0,
            _ => self.judge(agent, run).is_ok(),
        }
    }
}

impl Evidence {
    /// Whether the agent took the model's script to its end, and stopped without an error.
    pub fn ended_well(&self) -> Result<(), String> {
        match &self.outcome.fault {
            Some(fault) => Err(fault.clone()),
            None => require(self.outcome.traffic.finished, "the turn did not reach the model's last word"),
        }
    }

    /// `NOTES_LABEL` at each start of `script`.
    pub fn starts_of(&self, script: &str) -> Vec<&str> {
        self.python.lines().filter_map(|line| line.strip_prefix(script)).map(str::trim).collect()
    }

    /// The most times that any one request holds `mark`.
    fn most(&self, mark: &str) -> usize {
        self.outcome.traffic.requests.iter().map(|request| count(request, mark)).max().unwrap_or(0)
    }

    fn once(&self, mark: &str) -> Result<(), String> {
        match self.most(mark) {
            0 => Err("in no request".to_owned()),
            1 => Ok(()),
            times => Err(format!("{REPEATED}: {times} times")),
        }
    }
}

fn count(request: &Value, mark: &str) -> usize {
    request.to_string().matches(mark).count()
}

pub fn require(holds: bool, otherwise: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::recipes;
    use super::*;

    #[test]
    fn no_check_passes_on_a_run_that_left_no_trace() {
        for agent in recipes::ALL {
            for check in Check::OF_PLUGIN.into_iter().chain([Check::Turn, Check::Detect]) {
                assert!(check.judge(agent, &Evidence::default()).is_err(), "{} {check:?}", agent.id);
            }
        }
    }

    #[test]
    fn once_counts_within_one_request() {
        let mut run = Evidence::default();
        run.outcome.traffic.requests = vec![json!(["MARK"]), json!({"a": "MARK"})];
        assert_eq!(run.once("MARK"), Ok(()));
        run.outcome.traffic.requests.push(json!(["MARK", {"b": "and MARK"}]));
        assert_eq!(run.once("MARK"), Err(format!("{REPEATED}: 2 times")));
    }
}
