//! Cline.

use crate::live::agent::{Agent, MOCK_V1, PROMPT, Package};
use crate::live::tools::{Tool, Tools};

pub const CLINE: Agent = Agent {
    id: "cline",
    package: Package::Npm(&["cline@3.0.76"]),
    program: "cline",
    setup: &["cline", "auth", "-p", "openai-compatible", "-k", "made-up", "-m", "mock", "-b", MOCK_V1],
    headless: &["cline", "--act", PROMPT],
    tools: Tools { shell: Tool("run_commands", r#"{"commands": ["@command"]}"#), ..Tools::USUAL },
    argument_in_place: false,
    skill_mark: "note-style",
    ..Agent::USUAL
};
