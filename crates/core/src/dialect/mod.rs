//! How a harness spells things. A dialect is data, with room for one pure function where a harness is odd.

mod mcp;
mod prompts;
mod rules;
mod skills;
mod syntax;

pub use mcp::{Field, Layering, Mcp, ServerFinisher, Vars};
pub use prompts::{
    CommandForm, Commands, Numbering, SubagentFacts, SubagentFinisher, SubagentForm, Subagents, ToolList,
};
pub use rules::{GlobForm, Rules};
pub use skills::{InvocationReader, Skills};
pub use syntax::{Json, Syntax};
