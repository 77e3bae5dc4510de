//! What an update did to the pieces.

use serde::Serialize;

/// The pieces that differ from the version before, each as `SURFACE/NAME`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Differences {
    /// Those that came.
    pub added: Vec<String>,
    /// Those whose text, settings or own files changed.
    pub changed: Vec<String>,
    /// Those that went.
    pub removed: Vec<String>,
}
