//! The Local agent of Copilot Chat in VS Code, as code-server ships it, shown in Chromium.

use crate::live::agent::{Agent, Build, NO_SIGNAL, PROMPT, Package};
use crate::live::tools::{Tool, Tools};

const SETTINGS: &str = r#"{
  "chat.allowAnonymousAccess": true,
  "chat.disableAIFeatures": false,
  "chat.permissions.default": "autoApprove",
  "chat.tools.global.autoApprove": true,
  "security.workspace.trust.enabled": false,
  "workbench.startupEditor": "none"
}"#;

const MODELS: &str = r#"[{
  "name": "Mock",
  "vendor": "customendpoint",
  "apiType": "chat-completions",
  "models": [{
    "id": "mock",
    "name": "Mock",
    "url": "http://127.0.0.1:8099/v1/chat/completions",
    "toolCalling": true,
    "vision": false,
    "maxInputTokens": 200000,
    "maxOutputTokens": 8000
  }]
}]"#;

const DRIVER_MANIFEST: &str = r#"{
  "name": "driver",
  "publisher": "live",
  "version": "1.0.0",
  "type": "module",
  "main": "driver.js",
  "engines": {"vscode": "^1.139.0"},
  "activationEvents": ["onStartupFinished"]
}"#;

const RUN: &str = r#"{"command": "@command", "explanation": "Probe", "goal": "Probe", "mode": "sync"}"#;
const EDITOR: &str = "node_modules/code-server/lib/vscode";

pub const VSCODE: Agent = Agent {
    id: "vscode-copilot",
    package: Package::NpmWithoutScripts(&["code-server@4.139.1"]),
    // Its install script would also build several native modules that a turn does not need.
    builds: &[
        Build { folder: EDITOR, npm: &["install", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"] },
        Build { folder: EDITOR, npm: &["rebuild", "@vscode/spdlog"] },
    ],
    only_when_named: true,
    program: "code-server",
    files: &[
        (".config/Code/User/settings.json", SETTINGS),
        (".config/Code/Machine/settings.json", SETTINGS),
        (".config/Code/User/chatLanguageModels.json", MODELS),
        (".vscode/extensions/live.driver-1.0.0/package.json", DRIVER_MANIFEST),
        (".vscode/extensions/live.driver-1.0.0/driver.js", include_str!("driver.js")),
    ],
    headless: &["sh", "-c", include_str!("turn.sh"), "turn", PROMPT],
    tools: Tools {
        shell: Tool("run_in_terminal", RUN),
        read: Some(Tool("read_file", r#"{"filePath": "@path", "startLine": 1, "endLine": 1000}"#)),
        write: Some(Tool("create_file", r#"{"filePath": "@path", "content": "@content"}"#)),
        ..Tools::USUAL
    },
    argument_in_place: false,
    reads_other_homes: true,
    limits: &[NO_SIGNAL],
    ..Agent::USUAL
};
