//! One recipe for each agent. The mock model is at 127.0.0.1:8099, and every key is made up.

use super::super::checks::Check;
use super::super::trust;
use super::{Agent, COMMAND_BY_FLAG, PROMPT, Package, Project, Shell, Terminal};

pub const ALL: [&Agent; 19] = [
    &CLAUDE,
    &CODEX,
    &COPILOT,
    &GEMINI,
    &QWEN,
    &OPENCODE,
    &KILO,
    &PI,
    &OMP,
    &DROID,
    &KIMI,
    &CLINE,
    &MASTRACODE,
    &OPENCLAW,
    &CRUSH,
    &CLAUDE_FLOOR,
    &COPILOT_FLOOR,
    &AMP,
    &AUGMENT,
];

const MOCK: &str = "http://127.0.0.1:8099";
const MOCK_V1: &str = "http://127.0.0.1:8099/v1";
const COMMAND_ONLY: &str = r#"{"command": @}"#;
const NO_SUBAGENTS: (Check, &str) = (Check::Subagent, "the agent reads no subagent files");
const NO_SIGNAL: (Check, &str) = (Check::Detect, "the agent sets no variable of its own for a shell command");

const CLAUDE: Agent = Agent {
    id: "claude",
    package: Package::Npm(&["@anthropic-ai/claude-code@2.1.358"]),
    program: "claude",
    files: &[(
        ".claude.json",
        r#"{"hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": {"approved": ["made-up"]}}"#,
    )],
    env: &[
        ("ANTHROPIC_BASE_URL", MOCK),
        ("ANTHROPIC_API_KEY", "made-up"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ],
    headless: &["claude", "-p", PROMPT, "--allowedTools", "Bash"],
    terminal: Some(&Terminal { argv: &["claude"], ready: "❯", has_status_line: true, ..Terminal::PLAIN }),
    shell: Shell { tool: "Bash", arguments: COMMAND_ONLY },
    command_prefix: "/field-notes:",
    trust: &[trust::claude_folder],
    project_trust: &[trust::claude_servers],
    ..Agent::USUAL
};

const CLAUDE_FLOOR: Agent =
    Agent { id: "claude-floor", package: Package::Npm(&["@anthropic-ai/claude-code@2.1.196"]), ..CLAUDE };

const CODEX: Agent = Agent {
    id: "codex",
    package: Package::Npm(&["@openai/codex@0.177.3"]),
    program: "codex",
    files: &[(
        ".codex/config.toml",
        r#"model = "mock"
model_provider = "mock"
approval_policy = "never"

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:8099/v1"
wire_api = "responses"
"#,
    )],
    headless: &["codex", "exec", "--skip-git-repo-check", "-s", "danger-full-access", PROMPT],
    shell: Shell { tool: "exec_command", arguments: r#"{"cmd": @}"# },
    command_prefix: "$",
    argument_in_place: false,
    skill_mark: "note-style/SKILL.md",
    trust: &[trust::codex_hooks],
    project_trust: &[trust::codex_project],
    project: Project::AnySubfolder,
    ..Agent::USUAL
};

const COPILOT: Agent = Agent {
    id: "copilot-cli",
    package: Package::Npm(&["@github/copilot@1.0.102"]),
    program: "copilot",
    env: &[("COPILOT_OFFLINE", "true"), ("COPILOT_PROVIDER_BASE_URL", MOCK_V1), ("COPILOT_MODEL", "mock")],
    headless: &["copilot", "-p", PROMPT, "--allow-all-tools", "--allow-all-paths"],
    terminal: Some(&Terminal {
        argv: &["copilot"],
        ready: "commands",
        for_commands: true,
        has_status_line: true,
        ..Terminal::PLAIN
    }),
    trust: &[trust::copilot_folder],
    project: Project::AnySubfolder,
    ..Agent::USUAL
};

const COPILOT_FLOOR: Agent = Agent {
    id: "copilot-cli-floor",
    package: Package::Npm(&["@github/copilot@1.0.71"]),
    limits: &[(Check::Command, "1.0.71 expands no command: it asks the model to load the skill")],
    ..COPILOT
};

const GEMINI: Agent = Agent {
    id: "gemini",
    package: Package::Npm(&["@google/gemini-cli@0.72.0"]),
    program: "gemini",
    files: &[(".gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#)],
    env: &[("GEMINI_API_KEY", "made-up"), ("GOOGLE_GEMINI_BASE_URL", MOCK)],
    headless: &["gemini", "-m", "gemini-2.5-flash", "-y", "-p", PROMPT],
    terminal: Some(&Terminal {
        argv: &["gemini", "-m", "gemini-2.5-flash"],
        ready: "Type your message",
        for_commands: true,
        ..Terminal::PLAIN
    }),
    shell: Shell { tool: "run_shell_command", arguments: COMMAND_ONLY },
    trust: &[trust::gemini_folder],
    project_trust: &[trust::gemini_subagent],
    ..Agent::USUAL
};

const QWEN: Agent = Agent {
    id: "qwen-code",
    package: Package::Npm(&["@qwen-code/qwen-code@0.24.4"]),
    program: "qwen",
    env: &[("OPENAI_API_KEY", "made-up"), ("OPENAI_BASE_URL", MOCK_V1), ("OPENAI_MODEL", "mock")],
    headless: &["qwen", "--auth-type", "openai", "-y", "-p", PROMPT],
    terminal: Some(&Terminal {
        argv: &["qwen", "--auth-type", "openai"],
        ready: "Type your message",
        has_status_line: true,
        ..Terminal::PLAIN
    }),
    shell: Shell { tool: "run_shell_command", arguments: COMMAND_ONLY },
    project_trust: &[trust::qwen_servers],
    ..Agent::USUAL
};

const OPENCODE_PROVIDER: &str = r#"{"model": "mock/m", "provider": {"mock": {"npm": "@ai-sdk/openai-compatible",
  "options": {"baseURL": "http://127.0.0.1:8099/v1", "apiKey": "made-up"}, "models": {"m": {}}}}}"#;

const OPENCODE: Agent = Agent {
    id: "opencode",
    package: Package::Npm(&["opencode-ai@1.19.5"]),
    program: "opencode",
    files: &[(".config/opencode/opencode.json", OPENCODE_PROVIDER)],
    env: &[("npm_config_offline", "true"), ("OPENCODE_DISABLE_MODELS_FETCH", "1")],
    headless: &["opencode", "run", COMMAND_BY_FLAG],
    project: Project::AnySubfolder,
    ..Agent::USUAL
};

const KILO: Agent = Agent {
    id: "kilo",
    package: Package::NpmWithoutScripts(&["@kilocode/cli@7.7.7"]),
    program: "kilo",
    files: &[(".config/kilo/kilo.json", OPENCODE_PROVIDER)],
    env: &[("npm_config_offline", "true"), ("KILO_DISABLE_MODELS_FETCH", "1")],
    headless: &["kilo", "run", "--auto", COMMAND_BY_FLAG],
    ..OPENCODE
};

const PI_PROVIDER: &str = r#"{"providers": {"mock": {"baseUrl": "http://127.0.0.1:8099/v1",
  "api": "openai-completions", "apiKey": "made-up", "models": [{"id": "m"}]}}}"#;

