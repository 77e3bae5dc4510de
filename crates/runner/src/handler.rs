use std::time::Duration;

use serde_json::{Map, Value};
use tackroom_core::plugin::Hook;

use crate::events;

const USUAL_TIMEOUT: Duration = Duration::from_secs(600);
const LONGEST_TIMEOUT_SECONDS: f64 = 86_400.0;

/// A handler of the type `command` or `http`.
pub(crate) struct Handler<'a> {
    pub event: &'a str,
    pub script: Script<'a>,
    pub rule: Option<&'a str>,
    pub timeout: Duration,
    /// For `asyncRewake`: the text, perhaps empty, that goes before what the script has found.
    pub wakes_with: Option<&'a str>,
}

/// What makes two handlers the same one.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Script<'a> {
    /// The shell line, the program, or an `http` handler's address.
    pub command: &'a str,
    /// With these, `command` is a program and no shell is used.
    pub args: Option<Vec<String>>,
    pub shell: Option<&'a str>,
    /// The keys of an `http` handler.
    pub request: Option<&'a Map<String, Value>>,
    pub in_background: bool,
}

impl<'a> Handler<'a> {
    /// The keys that the runner acts on.
    #[rustfmt::skip]
    pub const KEYS: &'static [&'static str] = &[
        "type", "command", "args", "shell", "url", "headers", "allowedEnvVars", "if", "timeout", "async", "asyncRewake",
        "rewakeMessage", "rewakeSummary",
    ];

    pub fn new(hook: &'a Hook) -> Result<Self, String> {
        let get = |key: &str| hook.handler.get(key).unwrap_or(&Value::Null);
        let text = |key: &str| get(key).as_str().filter(|text| !text.trim().is_empty());
        let word = |arg: &Value| arg.as_str().map_or_else(|| arg.to_string(), str::to_owned);

        let mut script = Script::default();
        match text("type").unwrap_or("command") {
            "command" => {
                script.command = text("command").ok_or("the handler has no command")?;
                script.args = get("args").as_array().map(|args| args.iter().map(word).collect());
                script.shell = text("shell");
            }
            "http" => {
                script.command = text("url").ok_or("the handler has no url")?;
                script.request = Some(&hook.handler);
            }
            kind => {
                return Err(format!("only command and http hooks can run there, and this one has the type `{kind}`"));
            }
        }

        let mut wakes_with = None;
        script.in_background = get("async") == true;
        if get("asyncRewake") == true {
            wakes_with = Some(text("rewakeMessage").unwrap_or_default());
            // An agent that has stopped cannot be woken, so it waits.
            script.in_background = !events::is_a_stop(&hook.event);
        }

        let timeout = match get("timeout").as_f64() {
            Some(seconds) if seconds > 0.0 => Duration::from_secs_f64(seconds.min(LONGEST_TIMEOUT_SECONDS)),
            _ => USUAL_TIMEOUT,
        };
        Ok(Self { event: &hook.event, script, rule: text("if"), timeout, wakes_with })
    }
}

impl Script<'_> {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.command).chain(self.args.iter().flatten().map(String::as_str))
    }
}
