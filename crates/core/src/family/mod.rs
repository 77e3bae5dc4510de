//! What several harnesses have in common, because one is a fork of another or they share an engine.
pub mod braced_prompts;
pub mod bridge;
pub mod dot_github;
pub mod entry_checks;
pub mod event_extension;
pub mod expanded_entry;
pub mod field_types;
pub mod invocation_hooks;
pub mod layered_settings;
pub mod server_plugin;
pub mod trust_store;
