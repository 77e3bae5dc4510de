//! What a run left behind for the checks to read.

use std::path::PathBuf;

use serde_json::Value;

use super::job::Outcome;

/// How the verdict on a piece that loads twice starts.
pub const REPEATED: &str = "repeated in one request";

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
    pub fn most(&self, mark: &str) -> usize {
        self.outcome.traffic.requests.iter().map(|request| count(request, mark)).max().unwrap_or(0)
    }

    pub fn once(&self, mark: &str) -> Result<(), String> {
        match self.most(mark) {
            0 => Err("in no request".to_owned()),
            1 => Ok(()),
            times => Err(format!("{REPEATED}: {times} times")),
        }
    }
}

pub fn count(request: &Value, mark: &str) -> usize {
    request.to_string().matches(mark).count()
}

pub fn require(holds: bool, otherwise: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn once_counts_within_one_request() {
        let mut run = Evidence::default();
        run.outcome.traffic.requests = vec![json!(["MARK"]), json!({"a": "MARK"})];
        assert_eq!(run.once("MARK"), Ok(()));
        run.outcome.traffic.requests.push(json!(["MARK", {"b": "and MARK"}]));
        assert_eq!(run.once("MARK"), Err(format!("{REPEATED}: 2 times")));
    }
}
