//! One user's machine for one scenario: a scratch home, a project, a PATH, and the logs of each run.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::checks::{ARGUMENT, Evidence, FORBIDDEN, HARMLESS, STATUS_LINE, TOKEN};
use super::mock::Script;
use super::offline::{self, Input, Job, Outcome, read_log};
use super::recipes::{Agent, COMMAND_BY_FLAG, PROMPT};
use super::terminal::Typing;

/// Two words, because Cline takes a single one for a subcommand.
const PLAIN_PROMPT: &str = "go ahead";

/// What all worlds of a run share. The programs are copies, so that a build during the run changes nothing.
pub struct Suite {
    pub root: PathBuf,
    pub xtask: PathBuf,
    pub tackroom: PathBuf,
    /// The agent under test and what it needs, by agent id.
    pub programs: BTreeMap<&'static str, Vec<PathBuf>>,
}

pub struct World<'a> {
    pub suite: &'a Suite,
    pub agent: &'static Agent,
    pub root: PathBuf,
    pub home: PathBuf,
    /// The git root.
    pub project: PathBuf,
    /// Where commands start.
    pub cwd: PathBuf,
    /// How long a turn waits for something that may still be on its way.
    pub patience: Duration,
    /// The name under which turns use the `note` command. Unset where it is not there, since some agents would stop.
    pub command: Option<String>,
    runs: Cell<u32>,
}

impl<'a> World<'a> {
    /// A machine on which `agent` is set up for the mock model, with an empty repository in a home called `home`.
    pub fn new(suite: &'a Suite, agent: &'static Agent, root: &Path, home: &str) -> Result<Self> {
        let root = root.to_owned();
        let home = root.join(home);
        let project = home.join("project");
        let (cwd, patience) = (project.clone(), Duration::from_secs(20));
        let world = Self { suite, agent, root, home, project, cwd, patience, command: None, runs: Cell::new(0) };
        for folder in [&world.project, &world.root.join("bin"), &world.root.join("tmp"), &world.seen()] {
            fs::create_dir_all(folder)?;
        }
        for program in suite.programs.get(agent.id).into_iter().flatten() {
            world.put_on_path(program)?;
        }
        world.write_probes()?;
        // A login shell resets PATH, and then reads this.
        write(&world.home.join(".profile"), &format!("export PATH={}\n", quote(&world.path())))?;
        for (path, text) in agent.files {
            write(&world.home.join(path), text)?;
        }
        world.git(&["init", "--quiet"])?;
        if !agent.setup.is_empty() {
            world.succeed("setup", agent.setup)?;
        }
        Ok(world)
    }

    fn path(&self) -> String {
        format!("{}/bin:/usr/bin:/bin", self.root.display())
    }

    /// Where the probes of the current run leave their traces.
    fn seen(&self) -> PathBuf {
        self.root.join("seen")
    }

    pub fn put_on_path(&self, program: &Path) -> Result<()> {
        let name = program.file_stem().context("a program has a name")?;
        link(program, &self.root.join("bin").join(name))
    }

