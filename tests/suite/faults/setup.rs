//! A scratch machine at one scope, and the plugin `demo` in two versions.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tackroom::{Outcome, Plugin, PluginBuilder, Report, Scope, Tackroom, testing::Machine};
use tackroom_tests::{all_ids, read};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_tackroom-under-test");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum At {
    User,
    Project,
}

pub const BOTH: [At; 2] = [At::User, At::Project];

pub struct Setup {
    pub machine: Machine,
    pub at: At,
    pub tackroom: Tackroom,
}

impl Setup {
    pub fn new(harnesses: &[&str], at: At) -> Self {
        let machine = Machine::with(harnesses).unwrap();
        let scope = if at == At::User { Scope::User } else { Scope::Project { path: machine.project() } };
        // Writing for one harness can make another look installed, so the choice is spelled out.
        let tackroom = tackroom_tests::tackroom(&machine).scope(scope).harnesses(harnesses).unwrap();
        Self { machine, at, tackroom }
    }

    pub fn with_all(at: At) -> Self {
        Self::new(&all_ids(), at)
    }

    /// The home or the project.
    pub fn root(&self) -> PathBuf {
        if self.at == At::User { self.machine.home() } else { self.machine.project() }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    /// The folder around the home and the project.
    pub fn outside(&self) -> PathBuf {
        self.machine.home().parent().unwrap().to_path_buf()
    }

    /// The folder with the ledger and the copies.
    pub fn store(&self) -> PathBuf {
        self.path(if self.at == At::User { ".local/share/tackroom" } else { ".tackroom" })
    }

    pub fn record_path(&self, plugin: &str) -> PathBuf {
        self.store().join(format!("ledger/{plugin}.json"))
    }

    pub fn record(&self, plugin: &str) -> Value {
        serde_json::from_str(&read(self.record_path(plugin))).unwrap()
    }

    pub fn forced(&self) -> Tackroom {
        self.tackroom.clone().force(true)
    }

    #[track_caller]
    pub fn install(&self, plugin: &Plugin) -> Report {
        succeeded(self.tackroom.install(plugin))
    }

    #[track_caller]
    pub fn update(&self, plugin: &Plugin) -> Report {
        succeeded(self.tackroom.update_to(plugin))
    }

    #[track_caller]
    pub fn uninstall(&self, name: &str) -> Report {
        succeeded(tackroom_tests::tackroom(&self.machine).scope(self.scope()).uninstall(name))
    }

    /// A heal, or what stands for it in a project.
    pub fn heal(&self) -> Result<Report, tackroom::Error> {
        if self.at == At::User { self.tackroom.heal() } else { self.tackroom.install_recorded() }
    }

    pub fn scope(&self) -> Scope {
        if self.at == At::User { Scope::User } else { Scope::Project { path: self.machine.project() } }
    }

    /// The command line at this scope.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.machine.command(PROGRAM);
        command.args(arguments).args((self.at == At::Project).then_some("--project"));
        command
    }

    /// Writes a plugin into a folder outside the home and the project.
    pub fn source(&self, folder: &str, plugin: &PluginBuilder) -> String {
        let folder = self.outside().join(folder);
        for (relative, file) in plugin.tree().unwrap() {
            let tackroom_core::plugin::Content::Bytes(bytes) = file.content else { unreachable!() };
            tackroom_tests::write(folder.join(&relative), bytes);
            set_mode(&folder.join(relative), if file.executable { 0o755 } else { 0o644 });
        }
        folder.to_str().unwrap().to_owned()
    }
}

#[track_caller]
pub fn succeeded(result: Result<Report, tackroom::Error>) -> Report {
    let report = result.unwrap();
    assert!(!report.has_failures(), "{report}");
    report
}

/// Why a harness failed, and the remedy.
#[track_caller]
pub fn failure(report: &Report, harness: &str) -> String {
    let found = report.plugins[0].harness(harness).unwrap();
    assert_eq!(found.outcome, Outcome::Failed, "{harness} did not fail:\n{report}");
    format!("{}\n{}", found.reason.as_ref().unwrap(), found.fix.as_ref().unwrap())
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

pub fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o7777
}

pub fn link(target: impl AsRef<Path>, path: impl AsRef<Path>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, path).unwrap();
}

/// Copies the command line with `cp`: a file that this process had open for writing may not start at once.
pub fn install_program(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(Command::new("cp").arg(PROGRAM).arg(path).status().unwrap().success());
}

/// A program that every Linux machine can have, and others need not.
pub fn system_program(name: &str) -> Option<PathBuf> {
    if cfg!(target_os = "linux") { tackroom_tests::program(name) } else { None }
}

pub use tackroom_tests::skipped;

pub fn markdown(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n---\n\n{body}\n")
}

/// A plugin with a piece on every surface. Version 2 renames `h.sh` to `g.sh`, makes `db` remote, adds a hook, drops
/// the command, and changes all else.
pub fn draft(name: &str, version: u8) -> PluginBuilder {
    let script = if version == 1 { "h.sh" } else { "g.sh" };
    let run = format!("/bin/sh \"${{CLAUDE_PLUGIN_ROOT}}/{script}\"");
    let text = format!("Text {version} of {name}.");
    let plugin = Plugin::builder(name)
        .version(&format!("{version}.0.0"))
        .executable(script, format!("#!/bin/sh\necho {name} {version} >> \"$HOME/../ran\"\n"))
        .hook("PreToolUse", "Bash", &run)
        .skill("review", &markdown("review", &text))
        .subagent("checker", &markdown("checker", &text))
        .instructions(&text)
        .status_line(&run);
    match version {
        1 => plugin.stdio_server("db", "db-server", &[name], &[]).command("greet", &markdown("greet", &text)),
        _ => plugin.http_server("db", &format!("https://db.example/{name}"), &[]).hook("Stop", "", &run),
    }
}

pub fn built(plugin: PluginBuilder) -> Plugin {
    plugin.try_into().unwrap()
}

pub fn demo(version: u8) -> Plugin {
    built(draft("demo", version))
}
