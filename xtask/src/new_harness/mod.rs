//! `cargo xtask new-harness`: a crate that compiles, wired in, with its first snapshots to review.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    codegen::{
        self,
        binary::{Binary, cargo},
        crates::{Crate, HARNESSES, files_below, manifest},
        write,
    },
    tidy,
};

const TRIAL_ID: &str = "trial-agent";
const SUITE: [&str; 3] = ["test", "--package=tackroom-tests", "--test=registry"];
const TEMPLATES: [(&str, &str); 3] = [
    ("src/lib.rs", include_str!("lib.rs.in")),
    ("README.md", include_str!("README.md.in")),
    ("Cargo.toml", include_str!("Cargo.toml.in")),
];

#[derive(clap::Args)]
pub struct Args {
    /// The id, which also names the crate's folder and its feature, such as `acme-code`
    #[arg(required_unless_present = "trial")]
    id: Option<String>,
    /// Do it in a temporary copy of the workspace, and run tidy and the registry-wide suite there
    #[arg(long)]
    trial: bool,
}

pub fn run(root: &Path, args: &Args) -> Result<()> {
    let id = args.id.as_deref().unwrap_or(TRIAL_ID);
    if args.trial {
        return trial(root, id);
    }
    let snapshots = add(root, id)?;
    println!("Added {HARNESSES}/{id}. Its facts are placeholders. Next:");
    println!("  1. state the real ones in {HARNESSES}/{id}/src/lib.rs");
    println!("  2. cargo xtask codegen");
    println!("  3. cargo test -p tackroom-tests snapshot, then cargo insta review");
    println!("What an install writes so far:");
    snapshots.iter().for_each(|file| println!("  {}", file.strip_prefix(root).unwrap_or(file).display()));
    Ok(())
}

/// Adds the harness, and gives the snapshots that wait for review.
fn add(root: &Path, id: &str) -> Result<Vec<PathBuf>> {
    scaffold(root, id)?;
    codegen::run(root, &codegen::Args::default())?;
    let mut tests = cargo(root);
    tests.args(SUITE).arg("snapshot").env("INSTA_UPDATE", "new").env("INSTA_FORCE_PASS", "1");
    ensure!(tests.status().context("cannot start cargo")?.success(), "the snapshot tests fail with `{id}`");

    let mut pending = files_below(&root.join("tests/snapshots"), &[])?;
    pending.retain(|file| file.extension().is_some_and(|extension| extension == "new"));
    ensure!(!pending.is_empty(), "the snapshot tests made no snapshot for `{id}`");
    Ok(pending)
}

fn scaffold(root: &Path, id: &str) -> Result<()> {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    if !id.starts_with(|c: char| c.is_ascii_lowercase()) || !id.split('-').all(is_word) {
        bail!("`{id}` is not an id: use lower-case letters, digits and single hyphens, and start with a letter");
    }
    let folder = root.join(HARNESSES).join(id);
    ensure!(!folder.exists(), "{} exists: choose another id, or remove it", folder.display());
    let is_a_crate = id == "tests" || Crate::all_in(&root.join("crates"))?.iter().any(|member| member.name == id);
    let umbrella = manifest(&root.join("crates/tackroom"))?;
    let is_a_feature = umbrella.get("features").is_some_and(|features| features.get(id).is_some());
    ensure!(!is_a_crate && !is_a_feature, "`{id}` already names a crate or a feature: choose another id");

    let capital = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    let name = id.split('-').map(capital).collect::<Vec<_>>().join(" ");
    let variable = id.to_ascii_uppercase().replace('-', "_");
    for (file, template) in TEMPLATES {
        let text = template.replace("@id@", id).replace("@name@", &name).replace("@ID@", &variable);
        write(&folder.join(file), &text)?;
    }
    Ok(())
}

fn trial(root: &Path, id: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path();
    for file in files_below(root, &[".git", "target", "node_modules"])? {
        let to = copy.join(file.strip_prefix(root)?);
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(&file, &to).with_context(|| format!("cannot copy {}", file.display()))?;
    }
    for snapshot in add(copy, id)? {
        fs::rename(&snapshot, snapshot.with_extension(""))?;
    }
    ensure!(Binary::build(copy)?.ids()?.iter().any(|listed| listed == id), "`tackroom list` lacks `{id}`");
    let mut faults = tidy::faults(copy)?;
    faults.retain(|fault| fault.contains(id));
    ensure!(faults.is_empty(), "the new harness breaks the house rules:\n{}", faults.join("\n"));
    let package = format!("--package=tackroom-{id}");
    for step in [&["fmt", &package, "--check"][..], &["clippy", &package, "--", "-D", "warnings"], &SUITE] {
        let status = cargo(copy).args(step).env("INSTA_UPDATE", "no").status().context("cannot start cargo")?;
        ensure!(status.success(), "`cargo {}` fails with the new harness", step.join(" "));
    }
    println!("`{id}` compiles, is listed, has snapshots and passes the suite with no test code of its own");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_that_cannot_work_is_refused_before_anything_is_written() {
        let root = tempfile::tempdir().unwrap();
        let put = |path: &str, text| write(&root.path().join(path), text).unwrap();
        put("crates/tackroom/Cargo.toml", "[features]\nall = []\n");
        put("crates/core/Cargo.toml", "");
        put("crates/harnesses/taken/src/lib.rs", "// theirs");
        let before = files_below(root.path(), &[]).unwrap();
        for id in ["", "Acme", "../acme", "acme--code", "acme-", "9lives", "taken", "core", "all"] {
            assert!(scaffold(root.path(), id).is_err(), "{id}");
        }
        assert_eq!(files_below(root.path(), &[]).unwrap(), before);
    }
}
