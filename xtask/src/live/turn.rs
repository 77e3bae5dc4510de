//! One turn of the agent, in which the model makes the calls that a scenario lists.

use anyhow::{Context, Result};

use super::agent::{COMMAND_BY_FLAG, PROMPT};
use super::evidence::Evidence;
use super::job::{Input, Job, Typing};
use super::machine::text;
use super::mock::{Errand, Step};
use super::sample::{ARGUMENT, FORBIDDEN, HARMLESS, STATUS_LINE};
use super::tools::{Call, Tool, patch_to_add, patch_to_update};
use super::world::{Loaded, World};

/// Two words, because Cline takes a single one for a subcommand.
const PLAIN_PROMPT: &str = "go ahead";

/// What the user says.
#[derive(Clone, Copy)]
pub enum Prompt<'a> {
    Plain(&'a str),
    /// A command or a skill, by the name that the agent has for it.
    Command {
        name: &'a str,
        arguments: &'a str,
    },
}

impl World<'_> {
    /// A turn with no terminal.
    pub fn play(&self, prompt: Prompt, calls: &[Call]) -> Result<Evidence> {
        self.play_with(self.agent.headless, prompt, calls)
    }

    /// The same, with a command line other than the recipe's.
    pub fn play_with(&self, argv: &[&str], prompt: Prompt, calls: &[Call]) -> Result<Evidence> {
        let typed = self.as_typed(prompt);
        let mut words = Vec::new();
        for &word in argv {
            match (word, prompt) {
                (COMMAND_BY_FLAG, Prompt::Command { name, arguments }) => {
                    words.extend(["--command", name]);
                    words.extend(arguments.split_whitespace());
                }
                (PROMPT | COMMAND_BY_FLAG, _) => words.push(&typed),
                _ => words.push(word),
            }
        }
        self.machine.start("turn", &self.scripted_job(&words, calls)?)
    }

    /// A turn typed into the agent's terminal interface. It gives `hoped_for` a little time to show afterwards.
    pub fn play_typed(&self, prompt: Prompt, calls: &[Call], hoped_for: Option<&str>) -> Result<Evidence> {
        let terminal = self.agent.terminal.context("the recipe has no terminal interface")?;
        let mut typing = Typing {
            ready: terminal.ready.to_owned(),
            keys: Vec::new(),
            prompt: self.as_typed(prompt),
            hoped_for: hoped_for.map(str::to_owned),
        };
        if let Prompt::Command { arguments, .. } = prompt
            && !terminal.menu.is_empty()
        {
            typing.keys = terminal.menu.iter().map(|&key| key.to_owned()).collect();
            typing.prompt = arguments.to_owned();
        }
        let job = Job { input: Input::Terminal(typing), ..self.scripted_job(terminal.argv, calls)? };
        self.machine.start("terminal", &job)
    }

    fn as_typed(&self, prompt: Prompt) -> String {
        match prompt {
            Prompt::Plain(text) => text.to_owned(),
            Prompt::Command { name, arguments } => {
                // A name with its plugin's name in front needs no more than the slash.
                let prefix =
                    if matches!(self.plugin, Loaded::Natively { .. }) { "/" } else { self.agent.command_prefix };
                format!("{prefix}{name} {arguments}").trim_end().to_owned()
            }
        }
    }

    fn scripted_job(&self, argv: &[&str], calls: &[Call]) -> Result<Job> {
        let mut job = self.machine.job(argv);
        if let Loaded::Natively { folder, .. } = &self.plugin {
            job.argv.extend(["--plugin-dir".to_owned(), folder.clone()]);
        }
        job.script.tool = self.agent.tools.shell.0.to_owned();
        job.script.steps = self.spell_all(calls)?;
        for call in calls {
            if let Call::Subagent { prompt, calls, .. } = call {
                job.script.errands.push(Errand { prompt: prompt.clone(), steps: self.spell_all(calls)? });
            }
        }
        Ok(job)
    }

    fn spell_all(&self, calls: &[Call]) -> Result<Vec<Step>> {
        calls.iter().map(|call| self.spell(call)).collect()
    }

    fn spell(&self, call: &Call) -> Result<Step> {
        let tools = &self.agent.tools;
        let need = |tool: Option<Tool>, kind| tool.with_context(|| format!("{} has no {kind} tool", self.agent.id));
        match call {
            Call::Shell(command) => tools.shell.spell(&[("command", command)]),
            Call::Read(path) => need(tools.read, "read")?.spell(&[("path", &self.absolute(path))]),
            Call::Write { path, content } => match tools.write {
                Some(tool) => tool.spell(&[("path", &self.absolute(path)), ("content", content)]),
                None => self.spell(&Call::Patch(patch_to_add(path, content))),
            },
            Call::Edit { path, old, new } => match tools.edit {
                Some(tool) => tool.spell(&[("path", &self.absolute(path)), ("old", old), ("new", new)]),
                None => self.spell(&Call::Patch(patch_to_update(path, old, new))),
            },
            Call::Patch(parts) => {
                let patch = format!("*** Begin Patch\n{}\n*** End Patch\n", parts.trim_end());
                need(tools.patch, "patch")?.spell(&[("patch", &patch)])
            }
            Call::Skill(name) => {
                let fields = [("name", &*self.name_of("skills", name)), ("path", &*self.skill_file(name))];
                need(tools.skill, "skill")?.spell(&fields)
            }
            Call::Subagent { name, prompt, .. } => need(tools.subagent, "subagent")?
                .spell(&[("name", &self.name_of("subagents", name)), ("prompt", prompt)]),
            Call::Tool { name, arguments } => Ok(Step::Call { tool: name.clone(), arguments: arguments.clone() }),
            Call::Say(words) => Ok(Step::Say(words.clone())),
        }
    }

    fn absolute(&self, path: &str) -> String {
        if path.starts_with("{{") { path.to_owned() } else { text(&self.machine.cwd.join(path)) }
    }

    fn skill_file(&self, name: &str) -> String {
        let Loaded::Installed(status) = &self.plugin else { return String::new() };
        let folder = status.piece("skills", name).and_then(|piece| piece.path.as_ref());
        folder.map(|folder| text(&folder.join("SKILL.md"))).unwrap_or_default()
    }
}

