//! The scenarios that run the whole list of checks.

use std::fs;
use std::time::Duration;

use anyhow::Result;

use crate::live::agent::Project;
use crate::live::evidence::{Evidence, REPEATED, require};
use crate::live::machine::{Scope, text};
use crate::live::sample::Check;
use crate::live::table::{Cells, Verdict};
use crate::live::tackroom::Reach;
use crate::live::world::World;

/// How long to wait for something that should not come.
pub const BRIEFLY: Duration = Duration::from_secs(2);

/// A turn without a terminal, and one in it where the agent shows something only there.
struct Turns {
    headless: Evidence,
    typed: Option<Evidence>,
}

impl Turns {
    fn take(world: &World) -> Result<Self> {
        Ok(Self { headless: world.turn()?, typed: world.typed_turn()? })
    }

    fn showing(&self, world: &World, check: Check) -> &Evidence {
        let for_commands = world.agent.terminal.is_some_and(|terminal| terminal.for_commands);
        let is_typed = check == Check::StatusLine || check == Check::Command && for_commands;
        self.typed.as_ref().filter(|_| is_typed).unwrap_or(&self.headless)
    }

    fn ended_well(&self, world: &World) -> (&'static str, Verdict) {
        let typed = self.typed.as_ref().map_or(Ok(()), Evidence::ended_well);
        let both = Check::Turn.judge(world.agent, &self.headless).and(typed.map_err(|why| format!("terminal: {why}")));
        (Check::Turn.name(), both.into())
    }
}

/// Shows that each check can fail. Here `ok` means that the piece left no trace.
pub fn control(world: &mut World) -> Result<Cells> {
    world.machine.patience = BRIEFLY;
    world.grant(Scope::User)?;
    let turns = Turns::take(world)?;
    let mut cells = vec![turns.ended_well(world)];
    for check in Check::OF_PLUGIN.into_iter().filter(|&check| world.agent.limit(check, Scope::User).is_none()) {
        let run = turns.showing(world, check);
        let shows = check.left_a_trace(world.agent, run) || check.judge(world.agent, run).is_ok();
        cells.push((check.name(), require(!shows, "it shows without an install").into()));
    }
    Ok(cells)
}

pub fn user(world: &mut World) -> Result<Cells> {
    world.install(Scope::User, Reach::Every)?;
    prove(world, Scope::User)
}

pub fn project(world: &mut World) -> Result<Cells> {
    world.install(Scope::Project, Reach::Every)?;
    prove(world, Scope::Project)
}

pub fn awkward(world: &mut World, scope: Scope) -> Result<Cells> {
    world.install(scope, Reach::ThisAgent)?;
    fs::remove_dir_all(world.machine.home.join("downloads"))?;
    prove(world, scope)
}

/// `world` is the teammate's. The author's machine is gone before the teammate starts.
pub fn clone(world: &mut World) -> Result<Cells> {
    let author = World::new(world.suite, world.agent, &world.machine.root.join("author"), "home")?;
    author.install(Scope::Project, Reach::ThisAgent)?;
    author.machine.git(&["add", "--all"])?;
    author.machine.git(&["commit", "--quiet", "--message", "Add field-notes"])?;
    world.machine.project = world.machine.home.join("elsewhere/project");
    world.machine.git(&["clone", "--quiet", &text(&author.machine.project), &text(&world.machine.project)])?;
    fs::remove_dir_all(&author.machine.root)?;
    world.machine.cwd =
        world.machine.project.join(if world.agent.project == Project::AnySubfolder { "src/deep" } else { "" });
    world.machine.cwd = fs::create_dir_all(&world.machine.cwd).and_then(|()| world.machine.cwd.canonicalize())?;

    let mut cells = prove(world, Scope::Project)?;
    fs::remove_file(world.machine.root.join("bin/tackroom"))?;
    world.machine.patience = BRIEFLY;
    cells.push(("off PATH", Check::Turn.judge(world.agent, &world.turn()?).into()));
    Ok(cells)
}

/// Grants trust, takes the turns, and runs every check.
pub fn prove(world: &mut World, scope: Scope) -> Result<Cells> {
    if scope == Scope::Project {
        world.machine.put_on_path(&world.suite.tackroom)?;
    }
    world.grant(scope)?;
    let status = world.status(scope)?;
    world.command = status.command_name();
    let turns = Turns::take(world)?;
    let mut cells = vec![turns.ended_well(world)];
    let mut tried = Vec::new();
    let may_double = scope == Scope::Project || world.agent.reads_other_homes;
    // In a project, a marker file could name the agent in place of its variable.
    for check in Check::OF_PLUGIN.into_iter().chain((scope == Scope::User).then_some(Check::Detect)) {
        // At user scope only the secret may go unserved: any other piece that tackroom gives up on is a failure.
        let excused = status.unsupported(check).filter(|_| scope == Scope::Project || check == Check::Token);
        let verdict = match world.agent.limit(check, scope).map(str::to_owned).or(excused) {
            Some(why) => Verdict::NotApplicable(why),
            None => {
                tried.extend(check.piece().map(|_| check));
                match check.judge(world.agent, turns.showing(world, check)) {
                    // Some agents read every other agent's project files, so no placement avoids it.
                    Err(why) if why.starts_with(REPEATED) && may_double && status.names_a_double(check) => {
                        Verdict::NotApplicable(format!("{why}, as status warns"))
                    }
                    result => result.into(),
                }
            }
        };
        cells.push((check.name(), verdict));
    }
    cells.push(("status", status.says("active", &tried).into()));
    Ok(cells)
}
