//! How time and memory grow with the number of plugins, and with a plugin's size.

use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::contenders::{install_from, verify_status};
use super::kit::Kit;
use super::machine::{Agents, Argv, Machine};
use super::plugins;

/// One step of a series.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Work {
    Plugins(usize),
    Files(usize),
}

impl Work {
    pub fn amount(self) -> f64 {
        let (Self::Plugins(count) | Self::Files(count)) = self;
        count as f64
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plugins(1) => write!(f, "1 plugin"),
            Self::Plugins(count) => write!(f, "{count} plugins"),
            Self::Files(count) => write!(f, "{count} files"),
        }
    }
}

/// The figures of one step. Each list is for install, unchanged reinstall and heal.
#[derive(Serialize, Deserialize)]
pub struct Point {
    pub work: Work,
    pub milliseconds: [f64; 3],
    pub mebibytes: [f64; 3],
    /// The disk space of the source, and of the home after the install, in MiB.
    pub disk: (f64, f64),
}

pub fn measure(kit: &Kit, work: Work) -> Result<Point> {
    let machine = Machine::new(kit, Agents::StandIns)?;
    let source = machine.file("source");
    let (count, last_skill) = match work {
        Work::Plugins(count) => {
            plugins::marketplace(&kit.sample, &source, count)?;
            (count, format!("note-style-{}", count - 1))
        }
        Work::Files(files) => {
            plugins::big(&source, files)?;
            (1, format!("skill-{}", files / plugins::FILES_PER_SKILL - 1))
        }
    };
    let (install, heal) = (install_from(kit, &source), Argv::new(&kit.tackroom).with(["heal"]));
    let install_peak = machine.peak(&install)?;
    verify_status(&kit.tackroom, &machine, count)?;
    let found = machine.run(&Argv::new("find").with([&machine.home]).with(["-name", &last_skill]))?;
    ensure!(found.lines().count() > 1, "{last_skill} is in no harness");
    for argv in [&install, &heal] {
        ensure!(machine.paths_written(argv)? == 0, "with {work}, a run that had nothing to do wrote to the home");
    }

    let [cold] = kit.medians([&|| {
        let fresh = Machine::new(kit, Agents::StandIns)?;
        fresh.settle()?;
        fresh.time(&install)
    }])?;
    let [again, healed] = kit.medians([&|| machine.time(&install), &|| machine.time(&heal)])?;
    Ok(Point {
        work,
        milliseconds: [cold, again, healed],
        mebibytes: [install_peak, machine.peak(&install)?, machine.peak(&heal)?],
        disk: (machine.disk_space(&source)?, machine.disk_space(&machine.home)?),
    })
}
