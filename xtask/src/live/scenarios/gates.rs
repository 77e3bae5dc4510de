//! Each gate, both ways: what `status` says against what the agent loads.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::installs::BRIEFLY;
use crate::live::agent::PROMPT;
use crate::live::evidence::{Evidence, require};
use crate::live::job::Input;
use crate::live::machine::{Scope, write};
use crate::live::sample::Check::{self, Command, Context as HookContext, Guard, Rule, Server, Skill, Subagent, Token};
use crate::live::table::Cells;
use crate::live::tackroom::Reach;
use crate::live::trust::{self, Step};
use crate::live::world::World;

pub struct Gate {
    pub agent: &'static str,
    pub name: &'static str,
    scope: Scope,
    /// What leaves this gate, and no other, closed.
    before: &'static [Step],
    grant: &'static [Step],
    /// The checks that the gate holds back.
    holds: &'static [Check],
    look: fn(&World) -> Result<Evidence>,
    /// Tells a run that loaded nothing from one that never got going.
    got_going: fn(&Evidence) -> Result<(), String>,
}

const USUAL: Gate = Gate {
    agent: "",
    name: "folder",
    scope: Scope::Project,
    before: &[],
    grant: &[],
    holds: &[],
    look: |world| world.turn(),
    got_going: Evidence::ended_well,
};

pub static ALL: [Gate; 11] = [
    Gate {
        agent: "claude",
        before: &[trust::claude_servers],
        grant: &[trust::claude_folder],
        holds: &[Server, Token, Guard, HookContext, Skill, Subagent],
        ..USUAL
    },
    Gate {
        agent: "claude",
        name: "approval",
        before: &[trust::claude_folder],
        grant: &[trust::claude_servers],
        holds: &[Server, Token],
        // A turn with `-p` skips this gate.
        look: |world| world.machine.run("list", &["claude", "mcp", "list"], Input::Closed),
        got_going: |run| require(run.outcome.output.contains("Pending approval"), "it lists no pending server"),
        ..USUAL
    },
    Gate { agent: "codex", grant: &[trust::codex_project], holds: &[Server, Token, Subagent], ..USUAL },
    Gate {
        agent: "codex",
        name: "hook-hash",
        scope: Scope::User,
        grant: &[trust::codex_hooks],
        holds: &[Guard, HookContext],
        ..USUAL
    },
    Gate {
        agent: "gemini",
        before: &[trust::gemini_distrust],
        grant: &[trust::gemini_folder],
        holds: &[Server, Token, HookContext, Skill],
        // In an untrusted folder it starts only in a terminal.
        look: |world| world.typed_turn()?.context("the recipe has no terminal"),
        ..USUAL
    },
    Gate {
        agent: "gemini",
        name: "subagent",
        before: &[trust::gemini_folder],
        grant: &[trust::gemini_subagent],
        holds: &[Subagent],
        ..USUAL
    },
    Gate {
        agent: "qwen-code",
        name: "approval",
        grant: &[trust::qwen_servers],
        holds: &[Server, Token],
        look: qwen_without_yolo,
        ..USUAL
    },
    Gate {
        agent: "qwen-code",
        before: &[trust::qwen_servers, trust::qwen_turn_folder_trust_on],
        grant: &[trust::qwen_folder],
        holds: &[Server, Token, HookContext, Rule],
        look: qwen_without_yolo,
        ..USUAL
    },
    Gate {
        agent: "copilot-cli",
        grant: &[trust::copilot_folder],
        holds: &[Server, Token, Guard, HookContext],
        ..USUAL
    },
    Gate { agent: "kimi", grant: &[trust::kimi_folder], holds: &[Server, Token], ..USUAL },
    Gate {
        agent: "pi",
        grant: &[trust::pi_folder],
        holds: &[Server, Token, Guard, HookContext, Skill, Command],
        ..USUAL
    },
];

/// `-y` skips the approval of servers. Without it there is no shell tool, so the model calls none.
fn qwen_without_yolo(world: &World) -> Result<Evidence> {
    world.turn_with(&["qwen", "--auth-type", "openai", "-p", PROMPT], &[])
}

