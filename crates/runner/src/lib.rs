//! The hook runner and server launcher of tackroom. It is internal, and has no stable interface.
//!
//! At install, [`manifest`] and [`Invocation`] give what is written, and [`support`] says what will not work. When a
//! harness starts one of those command lines, [`run`] serves it.

mod call;
mod carried;
mod events;
mod folder;
mod handler;
mod held;
mod hook;
mod hook_env;
mod hook_run;
mod http;
mod invocation;
mod json;
mod launch;
mod made_up;
mod matcher;
mod outcome;
pub mod packages;
mod parts;
mod patch;
mod payload;
mod prompts;
pub mod rule;
mod session;
pub mod shell;
mod shell_env;
mod stored;
mod support;
mod trace;
mod transcript;
mod verdict;

pub use call::{is_call, run};
pub use folder::{Folder, manifest};
pub use invocation::Invocation;
pub use made_up::made_up_payload;
pub use payload::{Translated, translate};
pub use shell::quote;
pub use support::{duties, support};
pub use trace::{Trace, trace};

/// The first argument of every call to the runner.
pub const VERB: &str = "tackroom-runner";

/// The version of the command line and of the manifest.
const FORMAT: u64 = 1;
