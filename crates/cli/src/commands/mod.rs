//! The commands that work on plugins: arguments and handler together.

pub mod author;
mod choice;
pub mod daily;
pub mod demo;
pub mod import;
pub mod inspect;
pub mod install;
pub mod mcp;
mod picker;
pub mod setup;
mod source;
pub mod uninstall;

use tackroom::{Error, ErrorKind};

fn usage(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(ErrorKind::Usage, message).with_hint(hint)
}
