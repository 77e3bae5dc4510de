//! The rows of the main table, each with its target.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::contenders::Installer::{Agentgear, Released, Rulesync, Tackroom};
use super::contenders::{Entrant, install_from, list};
use super::kit::Kit;
use super::machine::{Agents, Argv, Machine, write};
use super::report::{Line, mib, ms, ratio};
use super::row::Row;
use super::{plugins, setups, transcript};

const MIB: f64 = 1024.0 * 1024.0;

pub fn measure(kit: &Kit, row: Row) -> Result<Vec<Line>> {
    match row {
        Row::Heal => heal(kit, false),
        Row::HealReal => heal(kit, true),
        Row::Install => install(kit),
        Row::InstallReal => install_with_real_agents(kit),
        Row::Reinstall => reinstall(kit),
        Row::Hook => hook(kit),
        Row::Transcript => transcript::short_and_long(kit),
        Row::Memory => memory(kit),
        Row::BigConfig => big_config(kit),
        Row::Many => setups::many_plugins(kit),
        Row::Skills => setups::skills(kit),
        Row::Sync => setups::idle_sync(kit),
        Row::Size => size(kit),
        Row::Plugins | Row::Files => bail!("{row:?} is a series"),
    }
}

fn heal(kit: &Kit, with_real_agents: bool) -> Result<Vec<Line>> {
    let [us, them, old] = [Tackroom, Agentgear, Released].map(|it| Entrant::new(kit, it, with_real_agents));
    let (here, there, before) = (us.installed()?, them.installed()?, old.installed()?);
    let (started, written) = (here.processes_started(&us.heal())?, here.paths_written(&us.heal())?);
    let [ours, theirs, released, bare] =
        kit.medians([&|| here.time(&us.heal()), &|| there.time(&them.heal()), &|| before.time(&old.heal()), &|| {
            here.time(&Argv::new("/bin/true"))
        }])?;
    us.verify_heal(&here)?;
    them.verify_heal(&there)?;
    let (what, target, factor) = match with_real_agents {
        false => ("healthy heal", "at most half of agentgear's", 2.0),
        true => ("the same, real claude and copilot on PATH", "200 times faster; no process started", 200.0),
    };
    Ok(vec![Line {
        what: what.into(),
        ours: format!("{}; {started} processes started, {written} paths written", ms(ours)),
        peers: format!("agentgear {}; the released binary {}; a bare process {}", ms(theirs), ms(released), ms(bare)),
        ratio: ratio(ours, theirs, "faster", "slower"),
        target: target.into(),
        holds: Some(ours * factor <= theirs && started == 0 && written == 0),
    }])
}

fn install(kit: &Kit) -> Result<Vec<Line>> {
    let [us, rulesync, agentgear] = [Tackroom, Rulesync, Agentgear].map(|it| Entrant::new(kit, it, false));
    let count = |machine: &Machine, argv: &Argv| Ok(machine.trace("fsync,fdatasync,syncfs", argv)?.len() as f64);
    let [our_flushes, rulesync_flushes, agentgear_flushes] =
        [us.cold(count)?, rulesync.cold(count)?, agentgear.cold(count)?];
    let [ours, slow, quick] =
        kit.medians([&|| us.cold(Machine::time), &|| rulesync.cold(Machine::time), &|| agentgear.cold(Machine::time)])?;
    Ok(vec![Line {
        what: "cold install".into(),
        ours: format!("{}, {our_flushes} flushes", ms(ours)),
        peers: format!(
            "rulesync {}, {rulesync_flushes} flushes; agentgear {}, {agentgear_flushes} flushes",
            ms(slow),
            ms(quick)
        ),
        ratio: ratio(ours, slow, "faster", "slower") + " than rulesync",
        target: "20 times faster than rulesync, durable".into(),
        holds: Some(ours * 20.0 <= slow && our_flushes > 0.0),
    }])
}

