//! A teammate's clone of a project that commits only its manifest, its lock and its shared entries.

use std::fs;

use anyhow::Result;

use super::installs::prove;
use crate::live::evidence::require;
use crate::live::machine::{Scope, text};
use crate::live::table::Cells;
use crate::live::tackroom::{Reach, copy_tree};
use crate::live::world::World;

/// `world` is the teammate's. Git ignores the generated files, which must not hide them from the agent.
pub fn play(world: &mut World) -> Result<Cells> {
    let author = World::new(world.suite, world.agent, &world.machine.root.join("author"), "home")?;
    let plugin = author.machine.project.join("tools/field-notes");
    copy_tree(&crate::workspace_root().join("samples/field-notes"), &plugin)?;
    author.tackroom(Scope::Project, &["init"])?;
    author.install_from(&plugin, Scope::Project, Reach::ThisAgent)?;
    author.machine.git(&["add", "--all"])?;
    author.machine.git(&["commit", "--quiet", "--message", "Add field-notes"])?;

    world.machine.project = world.machine.home.join("elsewhere/project");
    world.machine.git(&["clone", "--quiet", &text(&author.machine.project), &text(&world.machine.project)])?;
    fs::remove_dir_all(&author.machine.root)?;
    world.machine.cwd = world.machine.project.canonicalize()?;
    let is_lean = !world.machine.project.join(".tackroom").exists();
    world.tackroom(Scope::Project, &["sync", "--locked", "--yes"])?;

    let mut cells = prove(world, Scope::Project)?;
    cells.push(("lean", require(is_lean, "our copy was committed").into()));
    Ok(cells)
}
