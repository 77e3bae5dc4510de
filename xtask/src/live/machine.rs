//! One user's machine: a scratch home, a project, a PATH, and the logs of each run.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::evidence::Evidence;
use super::job::{Input, Job, Outcome, read_log};
use super::mock::Script;
use super::offline;
use super::sample::{FORBIDDEN, HARMLESS, TOKEN};

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    User,
    Project,
}

/// What all machines of a run share. The programs are copies, so that a build during the run changes nothing.
pub struct Suite {
    pub root: PathBuf,
    pub xtask: PathBuf,
    pub tackroom: PathBuf,
    /// The agent under test and what it needs, by agent id.
    pub programs: BTreeMap<&'static str, Vec<PathBuf>>,
}

pub struct Machine<'a> {
    suite: &'a Suite,
    pub root: PathBuf,
    pub home: PathBuf,
    /// The git root.
    pub project: PathBuf,
    /// Where commands start.
    pub cwd: PathBuf,
    /// The variables of every command.
    pub env: BTreeMap<String, String>,
    /// How long a turn waits for something that may still be on its way.
    pub patience: Duration,
    runs: Cell<u32>,
}

impl<'a> Machine<'a> {
    /// A machine with an empty repository, in a home called `home`.
    pub fn new(suite: &'a Suite, root: &Path, home: &str) -> Result<Self> {
        let home = root.join(home);
        let project = home.join("project");
        let mut machine = Self {
            suite,
            root: root.to_owned(),
            home,
            cwd: project.clone(),
            project,
            env: BTreeMap::new(),
            patience: Duration::from_secs(20),
            runs: Cell::new(0),
        };
        for folder in [&machine.project, &root.join("bin"), &root.join("tmp"), &machine.seen()] {
            fs::create_dir_all(folder)?;
        }

        machine.set(&[("LANG", "C.UTF-8"), ("TERM", "dumb"), ("SHELL", "/bin/bash"), ("NOTES_TOKEN", TOKEN)]);
        machine.set(&[("HOME", &text(&machine.home)), ("TMPDIR", &text(&root.join("tmp"))), ("PATH", &machine.path())]);
        // A login shell resets PATH, and then reads this.
        write(&machine.home.join(".profile"), &format!("export PATH={}\n", quote(&machine.path())))?;

        machine.write_probes()?;
        machine.git(&["init", "--quiet"])?;
        Ok(machine)
    }

    pub fn set(&mut self, variables: &[(&str, &str)]) {
        for &(name, value) in variables {
            self.env.insert(name.to_owned(), value.to_owned());
        }
    }

    fn path(&self) -> String {
        format!("{}/bin:/usr/bin:/bin", self.root.display())
    }

    /// Where the probes of the current run leave their traces.
    pub fn seen(&self) -> PathBuf {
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

    pub fn job(&self, argv: &[&str]) -> Job {
        Job {
            argv: argv.iter().map(|&word| word.to_owned()).collect(),
            env: self.env.clone(),
            cwd: self.cwd.clone(),
            script: Script { patience: self.patience, server_log: self.seen().join("server"), ..Script::default() },
            input: Input::Closed,
        }
    }

    pub fn start(&self, label: &str, job: &Job) -> Result<Evidence> {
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