fn install_with_real_agents(kit: &Kit) -> Result<Vec<Line>> {
    let [us, them] = [Tackroom, Agentgear].map(|installer| Entrant::new(kit, installer, true));
    let [ours, theirs] = kit.medians([&|| us.cold(Machine::time), &|| them.cold(Machine::time)])?;
    Ok(vec![Line {
        what: "cold install, real claude and copilot on PATH".into(),
        ours: ms(ours),
        peers: format!("agentgear {}", ms(theirs)),
        ratio: ratio(ours, theirs, "faster", "slower"),
        target: "10 times faster".into(),
        holds: Some(ours * 10.0 <= theirs),
    }])
}

fn reinstall(kit: &Kit) -> Result<Vec<Line>> {
    let [us, them] = [Tackroom, Agentgear].map(|installer| Entrant::new(kit, installer, false));
    let (here, there) = (us.installed()?, them.installed()?);
    let written = here.paths_written(&us.install())?;
    let [ours, theirs] = kit.medians([&|| here.time(&us.install()), &|| there.time(&them.install())])?;
    Ok(vec![Line {
        what: "unchanged reinstall".into(),
        ours: format!("{}; {written} paths written", ms(ours)),
        peers: format!("agentgear {}", ms(theirs)),
        ratio: ratio(ours, theirs, "faster", "slower"),
        target: "no write".into(),
        holds: Some(written == 0),
    }])
}

/// A machine with the guard among `count` plugins, and the line that Codex would give to a shell for it.
fn guarded(kit: &Kit, count: usize) -> Result<(Machine, Argv)> {
    let machine = Machine::new(kit, Agents::StandIns)?;
    if count > 1 {
        plugins::marketplace(&kit.sample, &machine.file("others"), count - 1)?;
        machine.run(&install_from(kit, &machine.file("others")).with(["--harness", "codex"]))?;
    }
    plugins::guard(&machine.file("guard"))?;
    machine.run(&install_from(kit, &machine.file("guard")).with(["--harness", "codex"]))?;
    let config: Value = serde_json::from_slice(&fs::read(machine.home.join(".codex/hooks.json"))?)?;
    let groups = list(&config["hooks"]["PreToolUse"]);
    ensure!(groups.len() == count, "{} of {count} hooks are registered", groups.len());
    let mut lines = groups.iter().filter_map(|group| group["hooks"][0]["command"].as_str());
    let line = lines.find(|line| line.contains(" guard ")).context("the guard is not registered")?;
    Ok((machine, Argv::new("/bin/sh").with(["-c", line])))
}

/// Times one firing for `tool`, and says whether the script ran.
fn fire(machine: &Machine, argv: &Argv, tool: &str) -> Result<(f64, bool)> {
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "bench", "cwd": machine.cwd,
        "tool_name": tool, "tool_input": { "command": "ls" },
    });
    machine.feed(&format!("{payload}\n"))?;
    let firings = || fs::metadata(machine.home.join("fired")).map_or(0, |file| file.len());
    let before = firings();
    let time = machine.time(argv)?;
    Ok((time, firings() > before))
}

fn hook(kit: &Kit) -> Result<Vec<Line>> {
    let ((one, among_one), (many, among_many)) = (guarded(kit, 1)?, guarded(kit, 100)?);
    let script = Argv::new("/bin/sh").with(["-c", &format!("\"{}\"", one.file("guard/guard.sh").display())]);
    let hit = |machine, argv| {
        let (time, ran) = fire(machine, argv, "Bash")?;
        ensure!(ran, "the hook's script did not run");
        Ok(time)
    };
    let miss = || fire(&one, &among_one, "update_plan");
    let [alone, with_one, with_many, missed] =
        kit.medians([&|| hit(&one, &script), &|| hit(&one, &among_one), &|| hit(&many, &among_many), &|| {
            Ok(miss()?.0)
        }])?;
    let ran = miss()?.1;
    // The harness's own shell starts the runner.
    let started = one.processes_started(&among_one)?.saturating_sub(1);
    Ok(vec![Line {
        what: "a hook through the runner".into(),
        ours: format!(
            "{} with 1 plugin, {} with 100; a miss {}, {started} processes started",
            ms(with_one),
            ms(with_many),
            ms(missed)
        ),
        peers: format!("the script alone {}", ms(alone)),
        ratio: format!("{} and {} more", ms(with_one - alone), ms(with_many - alone)),
        target: "at most 2 ms more, with 100 plugins as with one; no script on a miss".into(),
        holds: Some(with_one.max(with_many) - alone <= 2.0 && started == 0 && !ran),
    }])
}

