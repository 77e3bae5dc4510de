//! One behaviour of the plugin: how to bring it about, and how to tell that it came.

use std::path::PathBuf;

use serde_json::Value;

use crate::live::evidence::require;
use crate::live::job::read_log;
use crate::live::mock::{quoted, texts};
use crate::live::tools::{Call, Tools};

pub struct Probe {
    pub name: &'static str,
    /// The surface and the name of each piece that it rests on.
    pub pieces: &'static [(&'static str, &'static str)],
    /// The features whose loss, in a note on such a piece, accounts for a miss.
    pub features: &'static [&'static str],
    pub turn: Turn,
    /// What the project holds beforehand.
    pub files: &'static [(&'static str, &'static str)],
    pub calls: fn(&Tools) -> Vec<Call>,
    /// `Err` says what was seen instead.
    pub holds: fn(&Seen) -> Result<(), String>,
}

/// Probes share turns, since starting an agent costs more than any call.
#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    /// A plain prompt, and every probe's calls.
    Work,
    /// The user types the plugin's command or skill of this name, with these arguments.
    Typed { surface: &'static str, name: &'static str, arguments: &'static str },
}

impl Probe {
    pub const USUAL: Self = Self {
        name: "",
        pieces: &[],
        features: &[],
        turn: Turn::Work,
        files: &[],
        calls: |_| Vec::new(),
        holds: |_| Err("the probe has no check".to_owned()),
    };
}

/// What a turn left behind.
pub struct Seen {
    /// All the text of each request to the model.
    pub requests: Vec<String>,
    pub project: PathBuf,
    /// The folder from which the agent loads the skill `route`.
    pub route_folder: PathBuf,
}

impl Seen {
    pub fn new(requests: &[Value], project: PathBuf) -> Self {
        Self {
            requests: requests.iter().map(|request| texts(request).join("\n")).collect(),
            project,
            route_folder: PathBuf::new(),
        }
    }

    pub fn has(&self, text: &str) -> bool {
        self.requests.iter().any(|request| request.contains(text))
    }

    pub fn model_read(&self, text: &str) -> Result<(), String> {
        require(self.has(text), format!("`{text}` did not reach the model"))
    }

    pub fn model_never_read(&self, text: &str) -> Result<(), String> {
        require(!self.has(text), format!("`{text}` reached the model"))
    }

    /// What the model last read as `KEY« … »`.
    pub fn quoted(&self, key: &str) -> Result<&str, String> {
        let found = self.requests.iter().rev().find_map(|request| quoted(request, key));
        found.ok_or_else(|| format!("`{key}` did not reach the model"))
    }

    pub fn exists(&self, file: &str) -> Result<(), String> {
        require(self.project.join(file).exists(), format!("there is no {file}"))
    }

    pub fn lacks(&self, file: &str) -> Result<(), String> {
        require(!self.project.join(file).exists(), format!("{file} was made"))
    }

    pub fn file_is(&self, file: &str, wanted: &str) -> Result<(), String> {
        let text = read_log(&self.project.join(file));
        require(text.trim_end() == wanted, format!("{file} holds {text:?}"))
    }
}

pub fn shell(command: &str) -> Call {
    Call::Shell(command.to_owned())
}

pub fn write(path: &str, content: &str) -> Call {
    Call::Write { path: path.to_owned(), content: content.to_owned() }
}

pub fn subagent(name: &str, prompt: &str, calls: Vec<Call>) -> Call {
    Call::Subagent { name: name.to_owned(), prompt: prompt.to_owned(), calls }
}
