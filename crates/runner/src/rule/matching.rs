//! A rule against a tool call.

use serde_json::Value;

use super::{
    answer::Match,
    command,
    path::{self, Folders},
    wildcard,
};

/// As a permission, a rule about the first tool is also about the others.
const FAMILIES: &[(&str, &[&str])] =
    &[("Edit", &["Write", "MultiEdit", "NotebookEdit"]), ("Read", &["Grep", "Glob", "LS", "NotebookRead"])];

/// A tool call in the plugin format's words.
#[derive(Clone, Copy, Debug)]
pub struct ToolCall<'a> {
    /// Every name of the tool.
    pub names: &'a [String],
    /// Its input.
    pub input: &'a Value,
    /// Where it is made.
    pub folders: Folders<'a>,
}

/// `Tool` or `Tool(pattern)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule<'a> {
    /// A tool's name, which may hold `*`, or `mcp__server` for all tools of a server.
    pub tool: &'a str,
    /// None stands for every call of the tool.
    pub pattern: Option<&'a str>,
}

impl<'a> Rule<'a> {
    /// Reads a rule. Text of any other shape is the name of a tool.
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        match text.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
            Some((tool, "" | "*")) => Self { tool, pattern: None },
            Some((tool, pattern)) => Self { tool, pattern: Some(pattern) },
            None => Self { tool: text, pattern: None },
        }
    }

    /// As the `if` of a handler: only the tool that it names.
    pub fn selects(&self, call: &ToolCall<'_>) -> Match {
        if call.names.iter().any(|name| self.names(name)) { self.input_matches(call) } else { Match::No }
    }

    /// As a deny or ask rule: `Edit` is about every tool that writes a file, and `Read` about every one that reads.
    pub fn restricts(&self, call: &ToolCall<'_>) -> Match {
        for (tool, relatives) in FAMILIES {
            if self.tool == *tool && call.names.iter().any(|name| relatives.contains(&name.as_str())) {
                return self.input_matches(call);
            }
        }
        self.selects(call)
    }

    fn names(&self, name: &str) -> bool {
        let is_of_server = self.tool.starts_with("mcp__") && name.starts_with(&format!("{}__", self.tool));
        is_of_server || wildcard::matches(self.tool, name)
    }

    fn input_matches(&self, call: &ToolCall<'_>) -> Match {
        let Some(pattern) = self.pattern else { return Match::Yes };
        let keys: &[&str] = match self.tool {
            "Bash" | "PowerShell" => &["command"],
            "WebFetch" => &["url"],
            "Agent" | "Task" | "Skill" => &["subagent_type", "skill"],
            _ => &["file_path", "notebook_path", "path"],
        };
        let Some(text) = keys.iter().find_map(|key| call.input[*key].as_str()) else { return Match::Maybe };

        match self.tool {
            "Bash" | "PowerShell" => command::matches(pattern, text),
            "WebFetch" => wildcard::matches(pattern.trim_start_matches("domain:"), &host_of(text)).into(),
            "Agent" | "Task" | "Skill" => wildcard::matches(pattern, text).into(),
            _ => path::matches(pattern, text, &call.folders).into(),
        }
    }
}

fn host_of(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest);
    let host_and_port = authority.rsplit('@').next().unwrap_or(authority);
    host_and_port.split(':').next().unwrap_or(host_and_port).to_ascii_lowercase()
}
