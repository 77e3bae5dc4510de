use std::time::Duration;

use serde_json::Value;
use tackroom_core::plugin::Hook;

const USUAL_TIMEOUT: Duration = Duration::from_secs(600);
const LONGEST_TIMEOUT_SECONDS: f64 = 86_400.0;

/// A handler of the type `command`.
pub(crate) struct Handler<'a> {
    pub script: Script<'a>,
    pub rule: Option<&'a str>,
    pub timeout: Duration,
}

/// What makes two handlers the same one.
#[derive(Clone, PartialEq)]
pub(crate) struct Script<'a> {
    pub command: &'a str,
    /// With these, `command` is a program and no shell is used.
    pub args: Option<Vec<String>>,
    pub shell: Option<&'a str>,
    pub in_background: bool,
}

impl<'a> Handler<'a> {
    /// The keys that the runner acts on.
    pub const KEYS: &'static [&'static str] = &["type", "command", "args", "shell", "if", "timeout", "async"];

    pub fn new(hook: &'a Hook) -> Result<Self, String> {
        let get = |key: &str| hook.handler.get(key).unwrap_or(&Value::Null);
        let text = |key: &str| get(key).as_str().filter(|text| !text.trim().is_empty());
        if let Some(kind) = text("type").filter(|kind| *kind != "command") {
            return Err(format!("only command hooks can run there, and this one has the type `{kind}`"));
        }
        let word = |arg: &Value| arg.as_str().map_or_else(|| arg.to_string(), str::to_owned);
        let script = Script {
            command: text("command").ok_or("the handler has no command")?,
            args: get("args").as_array().map(|args| args.iter().map(word).collect()),
            shell: text("shell"),
            in_background: get("async") == true || get("asyncRewake") == true,
        };
        let seconds = get("timeout").as_f64().filter(|seconds| *seconds > 0.0);
        let timeout = seconds.map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST_TIMEOUT_SECONDS)));
        Ok(Self { script, rule: text("if"), timeout: timeout.unwrap_or(USUAL_TIMEOUT) })
    }
}

impl Script<'_> {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.command).chain(self.args.iter().flatten().map(String::as_str))
    }
}
