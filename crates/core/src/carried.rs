//! The deny rules and path rules that the runner carries for one plugin in one harness.
//!
//! They lie beside the runner's manifest, in a file that older runners never open. These types pass between tackroom's
//! own crates and are no part of its stable interface.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    permission::Permission,
    plugin::Rule,
    protocol::{Can, Event, Protocol},
};

/// The content of that file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Carried {
    /// Deny rules, then ask rules.
    pub permissions: Vec<Permission>,
    /// Rules that name paths.
    pub rules: Vec<Rule>,
    /// The events whose hooks the harness was not given, although it may call the runner there for these rules.
    pub without_hooks: BTreeSet<String>,
}

impl Carried {
    /// Where the file is, in our own folder or a project's.
    pub fn file(own_folder: &Path, harness: &str, plugin: &str) -> PathBuf {
        own_folder.join("run").join(harness).join("rules").join(format!("{plugin}.json"))
    }
}

/// The event at which deny and ask rules are enforced.
pub fn permission_event(protocol: &Protocol) -> Option<&'static Event> {
    protocol.event("PreToolUse").filter(|event| event.can.contains(&Can::Block))
}

/// The event at which a path rule reaches the model. If it cannot add context, the rule is the reason of a refusal.
pub fn rule_event(protocol: &Protocol) -> Option<&'static Event> {
    let adding_context = |name| protocol.event(name).filter(|event| event.can.contains(&Can::Context));
    let refusing = if protocol.shows_reason { permission_event(protocol) } else { None };
    adding_context("PostToolUse").or(adding_context("PreToolUse")).or(refusing)
}
