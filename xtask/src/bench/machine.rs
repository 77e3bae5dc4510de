//! A scratch machine with many harnesses, and the ways to watch one process on it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::kit::Kit;
use crate::live::offline::read_log;

/// The machine has those that the released binary knows, so that both binaries do the same work.
pub const HARNESSES: usize = 27;

/// Programs that prove a harness by their name alone. Nobody starts them.
const PROGRAMS: &str = "agy amp auggie cline code codex crush cursor-agent devin droid freebuff gemini goose kilo \
    kiro-cli mastracode omp openclaw opencode pi qwen zed";

/// Folders that prove the harnesses that have no such program.
const FOLDERS: &str = ".gemini/antigravity-ide .config/github-copilot/intellij .config/goose .config/zed .kimi-code";

/// What a machine has for claude and copilot, the two harnesses that installers start.
#[derive(Clone, Copy, PartialEq)]
pub enum Agents {
    Absent,
    /// Scripts that print a version.
    StandIns,
    Real,
}

/// A command line.
#[derive(Clone)]
pub struct Argv(Vec<OsString>);

impl Argv {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self(vec![program.as_ref().to_owned()])
    }

    pub fn with(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }
}

pub struct Machine {
    root: TempDir,
    pub home: PathBuf,
    pub cwd: PathBuf,
}

impl Machine {
    pub fn new(kit: &Kit, agents: Agents) -> Result<Self> {
        let root = tempfile::tempdir_in(&kit.scratch)?;
        let machine = Self { home: root.path().join("home"), cwd: root.path().join("work"), root };
        let folders = FOLDERS.split(' ').map(|folder| machine.home.join(folder));
        for folder in folders.chain([machine.cwd.clone(), machine.file("tmp"), machine.file("bin")]) {
            fs::create_dir_all(folder)?;
        }
        machine.feed("")?;
        let stand_in = machine.file("stand-in");
        write_script(&stand_in, "echo 9999.0.0\n")?;
        let started = ["claude", "copilot"].into_iter().filter(|_| agents == Agents::StandIns);
        for name in PROGRAMS.split(' ').chain(started) {
            fs::copy(&stand_in, machine.file("bin").join(name))?;
        }
        if agents == Agents::Real {
            machine.run(&Argv::new("ln").with(["-s"]).with(&kit.real_agents).with([machine.file("bin")]))?;
        }
        Ok(machine)
    }

