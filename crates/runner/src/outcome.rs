//! What one script did.

use std::{io, process::Command, time::Duration};

use serde::Serialize;
use tackroom_process::FLOOD_BYTES;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum End {
    Exit(i32),
    Failure(String),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Outcome {
    #[serde(flatten)]
    pub end: End,
    pub stdout: String,
    pub stderr: String,
    /// Whether `stdout` is only the start of what was printed.
    pub cut_short: bool,
}

impl Outcome {
    /// Runs a script. At the limit it is ended, with its children.
    pub fn of(command: Command, input: &[u8], limit: Duration) -> Self {
        use tackroom_process::End::{Exited, Flooded, Interrupted, TimedOut};

        let output = match tackroom_process::run(command, input, limit) {
            Ok(output) => output,
            Err(cause) => return Self::not_started(&cause),
        };
        let end = match output.end {
            Exited(status) => match status.code() {
                Some(code) => End::Exit(code),
                None => End::Failure(format!("was ended by {status}")),
            },
            TimedOut => End::Failure(format!("timed out after {} s", limit.as_secs_f64())),
            Flooded => End::Failure(format!("was ended after printing {} MiB", FLOOD_BYTES >> 20)),
            Interrupted => End::Failure("was ended, because the runner was told to stop".to_owned()),
        };
        Self { end, stdout: output.stdout, stderr: output.stderr, cut_short: output.cut_short }
    }

    pub fn not_started(cause: &io::Error) -> Self {
        let end = End::Failure(format!("could not start: {cause}"));
        Self { end, stdout: String::new(), stderr: String::new(), cut_short: false }
    }
}
