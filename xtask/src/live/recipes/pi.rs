//! Pi, and its fork omp.

use crate::live::agent::{Agent, NO_SUBAGENTS, PROMPT, Package};
use crate::live::tools::{Tool, Tools};
use crate::live::trust;

const TOOLS: Tools = Tools {
    shell: Tool("bash", r#"{"command": "@command"}"#),
    read: Some(Tool("read", r#"{"path": "@path"}"#)),
    write: Some(Tool("write", r#"{"path": "@path", "content": "@content"}"#)),
    edit: Some(Tool("edit", r#"{"path": "@path", "edits": [{"oldText": "@old", "newText": "@new"}]}"#)),
    skill: Some(Tool("read", r#"{"path": "@path"}"#)),
    ..Tools::USUAL
};

const PI_PROVIDER: &str = r#"{"providers": {"mock": {"baseUrl": "http://127.0.0.1:8099/v1",
  "api": "openai-completions", "apiKey": "made-up", "models": [{"id": "m"}]}}}"#;

pub const PI: Agent = Agent {
    id: "pi",
    package: Package::Npm(&["@earendil-works/pi-coding-agent@1.10.0"]),
    program: "pi",
    files: &[(".pi/agent/models.json", PI_PROVIDER)],
    env: &[("PI_OFFLINE", "1")],
    headless: &["pi", "--provider", "mock", "--model", "m", "-p", PROMPT],
    tools: TOOLS,
    skill_prefix: "skill:",
    project_trust: &[trust::pi_folder],
    limits: &[NO_SUBAGENTS],
    ..Agent::USUAL
};

pub const OMP: Agent = Agent {
    id: "omp",
    package: Package::NpmWithoutScripts(&["@oh-my-pi/pi-coding-agent@18.2.3", "@oven/bun-linux-x64@1.5.0"]),
    program: "omp",
    interpreter: Some("node_modules/@oven/bun-linux-x64/bin/bun"),
    files: &[(".omp/agent/models.yml", PI_PROVIDER)],
    headless: &["omp", "--model", "mock/m", "-p", PROMPT],
    tools: Tools { shell: Tool("bash", r#"{"command": "@command"}"#), ..Tools::USUAL },
    ..Agent::USUAL
};
