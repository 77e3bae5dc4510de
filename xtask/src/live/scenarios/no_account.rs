//! Agents whose turns need an account: what their own commands show, before and after the install.

use anyhow::Result;

use crate::live::evidence::{Evidence, require};
use crate::live::job::Input;
use crate::live::machine::Scope;
use crate::live::sample::Check;
use crate::live::table::{Cells, Verdict};
use crate::live::tackroom::Reach;
use crate::live::world::World;

/// One command of the agent's, and what it shows.
struct Look {
    agent: &'static str,
    argv: &'static [&'static str],
    shows: &'static [(&'static str, Sign)],
}

enum Sign {
    Prints(&'static str),
    Passes(Check),
}

const HTTP_LISTED: &str = "http listed";

const LOOKS: [Look; 5] = [
    Look {
        agent: "amp",
        argv: &["amp", "mcp", "list"],
        shows: &[("stdio listed", Sign::Prints("notes-local")), (HTTP_LISTED, Sign::Prints("notes-remote"))],
    },
    Look {
        agent: "augment",
        argv: &["auggie", "mcp", "list", "--json"],
        shows: &[("stdio listed", Sign::Prints("notes-local"))],
    },
    Look { agent: "augment", argv: &["auggie", "tools", "list"], shows: &[("server", Sign::Passes(Check::Server))] },
    Look {
        agent: "augment",
        argv: &["auggie", "command", "list"],
        shows: &[("command listed", Sign::Prints("Record one note")), ("skill listed", Sign::Prints("note-style"))],
    },
    Look {
        agent: "augment",
        argv: &["auggie", "rules", "list"],
        shows: &[("rule listed", Sign::Prints("field-notes"))],
    },
];

pub fn play(world: &mut World) -> Result<Cells> {
    let looks: Vec<_> = LOOKS.iter().filter(|look| look.agent == world.agent.id).collect();
    let look_at_all =
        || looks.iter().map(|look| world.machine.run("look", look.argv, Input::Closed)).collect::<Result<Vec<_>>>();
    let before = look_at_all()?;
    world.install(Scope::User, Reach::Every)?;
    let after = look_at_all()?;

    let mut cells = vec![(Check::Turn.name(), Verdict::NotApplicable("a turn needs an account".to_owned()))];
    for (look, (before, after)) in looks.iter().zip(before.iter().zip(&after)) {
        for (column, sign) in look.shows {
            let is_new = require(sign.judge(world, before).is_err(), "it shows without an install");
            cells.push((column, is_new.and(sign.judge(world, after)).into()));
        }
    }
    if cells.iter().all(|(column, _)| *column != HTTP_LISTED) {
        let excuse = world.status(Scope::User)?.unsupported(Check::Token);
        let unchecked = || Verdict::Fail("the server is installed, and no look checks it".to_owned());
        cells.push((HTTP_LISTED, excuse.map_or_else(unchecked, Verdict::NotApplicable)));
    }
    Ok(cells)
}

impl Sign {
    fn judge(&self, world: &World, run: &Evidence) -> Result<(), String> {
        match self {
            Self::Prints(text) => require(run.outcome.output.contains(text), format!("the output lacks {text}")),
            Self::Passes(check) => check.judge(world.agent, run),
        }
    }
}
