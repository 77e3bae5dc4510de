//! Hermes Agent.

use anyhow::Result;

use crate::live::agent::{Agent, NO_SUBAGENTS, PROMPT, Package, Terminal};
use crate::live::job::Input;
use crate::live::machine::Machine;
use crate::live::tools::{Tool, Tools};

const CONFIG: &str = r#"model:
  provider: custom
  default: mock
  base_url: http://127.0.0.1:8099/v1
  api_key: made-up
  context_length: 200000
security:
  allow_lazy_installs: false
  tirith_enabled: false
"#;

pub const HERMES: Agent = Agent {
    id: "hermes",
    package: Package::PyPi(&["hermes-agent[mcp]==0.19.0"]),
    program: "hermes",
    files: &[(".hermes/config.yaml", CONFIG), (".hermes/SOUL.md", "You are Hermes.\n")],
    headless: &["hermes", "chat", "--yolo", "-Q", "-q", PROMPT],
    terminal: Some(&Terminal {
        argv: &["hermes", "chat", "--yolo"],
        ready: "❯",
        for_commands: true,
        ..Terminal::PLAIN
    }),
    tools: Tools {
        shell: Tool("terminal", r#"{"command": "@command"}"#),
        read: Some(Tool("read_file", r#"{"path": "@path"}"#)),
        write: Some(Tool("write_file", r#"{"path": "@path", "content": "@content"}"#)),
        edit: Some(Tool(
            "patch",
            r#"{"mode": "replace", "path": "@path", "old_string": "@old", "new_string": "@new"}"#,
        )),
        skill: Some(Tool("skill_view", r#"{"name": "@name"}"#)),
        ..Tools::USUAL
    },
    trust: &[consent_to_hooks],
    argument_in_place: false,
    limits: &[NO_SUBAGENTS],
    ..Agent::USUAL
};

/// Has Hermes itself write down a consent for each hook in its config.
fn consent_to_hooks(machine: &Machine) -> Result<()> {
    machine.run("consent", &["hermes", "chat", "--accept-hooks", "-Q", "-q", "hello"], Input::Closed)?;
    Ok(())
}
