//! What tackroom reports of a plugin in one harness.

use std::path::PathBuf;

use serde::Deserialize;

use super::evidence::require;
use super::sample::Check;

#[derive(Deserialize)]
pub struct Piece {
    pub surface: String,
    pub name: String,
    pub state: String,
    pub detail: Option<String>,
    pub path: Option<PathBuf>,
    pub installed_as: Option<String>,
    #[serde(default)]
    pub notes: Vec<String>,
}

/// What `status --json` says of a plugin in one harness.
#[derive(Default)]
pub struct Status(pub Vec<Piece>);

impl Status {
    pub fn piece(&self, surface: &str, name: &str) -> Option<&Piece> {
        self.0.iter().find(|piece| piece.surface == surface && piece.name == name)
    }

    /// The pieces that `check` is about.
    pub fn of(&self, check: Check) -> Vec<&Piece> {
        let Some((surface, name)) = check.piece() else { return Vec::new() };
        let is_named = |piece: &Piece| name.is_none_or(|name| piece.name == name);
        self.0.iter().filter(|piece| piece.surface == surface && is_named(piece)).collect()
    }

    /// The name that the `note` command got, which is that of its file or folder.
    pub fn command_name(&self) -> Option<String> {
        Some(self.of(Check::Command).first()?.path.as_ref()?.file_stem()?.display().to_string())
    }

    /// Why tackroom says that the piece cannot be served, if it does.
    pub fn unsupported(&self, check: Check) -> Option<String> {
        let piece = self.of(check).into_iter().find(|piece| piece.state == "unsupported")?;
        Some(format!("status says unsupported: {}", piece.detail.as_deref().unwrap_or("no reason given")))
    }

    /// Whether tackroom warns that no placement keeps the piece from loading twice.
    pub fn names_a_double(&self, check: Check) -> bool {
        self.of(check).iter().filter_map(|piece| piece.detail.as_deref()).any(|detail| detail.contains("load twice"))
    }

    /// Whether the pieces of all `checks` are there, and in `state`.
    pub fn says(&self, state: &str, checks: &[Check]) -> Result<(), String> {
        for &check in checks {
            let pieces = self.of(check);
            let states: Vec<_> =
                pieces.iter().map(|piece| (&piece.state, piece.detail.as_deref().unwrap_or_default())).collect();
            let holds = !states.is_empty() && states.iter().all(|(found, _)| *found == state);
            require(holds, format!("status of {} is not {state}: {states:?}", check.name()))?;
        }
        Ok(())
    }
}