fn memory(kit: &Kit) -> Result<Vec<Line>> {
    let [us, rulesync, agentgear] = [Tackroom, Rulesync, Agentgear].map(|it| Entrant::new(kit, it, false));
    let [ours, heavy, light] =
        kit.medians([&|| us.cold(Machine::peak), &|| rulesync.cold(Machine::peak), &|| agentgear.cold(Machine::peak)])?;
    Ok(vec![Line {
        what: "peak memory of an install".into(),
        ours: mib(ours),
        peers: format!("rulesync {}; agentgear {}", mib(heavy), mib(light)),
        ratio: ratio(ours, heavy, "less", "more") + " than rulesync",
        target: "at most 12 MiB".into(),
        holds: Some(ours <= 12.0),
    }])
}

fn big_config(kit: &Kit) -> Result<Vec<Line>> {
    let text = plugins::big_config(20_000_000)?;
    let add_entry = |watch: fn(&Machine, &Argv) -> Result<f64>| {
        let machine = Machine::new(kit, Agents::StandIns)?;
        let config = machine.home.join(".cursor/mcp.json");
        write(&config, &text)?;
        plugins::one_server(&machine.file("plugin"))?;
        machine.settle()?;
        let figure = watch(&machine, &install_from(kit, &machine.file("plugin")).with(["--harness", "cursor"]))?;
        let edited = fs::read_to_string(&config)?;
        ensure!(edited.len() > text.len() && edited.contains("\"one-entry\""), "the entry is not in the config");
        Ok(figure)
    };
    let there = Machine::new(kit, Agents::Absent)?;
    write(&there.file("config.json"), &text)?;
    let parse = Argv::new(&kit.parser).with([there.file("config.json")]);
    ensure!(there.run(&parse)? == "2\n", "the config was not parsed");
    let [ours, theirs] = kit.medians([&|| add_entry(Machine::time), &|| there.time(&parse)])?;
    let peak = add_entry(Machine::peak)?;
    let sizes = peak * MIB / text.len() as f64;
    Ok(vec![Line {
        what: "one entry into a 20 MB config".into(),
        ours: format!("{}, {}", ms(ours), mib(peak)),
        peers: format!("a `serde_json` parse {}, {}", ms(theirs), mib(there.peak(&parse)?)),
        ratio: format!("{:.1}× the parse, {sizes:.1}× the file", ours / theirs),
        target: "at most 3 times the parse, in at most 5 times the file's size".into(),
        holds: Some(ours <= 3.0 * theirs && sizes <= 5.0),
    }])
}

fn size(kit: &Kit) -> Result<Vec<Line>> {
    for (host, has_codex) in [(&kit.host, true), (&kit.claude_host, false)] {
        let machine = Machine::new(kit, Agents::StandIns)?;
        machine.run(&Argv::new(host).with(["install"]))?;
        let has = |folder| machine.home.join(folder).exists();
        ensure!(has(".claude") && has(".codex") == has_codex, "{} has the wrong harnesses", host.display());
    }
    let megabytes = |path: &Path| fs::metadata(path).map(|file| file.len() as f64 / 1e6);
    let (all, claude) = (megabytes(&kit.host)?, megabytes(&kit.claude_host)?);
    let (their_all, their_claude) = (megabytes(&kit.agentgear)?, megabytes(&kit.claude_agentgear)?);
    Ok(vec![
        Line {
            what: "stripped host, every harness".into(),
            ours: format!("{all:.2} MB"),
            peers: format!("agentgear {their_all:.2} MB"),
            ratio: ratio(all, their_all, "smaller", "larger"),
            target: "none".into(),
            holds: None,
        },
        Line {
            what: "stripped host, claude alone".into(),
            ours: format!("{claude:.2} MB"),
            peers: format!("agentgear {their_claude:.2} MB"),
            ratio: format!("{:.1}% smaller than with every harness", 100.0 * (1.0 - claude / all)),
            target: "none".into(),
            holds: None,
        },
    ])
}