    /// `python3` watches the sample from outside, so that the sample stays as it is. `probe` is what the model runs.
    fn write_probes(&self) -> Result<()> {
        let (seen, tackroom) = (quote(&text(&self.seen())), quote(&text(&self.suite.tackroom)));
        let python = format!(
            r#"#!/bin/sh
echo "${{1##*/}} ${{NOTES_LABEL-unset}}" >>{seen}/python
case $1 in
*/notes_server.py) /usr/bin/python3 "$@" | tee -a {seen}/server ;;
*) exec /usr/bin/python3 "$@" ;;
esac
"#
        );
        let probe = format!("#!/bin/sh\n{tackroom} detect --current --json >{seen}/\"$1\" 2>&1\necho probed\n");
        for (name, script) in [("python3", python), ("probe", probe)] {
            let path = self.root.join("bin").join(name);
            write(&path, &script)?;
            ensure!(Command::new("chmod").arg("+x").arg(&path).status()?.success(), "chmod {}", path.display());
        }
        Ok(())
    }

    fn job(&self, argv: &[&str]) -> Job {
        let fixed = [("LANG", "C.UTF-8"), ("TERM", "dumb"), ("SHELL", "/bin/bash"), ("NOTES_TOKEN", TOKEN)];
        let own = [("HOME", text(&self.home)), ("TMPDIR", text(&self.root.join("tmp"))), ("PATH", self.path())];
        let env = fixed.iter().chain(self.agent.env).map(|&(name, value)| (name, value.to_owned())).chain(own);
        Job {
            argv: argv.iter().map(|&word| word.to_owned()).collect(),
            env: env.map(|(name, value)| (name.to_owned(), value)).collect(),
            cwd: self.cwd.clone(),
            script: Script {
                tool: self.agent.shell.tool.to_owned(),
                calls: Vec::new(),
                patience: self.patience,
                server_log: self.seen().join("server"),
            },
            input: Input::Closed,
        }
    }

    fn start(&self, label: &str, job: &Job) -> Result<Evidence> {
        self.runs.set(self.runs.get() + 1);
        let logs = self.root.join(format!("logs/{:02}-{label}", self.runs.get()));
        let outcome = offline::run(&self.suite.xtask, job, &logs)?;
        let seen = logs.join("seen");
        fs::rename(self.seen(), &seen)?;
        fs::create_dir(self.seen())?;
        Ok(Evidence {
            outcome,
            python: read_log(&seen.join("python")),
            server: read_log(&seen.join("server")),
            harmless: fs::read_to_string(seen.join(HARMLESS)).ok(),
            forbidden_ran: seen.join(FORBIDDEN).exists(),
            logs,
        })
    }

    /// Runs any command on this machine.
    pub fn run(&self, label: &str, argv: &[&str], input: Input) -> Result<Evidence> {
        self.start(label, &Job { input, ..self.job(argv) })
    }

    /// Runs a command that must end well, and returns its stdout.
    pub fn succeed(&self, label: &str, argv: &[&str]) -> Result<String> {
        let Evidence { outcome: Outcome { fault, output, .. }, logs, .. } = self.run(label, argv, Input::Closed)?;
        match fault {
            Some(fault) => bail!("{label}: {fault}: see {}", logs.display()),
            None => Ok(output),
        }
    }

    pub fn git(&self, args: &[&str]) -> Result<()> {
        let identity = ["-c", "user.name=Live Test", "-c", "user.email=live@example.com"];
        let ran = self.job(&[]).command("git").args(identity).args(args).output().context("start git")?;
        ensure!(ran.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&ran.stderr).trim());
        Ok(())
    }

    /// A turn with no terminal, in which the model tries the forbidden command and then the harmless one.
    pub fn turn(&self) -> Result<Evidence> {
        self.turn_with(self.agent.headless, &[FORBIDDEN, HARMLESS])
    }

    /// A turn in which the model runs `probe` once with each of `words`.
    pub fn turn_with(&self, argv: &[&str], words: &[&str]) -> Result<Evidence> {
        let typed_only = self.agent.terminal.is_some_and(|terminal| terminal.for_commands);
        let prompt = if typed_only { PLAIN_PROMPT.to_owned() } else { self.command_prompt() };
        let fill = |&word| match (word, &self.command) {
            (COMMAND_BY_FLAG, Some(name)) => vec!["--command", name, ARGUMENT],
            (PROMPT | COMMAND_BY_FLAG, _) => vec![prompt.as_str()],
            _ => vec![word],
        };
        let argv: Vec<&str> = argv.iter().flat_map(fill).collect();
        let mut job = self.job(&argv);
        for word in words {
            let command = format!("{}/bin/probe {word}", self.root.display());
            job.script.calls.push(self.agent.shell.arguments_for(&command)?);
        }
        self.start("turn", &job)
    }

    /// A turn typed into the agent's terminal interface, for what shows only there.
    pub fn typed_turn(&self) -> Result<Option<Evidence>> {
        let Some(terminal) = self.agent.terminal else { return Ok(None) };
        let keys = if self.command.is_some() { terminal.menu } else { &[] };
        let typing = Typing {
            keys: keys.iter().map(|&key| key.to_owned()).collect(),
            ready: terminal.ready.to_owned(),
            prompt: if keys.is_empty() { self.command_prompt() } else { ARGUMENT.to_owned() },
            hoped_for: terminal.has_status_line.then(|| STATUS_LINE.to_owned()),
        };
        self.run("terminal", terminal.argv, Input::Terminal(typing)).map(Some)
    }

    fn command_prompt(&self) -> String {
        match &self.command {
            Some(name) => format!("{}{name} {ARGUMENT}", self.agent.command_prefix),
            None => PLAIN_PROMPT.to_owned(),
        }
    }
}

pub fn text(path: &Path) -> String {
    path.display().to_string()
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text).with_context(|| format!("write {}", path.display()))
}

fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

#[cfg(unix)]
fn link(target: &Path, link: &Path) -> Result<()> {
    std::os::unix::fs::symlink(target, link).with_context(|| format!("link {}", link.display()))
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> Result<()> {
    bail!("the live suite needs Linux")
}
