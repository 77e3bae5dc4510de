//! The OpenHands CLI.

use crate::live::agent::{Agent, MOCK_V1, NO_SIGNAL, PROMPT, Package};
use crate::live::sample::Check;
use crate::live::tools::{Tool, Tools};

const VIEW: &str = r#"{"command": "view", "path": "@path", "security_risk": "LOW"}"#;
const CREATE: &str = r#"{"command": "create", "path": "@path", "file_text": "@content", "security_risk": "LOW"}"#;
const REPLACE: &str =
    r#"{"command": "str_replace", "path": "@path", "old_str": "@old", "new_str": "@new", "security_risk": "LOW"}"#;

pub const OPENHANDS: Agent = Agent {
    id: "openhands",
    package: Package::PyPi(&["openhands==1.16.0"]),
    program: "openhands",
    env: &[
        ("LLM_API_KEY", "made-up"),
        ("LLM_BASE_URL", MOCK_V1),
        ("LLM_MODEL", "openai/mock"),
        ("LITELLM_LOCAL_MODEL_COST_MAP", "True"),
    ],
    headless: &["openhands", "--headless", "--override-with-envs", "-t", PROMPT],
    tools: Tools {
        shell: Tool("terminal", r#"{"command": "@command", "security_risk": "LOW"}"#),
        read: Some(Tool("file_editor", VIEW)),
        write: Some(Tool("file_editor", CREATE)),
        edit: Some(Tool("file_editor", REPLACE)),
        skill: Some(Tool("invoke_skill", r#"{"name": "@name", "security_risk": "LOW"}"#)),
        subagent: Some(Tool("task", r#"{"subagent_type": "@name", "prompt": "@prompt", "security_risk": "LOW"}"#)),
        ..Tools::USUAL
    },
    limits: &[NO_SIGNAL, (Check::Command, "it expands no skill that is typed: the model has to load it")],
    ..Agent::USUAL
};
