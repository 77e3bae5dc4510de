//! Copilot CLI.

use crate::live::agent::{Agent, MOCK_V1, PROMPT, Package, Project, Terminal};
use crate::live::sample::Check;
use crate::live::tools::{Tool, Tools};
use crate::live::trust;

const TOOLS: Tools = Tools {
    read: Some(Tool("view", r#"{"path": "@path"}"#)),
    write: Some(Tool("create", r#"{"path": "@path", "file_text": "@content"}"#)),
    edit: Some(Tool("edit", r#"{"path": "@path", "old_str": "@old", "new_str": "@new"}"#)),
    skill: Some(Tool("skill", r#"{"skill": "@name"}"#)),
    subagent: Some(Tool(
        "task",
        r#"{"agent_type": "@name", "name": "errand", "description": "An errand", "prompt": "@prompt"}"#,
    )),
    ..Tools::USUAL
};

pub const COPILOT: Agent = Agent { with_patch: Some(&WITH_PATCH), ..PLAIN };

const WITH_PATCH: Agent = Agent {
    env: &[
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_PROVIDER_BASE_URL", MOCK_V1),
        ("COPILOT_PROVIDER_WIRE_API", "responses"),
        ("COPILOT_MODEL", "gpt-5.5"),
    ],
    tools: Tools { write: None, edit: None, patch: Some(Tool("apply_patch", r#""@patch""#)), ..TOOLS },
    ..PLAIN
};

const PLAIN: Agent = Agent {
    id: "copilot-cli",
    package: Package::Npm(&["@github/copilot@1.0.102"]),
    program: "copilot",
    env: &[("COPILOT_OFFLINE", "true"), ("COPILOT_PROVIDER_BASE_URL", MOCK_V1), ("COPILOT_MODEL", "mock")],
    headless: &["copilot", "-p", PROMPT, "--allow-all-tools", "--allow-all-paths"],
    terminal: Some(&Terminal {
        argv: &["copilot"],
        unattended: &["--allow-all-tools", "--allow-all-paths"],
        ready: "commands",
        for_commands: true,
        has_status_line: true,
        ..Terminal::PLAIN
    }),
    trust: &[trust::copilot_folder],
    tools: TOOLS,
    project: Project::AnySubfolder,
    ..Agent::USUAL
};

pub const COPILOT_FLOOR: Agent = Agent {
    id: "copilot-cli-floor",
    package: Package::Npm(&["@github/copilot@1.0.71"]),
    limits: &[(Check::Command, "1.0.71 expands no command: it asks the model to load the skill")],
    rule_limits: &[("once", "1.0.71 sends no path rule: it lists the rule's file and paths for the model to read")],
    ..PLAIN
};
