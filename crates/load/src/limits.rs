//! How big a plugin may be.
//!
//! Each limit is well above real use: the biggest public plugin has about 6,000 files and 46 MB. Past one, loading
//! stops with [`ErrorKind::Limit`].

use tackroom_core::{Error, ErrorKind};

/// Files and folders in one tree, with links followed.
pub const FILES: usize = 100_000;
/// Bytes in one tree, with links followed.
pub const TOTAL_BYTES: u64 = 1 << 30;
/// Bytes in one manifest, config or Markdown piece.
pub const TEXT_BYTES: u64 = 4 << 20;
/// Bytes in all manifests, configs and Markdown pieces of one plugin.
pub const TOTAL_TEXT_BYTES: u64 = 64 << 20;
/// Levels of folders. Front matter that nests deeper is read as text.
pub const DEPTH: usize = 64;
/// Servers, hook handlers, commands, subagents and skills in one plugin, broken ones included.
pub const PIECES: usize = 5_000;

/// Submodules that are fetched for one plugin.
pub const SUBMODULES: usize = 64;

/// The refusal of a plugin that has more than `limit` of `what`.
pub(crate) fn exceeded(limit: impl std::fmt::Display, what: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("the plugin has more than {limit} {what}"))
        .with_hint("check that this folder holds just the plugin; if it does, trim or split the plugin")
}
