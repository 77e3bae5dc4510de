//! The crates of the workspace, as they lie on the disk.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use toml_edit::DocumentMut;

use super::read;

pub const HARNESSES: &str = "crates/harnesses";

pub struct Crate {
    /// The name of its folder: for a harness, the id.
    pub name: String,
    pub folder: PathBuf,
    pub manifest: DocumentMut,
}

impl Crate {
    /// The crates directly in `parent`, by name.
    pub fn all_in(parent: &Path) -> Result<Vec<Self>> {
        let folders = entries(parent)?.into_iter().filter(|folder| folder.join("Cargo.toml").exists());
        folders.map(Self::at).collect()
    }

    fn at(folder: PathBuf) -> Result<Self> {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, manifest: manifest(&folder)?, folder })
    }

    /// Every file below its `src`.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        files_below(&self.folder.join("src"), &[])
    }
}

pub fn manifest(folder: &Path) -> Result<DocumentMut> {
    let file = folder.join("Cargo.toml");
    read(&file)?.parse().with_context(|| format!("{} is not valid TOML", file.display()))
}

/// Every file below `folder`, but for those in folders with one of the `skipped` names.
pub fn files_below(folder: &Path, skipped: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in entries(folder)?.into_iter().filter(|path| !skipped.iter().any(|name| path.ends_with(name))) {
        if path.is_dir() {
            files.extend(files_below(&path, skipped)?);
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = listed.with_context(|| format!("cannot list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}
