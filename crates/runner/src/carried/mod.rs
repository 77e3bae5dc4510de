//! Deny rules and path rules, for a harness that has no form of its own which keeps their meaning.

mod files;
mod judge;
mod path_rules;
mod permissions;

pub(crate) use judge::{Judge, read};
