//! The marks that the sample plugin leaves, and the names of the checks on it.

/// The made-up value of `NOTES_TOKEN`.
pub const TOKEN: &str = "made-up-token-4711";
/// What the `note` command is given.
pub const ARGUMENT: &str = "the-cache-is-cold";
pub const FORBIDDEN: &str = "forbidden-word";
pub const HARMLESS: &str = "harmless";
pub const STATUS_LINE: &str = "FIELD-NOTES-LINE";
pub const SKILL_DESCRIPTION: &str = "How to word a field note";

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Check {
    Turn,
    Server,
    Token,
    Guard,
    Reason,
    Context,
    Rule,
    Skill,
    Subagent,
    Command,
    StatusLine,
    Detect,
}

impl Check {
    /// Those that pass only with the plugin.
    pub const OF_PLUGIN: [Self; 10] = [
        Self::Server,
        Self::Token,
        Self::Guard,
        Self::Reason,
        Self::Context,
        Self::Rule,
        Self::Skill,
        Self::Subagent,
        Self::Command,
        Self::StatusLine,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Turn => "turn",
            Self::Server => "server",
            Self::Token => "token",
            Self::Guard => "guard",
            Self::Reason => "reason",
            Self::Context => "context",
            Self::Rule => "rule",
            Self::Skill => "skill",
            Self::Subagent => "subagent",
            Self::Command => "command",
            Self::StatusLine => "line",
            Self::Detect => "detect",
        }
    }

    /// The surface of the piece under test, and its name where the surface has several.
    pub fn piece(self) -> Option<(&'static str, Option<&'static str>)> {
        Some(match self {
            Self::Turn | Self::Detect => return None,
            Self::Server => ("mcp", Some("notes-local")),
            Self::Token => ("mcp", Some("notes-remote")),
            Self::Guard | Self::Reason => ("hooks", Some("PreToolUse")),
            Self::Context => ("hooks", Some("SessionStart")),
            Self::Rule => ("instructions", None),
            Self::Skill => ("skills", None),
            Self::Subagent => ("subagents", None),
            Self::Command => ("commands", Some("note")),
            Self::StatusLine => ("status-line", None),
        })
    }
}
