//! The lossless config editors of tackroom.
//!
//! A [`Document`] is edited by splicing its text, so every byte outside the edited entry stays. Each edit is
//! checked before it is kept: one that cannot be made safely is an [`Error`] and changes nothing.
//!
//! ```
//! use tackroom_edit::{Document, Format, Scaffold, Tolerance};
//!
//! let format = Format::Json(Tolerance::ANY);
//! let first = b"{ \"theme\": 1.0 /* mine */ }".to_vec();
//! let path = ["servers".into(), "db".into()];
//!
//! let mut document = Document::parse(first.clone(), format, Scaffold::default())?;
//! document.set(&path, &serde_json::json!({ "command": "db" }))?;
//! let (installed, scaffold) = document.finish()?;
//!
//! let mut document = Document::parse(installed, format, scaffold)?;
//! document.remove(&path)?;
//! document.prune()?;
//! assert_eq!(document.finish()?.0, first);
//! # Ok::<(), tackroom_edit::Error>(())
//! ```

pub mod block;
mod brackets;
#[cfg(any(feature = "toml", feature = "yaml"))]
mod checked;
mod document;
mod editor;
mod error;
#[cfg(any(feature = "toml", feature = "yaml"))]
mod excerpt;
mod format;
mod json;
mod named;
mod path;
mod scaffold;
mod spelling;
mod text;
#[cfg(feature = "toml")]
mod toml;
#[cfg(feature = "yaml")]
mod yaml;

pub use document::Document;
pub use error::Error;
pub use format::{Format, Tolerance, render};
pub use path::Step;
pub use scaffold::Scaffold;
pub use text::decode;
