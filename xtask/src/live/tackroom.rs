//! The binary under test, used as a user would: through its command line and its JSON.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::checks::{Check, require};
use super::world::{World, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    User,
    Project,
}

/// Which harnesses an install is for.
#[derive(Clone, Copy)]
pub enum Reach {
    ThisAgent,
    Every,
}

#[derive(Deserialize)]
pub struct Piece {
    pub surface: String,
    pub name: String,
    pub state: String,
    pub detail: Option<String>,
    pub path: Option<PathBuf>,
}

/// What `status --json` says of the sample in one harness.
pub struct Status(pub Vec<Piece>);

impl Status {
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

impl World<'_> {
    /// Where this machine's copy of the sample lies.
    pub fn source(&self) -> PathBuf {
        self.home.join("downloads/field-notes")
    }

    /// Installs a copy of the sample with a copy of the binary. Both are in `~/downloads`.
    pub fn install(&self, scope: Scope, reach: Reach) -> Result<()> {
        copy_tree(&crate::workspace_root().join("samples/field-notes"), &self.source())?;
        let installer = self.home.join("downloads/tackroom");
        fs::copy(&self.suite.tackroom, &installer)?;
        let harnesses = match reach {
            Reach::ThisAgent => self.agent.harness().to_owned(),
            Reach::Every => {
                let list: Vec<Value> = serde_json::from_str(&self.tackroom(Scope::User, &["list"])?)?;
                list.iter().filter_map(|harness| harness["id"].as_str()).collect::<Vec<_>>().join(",")
            }
        };
        let args = ["install", &text(&self.source()), "--harness", &harnesses, "--include-absent"];
        self.invoke(&installer, scope, &args).map(drop)
    }

    pub fn status(&self, scope: Scope) -> Result<Status> {
        let report: Value = serde_json::from_str(&self.tackroom(scope, &["status"])?)?;
        let mut harnesses = report["plugins"][0]["harnesses"].as_array().into_iter().flatten();
        let ours = harnesses.find(|harness| harness["id"] == self.agent.harness());
        let ours = ours.with_context(|| format!("status does not name {}", self.agent.harness()))?;
        Ok(Status(serde_json::from_value(ours["pieces"].clone())?))
    }

    pub fn tackroom(&self, scope: Scope, args: &[&str]) -> Result<String> {
        self.invoke(&self.suite.tackroom, scope, args)
    }

    fn invoke(&self, binary: &Path, scope: Scope, args: &[&str]) -> Result<String> {
        let flags: &[&str] = if scope == Scope::Project { &["--json", "--project"] } else { &["--json"] };
        self.succeed(args.first().unwrap_or(&"tackroom"), &[&[text(binary).as_str()], args, flags].concat())
    }
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from).with_context(|| format!("read {}", from.display()))? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_tree(&entry.path(), &target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}