const PI: Agent = Agent {
    id: "pi",
    package: Package::Npm(&["@earendil-works/pi-coding-agent@1.10.0"]),
    program: "pi",
    files: &[(".pi/agent/models.json", PI_PROVIDER)],
    env: &[("PI_OFFLINE", "1")],
    headless: &["pi", "--provider", "mock", "--model", "m", "-p", PROMPT],
    shell: Shell { tool: "bash", arguments: COMMAND_ONLY },
    project_trust: &[trust::pi_folder],
    limits: &[NO_SUBAGENTS],
    ..Agent::USUAL
};

const OMP: Agent = Agent {
    id: "omp",
    package: Package::NpmWithoutScripts(&["@oh-my-pi/pi-coding-agent@18.2.3", "@oven/bun-linux-x64@1.5.0"]),
    program: "omp",
    interpreter: Some("node_modules/@oven/bun-linux-x64/bin/bun"),
    files: &[(".omp/agent/models.yml", PI_PROVIDER)],
    headless: &["omp", "--model", "mock/m", "-p", PROMPT],
    shell: Shell { tool: "bash", arguments: COMMAND_ONLY },
    ..Agent::USUAL
};

const DROID: Agent = Agent {
    id: "droid",
    package: Package::Npm(&["droid@0.215.0"]),
    program: "droid",
    files: &[(
        ".factory/settings.json",
        r#"{"customModels": [{"model": "mock", "id": "custom:mock", "displayName": "mock",
  "baseUrl": "http://127.0.0.1:8099/v1", "apiKey": "made-up", "provider": "generic-chat-completion-api"}]}"#,
    )],
    headless: &["droid", "exec", "--auto", "high", "-m", "custom:mock", PROMPT],
    shell: Shell {
        tool: "Execute",
        arguments: r#"{"command": @, "riskLevel": "low", "riskLevelReason": "A probe", "summary": "Probe"}"#,
    },
    project_trust: &[trust::droid_folder],
    project: Project::AnySubfolder,
    limits: &[NO_SIGNAL, (Check::StatusLine, "the terminal interface needs an account")],
    ..Agent::USUAL
};

const KIMI: Agent = Agent {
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
    shell: Shell { tool: "Bash", arguments: COMMAND_ONLY },
    command_prefix: "/skill:",
    trust: &[trust::kimi_folder],
    limits: &[NO_SIGNAL],
    ..Agent::USUAL
};

const CLINE: Agent = Agent {
    id: "cline",
    package: Package::Npm(&["cline@3.0.76"]),
    program: "cline",
    setup: &["cline", "auth", "-p", "openai-compatible", "-k", "made-up", "-m", "mock", "-b", MOCK_V1],
    headless: &["cline", "--act", PROMPT],
    shell: Shell { tool: "run_commands", arguments: r#"{"commands": [@]}"# },
    argument_in_place: false,
    skill_mark: "note-style",
    ..Agent::USUAL
};

const MASTRACODE: Agent = Agent {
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
    shell: Shell { tool: "execute_command", arguments: COMMAND_ONLY },
    limits: &[
        (Check::Reason, "the model gets an empty result for a blocked call"),
        (Check::Context, "no hook can add context"),
        NO_SUBAGENTS,
        NO_SIGNAL,
    ],
    ..Agent::USUAL
};

const OPENCLAW: Agent = Agent {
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
    shell: Shell { tool: "exec", arguments: COMMAND_ONLY },
    project: Project::Nowhere,
    limits: &[NO_SUBAGENTS],
    ..Agent::USUAL
};

const NO_HOOKS_YET: &str = "0.46.1 has no hooks";

const CRUSH: Agent = Agent {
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

const AMP: Agent = Agent {
    id: "amp",
    package: Package::Npm(&["@sourcegraph/amp@0.0.1790142911-g7618fb"]),
    program: "amp",
    ..Agent::USUAL
};

const AUGMENT: Agent =
    Agent { id: "augment", package: Package::Npm(&["@augmentcode/auggie@0.36.0"]), program: "auggie", ..Agent::USUAL };
