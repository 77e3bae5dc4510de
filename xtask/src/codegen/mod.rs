//! `cargo xtask codegen`: the files that follow from the harness crates.

pub mod binary;
pub mod crates;
mod facts;
mod features;
mod lists;
mod markdown;
mod page;
mod support;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use binary::Binary;
use facts::Facts;

const PAGES: &str = "docs/harnesses";

#[derive(clap::Args, Default)]
pub struct Args {
    /// Write nothing, and fail if a file is stale
    #[arg(long)]
    check: bool,
    /// Leave out the docs, which need a binary that builds
    #[arg(long)]
    lists_only: bool,
}

/// A generated file, from the workspace's root, and what it should hold: nothing, if it should be gone.
type Output = (PathBuf, Option<String>);

pub fn run(root: &Path, args: &Args) -> Result<()> {
    // The lists come first, since the binary that the docs come from is built by them.
    sync(root, lists::outputs(root)?, args.check)?;
    if args.lists_only { Ok(()) } else { sync(root, docs(root)?, args.check) }
}

fn docs(root: &Path) -> Result<Vec<Output>> {
    let binary = Binary::build(root)?;
    let info = |id: &String| binary.json::<Facts>(&["info", id]);
    let harnesses = binary.ids()?.iter().map(info).collect::<Result<Vec<_>>>()?;

    let mut outputs = vec![(PathBuf::from("docs/support.md"), Some(support::render(&harnesses)))];
    for harness in &harnesses {
        outputs.push((Path::new(PAGES).join(format!("{}.md", harness.id)), Some(page::render(harness))));
    }
    for file in fs::read_dir(root.join(PAGES)).into_iter().flatten() {
        let page = Path::new(PAGES).join(file?.file_name());
        let is_generated = fs::read_to_string(root.join(&page)).is_ok_and(|text| text.starts_with(markdown::BANNER));
        if is_generated && !outputs.iter().any(|(path, _)| *path == page) {
            outputs.push((page, None));
        }
    }
    Ok(outputs)
}

fn sync(root: &Path, mut outputs: Vec<Output>, check: bool) -> Result<()> {
    outputs.retain(|(path, wanted)| fs::read_to_string(root.join(path)).ok() != *wanted);
    if check {
        let stale: String = outputs.iter().map(|(path, _)| format!("\n  {}", path.display())).collect();
        ensure!(stale.is_empty(), "generated files are stale:{stale}\nrun `cargo xtask codegen`");
    }
    for (path, wanted) in outputs {
        let file = root.join(&path);
        match &wanted {
            Some(text) => write(&file, text)?,
            None => fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?,
        }
        eprintln!("{} {}", if wanted.is_some() { "wrote" } else { "removed" }, path.display());
    }
    Ok(())
}

pub fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))
}

/// Writes a file, and the folders above it.
pub fn write(file: &Path, text: &str) -> Result<()> {
    let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(file, text)).with_context(|| format!("cannot write {}", file.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_names_stale_files_and_writes_nothing() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("old.md"), "old").unwrap();
        let outputs = || vec![("docs/new.md".into(), Some("new".into())), ("old.md".into(), None)];

        let fault = sync(root.path(), outputs(), true).unwrap_err().to_string();
        assert_eq!(fault, "generated files are stale:\n  docs/new.md\n  old.md\nrun `cargo xtask codegen`");
        assert!(!root.path().join("docs").exists());

        sync(root.path(), outputs(), false).unwrap();
        sync(root.path(), outputs(), true).unwrap();
    }
}
