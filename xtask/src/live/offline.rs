//! Runs one command with an empty environment, and no network but a loopback that holds the mocks.
//!
//! Agents call their makers at start-up and leave daemons behind. Each run gets a network and a process
//! namespace of its own, so nothing leaves the machine, and whatever the command started ends with it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::job::{Deadline, Input, Outcome, let_it_go_on};
pub use super::job::{Job, read_log};
use super::mock::{self, Recorder};
use super::terminal;

/// Far more than any agent needs on an idle machine.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// The arguments of the inner half.
#[derive(clap::Args)]
pub struct InsideArgs {
    /// The folder that holds job.json and takes the logs
    logs: PathBuf,
}

/// Runs `job` by way of `xtask`, a copy of this program.
pub fn run(xtask: &Path, job: &Job, logs: &Path) -> Result<Outcome> {
    fs::create_dir_all(logs)?;
    fs::write(logs.join("job.json"), serde_json::to_vec_pretty(job)?)?;
    let mut unshare = Command::new("unshare");
    unshare.args(["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]);
    if Command::new("id").arg("-u").output()?.stdout != b"0\n" {
        unshare.arg("--map-root-user");
    }
    // A shell is process 1, because that process must reap orphans.
    unshare.args(["sh", "-c", r#"ip link set lo up && "$0" live-inside "$1"; exit $?"#]).arg(xtask).arg(logs);
    unshare.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").stdin(Stdio::null());
    let ran = unshare.output().context("start `unshare`: the live suite needs Linux with util-linux and iproute2")?;
    ensure!(ran.status.success(), "the offline run failed: {}", String::from_utf8_lossy(&ran.stderr).trim());
    let outcome: Outcome = serde_json::from_slice(&fs::read(logs.join("outcome.json"))?)?;
    Ok(Outcome { output: read_log(&logs.join("stdout")), ..outcome })
}

/// The inner half: hosts the mocks, runs the job and writes `outcome.json`.
pub fn run_inside(InsideArgs { logs }: &InsideArgs) -> Result<()> {
    ensure!(std::process::id() < 20, "only `cargo xtask live` starts this, in a namespace");
    let job: Job = serde_json::from_slice(&fs::read(logs.join("job.json"))?)?;
    let recorder = mock::start(job.script.clone())?;
    let deadline = Deadline(Instant::now() + TIME_LIMIT);
    let ended = match &job.input {
        Input::Closed => run_piped(&job, &[], logs, deadline),
        Input::Dialogue(lines) => run_piped(&job, lines, logs, deadline),
        Input::Served { argv, ready } => run_served(&job, argv, ready, &recorder, logs, deadline),
        Input::Terminal(typing) => terminal::drive(&job, typing, &recorder, logs, deadline),
    };
    let fault = ended.err().map(|fault| format!("{fault:#}"));
    let outcome = Outcome { fault, output: String::new(), traffic: recorder.lock().clone() };
    Ok(fs::write(logs.join("outcome.json"), serde_json::to_vec_pretty(&outcome)?)?)
}

fn run_served(
    job: &Job,
    argv: &[String],
    ready: &str,
    recorder: &Recorder,
    logs: &Path,
    deadline: Deadline,
) -> Result<()> {
    let (program, args) = argv.split_first().context("the server has no command")?;
    let path = logs.join("server");
    let log = File::create(&path)?;
    // It ends with the namespace.
    job.command(program).args(args).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?;
    deadline.wait_for("the server to listen", || Ok(read_log(&path).contains(ready)))?;

    run_piped(job, &[], logs, deadline)?;
    let_it_go_on(recorder);
    // Its last hooks still run.
    thread::sleep(job.script.patience);
    Ok(())
}

fn run_piped(job: &Job, dialogue: &[(String, String)], logs: &Path, deadline: Deadline) -> Result<()> {
    let (program, args) = job.argv.split_first().context("the job has no command")?;
    let stdout = logs.join("stdout");
    let mut child = job
        .command(program)
        .args(args)
        .stdin(if dialogue.is_empty() { Stdio::null() } else { Stdio::piped() })
        .stdout(File::create(&stdout)?)
        .stderr(File::create(logs.join("stderr"))?)
        .spawn()
        .with_context(|| format!("start {program}"))?;
    if let Some(mut stdin) = child.stdin.take() {
        for (awaited, line) in dialogue {
            deadline.wait_for(awaited, || Ok(read_log(&stdout).contains(awaited)))?;
            writeln!(stdin, "{line}")?;
        }
        return Ok(());
    }
    deadline.wait_for("the command to end", || Ok(child.try_wait()?.is_some()))?;
    let status = child.wait()?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
