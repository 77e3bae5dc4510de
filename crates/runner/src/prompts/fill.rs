//! The lines of a command or a skill, with the values that Claude Code would put in.

use std::{fs::File, io::Read, time::Duration};

use serde_json::Value;
use tackroom_core::body::{Fill, Part};

use super::script::{Script, words};
use crate::{
    hook_env::HookEnv,
    outcome::{End, Outcome},
    shell,
};

const SHELL_TIMEOUT: Duration = Duration::from_secs(120);
/// How much of one command's output, or of one file, the model gets.
const MOST_BYTES: usize = 30_000;

pub(super) struct Filler<'a> {
    env: &'a HookEnv<'a>,
    fill: &'a Fill,
    arguments: &'a str,
    words: Vec<String>,
    session: &'a str,
}

impl<'a> Filler<'a> {
    pub fn new(env: &'a HookEnv<'a>, fill: &'a Fill, arguments: &'a str, payload: &'a Value) -> Self {
        let session = payload["session_id"].as_str().unwrap_or_default();
        Self { env, fill, arguments, words: words(arguments), session }
    }

    /// What the model is told beside the piece's own text.
    pub fn context(&self, lines: impl Iterator<Item = &'a Vec<Part>>) -> Option<String> {
        let mut filled = Vec::new();
        let mut files = Vec::new();
        for line in lines {
            filled.push(self.text(line));
            files.extend(line.iter().filter_map(|part| self.attachment(part)));
        }
        if filled.is_empty() {
            return None;
        }

        let heading = format!(
            "These lines of `{}` have their values filled in. Its shell commands shown here have run; do not run them again.",
            self.fill.name
        );
        Some([vec![heading], filled, files].concat().join("\n\n"))
    }

    fn text(&self, parts: &[Part]) -> String {
        parts.iter().map(|part| self.value(part)).collect()
    }

    fn value(&self, part: &Part) -> String {
        match part {
            Part::Text(text) => text.clone(),
            Part::Arguments => self.arguments.to_owned(),
            Part::Argument(index) => self.words.get(*index).cloned().unwrap_or_default(),
            Part::Root => self.env.plugin.root.display().to_string(),
            Part::Data => self.env.plugin.data.display().to_string(),
            Part::Project => self.env.project.display().to_string(),
            Part::Program => self.env.exe.display().to_string(),
            Part::Session => self.session.to_owned(),
            Part::File(path) => format!("@{}", self.text(path)),
            Part::Shell(command) => self.output(command),
        }
    }

    fn output(&self, parts: &[Part]) -> String {
        let shell = self.fill.shell.as_deref().unwrap_or("bash");
        let mut script = Script::new(shell == "powershell");
        for part in parts {
            match part {
                Part::Text(code) => script.code += code,
                Part::Arguments => script.add_value(self.arguments, &self.words),
                _ => script.add_value(&self.value(part), &[self.value(part)]),
            }
        }

        let mut command = shell::line(&script.code, Some(shell), self.env.host);
        self.env.prepare(&mut command, &[]);
        command.envs(script.variables).env("CLAUDE_CODE_SESSION_ID", self.session);

        let Outcome { end, stdout, stderr, .. } = Outcome::of(command, b"", SHELL_TIMEOUT);
        let printed = clipped((stdout + &stderr).trim_end().as_bytes());
        match end {
            End::Exit(0) => printed,
            End::Exit(code) => format!("{printed}\n[the command failed with status {code}]"),
            End::Failure(how) => format!("{printed}\n[the command {how}]"),
        }
    }

    /// The text of a file that is named with `@`. One outside the project and the plugin is left to the model's tools.
    fn attachment(&self, part: &Part) -> Option<String> {
        let Part::File(path) = part else { return None };
        let named = self.text(path);
        let real = self.env.cwd.join(&named).canonicalize().ok()?;

        let mut folders = [&self.env.project, &self.env.plugin.root].into_iter().flat_map(|it| it.canonicalize());
        if !real.is_file() || !folders.any(|folder| real.starts_with(folder)) {
            return None;
        }

        let mut bytes = Vec::new();
        File::open(real).ok()?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
        Some(format!("The file {named} holds:\n{}", clipped(&bytes)))
    }
}

fn clipped(bytes: &[u8]) -> String {
    match bytes.split_at_checked(MOST_BYTES) {
        Some((start, [_, ..])) => format!("{}\n[cut after {MOST_BYTES} bytes]", String::from_utf8_lossy(start)),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}
