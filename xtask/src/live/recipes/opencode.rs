//! OpenCode, and its fork Kilo.

use crate::live::agent::{Agent, COMMAND_BY_FLAG, Package, Project, Server};
use crate::live::tools::{Tool, Tools};

const TOOLS: Tools = Tools {
    read: Some(Tool("read", r#"{"filePath": "@path"}"#)),
    write: Some(Tool("write", r#"{"filePath": "@path", "content": "@content"}"#)),
    edit: Some(Tool("edit", r#"{"filePath": "@path", "oldString": "@old", "newString": "@new"}"#)),
    skill: Some(Tool("skill", r#"{"name": "@name"}"#)),
    subagent: Some(Tool("task", r#"{"subagent_type": "@name", "description": "An errand", "prompt": "@prompt"}"#)),
    ..Tools::USUAL
};

const OPENCODE_PROVIDER: &str = r#"{"model": "mock/m", "permission": {"external_directory": "allow"},
  "provider": {"mock": {"npm": "@ai-sdk/openai-compatible",
  "options": {"baseURL": "http://127.0.0.1:8099/v1", "apiKey": "made-up"}, "models": {"m": {}, "gpt-5.5": {}}}}}"#;

pub const OPENCODE: Agent = Agent { with_patch: Some(&WITH_PATCH), ..PLAIN };

const WITH_PATCH: Agent = Agent {
    headless: &["opencode", "run", "-m", "mock/gpt-5.5", COMMAND_BY_FLAG],
    server: None,
    tools: Tools { write: None, edit: None, patch: Some(Tool("apply_patch", r#"{"patchText": "@patch"}"#)), ..TOOLS },
    ..PLAIN
};

const PLAIN: Agent = Agent {
    id: "opencode",
    package: Package::Npm(&["opencode-ai@1.19.5"]),
    program: "opencode",
    files: &[(".config/opencode/opencode.json", OPENCODE_PROVIDER)],
    env: &[("npm_config_offline", "true"), ("OPENCODE_DISABLE_MODELS_FETCH", "1")],
    headless: &["opencode", "run", COMMAND_BY_FLAG],
    server: Some(&Server {
        argv: &["opencode", "serve", "--port", "4096"],
        ready: "listening",
        client: &["opencode", "run", "--attach", "http://127.0.0.1:4096", COMMAND_BY_FLAG],
    }),
    tools: TOOLS,
    project: Project::AnySubfolder,
    ..Agent::USUAL
};

pub const KILO: Agent = Agent {
    id: "kilo",
    package: Package::NpmWithoutScripts(&["@kilocode/cli@7.7.7"]),
    program: "kilo",
    files: &[(".config/kilo/kilo.json", OPENCODE_PROVIDER)],
    env: &[("npm_config_offline", "true"), ("KILO_DISABLE_MODELS_FETCH", "1")],
    headless: &["kilo", "run", "--auto", COMMAND_BY_FLAG],
    server: Some(&Server {
        argv: &["kilo", "serve", "--port", "4096"],
        ready: "listening",
        client: &["kilo", "run", "--auto", "--attach", "http://127.0.0.1:4096", COMMAND_BY_FLAG],
    }),
    ..PLAIN
};
