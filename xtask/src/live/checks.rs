//! The checks on the sample plugin. Each reads what the agent did, never what was written for it.

use serde_json::Value;

use super::agent::Agent;
use super::evidence::{Evidence, count, require};
use super::sample::{ARGUMENT, Check, STATUS_LINE, TOKEN};

const COMMAND_BODY: &str = "shortened to one sentence:";

const IN_WORDS: &str = "<the arguments of this request>";

impl Check {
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
            // A copy that an agent without placeholders reads too has words in the placeholder's place.
            Self::Command if agent.argument_in_place && run.most(&format!("{COMMAND_BODY} {IN_WORDS}")) == 0 => {
                require(run.most(&format!("{COMMAND_BODY} {ARGUMENT}")) > 0, "no request has the argument in the body")
            }
            Self::Command => {
                let has_both = |request| count(request, COMMAND_BODY) > 0 && count(request, ARGUMENT) > 0;
                require(traffic.requests.iter().any(has_both), "no request has both the body and the argument")?;
                // Only in the body: Kimi's own tool descriptions name the placeholder.
                let raw = format!("{COMMAND_BODY} $ARGUMENTS");
                require(run.most(&raw) == 0, "a raw $ARGUMENTS reached the model")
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

#[cfg(test)]
mod tests {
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
}
