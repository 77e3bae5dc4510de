//! The manifest and the lock as text. What `sync` does with them is in the command line's suite.

mod editing;
mod lock;
mod reading;
mod sources;

use std::path::Path;

fn path() -> &'static Path {
    Path::new("tackroom.toml")
}

/// The text as some editors on Windows save it.
fn with_bom_and_crlf(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}
