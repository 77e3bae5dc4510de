//! Deny and ask rules, in the plugin format's syntax: `Bash(git push *)`, `Read(.env)`, `mcp__server__tool`.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Tools that a rule may name, beside those of MCP servers. A rule for a misspelled tool would stop nothing, unseen.
const TOOLS: &[&str] = &[
    "Bash",
    "PowerShell",
    "Read",
    "Grep",
    "Glob",
    "Edit",
    "Write",
    "MultiEdit",
    "NotebookEdit",
    "WebFetch",
    "WebSearch",
    "Agent",
    "Task",
    "Skill",
];

/// What becomes of a call that a rule matches. No rule allows anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effect {
    /// It is refused.
    Deny,
    /// The user decides.
    Ask,
}

impl Effect {
    /// Both, the stronger first.
    pub const ALL: &[Self] = &[Self::Deny, Self::Ask];

    /// The key of its list: `deny` or `ask`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
        }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One deny or ask rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Permission {
    /// What becomes of a matching call.
    pub effect: Effect,
    /// `Tool` or `Tool(pattern)`. A rule about paths names `Read` or `Edit`, whichever tool its author wrote.
    pub rule: String,
}

/// Why a text is no rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadRule {
    /// The cause.
    pub message: String,
    /// The remedy.
    pub fix: String,
}

impl Permission {
    /// Reads one rule.
    pub fn parse(effect: Effect, text: &str) -> Result<Self, BadRule> {
        let text = text.trim();
        let bad = |why: &str, fix: &str| BadRule { message: format!("the rule `{text}` {why}"), fix: fix.to_owned() };

        if text.contains(char::is_control) {
            return Err(bad("has a line break or a control character", "write it on one line"));
        }
        if text.contains('(') != text.ends_with(')') {
            return Err(bad("has a parenthesis that is not paired", "write it as `Tool(pattern)`"));
        }

        let (tool, pattern) = split(text);
        check_tool(tool).map_err(|fix| bad("names no known tool", &fix))?;
        let Some(pattern) = pattern else {
            return Ok(Self { effect, rule: tool.to_owned() });
        };
        check_pattern(tool, pattern).map_err(|(why, fix)| bad(why, fix))?;

        // The format accepts a path after any file tool, but consults only these two.
        let tool = match tool {
            "Write" | "MultiEdit" | "NotebookEdit" => "Edit",
            "Grep" | "Glob" => "Read",
            other => other,
        };
        Ok(Self { effect, rule: format!("{tool}({pattern})") })
    }

    /// The tool that it names.
    pub fn tool(&self) -> &str {
        split(&self.rule).0
    }

    /// What stands in its parentheses; none if it is about every call of the tool.
    pub fn pattern(&self) -> Option<&str> {
        split(&self.rule).1.filter(|pattern| *pattern != "*")
    }

    /// For a rule about a shell command that ends in ` *` or `:*`: what comes before that.
    pub fn command_prefix(&self) -> Option<&str> {
        if self.tool() != "Bash" {
            return None;
        }
        let pattern = self.pattern()?;
        pattern.strip_suffix(" *").or(pattern.strip_suffix(":*"))
    }

    /// For a rule about an MCP server: its name, and the tool unless all of them are meant.
    pub fn server_and_tool(&self) -> Option<(&str, Option<&str>)> {
        let name = self.rule.strip_prefix("mcp__")?;
        match name.split_once("__") {
            Some((server, "*")) => Some((server, None)),
            Some((server, tool)) => Some((server, Some(tool))),
            None => Some((name, None)),
        }
    }
}

fn split(rule: &str) -> (&str, Option<&str>) {
    match rule.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
        Some((tool, pattern)) => (tool, Some(pattern.trim())),
        None => (rule, None),
    }
}

/// The error is the remedy.
fn check_tool(tool: &str) -> Result<(), String> {
    if let Some(name) = tool.strip_prefix("mcp__") {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-*".contains(c));
        if is_plain && !name.is_empty() && !name.ends_with("__") {
            return Ok(());
        }
        return Err("write it as `mcp__server` or `mcp__server__tool`".to_owned());
    }

    match TOOLS.iter().find(|known| known.eq_ignore_ascii_case(tool.trim())) {
        Some(known) if *known == tool => Ok(()),
        Some(known) => Err(format!("start it with exactly `{known}`")),
        None => Err("start it with Bash, Read, Edit, WebFetch or `mcp__server`, as in `Bash(git push *)`".to_owned()),
    }
}

/// The error is the cause and the remedy.
fn check_pattern(tool: &str, pattern: &str) -> Result<(), (&'static str, &'static str)> {
    if pattern.is_empty() {
        return Err(("has empty parentheses", "put a pattern in them, or remove them to mean every call"));
    }
    if tool.starts_with("mcp__") || tool == "WebSearch" {
        return Err(("gives a pattern to a tool that takes none", "remove the parentheses"));
    }

    let names_domain = pattern.strip_prefix("domain:").is_some_and(|host| !host.is_empty() && !host.contains('/'));
    if tool == "WebFetch" && pattern != "*" && !names_domain {
        return Err(("names no domain", "write it as `WebFetch(domain:example.com)`"));
    }
    if matches!(tool, "Bash" | "PowerShell") && pattern == ":*" {
        return Err(("has no command before `:*`", "write it as `Bash(git push *)`"));
    }
    if matches!(tool, "Read" | "Edit" | "Write") && pattern.starts_with('!') {
        return Err(("is an exception, which would allow something", "remove it, and narrow the rule before it"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deny(text: &str) -> Result<Permission, BadRule> {
        Permission::parse(Effect::Deny, text)
    }

    #[test]
    fn sound_rules_keep_their_text() {
        let rules = ["Bash", "Bash(echo (a) *)", "Read(~/.ssh/**)", "WebFetch(domain:*.example.com)", "mcp__db__*"];
        for rule in rules {
            assert_eq!(deny(rule).unwrap().rule, rule);
        }
    }

    #[test]
    fn a_path_is_read_or_edited_whichever_tool_was_named() {
        assert_eq!(deny(" Write( src/** ) ").unwrap().rule, "Edit(src/**)");
        assert_eq!(deny("Glob(.env)").unwrap().rule, "Read(.env)");
        assert_eq!(deny("Write").unwrap().rule, "Write");
    }

    #[test]
    fn a_rule_that_would_stop_nothing_is_refused() {
        let rules = [
            "",
            "git push",
            "bash(ls)",
            "Bash (ls)",
            "Bash(ls",
            "Bash)",
            "Bash()",
            "Bash(a\nb)",
            "Read(!.env.example)",
            "WebFetch(https://example.com)",
            "mcp__",
            "mcp__db(drop)",
        ];
        for rule in rules {
            assert!(deny(rule).is_err(), "{rule:?}");
        }
    }

    #[test]
    fn the_parts_of_a_rule_are_found() {
        assert_eq!(deny("Bash(git push:*)").unwrap().command_prefix(), Some("git push"));
        assert_eq!(deny("Bash(git push)").unwrap().command_prefix(), None);
        assert_eq!(deny("Bash(*)").unwrap().pattern(), None);
        assert_eq!(deny("mcp__db__drop").unwrap().server_and_tool(), Some(("db", Some("drop"))));
        assert_eq!(deny("mcp__db__*").unwrap().server_and_tool(), Some(("db", None)));
    }
}
