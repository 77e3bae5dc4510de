//! The events of the plugin format: what a matcher is compared with, and what an answer can do.

use tackroom_core::protocol::{
    Can::{self, Ask, Block, Context, Rewrite},
    Event,
};

const TOOL: Option<&str> = Some("tool_name");

const EVENTS: &[(&str, Option<&str>, &[Can])] = &[
    ("SessionStart", Some("source"), &[Context]),
    ("SessionEnd", Some("reason"), &[]),
    ("Setup", Some("trigger"), &[Context]),
    ("UserPromptSubmit", None, &[Block, Context]),
    ("UserPromptExpansion", Some("command_name"), &[Block, Context]),
    ("PreToolUse", TOOL, &[Block, Ask, Context, Rewrite]),
    ("PermissionRequest", TOOL, &[Block, Rewrite]),
    ("PermissionDenied", TOOL, &[]),
    ("PostToolUse", TOOL, &[Block, Context]),
    ("PostToolUseFailure", TOOL, &[Context]),
    ("PostToolBatch", None, &[Block, Context]),
    ("Stop", None, &[Block]),
    ("StopFailure", Some("error"), &[]),
    ("SubagentStart", Some("agent_type"), &[Context]),
    ("SubagentStop", Some("agent_type"), &[Block]),
    ("PreCompact", Some("trigger"), &[Block]),
    ("PostCompact", Some("trigger"), &[]),
    ("Notification", Some("notification_type"), &[]),
    ("MessageDisplay", None, &[]),
    ("TeammateIdle", None, &[Block]),
    ("TaskCreated", None, &[Block]),
    ("TaskCompleted", None, &[Block]),
    ("Elicitation", Some("mcp_server_name"), &[Block]),
    ("ElicitationResult", Some("mcp_server_name"), &[Block]),
    ("ConfigChange", Some("source"), &[Block]),
    ("InstructionsLoaded", Some("load_reason"), &[]),
    ("CwdChanged", None, &[]),
    ("FileChanged", None, &[]),
    ("DirectoryAdded", None, &[]),
    ("WorktreeCreate", None, &[Block]),
    ("WorktreeRemove", None, &[]),
    ("PreModelSwitch", None, &[Block]),
    ("PostModelSwitch", None, &[]),
];

/// The event as a native reader of the plugin has it.
pub(crate) fn native(name: &str) -> Option<Event> {
    EVENTS.iter().find(|row| row.0 == name).map(|&(name, _, can)| Event::same(name, can))
}

/// The field of the payload that matchers are compared with. Without one, matchers are ignored.
pub(crate) fn matched_field(name: &str) -> Option<&'static str> {
    EVENTS.iter().find(|row| row.0 == name)?.1
}

pub(crate) fn is_about_a_tool(name: &str) -> bool {
    matched_field(name) == TOOL
}

/// Whether a block there means "keep going".
pub(crate) fn is_a_stop(name: &str) -> bool {
    matches!(name, "Stop" | "SubagentStop")
}

/// Whether a block there undoes nothing, and only tells the model why.
pub(crate) fn is_after_a_tool(name: &str) -> bool {
    matches!(name, "PostToolUse" | "PostToolUseFailure")
}
