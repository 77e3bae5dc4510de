//! The programs to measure. Peers and build folders stay in the cache, so a second run builds only what changed.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::machine::{files_below, write};
use super::row::Row;
use crate::live::cache::Cache;
use crate::live::recipes;

pub const AGENTGEAR: &str = "0.1.5";
pub const RULESYNC: &str = "17.0.0";
pub const SKILLS: &str = "1.7.4";
/// The commit of the last release.
pub const RELEASED: &str = "6fe28ac";

/// What the command line says about the programs.
pub struct Choices<'a> {
    pub tackroom: Option<&'a Path>,
    pub released: Option<&'a Path>,
    pub is_quick: bool,
}

/// Where everything is. What no chosen row needs is left empty.
#[derive(Default, Serialize, Deserialize)]
pub struct Kit {
    pub scratch: PathBuf,
    pub sample: PathBuf,
    pub xtask: PathBuf,
    pub tackroom: PathBuf,
    pub released: PathBuf,
    pub is_quick: bool,
    /// Stripped hosts, with every harness and with claude alone.
    pub host: PathBuf,
    pub claude_host: PathBuf,
    pub agentgear: PathBuf,
    pub claude_agentgear: PathBuf,
    pub parser: PathBuf,
    /// Node, and the script that it runs.
    pub rulesync: Vec<PathBuf>,
    pub skills: Vec<PathBuf>,
    /// The real claude and copilot, and what they need on PATH.
    pub real_agents: Vec<PathBuf>,
}

impl Kit {
    pub fn provide(root: &Path, cache: &Cache, scratch: &Path, rows: &[Row], choices: &Choices) -> Result<Self> {
        for (program, package) in [("/usr/bin/strace", "strace"), ("/usr/bin/time", "time")] {
            ensure!(Path::new(program).exists(), "the benchmark needs {program}: install the package `{package}`");
        }
        let needs = |users: &[Row]| users.iter().any(|row| rows.contains(row));
        let sample = root.join("crates/cli/samples/field-notes").canonicalize()?;
        let shop = Workshop { folder: cache.root.join("bench"), root, sample: &sample, scratch };
        // Copies, so that a build during the run changes nothing.
        let (xtask, tackroom) = (scratch.join("xtask"), scratch.join("tackroom"));
        fs::copy("/proc/self/exe", &xtask)?;
        let built = match choices.tackroom {
            Some(path) => path.to_owned(),
            None => shop.build(root, &["--package", "tackroom-cli"])?.join("tackroom"),
        };
        fs::copy(&built, &tackroom).with_context(|| format!("read {}", built.display()))?;
        let mut kit = Self { scratch: scratch.to_owned(), sample: sample.clone(), xtask, tackroom, ..Self::default() };
        kit.is_quick = choices.is_quick;

        use Row::*;
        if needs(&[Heal, HealReal, Many, Skills]) {
            kit.released = match choices.released {
                Some(path) => path.canonicalize().with_context(|| format!("read {}", path.display()))?,
                None => shop.released()?,
            };
        }
        if needs(&[Skills]) {
            kit.skills = vec![cache.node()?, npm_peer(cache, "skills", SKILLS)?];
        }
        if needs(&[Heal, HealReal, Install, InstallReal, Reinstall, Memory, Size]) {
            kit.agentgear = shop.agentgear_host("all")?;
        }
        if needs(&[Size]) {
            kit.claude_agentgear = shop.agentgear_host("")?;
            (kit.host, kit.claude_host) = (shop.tackroom_host("all")?, shop.tackroom_host("")?);
        }
        if needs(&[BigConfig]) {
            kit.parser =
                shop.host("parse", "[dependencies]\nserde_json = \"1\"\n", include_str!("hosts/parse.rs"), "")?;
        }
        if needs(&[Install, Memory]) {
            kit.rulesync = vec![cache.node()?, npm_peer(cache, "rulesync", RULESYNC)?];
        }
        if needs(&[HealReal, InstallReal]) {
            for agent in recipes::ALL.iter().filter(|agent| matches!(agent.id, "claude" | "copilot-cli")) {
                kit.real_agents.extend(cache.provide(agent)?);
            }
            kit.real_agents.sort();
            kit.real_agents.dedup();
        }
        Ok(kit)
    }
}

