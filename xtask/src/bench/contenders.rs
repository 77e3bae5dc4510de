//! How each installer is called, and the proof that it did its work.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::kit::Kit;
use super::machine::{Agents, Argv, HARNESSES, Machine};
use super::plugins;

/// The harnesses of ours that rulesync also writes for, by its names.
const RULESYNC_TARGETS: &str = "amp,antigravity-cli,antigravity-ide,augmentcode,claudecode,cline,codexcli,copilot,\
    copilotcli,crush,cursor,devin,factorydroid,goose,kilo,kimi-code,kiro-cli,opencode,pi,qwencode,zed";

/// An install of the sample leaves its server in at least this many files, whoever makes it.
const FEWEST_CONFIGS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Installer {
    Tackroom,
    Released,
    Agentgear,
    Rulesync,
}

/// One installer on one kind of machine.
#[derive(Clone, Copy)]
pub struct Entrant<'a> {
    kit: &'a Kit,
    installer: Installer,
    agents: Agents,
}

impl<'a> Entrant<'a> {
    pub fn new(kit: &'a Kit, installer: Installer, with_real_agents: bool) -> Self {
        let agents = match installer {
            _ if with_real_agents => Agents::Real,
            // It installs through the programs of claude and copilot, so a stand-in would only make it fail.
            Installer::Agentgear => Agents::Absent,
            _ => Agents::StandIns,
        };
        Self { kit, installer, agents }
    }

    pub fn install(&self) -> Argv {
        match self.installer {
            Installer::Tackroom | Installer::Released => {
                Argv::new(self.program()).with(["install"]).with([&self.kit.sample])
            }
            Installer::Agentgear => Argv::new(self.program()).with(["install"]),
            Installer::Rulesync => Argv::new(self.program())
                .with(&self.kit.rulesync[1..])
                .with(["generate", "--global", "--targets", RULESYNC_TARGETS])
                .with(["--features", "rules,mcp,hooks,commands,subagents,skills"]),
        }
    }

    pub fn heal(&self) -> Argv {
        Argv::new(self.program()).with(["heal"])
    }

    fn program(&self) -> &Path {
        match self.installer {
            Installer::Tackroom => &self.kit.tackroom,
            Installer::Released => &self.kit.released,
            Installer::Agentgear => &self.kit.agentgear,
            Installer::Rulesync => &self.kit.rulesync[0],
        }
    }

    /// One figure of an install on a new machine.
    pub fn cold(&self, watch: impl Fn(&Machine, &Argv) -> Result<f64>) -> Result<f64> {
        let machine = self.machine()?;
        machine.settle()?;
        let figure = watch(&machine, &self.install())?;
        self.verify(&machine)?;
        Ok(figure)
    }

    /// A machine that has the sample installed.
    pub fn installed(&self) -> Result<Machine> {
        let machine = self.machine()?;
        machine.run(&self.install())?;
        self.verify(&machine)?;
        Ok(machine)
    }

    /// Proves that a heal looks at the disk: it must bring back a command's file.
    pub fn verify_heal(&self, machine: &Machine) -> Result<()> {
        let folder = machine.home.join(".config/opencode");
        let files = super::machine::files_below(&folder)?;
        let lost = files.iter().find(|file| file.to_string_lossy().contains("recap"));
        let lost = lost.ok_or_else(|| anyhow::anyhow!("{:?} wrote no command for opencode", self.installer))?;
        fs::remove_file(lost)?;
        machine.run(&self.heal())?;
        ensure!(lost.exists(), "the heal of {:?} did not bring back {}", self.installer, lost.display());
        Ok(())
    }

    fn machine(&self) -> Result<Machine> {
        let machine = Machine::new(self.kit, self.agents)?;
        if self.installer == Installer::Rulesync {
            plugins::for_rulesync(&self.kit.sample, &machine.cwd)?;
        }
        Ok(machine)
    }

    fn verify(&self, machine: &Machine) -> Result<()> {
        let (name, output) = (self.installer, machine.output());
        let configs = machine.files_holding("notes-remote")?;
        ensure!(configs >= FEWEST_CONFIGS, "{name:?} put the server into only {configs} files\n{output}");
        match self.installer {
            Installer::Tackroom | Installer::Released => verify_status(self.program(), machine, 1),
            Installer::Agentgear => {
                // Of its 25 harnesses, one has no user scope.
                let expected = if self.agents == Agents::Real { 24 } else { 22 };
                let served = output.matches("Converged").count();
                ensure!(served == expected, "agentgear served {served} harnesses, not {expected}\n{output}");
                Ok(())
            }
            Installer::Rulesync => Ok(()),
        }
    }
}

/// Checks that `plugins` plugins are installed, that the machine's harnesses are detected, and that no piece is missing.
pub fn verify_status(tackroom: &Path, machine: &Machine, plugins: usize) -> Result<()> {
    let ask = |verb| -> Result<Value> {
        Ok(serde_json::from_str(&machine.run(&Argv::new(tackroom).with([verb, "--json"]))?)?)
    };
    let detected = list(&ask("detect")?).iter().filter(|harness| harness["installed"] == true).count();
    ensure!(detected == HARNESSES, "{detected} harnesses are detected, not {HARNESSES}");
    let status = ask("status")?;
    ensure!(list(&status["plugins"]).len() == plugins, "tackroom did not install {plugins} plugins");
    for harness in list(&status["plugins"]).iter().flat_map(|plugin| list(&plugin["harnesses"])) {
        let is_lost = |piece: &Value| matches!(piece["state"].as_str(), Some("missing" | "outdated"));
        ensure!(harness["outcome"] != "failed" && !list(&harness["pieces"]).iter().any(is_lost), "{harness}");
    }
    Ok(())
}

/// The command line that installs a plugin, or every entry of a marketplace, with tackroom.
pub fn install_from(kit: &Kit, source: &Path) -> Argv {
    let is_marketplace = source.join(".claude-plugin/marketplace.json").exists();
    Argv::new(&kit.tackroom).with(["install"]).with([source]).with(is_marketplace.then_some("--all"))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
