//! Droid.

use crate::live::agent::{Agent, NO_SIGNAL, PROMPT, Package, Project};
use crate::live::sample::Check;
use crate::live::tools::{Tool, Tools};
use crate::live::trust;

pub const DROID: Agent = Agent {
    id: "droid",
    package: Package::Npm(&["droid@0.215.0"]),
    program: "droid",
    files: &[(
        ".factory/settings.json",
        r#"{"customModels": [{"model": "mock", "id": "custom:mock", "displayName": "mock",
  "baseUrl": "http://127.0.0.1:8099/v1", "apiKey": "made-up", "provider": "generic-chat-completion-api"}]}"#,
    )],
    headless: &["droid", "exec", "--auto", "high", "-m", "custom:mock", PROMPT],
    tools: Tools {
        shell: Tool(
            "Execute",
            r#"{"command": "@command", "riskLevel": "low", "riskLevelReason": "A probe", "summary": "Probe"}"#,
        ),
        ..Tools::USUAL
    },
    project_trust: &[trust::droid_folder],
    project: Project::AnySubfolder,
    limits: &[NO_SIGNAL, (Check::StatusLine, "the terminal interface needs an account")],
    ..Agent::USUAL
};
