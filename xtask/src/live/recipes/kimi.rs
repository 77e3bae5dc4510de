//! Kimi Code.

use crate::live::agent::{Agent, NO_SIGNAL, PROMPT, Package, Terminal};
use crate::live::tools::{Tool, Tools};
use crate::live::trust;

pub const KIMI: Agent = Agent {
    id: "kimi",
    package: Package::Npm(&["@moonshot-ai/kimi-code@2.1.0"]),
    program: "kimi",
    files: &[(
        ".kimi-code/config.toml",
        r#"default_model = "mock"

[providers.mock]
type = "openai"
base_url = "http://127.0.0.1:8099/v1"
api_key = "made-up"

[models.mock]
provider = "mock"
model = "mock"
max_context_size = 200000
"#,
    )],
    headless: &["kimi", "-p", PROMPT],
    terminal: Some(&Terminal {
        argv: &["kimi"],
        ready: "mock",
        for_commands: true,
        has_status_line: true,
        ..Terminal::PLAIN
    }),
    tools: Tools { shell: Tool("Bash", r#"{"command": "@command"}"#), ..Tools::USUAL },
    command_prefix: "/skill:",
    trust: &[trust::kimi_folder],
    limits: &[NO_SIGNAL],
    ..Agent::USUAL
};