/// The script of a peer, installed into the cache unless it is there.
fn npm_peer(cache: &Cache, name: &str, version: &str) -> Result<PathBuf> {
    let prefix = cache.root.join(name);
    let manifest = fs::read(prefix.join("node_modules").join(name).join("package.json")).unwrap_or_default();
    if !serde_json::from_slice::<Value>(&manifest).is_ok_and(|manifest| manifest["version"] == version) {
        let mut npm = Command::new("npm");
        npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]).arg(&prefix);
        let status = npm.arg(format!("{name}@{version}")).stdout(Stdio::null()).status().context("start npm")?;
        ensure!(status.success(), "npm could not install {name}");
    }
    Ok(prefix.join("node_modules/.bin").join(name))
}

/// Builds outside the workspace, so that a host gets Cargo's own release profile and no feature of ours.
struct Workshop<'a> {
    folder: PathBuf,
    root: &'a Path,
    sample: &'a Path,
    scratch: &'a Path,
}

impl Workshop<'_> {
    /// The binary of the last release, built once from its commit.
    fn released(&self) -> Result<PathBuf> {
        let folder = self.folder.join(format!("released-{RELEASED}"));
        let binary = folder.join("target/release/tackroom");
        if binary.exists() {
            return Ok(binary);
        }

        fs::create_dir_all(&folder)?;
        let mut unpack = Command::new("sh");
        unpack.args(["-c", "git archive \"$0\" | tar -x -C \"$1\"", RELEASED]).arg(&folder).current_dir(self.root);
        ensure!(unpack.status()?.success(), "the commit {RELEASED} is not here: fetch the whole history");
        // In a target folder of its own, or its crates would pass for today's.
        build_in(&folder, &folder.join("target"), &["--locked", "--package", "tackroom-cli"])?;
        Ok(binary)
    }

    fn tackroom_host(&self, features: &str) -> Result<PathBuf> {
        let library = serde_json::to_string(&self.root.join("crates/tackroom"))?;
        let tables = format!(
            "[features]\nall = [\"tackroom/all\"]\n\n\
             [dependencies]\ntackroom = {{ path = {library}, features = [\"claude\"] }}\n"
        );
        write(&self.folder.join("tackroom-host/Cargo.lock"), fs::read(self.root.join("Cargo.lock"))?)?;
        self.host("tackroom", &tables, include_str!("hosts/tackroom.rs"), features)
    }

    fn agentgear_host(&self, features: &str) -> Result<PathBuf> {
        let tables = format!(
            "[features]\nall = [\"agentgear/all-agents\"]\n\n\
             [dependencies]\nagentgear = \"={AGENTGEAR}\"\n\n[build-dependencies]\nagentgear = \"={AGENTGEAR}\"\n"
        );
        let script = "fn main() {\n    agentgear::build::assert_plugin_version();\n}\n";
        write_if_changed(&self.folder.join("agentgear-host/build.rs"), script.as_bytes())?;
        self.host("agentgear", &tables, include_str!("hosts/agentgear.rs"), features)
    }

    /// A stripped binary of a one-file crate, which has the sample in `plugin/`.
    fn host(&self, name: &str, tables: &str, main: &str, features: &str) -> Result<PathBuf> {
        let name = format!("{name}-host");
        let folder = self.folder.join(&name);
        let manifest =
            format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[workspace]\n\n{tables}");
        write_if_changed(&folder.join("Cargo.toml"), manifest.as_bytes())?;
        write_if_changed(&folder.join("src/main.rs"), main.as_bytes())?;
        for file in files_below(self.sample)? {
            write_if_changed(&folder.join("plugin").join(file.strip_prefix(self.sample)?), &fs::read(&file)?)?;
        }
        let built = self.build(&folder, &["--features", features])?.join(&name);
        let stripped = self.scratch.join(format!("{name}-{features}").trim_end_matches('-'));
        let status = Command::new("strip").arg("-o").arg(&stripped).arg(built).status().context("start strip")?;
        ensure!(status.success(), "strip failed on {name}");
        Ok(stripped)
    }

    /// The folder that holds the binaries.
    fn build(&self, folder: &Path, args: &[&str]) -> Result<PathBuf> {
        build_in(folder, &self.folder.join("target"), args)
    }
}

fn build_in(folder: &Path, target: &Path, args: &[&str]) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["build", "--release", "--target-dir"]).arg(target).args(args).current_dir(folder);
    let status = cargo.stdout(Stdio::null()).status().context("start cargo")?;
    ensure!(status.success(), "{} does not build", folder.display());
    Ok(target.join("release"))
}

/// Cargo goes by modification times.
fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { write(path, bytes) }
}
