//! The rows about a whole set-up: many plugins, a large plugin of skills, and a manifest.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::contenders::{install_from, verify_status};
use super::kit::Kit;
use super::machine::{Agents, Argv, Machine, write};
use super::plugins;
use super::report::{Line, mib, ms, ratio};

/// Five agents: our id, the name that `skills` has for it, and the folders in which it finds skills.
const FIVE: [(&str, &str, &[&str]); 5] = [
    ("claude", "claude-code", &[".claude/skills", ".claude/skills/big/skills"]),
    ("codex", "codex", &[".agents/skills", ".codex/skills"]),
    ("gemini", "gemini-cli", &[".agents/skills", ".gemini/skills", ".gemini/extensions/big/skills"]),
    ("opencode", "opencode", &[".agents/skills", ".claude/skills", ".config/opencode/skills"]),
    ("copilot-cli", "github-copilot", &[".agents/skills", ".claude/skills", ".copilot/skills"]),
];

const SKILL_FILES: usize = 600;

/// One figure of a command on a new machine.
fn cold(kit: &Kit, watch: impl Fn(&Machine) -> Result<f64>) -> Result<f64> {
    let machine = Machine::new(kit, Agents::StandIns)?;
    machine.settle()?;
    watch(&machine)
}

pub fn many_plugins(kit: &Kit) -> Result<Vec<Line>> {
    let store = Machine::new(kit, Agents::Absent)?;
    let (few, many) = if kit.is_quick { (1, 10) } else { (10, 100) };
    for count in [few, many] {
        plugins::marketplace(&kit.sample, &store.file(&count.to_string()), count)?;
    }

    let install = |program: &Path, count: usize| {
        let source = store.file(&count.to_string());
        Argv::new(program).with(["install", "--all"]).with([source])
    };
    let timed = |program: &Path, count: usize| {
        cold(kit, |machine| {
            let time = machine.time(&install(program, count))?;
            let configs = machine.files_holding(&format!("notes-remote-{}", count - 1))?;
            ensure!(configs >= 15, "{} put the last server into only {configs} files", program.display());
            Ok(time)
        })
    };
    let [ours, ours_with_few, released] =
        kit.medians([&|| timed(&kit.tackroom, many), &|| timed(&kit.tackroom, few), &|| timed(&kit.released, many)])?;

    let traced = Machine::new(kit, Agents::StandIns)?;
    let writes = most_writes_of_a_config(&traced, &install(&kit.tackroom, many))?;
    verify_status(&kit.tackroom, &traced, many)?;
    Ok(vec![
        Line {
            what: format!("{many} plugins in one run"),
            ours: ms(ours),
            peers: format!("the released binary {}", ms(released)),
            ratio: ratio(ours, released, "faster", "slower"),
            target: "5 times faster".into(),
            holds: Some(ours * 5.0 <= released),
        },
        Line {
            what: format!("the same, against {few}"),
            ours: format!("{}; writes of any one config: {writes}", ms(ours)),
            peers: format!("{few} plugins {}", ms(ours_with_few)),
            ratio: format!("{:.1}× the time", ours / ours_with_few),
            target: "at most 12 times; each shared config written once".into(),
            holds: Some(ours <= 12.0 * ours_with_few && writes == 1),
        },
    ])
}

/// How often a command replaces the file that it replaces most often, outside tackroom's own folder.
fn most_writes_of_a_config(machine: &Machine, argv: &Argv) -> Result<usize> {
    let renames = machine.trace("/^rename", argv)?;
    let mut counts = BTreeMap::new();
    for destination in renames.iter().filter_map(|line| line.split('"').nth(3)) {
        if !destination.contains("/.local/share/tackroom/") {
            *counts.entry(destination).or_insert(0) += 1;
        }
    }
    ensure!(
        counts.keys().any(|path| path.ends_with(".codex/config.toml")),
        "the trace shows no write of Codex's config"
    );
    counts.into_values().max().context("nothing was written")
}

