//! The manifest and its lock as the engine sees them, and the version before of each plugin.

pub mod differences;
pub mod entries;
mod files;
pub mod keep;
pub mod previous;
pub mod teammates;

pub use files::Listing;
