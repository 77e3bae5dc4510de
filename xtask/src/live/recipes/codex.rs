//! Codex.

use crate::live::agent::{Agent, PROMPT, Package, Project};
use crate::live::tools::{Tool, Tools};
use crate::live::trust;

const TOOLS: Tools = Tools {
    shell: Tool("exec_command", r#"{"cmd": "@command"}"#),
    read: Some(Tool("exec_command", r#"{"cmd": "cat '@path'"}"#)),
    skill: Some(Tool("exec_command", r#"{"cmd": "cat '@path'"}"#)),
    subagent: Some(Tool("spawn_agent", r#"{"agent_type": "@name", "message": "@prompt"}"#)),
    wait: Some(Tool("wait_agent", r#"{"targets": ["{{agent_id}}"], "timeout_ms": 60000}"#)),
    ..Tools::USUAL
};

pub const CODEX: Agent = Agent { with_patch: Some(&WITH_PATCH), ..PLAIN };

const WITH_PATCH: Agent = Agent {
    headless: &["codex", "exec", "--skip-git-repo-check", "-s", "danger-full-access", "-m", "gpt-5.5", PROMPT],
    tools: Tools {
        patch: Some(Tool("apply_patch", r#""@patch""#)),
        search: Some(Tool("tool_search", r#"{"query": "@query"}"#)),
        ..TOOLS
    },
    ..PLAIN
};

const PLAIN: Agent = Agent {
    id: "codex",
    package: Package::Npm(&["@openai/codex@0.177.3"]),
    program: "codex",
    files: &[(
        ".codex/config.toml",
        r#"model = "mock"
model_provider = "mock"
approval_policy = "never"

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:8099/v1"
wire_api = "responses"
"#,
    )],
    headless: &["codex", "exec", "--skip-git-repo-check", "-s", "danger-full-access", PROMPT],
    tools: TOOLS,
    command_prefix: "$",
    argument_in_place: false,
    skill_mark: "note-style/SKILL.md",
    trust: &[trust::codex_hooks],
    project_trust: &[trust::codex_project],
    project: Project::AnySubfolder,
    ..Agent::USUAL
};
