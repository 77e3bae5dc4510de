//! Finds a plugin and reads it into a [`Plugin`](tackroom_core::plugin::Plugin). Nothing from a plugin is ever run.
//!
//! A tree of files comes from [`read_tree`], [`embedded_tree`] or a [`Builder`], and [`load`] reads the pieces out of
//! it. This crate is internal to tackroom and has no stable interface.

mod builder;
pub mod choice;
pub mod front_matter;
pub mod globs;
mod json;
pub mod lean;
pub mod limits;
mod loader;
pub mod marketplace;
mod names;
mod native;
mod reach;
pub mod review;
pub mod server_list;
mod settings;
pub mod source;
mod template;
mod tree;
mod uses;

pub use builder::Builder;
pub use loader::{all_pieces, drop_unneeded, has_options, load, name, refused_options};
pub use names::{sounds_secret, suggestion, tidy_plugin_name};
pub use settings::Settings;
pub use template::template;
pub use tree::{embedded_tree, is_litter, read, read_tree};
