//! Claude Code.

use crate::live::agent::{Agent, MOCK, PROMPT, Package, Terminal};
use crate::live::tools::{Tool, Tools};
use crate::live::trust;

const TOOLS: Tools = Tools {
    shell: Tool("Bash", r#"{"command": "@command"}"#),
    read: Some(Tool("Read", r#"{"file_path": "@path"}"#)),
    write: Some(Tool("Write", r#"{"file_path": "@path", "content": "@content"}"#)),
    edit: Some(Tool("Edit", r#"{"file_path": "@path", "old_string": "@old", "new_string": "@new"}"#)),
    skill: Some(Tool("Skill", r#"{"skill": "@name"}"#)),
    subagent: Some(Tool(
        "Agent",
        r#"{"subagent_type": "@name", "description": "An errand", "prompt": "@prompt", "run_in_background": false}"#,
    )),
    ..Tools::USUAL
};

pub const CLAUDE: Agent = Agent {
    id: "claude",
    package: Package::Npm(&["@anthropic-ai/claude-code@2.1.358"]),
    program: "claude",
    files: &[(
        ".claude.json",
        r#"{"hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": {"approved": ["made-up"]}}"#,
    )],
    env: &[
        ("ANTHROPIC_BASE_URL", MOCK),
        ("ANTHROPIC_API_KEY", "made-up"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ],
    headless: &[
        "claude",
        "-p",
        PROMPT,
        "--allowedTools",
        "Bash,Read,Write,Edit,Skill,Agent,mcp__plugin_proving-ground_desk",
    ],
    terminal: Some(&Terminal { argv: &["claude"], ready: "❯", has_status_line: true, ..Terminal::PLAIN }),
    tools: TOOLS,
    command_prefix: "/field-notes:",
    trust: &[trust::claude_folder],
    project_trust: &[trust::claude_servers],
    ..Agent::USUAL
};

pub const CLAUDE_FLOOR: Agent = Agent {
    id: "claude-floor",
    package: Package::Npm(&["@anthropic-ai/claude-code@2.1.196"]),
    rule_limits: &[("full-path", "2.1.196 does not match its own deny rule to a program's full path")],
    ..CLAUDE
};
