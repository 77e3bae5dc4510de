//! A subagent's limit on tools, in a harness's own keys. Where the two differ it narrows, or says that it widens.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use tackroom_core::{
    body::{Names, ToolLimit},
    dialect::{Subagents, ToolList},
    feature::{
        Note, Weight,
        prompts::{SUBAGENT_DENIED_TOOLS, SUBAGENT_TOOLS},
    },
    plugin::{Plugin, Prompt},
};

/// The plugin format's tools that change nothing.
const READING_TOOLS: &[&str] = &["Read", "Grep", "Glob", "WebFetch", "WebSearch", "TodoWrite", "Skill"];

/// Tools that Claude Code no longer has. Plugins still list them.
const RETIRED_TOOLS: &[&str] = &["LS", "NotebookRead", "KillShell", "BashOutput"];

/// The limit in a subagent's front matter, if it has one.
pub fn limit_of(plugin: &Plugin, prompt: &Prompt) -> Option<ToolLimit> {
    let mut denied = list_at(plugin, prompt, "disallowedTools").unwrap_or_default();
    // No harness denies a part of a tool, so `Bash(rm *)` takes all of it.
    for tool in &mut denied {
        tool.truncate(tool.find('(').unwrap_or(tool.len()));
    }

    let mut allowed = list_at(plugin, prompt, "tools");
    if let Some(allowed) = &mut allowed {
        allowed.retain(|tool| !denied.contains(tool));
    }

    if allowed.is_none() && denied.is_empty() { None } else { Some(ToolLimit { allowed, denied }) }
}

/// A list of tools, with those of the plugin's servers under the names that those have outside Claude Code.
fn list_at(plugin: &Plugin, prompt: &Prompt, key: &str) -> Option<Vec<String>> {
    let mut tools = Vec::new();
    for tool in prompt.front.get(key)?.as_array()?.iter().filter_map(Value::as_str) {
        if tool == "*" {
            return None;
        }
        let own = plugin.servers.iter().find_map(|server| {
            let name = tool.strip_prefix(&Names::tool_prefix(&plugin.name, &server.name))?;
            Some(format!("mcp__{}__{name}", server.name))
        });
        tools.push(own.unwrap_or_else(|| tool.to_owned()));
    }
    Some(tools)
}

pub fn is_read_only(limit: &ToolLimit) -> bool {
    limit.allowed.as_ref().is_some_and(|allowed| allowed.iter().all(|tool| changes_nothing(tool)))
}

fn changes_nothing(tool: &str) -> bool {
    READING_TOOLS.contains(&tool) || RETIRED_TOOLS.contains(&tool)
}

/// The key that states the limit in this dialect, and its value.
pub fn spell(limit: &ToolLimit, dialect: &Subagents, notes: &mut Vec<Note>) -> Option<(&'static str, Value)> {
    let denied = their_names(&limit.denied, dialect);
    let key = match dialect.tool_list {
        ToolList::List(key) | ToolList::Commas(key) | ToolList::Switches(key) => key,
        _ => return None,
    };
    let has_switches = matches!(dialect.tool_list, ToolList::Switches(_));

    let granted = match (&limit.allowed, dialect.denied_key) {
        (Some(allowed), _) => granted(allowed, dialect, notes),
        (None, Some(denied_key)) => {
            notes.extend(undeniable(limit, dialect));
            return Some((denied_key, json!(denied)));
        }
        (None, None) if has_switches => {
            notes.extend(undeniable(limit, dialect));
            return Some((key, switches(None, &denied)));
        }
        (None, None) => all_but(&denied, limit, dialect, notes),
    };

    match dialect.tool_list {
        ToolList::Switches(_) => Some((key, switches(Some(&granted), &denied))),
        ToolList::Commas(_) if granted.is_empty() => {
            notes
                .push(Note::loss(&SUBAGENT_TOOLS, "it has more access: an empty list of tools stands for all of them"));
            None
        }
        ToolList::Commas(_) => Some((key, json!(Vec::from_iter(granted).join(", ")))),
        _ => Some((key, json!(granted))),
    }
}

/// The harness's names for the tools. A rule such as `Bash(git *)` has none, since the whole tool would be wider.
fn their_names(tools: &[String], dialect: &Subagents) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for tool in tools {
        names.extend(dialect.tools.iter().filter(|row| row.ours == tool).map(|row| row.theirs.to_owned()));
        if let Some(rest) = tool.strip_prefix("mcp__")
            && let Some(pattern) = dialect.mcp_tool
        {
            let (server, tool) = rest.split_once("__").unwrap_or((rest, "*"));
            names.insert(pattern.replace("{server}", server).replace("{tool}", tool));
        }
    }
    names
}

fn has_no_name(tool: &String, dialect: &Subagents) -> bool {
    their_names(std::slice::from_ref(tool), dialect).is_empty()
}

/// The harness's names for the allowed tools, with notes where they give less or more.
fn granted(allowed: &[String], dialect: &Subagents, notes: &mut Vec<Note>) -> BTreeSet<String> {
    let granted = their_names(allowed, dialect);

    let mut missing = allowed.to_vec();
    missing.retain(|tool| has_no_name(tool, dialect) && !RETIRED_TOOLS.contains(&tool.as_str()));
    if !missing.is_empty() {
        notes.push(Note::new(Weight::Loss, format!("it goes without these tools: {}", missing.join(", "))));
    }

    for tool in ["Bash", "Edit", "Write"] {
        let is_granted = dialect.tools.iter().any(|row| row.ours == tool && granted.contains(row.theirs));
        if is_granted && !allowed.iter().any(|allowed| allowed == tool) {
            notes
                .push(Note::loss(&SUBAGENT_TOOLS, format!("it has more access: another of its tools includes {tool}")));
        }
    }
    granted
}

/// Every tool that is not denied, for a harness that can only list what is allowed.
fn all_but(
    denied: &BTreeSet<String>,
    limit: &ToolLimit,
    dialect: &Subagents,
    notes: &mut Vec<Note>,
) -> BTreeSet<String> {
    let mut granted: BTreeSet<_> = dialect.tools.iter().map(|row| row.theirs.to_owned()).collect();
    granted.retain(|tool| !denied.contains(tool));

    let denies_mcp = limit.denied.iter().any(|tool| tool.starts_with("mcp__"));
    match dialect.all_mcp_tools {
        Some(all) if !denies_mcp => drop(granted.insert(all.to_owned())),
        _ => notes.push(Note::new(Weight::Loss, "it goes without MCP tools, since only allowed tools can be listed")),
    }
    granted
}

/// The note on denied MCP tools that the harness has no name for.
fn undeniable(limit: &ToolLimit, dialect: &Subagents) -> Option<Note> {
    let mut lost = limit.denied.clone();
    lost.retain(|tool| tool.starts_with("mcp__") && has_no_name(tool, dialect));
    if lost.is_empty() {
        return None;
    }
    let text = format!("it has more access: these tools cannot be denied: {}", lost.join(", "));
    Some(Note::loss(&SUBAGENT_DENIED_TOOLS, text))
}

fn switches(granted: Option<&BTreeSet<String>>, denied: &BTreeSet<String>) -> Value {
    let mut switches = Map::new();
    if let Some(granted) = granted {
        switches.insert("*".to_owned(), json!(false));
        switches.extend(granted.iter().map(|tool| (tool.clone(), json!(true))));
    }
    switches.extend(denied.iter().map(|tool| (tool.clone(), json!(false))));
    Value::Object(switches)
}
