//! Claude Code's permission rules, such as `Bash(git *)` or `Edit(*.ts)`. The `if` of a handler is one.

mod answer;
mod command;
mod matching;
mod path;
mod wildcard;

pub use answer::Match;
pub use matching::{Rule, ToolCall};
pub use path::Folders;
