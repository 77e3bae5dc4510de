//! Types one prompt into an agent's terminal interface, through a tmux server of the run's own.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::job::{Deadline, Job, Typing, let_it_go_on};
use super::mock::Recorder;

/// Interfaces take keys that come too fast for a paste, and drop those that come while they redraw.
const PAUSE: Duration = Duration::from_millis(700);
/// An agent that refuses the prompt never asks the model, and that should not cost the whole time limit.
const TURN_LIMIT: Duration = Duration::from_secs(90);
const SETTLE_LIMIT: Duration = Duration::from_secs(20);

pub fn drive(job: &Job, typing: &Typing, recorder: &Recorder, logs: &Path, deadline: Deadline) -> Result<()> {
    // The socket lies in the scratch TMPDIR, so no other tmux server is in reach.
    let socket = format!("{}/tmux", job.env.get("TMPDIR").context("the job has no TMPDIR")?);
    let tmux = |args: &[&str]| {
        let ran = job.command("tmux").args(["-u", "-f", "/dev/null", "-S", &socket]).args(args).output()?;
        ensure!(ran.status.success(), "the terminal is gone: {}", String::from_utf8_lossy(&ran.stderr).trim());
        Ok(String::from_utf8_lossy(&ran.stdout).into_owned())
    };
    let screen = || -> Result<String> {
        thread::sleep(Duration::from_millis(200));
        let screen = tmux(&["capture-pane", "-p", "-J"])?;
        fs::write(logs.join("stdout"), &screen)?;
        Ok(screen)
    };
    let press = |keys: &[&str]| {
        thread::sleep(PAUSE);
        tmux(&[&["send-keys"], keys].concat()).map(drop)
    };
    let argv: Vec<&str> = job.argv.iter().map(String::as_str).collect();
    tmux(&[&["new-session", "-d", "-x", "200", "-y", "60", "env"], &argv[..]].concat())?;

    deadline.wait_for("the agent to take a prompt", || Ok(screen()?.contains(&typing.ready)))?;
    // Most show their prompt while commands still load. One that never stops moving gets its prompt all the same.
    let settled = Deadline(Instant::now() + SETTLE_LIMIT).wait_for("the screen to settle", || {
        let before = screen()?;
        thread::sleep(PAUSE);
        Ok(before == screen()?)
    });
    settled.ok();
    typing.keys.iter().try_for_each(|key| press(&[key]))?;
    let deadline = Deadline(deadline.0.min(Instant::now() + TURN_LIMIT));
    // A busy interface can lose keys, so they are pressed again until they show an effect.
    let press_until = |keys: &[&str], effect: &str, has_come: &dyn Fn(&str) -> bool| {
        deadline.wait_for(effect, || {
            press(keys)?;
            Ok(Deadline(Instant::now() + 8 * PAUSE).wait_for(effect, || Ok(has_come(&screen()?))).is_ok())
        })
    };
    let last_word = typing.prompt.rsplit(' ').next().unwrap_or_default();
    press_until(&["-l", &typing.prompt], "the prompt to show", &|screen| screen.contains(last_word))?;
    press_until(&["Enter"], "a request to the model", &|_| !recorder.lock().requests.is_empty())?;
    deadline.wait_for("the turn to end", || {
        screen()?;
        Ok(recorder.lock().finished)
    })?;
    let_it_go_on(recorder);
    if let Some(text) = &typing.hoped_for {
        // Whether it came is for the checks to say.
        let soon = Deadline(Instant::now() + job.script.patience);
        soon.wait_for(text, || Ok(screen()?.contains(text))).ok();
    }
    Ok(())
}
