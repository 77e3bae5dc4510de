//! The features of commands, skills and subagents.

use super::Feature;

/// All of them, in the order of the docs.
pub static ALL: &[&Feature] = &[];
