//! One command for the offline run, and what came of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::mock::{Recorder, Script, Traffic};

/// One command, and how to talk to it. It crosses into the namespace as `job.json` in the log folder.
#[derive(Default, Serialize, Deserialize)]
pub struct Job {
    pub argv: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub script: Script,
    pub input: Input,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Input {
    #[default]
    Closed,
    /// Each line goes to stdin once stdout holds the text before it. The run ends after the last.
    Dialogue(Vec<(String, String)>),
    Terminal(Typing),
    /// Stdin is closed, and this server runs beside the command until the model has played its script.
    Served {
        argv: Vec<String>,
        ready: String,
    },
}

/// What came of a job.
#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Why the run did not end well, if so.
    pub fault: Option<String>,
    /// Stdout, or the last screen of a terminal.
    #[serde(skip)]
    pub output: String,
    pub traffic: Traffic,
}

#[derive(Serialize, Deserialize)]
pub struct Typing {
    /// Text that shows that the agent takes a prompt.
    pub ready: String,
    /// The tmux keys to press before the prompt.
    pub keys: Vec<String>,
    pub prompt: String,
    /// Text to give a little more time to appear after the turn.
    pub hoped_for: Option<String>,
}

impl Job {
    /// `program`, with the job's environment and folder and nothing of ours.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.cwd);
        command
    }
}

#[derive(Clone, Copy)]
pub struct Deadline(pub Instant);

impl Deadline {
    pub fn wait_for(self, what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
        while !holds()? {
            ensure!(Instant::now() < self.0, "gave up waiting for {what}");
            thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }
}

/// Gives a hook time to keep the agent going after a turn's end. Whether one did is for the checks to say.
pub fn let_it_go_on(recorder: &Recorder) {
    let soon = Deadline(Instant::now() + Duration::from_secs(20));
    soon.wait_for("the end of the script", || Ok(recorder.lock().played_all)).ok();
}

/// A log's text. One that nothing wrote to is empty.
pub fn read_log(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}