impl Gate {
    pub fn play(&self, world: &mut World) -> Result<Cells> {
        world.install(self.scope, Reach::ThisAgent)?;
        world.machine.put_on_path(&world.suite.tackroom)?;
        self.before.iter().try_for_each(|step| step(&world.machine))?;
        let status = world.status(self.scope)?;
        world.command = status.command_name().filter(|_| self.holds.contains(&Command));
        let says_gated = status.says("gated", self.holds);
        let patience = std::mem::replace(&mut world.machine.patience, BRIEFLY);
        let closed = (self.look)(world)?;
        let leaked: Vec<_> = self.holds.iter().filter(|check| check.left_a_trace(world.agent, &closed)).collect();
        let held_back =
            (self.got_going)(&closed).and(require(leaked.is_empty(), format!("{leaked:?} loaded all the same")));

        world.machine.patience = patience;
        self.grant.iter().try_for_each(|step| step(&world.machine))?;
        let says_active = world.status(self.scope)?.says("active", self.holds);
        let open = (self.look)(world)?;
        let judge = |check: &Check| check.judge(world.agent, &open).map_err(|why| format!("{}: {why}", check.name()));
        let loaded = self.holds.iter().try_for_each(judge);
        Ok(vec![
            ("says gated", says_gated.into()),
            ("held back", held_back.into()),
            ("says active", says_active.into()),
            ("loaded", loaded.into()),
        ])
    }
}

/// Our verdict on each hook against Codex's own, through approval, two updates of the plugin, and a stale hash.
pub fn codex_agrees(world: &mut World) -> Result<Cells> {
    let both = |trusted| [("SessionStart", trusted), ("PreToolUse", trusted)];
    world.install(Scope::User, Reach::ThisAgent)?;
    let mut cells = vec![("says gated", agreement(world, &both(false))?.into())];
    trust::codex_hooks(&world.machine)?;
    cells.push(("says active", agreement(world, &both(true))?.into()));

    edit_source(world, ".claude-plugin/plugin.json", "0.1.0", "0.2.0")?;
    edit_source(world, "hooks/hooks.json", r#""Bash""#, r#""Bash|Edit""#)?;
    world.tackroom(Scope::User, &["update"])?;
    cells.push(("updated", agreement(world, &both(true))?.into()));

    edit_source(world, ".claude-plugin/plugin.json", "0.2.0", "0.3.0")?;
    let stop = r#""Stop": [{"hooks": [{"type": "command", "command": "true"}]}], "PreToolUse""#;
    edit_source(world, "hooks/hooks.json", r#""PreToolUse""#, stop)?;
    world.tackroom(Scope::User, &["update"])?;
    cells.push(("new hook", agreement(world, &[&both(true)[..], &[("Stop", false)]].concat())?.into()));

    replace_in(&world.machine.home.join(".codex/config.toml"), "sha256:", "sha256:0")?;
    cells.push(("stale hash", agreement(world, &both(false))?.into()));
    Ok(cells)
}

/// Whether Codex and `status` both give each event's hook the expected verdict: trusted or not.
fn agreement(world: &World, expected: &[(&str, bool)]) -> Result<Result<(), String>> {
    let (hooks, status) = (trust::codex_hook_list(&world.machine)?, world.status(Scope::User)?);
    Ok(expected.iter().try_for_each(|&(event, trusted)| {
        let is_event = |name: &str| name.eq_ignore_ascii_case(event);
        let listed = hooks.iter().filter(|hook| hook["eventName"].as_str().is_some_and(is_event));
        let theirs: Vec<_> = listed.filter_map(|hook| hook["trustStatus"].as_str()).collect();
        let ours: Vec<_> = status.0.iter().filter(|piece| is_event(&piece.name)).map(|piece| &piece.state).collect();
        let agree = match trusted {
            true => theirs == ["trusted"] && ours == ["active"],
            false => matches!(theirs[..], ["untrusted" | "modified"]) && ours == ["gated"],
        };
        require(agree, format!("{event}: Codex says {theirs:?}, and status says {ours:?}"))
    }))
}

fn edit_source(world: &World, file: &str, old: &str, new: &str) -> Result<()> {
    replace_in(&world.source().join(file), old, new)
}

fn replace_in(path: &Path, old: &str, new: &str) -> Result<()> {
    let text = fs::read_to_string(path)?;
    ensure!(text.contains(old), "{} no longer holds {old}", path.display());
    write(path, &text.replace(old, new))
}
