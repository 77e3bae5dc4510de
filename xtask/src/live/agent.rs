//! What each agent needs to take a turn against the mock model, as data.

use super::machine::Scope;
use super::sample::{Check, SKILL_DESCRIPTION};
use super::tools::Tools;
use super::trust::Step;

/// Where the mock model listens. Every key is made up.
pub const MOCK: &str = "http://127.0.0.1:8099";
pub const MOCK_V1: &str = "http://127.0.0.1:8099/v1";

pub const NO_SUBAGENTS: (Check, &str) = (Check::Subagent, "the agent reads no subagent files");
pub const NO_SIGNAL: (Check, &str) = (Check::Detect, "the agent sets no variable of its own for a shell command");

/// Stands for the prompt in a command line.
pub const PROMPT: &str = "{prompt}";
/// Stands for the same, for an agent that takes a command as `--command NAME ARGUMENT`.
pub const COMMAND_BY_FLAG: &str = "{command}";

pub struct Agent {
    /// The harness id, with `-floor` for the oldest version that tackroom accepts.
    pub id: &'static str,
    pub package: Package,
    /// What to run once after an npm package is installed.
    pub builds: &'static [Build],
    /// For an agent that is too slow to be in every run.
    pub only_when_named: bool,
    pub program: &'static str,
    /// A runtime other than Node, as a path in the npm prefix.
    pub interpreter: Option<&'static str>,
    /// The user's own config before the install, from the home folder. It points the agent at the mock.
    pub files: &'static [(&'static str, &'static str)],
    /// A command that does the same, where no file does.
    pub setup: &'static [&'static str],
    pub env: &'static [(&'static str, &'static str)],
    /// One turn with no terminal. Empty when a turn needs an account.
    pub headless: &'static [&'static str],
    pub terminal: Option<&'static Terminal>,
    pub server: Option<&'static Server>,
    pub tools: Tools,
    /// The same agent under a GPT model's name, where only that gets the `patch` tool.
    pub with_patch: Option<&'static Agent>,
    /// What the user types before a command's name.
    pub command_prefix: &'static str,
    /// What the user types between that and a skill's name.
    pub skill_prefix: &'static str,
    /// False where the agent has no placeholder, and sends the argument beside the body.
    pub argument_in_place: bool,
    /// What a request holds once for each listing of the skill.
    pub skill_mark: &'static str,
    /// What the user grants before the plugin works at either scope, and what a project needs on top.
    pub trust: &'static [Step],
    pub project_trust: &'static [Step],
    pub project: Project,
    /// Whether it also loads a copy that another agent needs at user scope, so that no placement avoids a double.
    pub reads_other_homes: bool,
    /// What this version cannot show, and why: at either scope, and in a project on top.
    pub limits: &'static [(Check, &'static str)],
    pub project_limits: &'static [(Check, &'static str)],
    /// The same for the checks of the `rules` scenario, by name.
    pub rule_limits: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy)]
pub enum Package {
    Npm(&'static [&'static str]),
    /// For a package whose install scripts download from elsewhere.
    NpmWithoutScripts(&'static [&'static str]),
    /// Requirements such as `name==1.0`, for an environment of their own.
    PyPi(&'static [&'static str]),
    Conda(&'static str),
}

/// One run of npm, in a folder of the agent's prefix.
pub struct Build {
    pub folder: &'static str,
    pub npm: &'static [&'static str],
}

/// From where the agent finds a project's files.
#[derive(PartialEq)]
pub enum Project {
    Nowhere,
    Root,
    AnySubfolder,
}

/// For an agent whose turn with no terminal ends before a hook can keep it going.
pub struct Server {
    pub argv: &'static [&'static str],
    /// What it prints once it listens.
    pub ready: &'static str,
    /// One turn that uses it.
    pub client: &'static [&'static str],
}

pub struct Terminal {
    pub argv: &'static [&'static str],
    /// The flags with which it asks no question before it runs a tool.
    pub unattended: &'static [&'static str],
    /// Text that shows that a prompt can be typed.
    pub ready: &'static str,
    /// Commands expand only here.
    pub for_commands: bool,
    /// The tmux keys that pick the command, where it is not typed. The argument follows them.
    pub menu: &'static [&'static str],
    pub has_status_line: bool,
}

impl Terminal {
    pub const PLAIN: Self =
        Self { argv: &[], unattended: &[], ready: "", for_commands: false, menu: &[], has_status_line: false };
}

impl Agent {
    pub const USUAL: Self = Self {
        id: "",
        package: Package::Npm(&[]),
        builds: &[],
        only_when_named: false,
        program: "",
        interpreter: None,
        files: &[],
        setup: &[],
        env: &[],
        headless: &[],
        terminal: None,
        server: None,
        tools: Tools::USUAL,
        with_patch: None,
        command_prefix: "/",
        skill_prefix: "",
        argument_in_place: true,
        skill_mark: SKILL_DESCRIPTION,
        trust: &[],
        project_trust: &[],
        project: Project::Root,
        reads_other_homes: false,
        limits: &[],
        project_limits: &[],
        rule_limits: &[],
    };

    pub fn harness(&self) -> &'static str {
        self.id.trim_end_matches("-floor")
    }

    pub fn takes_turns(&self) -> bool {
        !self.headless.is_empty()
    }

    pub fn limit(&self, check: Check, scope: Scope) -> Option<&'static str> {
        let in_project = if scope == Scope::Project { self.project_limits } else { &[] };
        let stated = self.limits.iter().chain(in_project).find(|(limited, _)| *limited == check).map(|&(_, why)| why);
        let has_status_line = self.terminal.is_some_and(|terminal| terminal.has_status_line);
        stated.or((check == Check::StatusLine && !has_status_line).then_some("the agent has no status line"))
    }
}
