//! The `tackroom` binary, built from a workspace and run in an empty home.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

use crate::workspace_root;

pub struct Binary {
    program: PathBuf,
    home: TempDir,
}

/// Cargo, at work in `root`. A copy of the workspace builds in a folder of its own, and so replaces no real binary.
pub fn cargo(root: &Path) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root);
    if root != workspace_root() {
        cargo.env("CARGO_TARGET_DIR", workspace_root().join("target/trial"));
    }
    cargo
}

impl Binary {
    pub fn build(root: &Path) -> Result<Self> {
        let mut build = cargo(root);
        build.args(["build", "--package=tackroom-cli", "--bin=tackroom", "--message-format=json-render-diagnostics"]);
        let output = build.stderr(Stdio::inherit()).output().context("cannot start cargo")?;
        ensure!(output.status.success(), "the binary does not build");
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(Result::ok);
        let built = messages.filter_map(|message| Some(PathBuf::from(message["executable"].as_str()?))).last();
        let built = built.context("cargo named no executable")?;

        // A copy, so that another build cannot change it between two calls.
        let home = tempfile::tempdir()?;
        let program = home.path().join(built.file_name().unwrap_or_default());
        fs::copy(&built, &program).with_context(|| format!("cannot copy {}", built.display()))?;
        Ok(Self { program, home })
    }

    /// What a command prints. It gets no variable but its home.
    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        let home = self.home.path();
        let mut command = Command::new(&self.program);
        command.args(args).env_clear().env("HOME", home).env("USERPROFILE", home).current_dir(home);
        let output = command.output().context("cannot start tackroom")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`tackroom {}` failed: {complaint}", args.join(" "));
        Ok(output.stdout)
    }

    pub fn json<T: DeserializeOwned>(&self, args: &[&str]) -> Result<T> {
        let printed = self.run(&[args, &["--json"]].concat())?;
        serde_json::from_slice(&printed).with_context(|| format!("cannot read `tackroom {} --json`", args.join(" ")))
    }

    pub fn ids(&self) -> Result<Vec<String>> {
        let listed: Vec<Value> = self.json(&["list"])?;
        listed.iter().map(|harness| Ok(harness["id"].as_str().context("a harness has no id")?.to_owned())).collect()
    }
}
