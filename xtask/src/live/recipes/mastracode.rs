//! Mastra Code.

use crate::live::agent::{Agent, NO_SIGNAL, NO_SUBAGENTS, PROMPT, Package, Terminal};
use crate::live::sample::Check;
use crate::live::tools::{Tool, Tools};

pub const MASTRACODE: Agent = Agent {
    id: "mastracode",
    package: Package::NpmWithoutScripts(&["mastracode@0.32.1"]),
    program: "mastracode",
    files: &[(
        ".local/share/mastracode/settings.json",
        r#"{"models": {"modeDefaults": {"build": "mock/m"}},
  "onboarding": {"skippedAt": "2026-01-01T00:00:00Z", "version": 1, "quietModePreferenceSelected": true},
  "customProviders": [{"name": "mock", "url": "http://127.0.0.1:8099/v1", "apiKey": "made-up", "models": ["m"]}]}"#,
    )],
    headless: &["mastracode", "--prompt", PROMPT],
    terminal: Some(&Terminal { argv: &["mastracode"], ready: "mock", for_commands: true, ..Terminal::PLAIN }),
    tools: Tools { shell: Tool("execute_command", r#"{"command": "@command"}"#), ..Tools::USUAL },
    limits: &[
        (Check::Reason, "the model gets an empty result for a blocked call"),
        (Check::Context, "no hook can add context"),
        NO_SUBAGENTS,
        NO_SIGNAL,
    ],
    ..Agent::USUAL
};
