//! Gemini CLI.

use crate::live::agent::{Agent, MOCK, PROMPT, Package, Terminal};
use crate::live::tools::{Tool, Tools};
use crate::live::trust;

const TOOLS: Tools = Tools {
    shell: Tool("run_shell_command", r#"{"command": "@command"}"#),
    read: Some(Tool("read_file", r#"{"file_path": "@path"}"#)),
    write: Some(Tool("write_file", r#"{"file_path": "@path", "content": "@content"}"#)),
    edit: Some(Tool(
        "replace",
        r#"{"file_path": "@path", "old_string": "@old", "new_string": "@new", "instruction": "Edit"}"#,
    )),
    skill: Some(Tool("activate_skill", r#"{"name": "@name"}"#)),
    subagent: Some(Tool("invoke_agent", r#"{"agent_name": "@name", "prompt": "@prompt"}"#)),
    finish: Some(Tool("complete_task", r#"{"result": "Done"}"#)),
    ..Tools::USUAL
};

pub const GEMINI: Agent = Agent {
    id: "gemini",
    package: Package::Npm(&["@google/gemini-cli@0.72.0"]),
    program: "gemini",
    // After 30 calls it would ask the model whether it is stuck, and retry for minutes to get an answer.
    files: &[(
        ".gemini/settings.json",
        r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"disableLoopDetection": true}}"#,
    )],
    env: &[("GEMINI_API_KEY", "made-up"), ("GOOGLE_GEMINI_BASE_URL", MOCK)],
    headless: &["gemini", "-m", "gemini-2.5-flash", "-y", "-p", PROMPT],
    terminal: Some(&Terminal {
        argv: &["gemini", "-m", "gemini-2.5-flash"],
        unattended: &["-y"],
        ready: "Type your message",
        for_commands: true,
        ..Terminal::PLAIN
    }),
    tools: TOOLS,
    trust: &[trust::gemini_folder],
    project_trust: &[trust::gemini_subagent],
    ..Agent::USUAL
};
