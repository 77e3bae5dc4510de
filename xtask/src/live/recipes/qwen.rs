//! Qwen Code.

use crate::live::agent::{Agent, MOCK_V1, PROMPT, Package, Terminal};
use crate::live::tools::{Tool, Tools};
use crate::live::trust;

const TOOLS: Tools = Tools {
    shell: Tool("run_shell_command", r#"{"command": "@command"}"#),
    read: Some(Tool("read_file", r#"{"file_path": "@path"}"#)),
    write: Some(Tool("write_file", r#"{"file_path": "@path", "content": "@content"}"#)),
    edit: Some(Tool("edit", r#"{"file_path": "@path", "old_string": "@old", "new_string": "@new"}"#)),
    skill: Some(Tool("skill", r#"{"skill": "@name"}"#)),
    subagent: Some(Tool(
        "agent",
        r#"{"subagent_type": "@name", "description": "An errand", "prompt": "@prompt", "run_in_background": false}"#,
    )),
    ..Tools::USUAL
};

pub const QWEN: Agent = Agent {
    id: "qwen-code",
    package: Package::Npm(&["@qwen-code/qwen-code@0.24.4"]),
    program: "qwen",
    env: &[("OPENAI_API_KEY", "made-up"), ("OPENAI_BASE_URL", MOCK_V1), ("OPENAI_MODEL", "mock")],
    headless: &["qwen", "--auth-type", "openai", "-y", "-p", PROMPT],
    terminal: Some(&Terminal {
        argv: &["qwen", "--auth-type", "openai"],
        ready: "Type your message",
        has_status_line: true,
        ..Terminal::PLAIN
    }),
    tools: TOOLS,
    project_trust: &[trust::qwen_servers],
    ..Agent::USUAL
};