/// The turns for the sample plugin.
impl World<'_> {
    /// A turn with no terminal, in which the model tries the forbidden command and then the harmless one.
    pub fn turn(&self) -> Result<Evidence> {
        self.turn_with(self.agent.headless, &[FORBIDDEN, HARMLESS])
    }

    /// A turn in which the model runs `probe` once with each of `words`.
    pub fn turn_with(&self, argv: &[&str], words: &[&str]) -> Result<Evidence> {
        let typed_only = self.agent.terminal.is_some_and(|terminal| terminal.for_commands);
        let prompt = if typed_only { Prompt::Plain(PLAIN_PROMPT) } else { self.note_prompt() };
        let probe = |word| Call::Shell(format!("{}/bin/probe {word}", self.machine.root.display()));
        self.play_with(argv, prompt, &words.iter().map(probe).collect::<Vec<_>>())
    }

    /// A turn typed into the agent's terminal interface, for what shows only there.
    pub fn typed_turn(&self) -> Result<Option<Evidence>> {
        let Some(terminal) = self.agent.terminal else { return Ok(None) };
        self.play_typed(self.note_prompt(), &[], terminal.has_status_line.then_some(STATUS_LINE)).map(Some)
    }

    fn note_prompt(&self) -> Prompt<'_> {
        match &self.command {
            Some(name) => Prompt::Command { name, arguments: ARGUMENT },
            None => Prompt::Plain(PLAIN_PROMPT),
        }
    }
}
