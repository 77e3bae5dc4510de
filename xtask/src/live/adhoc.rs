//! `cargo xtask live ID --turn PROMPT`: one turn with any plugin, to see what the agent makes of it.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::agent::Agent;
use super::evidence::Evidence;
use super::machine::{Scope, Suite};
use super::mock::{LAST_WORD, results, texts};
use super::tools::Call;
use super::turn::Prompt;
use super::world::World;

/// How much of a tool's result is printed.
const SHOWN: usize = 600;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "One turn, in place of the scenarios")]
pub struct Args {
    /// What the user says; `/NAME ARGUMENTS` is the plugin's command, as each agent spells it
    #[arg(long, value_name = "PROMPT", requires = "ids", conflicts_with = "scenario")]
    pub turn: Option<String>,
    /// The plugin's folder; Claude Code loads it with --plugin-dir, and tackroom installs it for the others
    #[arg(long, value_name = "DIR", requires = "turn")]
    plugin: Option<PathBuf>,
    /// What the model does, as JSON: '[{"shell": "ls"}, {"skill": "review"}]'
    #[arg(long, value_name = "JSON", requires = "turn", default_value = "[]")]
    calls: String,
    /// A shell command that prepares the project first
    #[arg(long, value_name = "COMMAND", requires = "turn")]
    prepare: Option<String>,
    /// Use the model's name under which the agent edits through apply_patch
    #[arg(long, requires = "turn")]
    patches: bool,
    /// Type the prompt into the agent's terminal interface
    #[arg(long, requires = "turn")]
    terminal: bool,
}

pub fn play(suite: &Suite, agent: &'static Agent, words: &str, args: &Args) -> Result<()> {
    let calls: Vec<Call> = serde_json::from_str(&args.calls).context("--calls: see docs/live-tests.md")?;
    let mut world = World::new(suite, agent, &suite.root.join(agent.id), "home")?;
    world.machine.patience = Duration::from_secs(2);
    if args.patches || agent.tools.write.is_none() {
        world.switch_to_patches();
    }
    if let Some(command) = &args.prepare {
        world.machine.succeed("prepare", &["sh", "-c", command])?;
    }
    match &args.plugin {
        Some(folder) => world.load(folder)?,
        None => world.grant(Scope::User)?,
    }

    let name;
    let prompt = match words.strip_prefix('/') {
        Some(line) => {
            let (command, arguments) = line.split_once(' ').unwrap_or((line, ""));
            name = world.name_of("commands", command);
            Prompt::Command { name: &name, arguments }
        }
        None => Prompt::Plain(words),
    };
    let run = if args.terminal {
        world.play_typed(prompt, &calls, Some(LAST_WORD))?
    } else {
        world.play_fully(prompt, &calls)?
    };
    show(agent, &run)
}

/// Prints what the model got back, and leaves each request in a file of its own.
fn show(agent: &Agent, run: &Evidence) -> Result<()> {
    let requests = &run.outcome.traffic.requests;
    for (number, request) in (1..).zip(requests) {
        fs::write(run.logs.join(format!("request-{number:02}.json")), format!("{request:#}\n"))?;
    }

    println!("\n## {}: {} requests, in {}", agent.id, requests.len(), run.logs.display());
    if let Err(fault) = run.ended_well() {
        println!("{fault}");
    }
    let longest = requests.iter().map(results).max_by_key(Vec::len).unwrap_or_default();
    for (number, result) in (1..).zip(longest) {
        let start: String = texts(result).join(" ").chars().take(SHOWN).collect();
        println!("result {number}: {start:?}");
    }
    Ok(())
}
