//! `cargo xtask package`: the crates pack, and both ways to install give a `tackroom` that works.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::codegen::{crates::files_below, write};

const CLI: &str = "tackroom-cli";
const SAMPLE: &str = "samples/field-notes";

pub fn run(root: &Path) -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("tackroom-package-").tempdir()?;
    let scratch = scratch.path();

    // The install below compiles every packed crate, so cargo need not verify each by itself.
    let mut package = cargo(scratch, root);
    package.args(["package", "--quiet", "--locked", "--allow-dirty", "--no-verify", "--workspace"]);
    succeed(package.args(["--exclude=xtask", "--exclude=tackroom-tests"]))?;
    let crates = unpack(&scratch.join("target/package"), &scratch.join("crates"))?;
    let cli = &crates.iter().find(|(name, _)| name == CLI).context("the command line was not packed")?.1;
    let sample = root.join("crates/cli").join(SAMPLE);
    for file in files_below(&sample, &["__pycache__"])? {
        let relative = file.strip_prefix(&sample)?;
        ensure!(cli.join(SAMPLE).join(relative).exists(), "{CLI}'s package lacks the sample's {}", relative.display());
    }
    println!("{} crates pack, and the command line's has the whole sample", crates.len());

    // The packed crates stand in for published ones, with the versions of the rest that the workspace has locked.
    let patch = |(name, folder): &(String, PathBuf)| format!("{name} = {{ path = {folder:?} }}\n");
    let patches: String = crates.iter().filter(|(name, _)| name != CLI).map(patch).collect();
    write(&cli.join(".cargo/config.toml"), &format!("[patch.crates-io]\n{patches}"))?;
    fs::copy(root.join("Cargo.lock"), cli.join("Cargo.lock"))?;
    succeed(cargo(scratch, cli).args(["update", "--quiet", "--workspace"]))?;
    try_out(&install(scratch, "from-crates", &["--path", &cli.to_string_lossy()])?, &sample)?;
    println!("installed from the packed crates, it runs `demo` and installs a plugin");

    try_out(&install(scratch, "from-git", &["--git", &format!("file://{}", root.display()), CLI])?, &sample)?;
    println!("installed from the last commit, it runs `demo` and installs a plugin");
    Ok(())
}

/// Cargo in `folder`. Every build here shares one target folder, and so compiles the dependencies once.
fn cargo(scratch: &Path, folder: &Path) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", scratch.join("target"));
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    cargo
}

/// Standard output of a command that must succeed.
fn succeed(command: &mut Command) -> Result<Vec<u8>> {
    let ended = command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let [stdout, stderr] = [&ended.stdout, &ended.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(ended.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    Ok(ended.stdout)
}

/// The name and the new folder of each `.crate` file in `packed`.
fn unpack(packed: &Path, into: &Path) -> Result<Vec<(String, PathBuf)>> {
    fs::create_dir_all(into)?;
    let mut crates = Vec::new();
    for entry in fs::read_dir(packed)? {
        let archive = entry?.path();
        let Some(stem) = archive.file_name().and_then(|name| name.to_str()?.strip_suffix(".crate")) else { continue };
        succeed(Command::new("tar").arg("-xzf").arg(&archive).current_dir(into))?;
        let folder = into.join(stem);
        let manifest = crate::codegen::crates::manifest(&folder)?;
        let name = manifest["package"]["name"].as_str().with_context(|| format!("{stem} has no name"))?;
        for key in ["description", "license", "readme", "rust-version"] {
            ensure!(manifest["package"].get(key).is_some_and(|value| value.is_str()), "{name} states no `{key}`");
        }
        crates.push((name.to_owned(), folder));
    }
    Ok(crates)
}

/// Installs below `scratch`, and gives that place.
fn install(scratch: &Path, name: &str, source: &[&str]) -> Result<PathBuf> {
    let place = scratch.join(name);
    succeed(
        cargo(scratch, scratch).args(["install", "--quiet", "--locked", "--debug", "--root"]).arg(&place).args(source),
    )?;
    Ok(place)
}

fn try_out(place: &Path, sample: &Path) -> Result<()> {
    let home = place.join("home");
    fs::create_dir_all(home.join(".cursor"))?;
    let pieces_after = |args: &[&str]| -> Result<Vec<Value>> {
        let mut tackroom = Command::new(place.join("bin/tackroom"));
        tackroom.args(args).arg("--json").env_clear().current_dir(&home);
        tackroom.envs(["HOME", "USERPROFILE"].map(|name| (name, &home)));
        tackroom.envs(["TMPDIR", "TMP"].map(|name| (name, place)));
        let report: Value = serde_json::from_slice(&succeed(&mut tackroom)?)?;
        let mut harnesses = report["plugins"][0]["harnesses"].as_array().into_iter().flatten();
        let cursor = harnesses.find(|harness| harness["id"] == "cursor").context("the report lacks cursor")?;
        let pieces = cursor["pieces"].as_array().into_iter().flatten();
        let is_written = |piece: &&Value| piece["path"].as_str().is_some_and(|path| Path::new(path).exists());
        Ok(pieces.filter(is_written).map(|piece| piece["name"].clone()).collect())
    };
    // The same pieces, so the embedded sample has lost none of its dot-files.
    let (embedded, installed) = (pieces_after(&["demo"])?, pieces_after(&["install", &sample.to_string_lossy()])?);
    ensure!(installed.iter().any(|name| name == "notes-local"), "the install wrote no server: {installed:?}");
    ensure!(embedded == installed, "`demo` wrote {embedded:?}, and an install of the sample {installed:?}");
    Ok(())
}
