use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Names, Part};

/// What the runner does for one plugin's commands, skills and subagents in one harness.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sheet {
    /// The names to put into what hooks tell the model.
    pub names: Names,
    /// The commands and skills that it fills in.
    pub fills: Vec<Fill>,
    /// The limits that it keeps, by the installed name of the subagent.
    pub limits: BTreeMap<String, ToolLimit>,
}

/// The lines of a command or a skill that get their values only when it is invoked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fill {
    /// Its installed name.
    pub name: String,
    /// What the user types to invoke it.
    pub typed: String,
    /// Whether the model can load it too.
    pub is_skill: bool,
    /// The shell that its front matter asks for.
    pub shell: Option<String>,
    /// The lines.
    pub lines: Vec<Vec<Part>>,
}

impl Fill {
    /// What ends the arguments after [`Fill::opening`].
    pub const CLOSING: &str = "</command-args>";

    /// The lines that can be filled in when nobody has typed anything.
    pub fn lines_without_arguments(&self) -> impl Iterator<Item = &Vec<Part>> {
        self.lines.iter().filter(|line| !super::any(line, Part::is_argument))
    }

    /// How a command's file starts, so that a hook which sees only the expanded text still learns the arguments.
    pub fn opening(plugin: &str, name: &str) -> String {
        format!("<command-name>{name} ({plugin})</command-name>\n<command-args>")
    }
}

/// The tools that a subagent may use, in the plugin format's words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolLimit {
    /// The only ones; none for all.
    pub allowed: Option<Vec<String>>,
    /// Those that it may not use.
    pub denied: Vec<String>,
}
