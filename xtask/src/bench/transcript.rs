//! What a transcript costs the runner, early and late in a session.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::contenders::install_from;
use super::kit::Kit;
use super::machine::{Agents, Argv, Machine};
use super::plugins;
use super::report::{Line, ms};

const LONG_BYTES: usize = 50_000_000;

pub fn short_and_long(kit: &Kit) -> Result<Vec<Line>> {
    let machine = Machine::new(kit, Agents::StandIns)?;
    plugins::looper(&machine.file("looper"))?;
    machine.run(&install_from(kit, &machine.file("looper")).with(["--harness", "codex"]))?;
    let config: Value = serde_json::from_slice(&fs::read(machine.home.join(".codex/hooks.json"))?)?;
    let line = config["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().context("the hook is not registered")?;
    let hook = Argv::new("/bin/sh").with(["-c", line]);

    let (_, path) = stop(&machine, &hook, "long")?;
    let turn = fs::read_to_string(&path)?;
    fs::write(&path, turn.repeat(LONG_BYTES / turn.len()))?;

    let time = |session| Ok(stop(&machine, &hook, session)?.0);
    let [short, long] = kit.medians([&|| time("short"), &|| time("long")])?;
    Ok(vec![Line {
        what: "a Stop hook with a transcript".into(),
        ours: format!("{} after 50 MB of session", ms(long)),
        peers: format!("a new session {}", ms(short)),
        ratio: format!("{:.2}× the time", long / short),
        target: "at most a tenth more".into(),
        holds: Some(long <= short * 1.1),
    }])
}

/// The time of one firing, and the transcript that its script was given.
fn stop(machine: &Machine, hook: &Argv, session: &str) -> Result<(f64, String)> {
    let payload = json!({
        "hook_event_name": "Stop", "session_id": session, "cwd": machine.cwd,
        "stop_hook_active": false, "last_assistant_message": "Done.",
    });
    machine.feed(&format!("{payload}\n"))?;
    let time = machine.time(hook)?;

    let seen: Value = serde_json::from_slice(&fs::read(machine.home.join("payload"))?)?;
    fs::remove_file(machine.home.join("payload"))?;
    let path = seen["transcript_path"].as_str().unwrap_or_default();
    ensure!(fs::exists(path)?, "the script got no transcript");
    Ok((time, path.to_owned()))
}
