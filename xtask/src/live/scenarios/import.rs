//! A set-up that one agent's own commands and a user's hands made, imported into another agent.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::live::agent::Agent;
use crate::live::evidence::require;
use crate::live::machine::{Scope, text, write};
use crate::live::recipes;
use crate::live::sample::{Check, TOKEN};
use crate::live::status::Status;
use crate::live::table::{Cells, Verdict};
use crate::live::tackroom::copy_tree;
use crate::live::world::World;

/// The checks that an agent's files alone decide, and that fail for a piece which it loads twice.
const ONCE: [Check; 4] = [Check::Guard, Check::Context, Check::Rule, Check::Skill];

/// The agent whose set-up `agent` gets.
pub fn source_for(agent: &Agent) -> Option<&'static Agent> {
    let id = match agent.id {
        "codex" | "gemini" | "opencode" => "claude",
        "claude" => "codex",
        _ => return None,
    };
    recipes::ALL.iter().copied().find(|source| source.id == id)
}

pub fn play(world: &mut World) -> Result<Cells> {
    let target = world.agent;
    let source = source_for(target).context("this agent has no source")?;
    add_agent(world, source)?;
    set_up(world, source.id)?;

    let home = world.machine.home.clone();
    let first = files(&home)?;
    let report: Value = serde_json::from_str(&world.tackroom(Scope::User, &["import", source.id, "--yes"])?)?;
    let imported = files(&home)?;
    let is_the_sources = |path: &Path| text(path).starts_with(&format!(".{}", source.id));
    let mut cells = vec![("source", same_files(&first, &imported, &is_the_sources).into())];

    world.tackroom(Scope::User, &["uninstall", "--all"])?;
    let is_not_ours = |path: &Path| !path.starts_with(".local/share/tackroom");
    cells.push(("uninstall", same_files(&first, &files(&home)?, &is_not_ours).into()));
    world.tackroom(Scope::User, &["import", source.id, "--yes"])?;

    // The user sets the variables that the report names. Only the remote server's token needs one.
    for secret in report["import"]["secrets"].as_array().into_iter().flatten().filter(|it| it["handed_over"] == false) {
        world.machine.set(&[(secret["variable"].as_str().unwrap_or_default(), TOKEN)]);
    }
    cells.extend(prove(world, &report)?);

    world.agent = source;
    world.command = None;
    world.grant(Scope::User)?;
    let run = world.turn()?;
    cells.push(("source once", ONCE.iter().try_for_each(|check| check.judge(source, &run)).into()));
    Ok(cells)
}

fn add_agent(world: &mut World, agent: &Agent) -> Result<()> {
    world.machine.set(agent.env);
    for program in world.suite.programs.get(agent.id).with_context(|| format!("{} is not installed", agent.id))? {
        if !world.machine.root.join("bin").join(program.file_stem().unwrap_or_default()).exists() {
            world.machine.put_on_path(program)?;
        }
    }
    agent.files.iter().try_for_each(|(path, text)| write(&world.machine.home.join(path), text))
}