    /// A path outside the home.
    pub fn file(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Sets what each later process reads on its standard input.
    pub fn feed(&self, input: &str) -> Result<()> {
        write(&self.file("stdin"), input)
    }

    /// Flushes the disk, so that a contender's `fsync` pays for nothing but its own writes.
    pub fn settle(&self) -> Result<()> {
        self.run(&Argv::new("sync").with(["--file-system", "."])).map(drop)
    }

    /// Milliseconds from start to exit.
    pub fn time(&self, Argv(words): &Argv) -> Result<f64> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&self.cwd).env_clear();
        command.env("HOME", &self.home).env("TMPDIR", self.file("tmp")).env("LANG", "C.UTF-8");
        command.env("PATH", self.path()).env("COPILOT_OFFLINE", "true");
        command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DO_NOT_TRACK", "1");
        command.stdin(File::open(self.file("stdin"))?);
        command.stdout(self.fresh("stdout")?).stderr(self.fresh("stderr")?);
        let start = Instant::now();
        let status = command.status().with_context(|| format!("start {}", words[0].display()))?;
        let elapsed = start.elapsed();
        ensure!(status.success(), "{words:?} ended with {status}\n{}{}", self.output(), read_log(&self.file("stderr")));
        Ok(elapsed.as_secs_f64() * 1000.0)
    }

    /// A new file, since ext4 flushes a truncated one when it is closed.
    fn fresh(&self, name: &str) -> Result<File> {
        fs::remove_file(self.file(name)).ok();
        Ok(File::create(self.file(name))?)
    }

    /// The machine's own programs, and links to a few of the system's. A real PATH could hold a real agent.
    fn path(&self) -> String {
        format!("{}:{}", self.file("bin").display(), self.root.path().with_file_name("tools").display())
    }

    /// The standard output of the last process.
    pub fn output(&self) -> String {
        read_log(&self.file("stdout"))
    }

    pub fn run(&self, argv: &Argv) -> Result<String> {
        self.time(argv).map(|_| self.output())
    }

    /// The peak of resident memory, in MiB.
    pub fn peak(&self, argv: &Argv) -> Result<f64> {
        let log = self.file("peak");
        self.time(&Argv::new("/usr/bin/time").with(["--format=%M", "--output"]).with([&log]).with(&argv.0))?;
        Ok(read_log(&log).trim().parse::<f64>()? / 1024.0)
    }

    /// Each of the system calls `calls` that a command and its children make, one a line.
    pub fn trace(&self, calls: &str, argv: &Argv) -> Result<Vec<String>> {
        let log = self.file("trace");
        let strace = Argv::new("/usr/bin/strace").with(["-f", "-qq", "-e", "signal=none", "-e", calls, "-o"]);
        self.time(&strace.with([&log]).with(&argv.0))?;
        Ok(read_log(&log).lines().filter(|line| !line.contains(" resumed>")).map(str::to_owned).collect())
    }

    /// How many other programs a command starts.
    pub fn processes_started(&self, argv: &Argv) -> Result<usize> {
        self.trace("execve,execveat", argv)?.len().checked_sub(1).context("strace did not see the command start")
    }

    /// How many files and folders of the home a command adds, removes or changes.
    pub fn paths_written(&self, argv: &Argv) -> Result<usize> {
        let list = Argv::new("find").with([&self.home]).with(["-printf", "%i %C@ %s\t%p\n"]);
        let stamps = || -> Result<BTreeMap<String, String>> {
            let text = self.run(&list)?;
            Ok(text.lines().filter_map(|line| line.split_once('\t')).map(|(s, p)| (p.into(), s.into())).collect())
        };
        let before = stamps()?;
        self.time(argv)?;
        let after = stamps()?;
        let changed = after.iter().filter(|(path, stamp)| before.get(*path) != Some(stamp)).count();
        Ok(changed + before.keys().filter(|path| !after.contains_key(*path)).count())
    }

    /// The space that a folder takes, in MiB.
    pub fn disk_space(&self, folder: &Path) -> Result<f64> {
        let report = self.run(&Argv::new("du").with(["-sk"]).with([folder]))?;
        Ok(report.split('\t').next().context("du printed nothing")?.parse::<f64>()? / 1024.0)
    }

    /// How many files of the home hold `text`.
    pub fn files_holding(&self, text: &str) -> Result<usize> {
        Ok(self.run(&Argv::new("grep").with(["-rlF", text]).with([&self.home]))?.lines().count())
    }
}

/// Links the system's programs that the benchmark and the real agents use into a folder of `scratch`.
pub fn link_tools(scratch: &Path) -> Result<()> {
    let tools = scratch.join("tools");
    fs::create_dir_all(&tools)?;
    let names = "bash cat du env find git grep ldd ln ls mkdir python3 rm sh sync tar true uname which";
    let found = names.split(' ').filter_map(|name| {
        ["/usr/bin", "/bin"].into_iter().map(|folder| Path::new(folder).join(name)).find(|path| path.exists())
    });
    ensure!(Command::new("ln").arg("-s").args(found).arg(&tools).status()?.success(), "link into {}", tools.display());
    Ok(())
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("a file has a folder")?)?;
    fs::write(path, bytes).with_context(|| format!("write {}", path.display()))
}

pub fn write_script(path: &Path, body: &str) -> Result<()> {
    write(path, format!("#!/bin/sh\n{body}"))?;
    ensure!(Command::new("chmod").arg("+x").arg(path).status()?.success(), "chmod {}", path.display());
    Ok(())
}

/// Regular files, without following links.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match entry.file_type()? {
            kind if kind.is_dir() => files.extend(files_below(&entry.path())?),
            kind if kind.is_file() => files.push(entry.path()),
            _ => {}
        }
    }
    Ok(files)
}
