//! The variables and the working folder of whatever a plugin starts.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

use tackroom_core::{
    Host,
    plugin::{Part, Template},
};

use crate::{
    folder::Installed,
    handler::{Handler, Script},
    http,
    outcome::Outcome,
    session::Session,
    shell, shell_env,
};

pub(crate) struct HookEnv<'a> {
    pub plugin: &'a Installed,
    pub host: &'a Host,
    pub exe: &'a Path,
    pub harness: Option<&'a str>,
    pub session: Option<&'a Session<'a>>,
    pub cwd: PathBuf,
    pub project: PathBuf,
}

/// The session's folder, as far as it is known without a payload. Some harnesses start hooks in their own folder.
pub(crate) fn session_folder(host: &Host) -> &Path {
    named_project(host).unwrap_or(&host.cwd)
}

fn named_project(host: &Host) -> Option<&Path> {
    host.var("CLAUDE_PROJECT_DIR").and_then(existing_folder)
}

fn existing_folder(path: &str) -> Option<&Path> {
    Some(Path::new(path)).filter(|path| path.is_absolute() && path.is_dir())
}

/// Gives `command` the host's environment and no other.
pub(crate) fn inherit(command: &mut Command, host: &Host) {
    command.env_clear().envs(host.vars.iter().filter(|(name, value)| !is_placeholder(name, value)));
    if host.raw_var("PATH").is_none()
        && !host.path.is_empty()
        && let Ok(path) = std::env::join_paths(&host.path)
    {
        command.env("PATH", path);
    }
}

/// Whether a harness was told to pass on the variable `name`, had no value for it, and passed on the reference.
fn is_placeholder(name: &str, value: &str) -> bool {
    let braced = value.strip_prefix('$').unwrap_or(value).strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let named = match braced {
        Some(inside) => inside.strip_prefix("env:").unwrap_or(inside).split(":-").next(),
        None => value.strip_prefix('$').or_else(|| value.strip_prefix('%')?.strip_suffix('%')),
    };
    named == Some(name)
}

impl<'a> HookEnv<'a> {
    /// `cwd` is the session's working folder as the harness states it.
    pub fn new(plugin: &'a Installed, host: &'a Host, exe: &'a Path, cwd: Option<&str>) -> Self {
        let cwd = cwd.and_then(existing_folder).unwrap_or_else(|| session_folder(host));
        // An agent that another agent started has inherited that one's variable.
        let project = named_project(host).filter(|project| cwd.starts_with(project)).unwrap_or(cwd);
        Self { plugin, host, exe, harness: None, session: None, cwd: cwd.to_owned(), project: project.to_owned() }
    }

    fn paths(&self) -> [(&'static str, &OsStr); 6] {
        let (root, data) = (self.plugin.root.as_os_str(), self.plugin.data.as_os_str());
        [
            ("CLAUDE_PLUGIN_ROOT", root),
            ("CLAUDE_PLUGIN_DATA", data),
            ("CLAUDE_PROJECT_DIR", self.project.as_os_str()),
            ("PLUGIN_ROOT", root),
            ("PLUGIN_DATA", data),
            ("TACKROOM_PROGRAM", self.exe.as_os_str()),
        ]
    }

    fn var(&self, name: &str, default: Option<&'a str>) -> Option<&str> {
        let value = self.host.raw_var(name).filter(|value| !is_placeholder(name, value));
        value.filter(|value| !value.is_empty()).or(default).or(value)
    }

    /// A variable that is unset and has no default stays as it was written.
    pub fn expand(&self, template: &'a Template) -> String {
        let path = |path: &Path| path.to_string_lossy().into_owned();
        let expand = |part: &'a Part| match part {
            Part::Text(text) => text.clone(),
            Part::Root => path(&self.plugin.root),
            Part::Data => path(&self.plugin.data),
            Part::Project => path(&self.project),
            Part::Program => path(self.exe),
            Part::Var { name, default } => {
                self.var(name, default.as_deref()).map_or_else(|| format!("${{{name}}}"), str::to_owned)
            }
        };
        template.0.iter().map(expand).collect()
    }

    /// An option whose variable is unset has no value.
    fn option(&self, key: &str) -> Option<String> {
        let template = self.plugin.manifest.options.get(key)?;
        let is_unset =
            |part: &Part| matches!(part, Part::Var { name, default: None } if self.var(name, None).is_none());
        (!template.0.iter().any(is_unset)).then(|| self.expand(template))
    }

    /// Fills in the placeholders of a word that no shell will read, in one pass.
    fn fill(&self, word: &str) -> String {
        let value = |name: &str| match name.strip_prefix("user_config.") {
            Some(key) => self.option(key),
            None => self.paths().iter().find(|row| row.0 == name).map(|row| row.1.to_string_lossy().into_owned()),
        };
        let mut stretches = word.split("${");
        let first = stretches.next().unwrap_or_default().to_owned();
        stretches.fold(first, |out, stretch| {
            let filled = stretch.split_once('}').and_then(|(name, after)| Some(value(name)? + after));
            out + &filled.unwrap_or_else(|| format!("${{{stretch}"))
        })
    }

    pub fn run(&self, handler: &Handler<'_>, input: &[u8]) -> Outcome {
        if let Some(request) = handler.script.request {
            let mut curl = Command::new(shell::program("curl", self.host));
            self.prepare(&mut curl, &[]);
            return http::post(curl, request, self.host, input, handler.timeout);
        }

        let mut command = self.script(&handler.script);
        // An agent that Claude Code started has inherited that one's file.
        command.env_remove("CLAUDE_ENV_FILE");
        if handler.event == "SessionStart"
            && let Some(file) = self.session.and_then(shell_env::env_file)
        {
            command.env("CLAUDE_ENV_FILE", file);
        }
        Outcome::of(command, input, handler.timeout)
    }

    /// The command of a hook or a status line, ready to start.
    pub fn script(&self, script: &Script<'_>) -> Command {
        let mut command = match &script.args {
            Some(args) => {
                let mut command = Command::new(shell::program(&self.fill(script.command), self.host));
                command.args(args.iter().map(|arg| self.fill(arg)));
                command
            }
            None => shell::line(script.command, script.shell, self.host),
        };
        self.prepare(&mut command, &[]);
        command
    }

    /// Sets the folder and the variables of a command that is about to start, and creates the data folder.
    pub fn prepare(&self, command: &mut Command, added: &[(&str, String)]) {
        // A script that needs the folder will say so; one that does not must still run on a read-only disk.
        self.plugin.create(&self.plugin.data).ok();
        inherit(command, self.host);
        for key in self.plugin.manifest.options.keys() {
            let name = key.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            command.envs(self.option(key).map(|value| (format!("CLAUDE_PLUGIN_OPTION_{name}"), value)));
        }
        command.envs(added.iter().map(|(name, value)| (name, value))).envs(self.paths()).current_dir(&self.cwd);
        command.envs(self.harness.map(|harness| ("TACKROOM_HARNESS", harness)));
    }
}
