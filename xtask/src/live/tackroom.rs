//! The binary under test, used as a user would: through its command line and its JSON.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::job::read_log;
use super::machine::{Scope, text};
use super::status::Status;
use super::world::{Loaded, World};

/// The harness for which plugins are written.
pub const ORACLE: &str = "claude";
const MANIFEST: &str = ".claude-plugin/plugin.json";

/// Which harnesses an install is for.
#[derive(Clone, Copy)]
pub enum Reach {
    ThisAgent,
    Every,
}

impl World<'_> {
    /// Where this machine's copy of the sample lies.
    pub fn source(&self) -> PathBuf {
        self.machine.home.join("downloads/field-notes")
    }

    /// Installs a copy of the sample with a copy of the binary. Both are in `~/downloads`.
    pub fn install(&self, scope: Scope, reach: Reach) -> Result<()> {
        copy_tree(&crate::workspace_root().join("samples/field-notes"), &self.source())?;
        self.install_from(&self.source(), scope, reach)
    }

    /// Installs the plugin in the folder `source`.
    pub fn install_from(&self, source: &Path, scope: Scope, reach: Reach) -> Result<()> {
        let installer = self.machine.home.join("downloads/tackroom");
        fs::create_dir_all(self.machine.home.join("downloads"))?;
        fs::copy(&self.suite.tackroom, &installer)?;
        let harnesses = match reach {
            Reach::ThisAgent => self.agent.harness().to_owned(),
            Reach::Every => {
                let list: Vec<Value> = serde_json::from_str(&self.tackroom(Scope::User, &["list"])?)?;
                list.iter().filter_map(|harness| harness["id"].as_str()).collect::<Vec<_>>().join(",")
            }
        };
        let args = ["install", &text(source), "--harness", &harnesses, "--include-absent", "--yes"];
        self.invoke(&installer, scope, &args).map(drop)
    }

    /// Gives the agent a copy of the plugin in `folder`, ready to use. Claude Code loads it by itself, as the oracle.
    pub fn load(&mut self, folder: &Path) -> Result<()> {
        let folder = folder.canonicalize().with_context(|| format!("read {}", folder.display()))?;
        let name = folder.file_name().context("a plugin's folder has a name")?.display().to_string();
        let copy = self.machine.home.join("downloads").join(&name);
        copy_tree(&folder, &copy)?;

        if self.agent.harness() == ORACLE {
            let manifest: Value = serde_json::from_str(&read_log(&copy.join(MANIFEST))).unwrap_or_default();
            let name = manifest["name"].as_str().unwrap_or(&name).to_owned();
            self.plugin = Loaded::Natively { name, folder: text(&copy) };
            return self.grant(Scope::User);
        }
        self.install_from(&copy, Scope::User, Reach::ThisAgent)?;
        self.grant(Scope::User)?;
        self.plugin = Loaded::Installed(self.status(Scope::User)?);
        Ok(())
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
        self.machine.succeed(args.first().unwrap_or(&"tackroom"), &[&[text(binary).as_str()], args, flags].concat())
    }
}

pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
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
