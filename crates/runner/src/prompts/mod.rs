//! The runner's work for a plugin's commands, skills and subagents, where the harness cannot do it.
//!
//! That work is on a [`Sheet`](tackroom_core::body::Sheet), which is read only when a payload could call for it.

mod amend;
mod fill;
mod invocation;
mod limit;
mod script;

pub(crate) use amend::amend;