pub fn skills(kit: &Kit) -> Result<Vec<Line>> {
    let store = Machine::new(kit, Agents::Absent)?;
    let source = store.file("big");
    plugins::big(&source, SKILL_FILES)?;
    let size = store.disk_space(&source.join("skills"))?;

    let ids = FIVE.map(|(id, ..)| id).join(",");
    let with = |program: &Path| Argv::new(program).with(["install", "--harness", &ids]).with([&source]);
    let peer = Argv::new(&kit.skills[0]).with(&kit.skills[1..]).with(["add"]).with([&source]);
    let peer = peer.with(["--global", "--yes", "--skill", "*", "--agent"]).with(FIVE.map(|(_, theirs, _)| theirs));
    let contenders = [with(&kit.tackroom), with(&kit.released), peer];

    let timed = |argv: &Argv| cold(kit, |machine| install_skills(machine, argv));
    let [ours, released, theirs] =
        kit.medians([&|| timed(&contenders[0]), &|| timed(&contenders[1]), &|| timed(&contenders[2])])?;
    let space = |argv: &Argv| {
        cold(kit, |machine| {
            let before = machine.disk_space(&machine.home)?;
            install_skills(machine, argv)?;
            Ok(machine.disk_space(&machine.home)? - before)
        })
    };
    let (our_space, released_space, their_space) =
        (space(&contenders[0])?, space(&contenders[1])?, space(&contenders[2])?);

    Ok(vec![
        Line {
            what: format!("{} skills into five agents", SKILL_FILES / plugins::FILES_PER_SKILL),
            ours: ms(ours),
            peers: format!("`skills add` {}; the released binary {}", ms(theirs), ms(released)),
            ratio: ratio(ours, theirs, "faster", "slower") + " than `skills add`",
            target: "6 times faster than `skills add`".into(),
            holds: Some(ours * 6.0 <= theirs),
        },
        Line {
            what: format!("the same on disk, from {} of skills", mib(size)),
            ours: mib(our_space),
            peers: format!("`skills add` {}; the released binary {}", mib(their_space), mib(released_space)),
            ratio: format!("{:.1}× the skills", our_space / size),
            target: "at most 3.3 times the skills".into(),
            holds: Some(our_space <= 3.3 * size),
        },
    ])
}

/// Times an install, and checks that each agent can find the last page of the last skill.
fn install_skills(machine: &Machine, argv: &Argv) -> Result<f64> {
    let time = machine.time(argv)?;
    let (skills, pages) = (SKILL_FILES / plugins::FILES_PER_SKILL, plugins::FILES_PER_SKILL);
    let last = format!("skill-{}/references/{}.md", skills - 1, pages - 1);
    for (id, _, folders) in FIVE {
        let is_there = folders.iter().any(|folder| machine.home.join(folder).join(&last).exists());
        ensure!(is_there, "{id} did not get the last skill\n{}", machine.output());
    }
    Ok(time)
}

pub fn idle_sync(kit: &Kit) -> Result<Vec<Line>> {
    const COUNT: usize = 10;
    let machine = Machine::new(kit, Agents::StandIns)?;
    let source = machine.file("source");
    plugins::marketplace(&kit.sample, &source, COUNT)?;
    write(&machine.home.join(".config/tackroom/tackroom.toml"), "")?;
    machine.run(&install_from(kit, &source))?;

    let [sync, status] = ["sync", "status"].map(|verb| Argv::new(&kit.tackroom).with([verb]));
    machine.run(&sync)?;
    verify_status(&kit.tackroom, &machine, COUNT)?;
    let written = machine.paths_written(&sync)?;
    let [synced, asked] = kit.medians([&|| machine.time(&sync), &|| machine.time(&status)])?;
    Ok(vec![Line {
        what: format!("a `sync` of {COUNT} plugins with nothing to do"),
        ours: format!("{}; {written} paths written", ms(synced)),
        peers: format!("its own `status` {}", ms(asked)),
        ratio: format!("{:.2}× the time", synced / asked),
        target: "no more than `status`; no write".into(),
        holds: Some(synced <= asked && written == 0),
    }])
}
