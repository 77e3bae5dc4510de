//! Where each surface goes. A harness describes; the engine renders, compares and writes.

mod config;
mod hooks;
mod permissions;
mod places;

use serde_json::Value;

pub use config::{Config, Servers, Validator};
pub use hooks::{HookCall, Hooks};
pub use permissions::{Permissions, Weaker};
pub use places::Places;

use crate::{
    Location, Surface,
    dialect::{Commands, Rules, Subagents},
};

/// Why a harness serves nothing at a scope. It is no failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Skip(pub &'static str);

/// Where commands go.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a layout has one, and lives briefly")]
pub enum CommandRoute {
    /// One file each, in a folder.
    Files(Places, Commands),
    /// Each becomes a skill that only the user invokes.
    Skills,
}

/// Where instructions go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instructions {
    /// The files.
    pub places: Places,
    /// For a file of our own, the text that it starts with. None for a marked block in the user's file.
    pub header: Option<&'static str>,
}

/// The one slot for a status line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatusLine {
    /// The file.
    pub config: Config,
    /// The keys that lead to the slot.
    pub key: &'static [&'static str],
    /// The slot's value for a shell command.
    pub value: fn(&str) -> Value,
}

/// Something that must be there for other pieces to load, such as a manifest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Support {
    /// A JSON file of our own.
    File(Location, Value),
    /// A key in a config.
    Key(Config, Vec<String>, Value),
    /// An element of a list in a config.
    Element(Config, Vec<String>, Value),
}

/// What a harness serves at one scope. A surface that is not set is unsupported.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Layout {
    /// A folder that takes the whole plugin in its own format: hooks, commands, subagents and skills go there as they are.
    pub tree: Option<Location>,
    /// MCP servers.
    pub mcp: Option<Servers>,
    /// Hooks.
    pub hooks: Option<Hooks>,
    /// Commands.
    pub commands: Option<CommandRoute>,
    /// Files that go beside a command that becomes a skill, as (path in its folder, text).
    pub command_skill_files: &'static [(&'static str, &'static str)],
    /// Subagents.
    pub subagents: Option<(Places, Subagents)>,
    /// Skills.
    pub skills: Option<Places>,
    /// Instructions.
    pub instructions: Option<Instructions>,
    /// The status line.
    pub status_line: Option<StatusLine>,
    /// Its own place for deny and ask rules.
    pub permissions: Option<Permissions>,
    /// Its folder of path rules, where it truly holds one back until the work touches a matching file.
    pub rules: Option<(Places, Rules)>,
    /// What pieces on the given surfaces need beside them, when they go to the harness's own place.
    pub supports: Vec<(&'static [Surface], Support)>,
    /// Why surfaces are unsupported.
    pub reasons: Vec<(Surface, &'static str)>,
}

impl Layout {
    /// A layout that serves nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Copies the whole plugin into `folder`.
    #[must_use]
    pub fn tree(mut self, folder: Location) -> Self {
        self.tree = Some(folder);
        self
    }

    /// Serves MCP servers.
    #[must_use]
    pub fn mcp(mut self, servers: Servers) -> Self {
        self.mcp = Some(servers);
        self
    }

    /// Serves hooks through the runner, by [`Info::protocol`](crate::Info::protocol).
    #[must_use]
    pub fn hooks(mut self, hooks: Hooks) -> Self {
        self.hooks = Some(hooks);
        self
    }

    /// Serves commands as files in a folder.
    #[must_use]
    pub fn commands(mut self, folder: impl Into<Places>, dialect: Commands) -> Self {
        self.commands = Some(CommandRoute::Files(folder.into(), dialect));
        self
    }

    /// Serves commands as skills.
    #[must_use]
    pub fn commands_as_skills(mut self) -> Self {
        self.commands = Some(CommandRoute::Skills);
        self
    }

    /// Adds files to each command that becomes a skill, as (path in its folder, text).
    #[must_use]
    pub fn command_skill_files(mut self, files: &'static [(&'static str, &'static str)]) -> Self {
        self.command_skill_files = files;
        self
    }

    /// Serves subagents as files in a folder.
    #[must_use]
    pub fn subagents(mut self, folder: impl Into<Places>, dialect: Subagents) -> Self {
        self.subagents = Some((folder.into(), dialect));
        self
    }

    /// Serves skills as `<name>/SKILL.md` in a folder.
    #[must_use]
    pub fn skills(mut self, folder: impl Into<Places>) -> Self {
        self.skills = Some(folder.into());
        self
    }

    /// Serves instructions as a file of our own that starts with `header`.
    #[must_use]
    pub fn instructions_file(mut self, file: impl Into<Places>, header: &'static str) -> Self {
        self.instructions = Some(Instructions { places: file.into(), header: Some(header) });
        self
    }

    /// Serves instructions as a marked block in a file of the user's.
    #[must_use]
    pub fn instructions_block(mut self, file: impl Into<Places>) -> Self {
        self.instructions = Some(Instructions { places: file.into(), header: None });
        self
    }

    /// Serves the status line as `{"type": "command", "command": …}` at `key`.
    #[must_use]
    pub fn status_line(self, config: Config, key: &'static [&'static str]) -> Self {
        self.status_line_as(config, key, |command| serde_json::json!({ "type": "command", "command": command }))
    }

    /// Serves the status line in a shape of the harness's own.
    #[must_use]
    pub fn status_line_as(mut self, config: Config, key: &'static [&'static str], value: fn(&str) -> Value) -> Self {
        self.status_line = Some(StatusLine { config, key, value });
        self
    }

    /// States its own place for deny and ask rules. A harness with hooks enforces them without one.
    #[must_use]
    pub fn permissions(mut self, permissions: Permissions) -> Self {
        self.permissions = Some(permissions);
        self
    }

    /// Serves path rules as files in a folder. Without one, they come from a hook or with the instructions.
    #[must_use]
    pub fn rules(mut self, folder: impl Into<Places>, dialect: Rules) -> Self {
        self.rules = Some((folder.into(), dialect));
        self
    }

    /// Adds something that pieces on `surfaces` need.
    #[must_use]
    pub fn support(mut self, surfaces: &'static [Surface], support: Support) -> Self {
        self.supports.push((surfaces, support));
        self
    }

    /// Says why a surface is not served. The reason counts only while nothing serves it.
    #[must_use]
    pub fn without(mut self, surface: Surface, reason: &'static str) -> Self {
        self.reasons.push((surface, reason));
        self
    }

    /// Whether a surface is served, or else why not.
    pub fn serves(&self, surface: Surface) -> Result<(), &'static str> {
        let in_tree = self.tree.is_some();
        let served = match surface {
            Surface::Mcp => self.mcp.is_some(),
            Surface::Hooks => in_tree || self.hooks.is_some(),
            Surface::Commands => in_tree || self.commands.is_some(),
            Surface::Subagents => in_tree || self.subagents.is_some(),
            Surface::Skills => in_tree || self.skills.is_some(),
            Surface::Instructions => self.instructions.is_some(),
            Surface::StatusLine => self.status_line.is_some(),
            Surface::Permissions => self.permissions.is_some() || self.hooks.is_some(),
            Surface::Rules => self.rules.is_some() || self.hooks.is_some() || self.instructions.is_some(),
        };
        let reason = self.reasons.iter().find(|(without, _)| *without == surface);
        match reason {
            _ if served => Ok(()),
            Some((_, reason)) => Err(reason),
            None if surface == Surface::Permissions => Err("it has no hook that could enforce a rule"),
            None => Err("it has no such feature"),
        }
    }
}
