//! The backend trait, scopes, gates and dialects of tackroom.

mod error;
pub mod plugin;
mod surface;

pub use error::{Error, ErrorKind};
pub use surface::Surface;
