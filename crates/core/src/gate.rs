use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::Surface;

/// Why a written piece has no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GateKind {
    /// The user switched it off. The piece is `disabled`.
    OffSwitch,
    /// Another entry outranks it. The piece is `shadowed`.
    Shadow,
    /// The folder is not trusted. The piece is `gated`.
    FolderTrust,
    /// This exact content has not been approved. The piece is `gated`.
    ContentHash,
    /// A command or prompt must approve it. The piece is `gated`.
    Approval,
    /// The installed version is too old for it. The piece is `gated`.
    Version,
    /// The harness keeps the answer where it cannot be read. The piece is `unknown`.
    Unreadable,
    /// The npm packages that it needs are not installed. The piece is `gated`.
    Packages,
}

/// Something between a written piece and its effect, with the step that clears it. tackroom never takes that step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Gate {
    /// What kind of thing it is. Of several gates, the first kind decides the piece's state.
    pub kind: GateKind,
    /// What was found.
    pub detail: String,
    /// What the user does to clear it.
    pub fix: String,
    /// The file that decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
}

impl Gate {
    /// A gate, what was found, and the step that clears it.
    pub fn new(kind: GateKind, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), fix: fix.into(), path: None }
    }

    /// The user's own off switch: `setting`, in `file`.
    pub fn off(setting: &str, file: PathBuf) -> Self {
        let detail = format!("switched off by `{setting}` in {}", file.display());
        Self::new(GateKind::OffSwitch, detail, format!("change `{setting}` there")).at(file)
    }

    /// Names the file that decides.
    #[must_use]
    pub fn at(mut self, path: PathBuf) -> Self {
        self.path = Some(path);
        self
    }
}

/// A piece as it stands on disk.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Placed<'a> {
    /// Its surface.
    pub surface: Surface,
    /// Its name in the harness. For a hook, the event in the plugin format's words.
    pub name: &'a str,
    /// The file that holds it; a skill's `SKILL.md`.
    pub path: &'a Path,
    /// Its entry in that file, where it is one: a server, a status line, or one hook handler.
    pub entry: Option<&'a Value>,
    /// For a hook in a list: the index of its element, and of the handler within that element's group.
    pub position: Option<(usize, usize)>,
}

impl<'a> Placed<'a> {
    /// A piece that is a whole file.
    pub fn new(surface: Surface, name: &'a str, path: &'a Path) -> Self {
        Self { surface, name, path, entry: None, position: None }
    }

    /// Whether it is on one of `surfaces`.
    pub fn is_on(&self, surfaces: &[Surface]) -> bool {
        surfaces.contains(&self.surface)
    }

    /// Whether `list` is a JSON list that holds this piece's name.
    pub fn is_in(&self, list: &Value) -> bool {
        list.as_array().is_some_and(|names| names.iter().any(|name| name == self.name))
    }
}
