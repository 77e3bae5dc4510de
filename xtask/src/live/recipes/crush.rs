//! Crush.

use crate::live::agent::{Agent, NO_SUBAGENTS, PROMPT, Package, Terminal};
use crate::live::sample::Check;

const NO_HOOKS_YET: &str = "0.46.1 has no hooks";

pub const CRUSH: Agent = Agent {
    id: "crush",
    package: Package::Conda("crush=0.46.1"),
    program: "crush",
    files: &[(
        ".config/crush/crush.json",
        r#"{"providers": {"mock": {"type": "openai-compat", "base_url": "http://127.0.0.1:8099/v1",
    "api_key": "made-up", "models": [{"id": "m", "name": "m", "context_window": 100000, "default_max_tokens": 1000}]}},
  "models": {"large": {"provider": "mock", "model": "m"}, "small": {"provider": "mock", "model": "m"}}}"#,
    )],
    env: &[("CRUSH_DISABLE_PROVIDER_AUTO_UPDATE", "1"), ("CRUSH_DISABLE_METRICS", "1")],
    headless: &["crush", "run", "-q", PROMPT],
    terminal: Some(&Terminal {
        argv: &["crush"],
        ready: "ctrl+p commands",
        for_commands: true,
        menu: &["C-p", "Tab", "note", "Enter"],
        ..Terminal::PLAIN
    }),
    limits: &[
        (Check::Guard, NO_HOOKS_YET),
        (Check::Reason, NO_HOOKS_YET),
        (Check::Context, NO_HOOKS_YET),
        (Check::Rule, "0.46.1 is below the floor that tackroom states for instructions"),
        NO_SUBAGENTS,
        (Check::Detect, "0.46.1 sets no variable for a shell command"),
    ],
    project_limits: &[(Check::Skill, "0.46.1 reads no skills from a project")],
    ..Agent::USUAL
};
