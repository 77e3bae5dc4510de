use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

/// A kind of thing that a plugin can give a harness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Surface {
    /// MCP servers.
    Mcp,
    /// Programs that run at events of a session.
    Hooks,
    /// Slash commands.
    Commands,
    /// Agents that the main agent can delegate to.
    Subagents,
    /// Agent Skills.
    Skills,
    /// Text that is always in the model's context.
    Instructions,
    /// The program that draws the status line.
    StatusLine,
    /// Rules that deny a tool call, or have the user decide on it.
    Permissions,
    /// Text that reaches the model when the work touches a matching file.
    Rules,
}

impl Surface {
    /// Every surface, in the order of reports.
    pub const ALL: &[Self] = &[
        Self::Mcp,
        Self::Hooks,
        Self::Commands,
        Self::Subagents,
        Self::Skills,
        Self::Instructions,
        Self::StatusLine,
        Self::Permissions,
        Self::Rules,
    ];

    /// The name on the command line and in JSON.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Hooks => "hooks",
            Self::Commands => "commands",
            Self::Subagents => "subagents",
            Self::Skills => "skills",
            Self::Instructions => "instructions",
            Self::StatusLine => "status-line",
            Self::Permissions => "permissions",
            Self::Rules => "rules",
        }
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Surface {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|surface| surface.as_str() == name).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|surface| surface.as_str()).collect();
            Error::new(ErrorKind::Usage, format!("`{name}` is not a surface"))
                .with_hint(format!("use one of {}", known.join(", ")))
        })
    }
}
