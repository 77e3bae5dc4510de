//! What all parts of one release share.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use super::targets::Platform;

pub struct Release<'a> {
    pub root: &'a Path,
    pub version: String,
    pub license: String,
    pub repository: Option<String>,
    pub target: String,
    pub platform: &'static Platform,
    pub out: PathBuf,
    pub scratch: &'a Path,
}

impl Release<'_> {
    /// A new scratch folder with the files that every package has.
    pub fn stage(&self, name: &str) -> Result<PathBuf> {
        let folder = self.scratch.join(name);
        fs::create_dir(&folder)?;
        fs::copy(self.root.join("crates/cli/README.md"), folder.join("README.md"))?;
        for license in ["LICENSE-MIT", "LICENSE-APACHE"] {
            fs::copy(self.root.join(license), folder.join(license))?;
        }
        Ok(folder)
    }
}

/// The standard output of a command that must succeed.
pub fn succeed(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let ended = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {program}"))?;
    ensure!(ended.status.success(), "{command:?} failed");
    Ok(String::from_utf8_lossy(&ended.stdout).into_owned())
}
