//! What several harnesses have in common, because one is a fork of another or they share an engine.
pub mod antigravity;
pub mod bridge;
pub mod copilot;
pub mod entry_checks;
pub mod expanded_entry;
pub mod field_types;
pub mod gemini;
pub mod layered_settings;
pub mod opencode;
pub mod pi;
pub mod trust_store;
pub mod vscode;

/// The earlier name of [`gemini`].
#[deprecated(note = "renamed to `family::gemini`")]
pub mod braced_prompts {
    pub use super::gemini::*;
}

/// The earlier name of [`copilot`].
#[deprecated(note = "renamed to `family::copilot`")]
pub mod dot_github {
    pub use super::copilot::*;
}

/// The earlier name of [`pi`].
#[deprecated(note = "renamed to `family::pi`")]
pub mod event_extension {
    pub use super::pi::*;
}

/// The earlier name of [`antigravity`].
#[deprecated(note = "renamed to `family::antigravity`")]
pub mod invocation_hooks {
    pub use super::antigravity::*;
}

/// The earlier name of [`opencode`].
#[deprecated(note = "renamed to `family::opencode`")]
pub mod server_plugin {
    pub use super::opencode::*;
}
