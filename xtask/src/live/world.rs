//! A machine with one agent on it, set up for the mock model.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::agent::Agent;
use super::machine::{Machine, Scope, Suite, write};
use super::status::Status;

pub struct World<'a> {
    pub suite: &'a Suite,
    pub agent: &'static Agent,
    pub machine: Machine<'a>,
    /// The name under which turns use the `note` command. Unset where it is not there, since some agents would stop.
    pub command: Option<String>,
    /// How the agent came by the plugin whose skills and subagents the model calls.
    pub plugin: Loaded,
}

pub enum Loaded {
    /// By tackroom, which reported this.
    Installed(Status),
    /// By Claude Code itself, through `--plugin-dir`.
    Natively { name: String, folder: String },
}

impl<'a> World<'a> {
    /// A fresh machine in `root`, whose home is called `home`.
    pub fn new(suite: &'a Suite, agent: &'static Agent, root: &Path, home: &str) -> Result<Self> {
        let mut machine = Machine::new(suite, root, home)?;
        machine.set(agent.env);
        for program in suite.programs.get(agent.id).into_iter().flatten() {
            machine.put_on_path(program)?;
        }
        for (path, text) in agent.files {
            write(&machine.home.join(path), text)?;
        }
        if !agent.setup.is_empty() {
            machine.succeed("setup", agent.setup)?;
        }
        Ok(Self { suite, agent, machine, command: None, plugin: Loaded::Installed(Status::default()) })
    }

    /// Grants all that the agent asks of a user before a plugin works at `scope`.
    pub fn grant(&self, scope: Scope) -> Result<()> {
        let for_project = if scope == Scope::Project { self.agent.project_trust } else { &[] };
        for_project.iter().chain(self.agent.trust).try_for_each(|step| step(&self.machine))
    }

    /// From now on the agent runs under the model's name that gets it the `patch` tool, if it has such a name.
    pub fn switch_to_patches(&mut self) {
        if let Some(agent) = self.agent.with_patch {
            self.agent = agent;
            self.machine.set(agent.env);
        }
    }

    /// The folder of the plugin's skill `name`. Any other name is taken to lie beside the plugin's skills.
    pub fn skill_folder(&self, name: &str) -> PathBuf {
        let status = match &self.plugin {
            Loaded::Natively { folder, .. } => return Path::new(folder).join("skills").join(name),
            Loaded::Installed(status) => status,
        };
        if let Some(folder) = status.piece("skills", name).and_then(|piece| piece.path.clone()) {
            return folder;
        }
        let mut folders =
            status.0.iter().filter(|piece| piece.surface == "skills").filter_map(|piece| piece.path.as_ref());
        folders.find(|path| path.is_dir()).map(|other| other.with_file_name(name)).unwrap_or_default()
    }

    /// What the agent calls the plugin's piece `name`. Any other name stays as it is.
    pub fn name_of(&self, surface: &str, name: &str) -> String {
        match &self.plugin {
            Loaded::Natively { .. } if name.contains("{{") => name.to_owned(),
            Loaded::Natively { name: plugin, .. } => format!("{plugin}:{name}"),
            Loaded::Installed(status) => {
                let renamed = status.piece(surface, name).and_then(|piece| piece.installed_as.as_deref());
                renamed.unwrap_or(name).to_owned()
            }
        }
    }
}
