use serde_json::{Value, json};

use super::Config;
use crate::Location;

/// The call to the runner for one event of one plugin. It is the same in every version of the plugin, and has no
/// matcher: the runner applies those.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HookCall {
    /// The plugin's name.
    pub plugin: String,
    /// The event, in the harness's words.
    pub event: &'static str,
    /// The command line, for the shell that the harness uses on this platform.
    pub command: String,
    /// The same for a POSIX shell.
    pub posix: String,
    /// The same for PowerShell.
    pub powershell: String,
    /// How long the harness should wait, in its own unit.
    pub timeout: u64,
}

impl HookCall {
    /// `{"type": "command", "command", "timeout"}`.
    pub fn handler(&self) -> Value {
        json!({ "type": "command", "command": self.command, "timeout": self.timeout })
    }

    /// `{"hooks": [handler]}`.
    pub fn group(&self) -> Value {
        json!({ "hooks": [self.handler()] })
    }

    /// `{"<event>": [entry]}` over all of `calls`.
    pub fn by_event(calls: &[Self], entry: fn(&Self) -> Value) -> Value {
        Value::Object(calls.iter().map(|call| (call.event.to_owned(), json!([entry(call)]))).collect())
    }
}

/// How calls to the runner are registered with a harness.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Hooks {
    /// One element for each event, at the end of the list at `<key>.<event>`. The first file that already has that
    /// list takes it, else the first file.
    ByEvent(Vec<(Config, &'static [&'static str])>, fn(&HookCall) -> Value),
    /// One element for each event, all at the end of the list at this key.
    InList(Config, &'static [&'static str], fn(&HookCall) -> Value),
    /// A JSON file of our own.
    File(Location, fn(&[HookCall]) -> Value),
    /// One script for each event in this folder, named after the event with the first of these suffixes that is free.
    Scripts(Location, &'static [&'static str]),
    /// A JavaScript module of our own that the harness loads in its process. The text is the harness's half.
    Bridge(Location, &'static str),
}

impl Hooks {
    /// Groups of handlers at `<key>.<event>`, as the plugin format has them.
    pub fn groups(config: Config, key: &'static [&'static str]) -> Self {
        Self::ByEvent(vec![(config, key)], HookCall::group)
    }
}
