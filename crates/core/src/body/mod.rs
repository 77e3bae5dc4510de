//! The text of a command, a skill or a subagent, read as Claude Code reads it.
//!
//! The loader, the engine and the runner share these types, which are no part of tackroom's stable interface.

mod files;
mod names;
mod numbered;
mod parse;
mod quoting;
mod sheet;

pub use files::{companions, is_attachment, locate, skill_folder};
pub use names::{Names, has_own_names};
pub use parse::{parse, parse_plain};
pub use quoting::Quoting;
use serde::{Deserialize, Serialize};
pub use sheet::{Fill, Sheet, ToolLimit};

/// One stretch of a body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Literal text.
    Text(String),
    /// All that was typed after the name.
    Arguments,
    /// One word of that, counted from 0.
    Argument(usize),
    /// The plugin's folder.
    Root,
    /// The plugin's data folder.
    Data,
    /// The folder in which the session began.
    Project,
    /// The binary that installed the plugin.
    Program,
    /// The id of the session.
    Session,
    /// A shell command, whose output takes its place.
    Shell(Vec<Part>),
    /// The path of a file that is sent along.
    File(Vec<Part>),
}

impl Part {
    /// Whether it is all the arguments, or one of them.
    pub fn is_argument(&self) -> bool {
        matches!(self, Self::Arguments | Self::Argument(_))
    }
}

/// Whether `test` holds for one of the parts, or for a part inside one.
pub fn any(parts: &[Part], test: fn(&Part) -> bool) -> bool {
    parts.iter().any(|part| match part {
        Part::Shell(inner) | Part::File(inner) => test(part) || any(inner, test),
        _ => test(part),
    })
}

/// Whether a character can be in the name of a variable.
pub fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}