/// Spreads the sample over the agent's own places: servers and a plugin by its commands, the rest by hand.
fn set_up(world: &World, id: &str) -> Result<()> {
    let home = &world.machine.home;
    let sample = home.join("dotfiles");
    copy_tree(&crate::workspace_root().join("samples/field-notes"), &sample)?;

    let market = home.join("market");
    let listing = json!({ "name": "mine", "owner": { "name": "me" }, "plugins": [{ "name": "field-notes", "source": "./notes" }] });
    write(&market.join(".claude-plugin/marketplace.json"), &listing.to_string())?;
    for folder in [".claude-plugin", "commands", "agents"] {
        copy_tree(&sample.join(folder), &market.join("notes").join(folder))?;
    }

    let root = home.join(format!(".{id}"));
    copy_tree(&sample.join("scripts"), &root.join("hooks"))?;
    let hooks = fs::read_to_string(sample.join("hooks/hooks.json"))?;
    let hooks = hooks.replace("${CLAUDE_PLUGIN_ROOT}/scripts", &format!("$HOME/.{id}/hooks"));
    let (hooks_file, memory) =
        if id == "claude" { ("settings.json", "CLAUDE.md") } else { ("hooks.json", "AGENTS.md") };
    write(&root.join(hooks_file), &hooks)?;
    fs::copy(sample.join("instructions.md"), root.join(memory))?;
    fs::create_dir_all(root.join("skills"))?;
    world
        .machine
        .succeed("link", &["ln", "-s", &text(&sample.join("skills/note-style")), &text(&root.join("skills"))])?;

    let commands = if id == "claude" {
        [
            "claude mcp add --scope user notes-local -e NOTES_LABEL=field-notes -e NOTES_KEY=made-up -- python3 SERVER",
            "claude mcp add --scope user --transport http notes-remote URL --header \"Authorization: Bearer TOKEN\"",
            "claude plugin marketplace add ~/market",
            "claude plugin install field-notes@mine",
        ]
    } else {
        [
            "codex mcp add notes-local --env NOTES_LABEL=field-notes --env NOTES_KEY=made-up -- python3 SERVER",
            "codex mcp add notes-remote --url URL --bearer-token-env-var NOTES_TOKEN",
            "codex plugin marketplace add ~/market",
            "codex plugin add field-notes@mine",
        ]
    };
    let script = commands.join(" && ").replace("SERVER", "~/dotfiles/server/notes_server.py");
    let script = script.replace("URL", "http://127.0.0.1:8931/mcp").replace("Bearer TOKEN", &format!("Bearer {TOKEN}"));
    world.machine.succeed("set-up", &["sh", "-c", &script]).map(drop)
}

fn prove(world: &mut World, report: &Value) -> Result<Cells> {
    let mut pieces = Vec::new();
    for plugin in report["plugins"].as_array().into_iter().flatten() {
        for harness in plugin["harnesses"].as_array().into_iter().flatten().filter(|it| it["id"] == world.agent.id) {
            pieces.extend(serde_json::from_value::<Vec<_>>(harness["pieces"].clone())?);
        }
    }
    world.command = Status(pieces).command_name();
    world.grant(Scope::User)?;

    let headless = world.turn()?;
    let types_commands = world.agent.terminal.is_some_and(|terminal| terminal.for_commands);
    let typed = if types_commands { world.typed_turn()? } else { None };

    let mut cells = vec![("turn", Check::Turn.judge(world.agent, &headless).into())];
    // Of these agents only Claude Code has a status line, so none is carried.
    for check in Check::OF_PLUGIN.into_iter().filter(|check| *check != Check::StatusLine) {
        let run = typed.as_ref().filter(|_| check == Check::Command).unwrap_or(&headless);
        let verdict = match world.agent.limit(check, Scope::User) {
            Some(why) => Verdict::NotApplicable(why.to_owned()),
            None => check.judge(world.agent, run).into(),
        };
        cells.push((check.name(), verdict));
    }
    Ok(cells)
}

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Every file below `root`, by its path from there. Links are not followed.
fn files(root: &Path) -> Result<Files> {
    let mut found = Files::new();
    let mut waiting = vec![root.to_owned()];
    while let Some(path) = waiting.pop() {
        let kind = path.symlink_metadata()?.file_type();
        if kind.is_dir() {
            for entry in fs::read_dir(&path)? {
                waiting.push(entry?.path());
            }
        } else if kind.is_file() {
            found.insert(path.strip_prefix(root)?.to_owned(), fs::read(&path)?);
        }
    }
    Ok(found)
}

fn same_files(before: &Files, after: &Files, counts: &dyn Fn(&Path) -> bool) -> Result<(), String> {
    let paths = before.keys().chain(after.keys());
    let changed: Vec<_> = paths.filter(|path| counts(path) && before.get(*path) != after.get(*path)).collect();
    require(changed.is_empty(), format!("changed: {changed:?}"))
}
