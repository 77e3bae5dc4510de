//! Shell lines: reading them, writing them and starting them.

mod commands;
mod quote;
mod redirections;
mod references;
mod start;
mod syntax;

pub use commands::{SimpleCommand, Word, commands};
pub use quote::quote;
pub(crate) use redirections::redirections;
pub use references::quote_references;
pub(crate) use references::reference;
pub(crate) use start::{line, program};
