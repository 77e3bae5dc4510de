//! OpenClaw.

use crate::live::agent::{Agent, NO_SUBAGENTS, PROMPT, Package, Project};
use crate::live::tools::{Tool, Tools};

pub const OPENCLAW: Agent = Agent {
    id: "openclaw",
    package: Package::Npm(&["openclaw@2026.9.6"]),
    program: "openclaw",
    files: &[(
        ".openclaw/openclaw.json",
        r#"{
  models: {providers: {mock: {
    baseUrl: "http://127.0.0.1:8099/v1", api: "openai-completions", apiKey: "made-up", models: [{id: "m", name: "m"}],
  }}},
  agents: {defaults: {model: {primary: "mock/m"}}},
}
"#,
    )],
    // Else it puts /usr/bin first on PATH, before the suite's `python3`.
    env: &[("OPENCLAW_PATH_BOOTSTRAPPED", "1")],
    headless: &["openclaw", "agent", "--local", "--agent", "main", "-m", PROMPT],
    tools: Tools { shell: Tool("exec", r#"{"command": "@command"}"#), ..Tools::USUAL },
    project: Project::Nowhere,
    limits: &[NO_SUBAGENTS],
    ..Agent::USUAL
};
