//! The pinned agents, installed from their makers' packages into a folder outside the source tree.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::agent::{Agent, Package};

/// The oldest Node that every agent accepts.
const NODE: &str = "nodejs=24.16";

/// The one Python that every agent accepts.
const PYTHON: &str = "python=3.12";
const UV: &str = "uv=0.12.21";

pub struct Cache {
    pub root: PathBuf,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let chosen = env::var_os("TACKROOM_LIVE_CACHE").filter(|folder| !folder.is_empty());
        let root = chosen.map_or_else(|| env::temp_dir().join("tackroom-live"), PathBuf::from);
        fs::create_dir_all(&root).with_context(|| format!("create {}", root.display()))?;
        Ok(Self { root: root.canonicalize()? })
    }

    /// The pinned Node where micromamba can fetch it, else the one on PATH.
    pub fn node(&self) -> Result<PathBuf> {
        self.conda("node", NODE, "node").or_else(|fault| on_path("node").ok_or(fault.context("no Node is on PATH")))
    }

    /// Installs `agent` unless it is there, and returns the programs that it needs on PATH.
    pub fn provide(&self, agent: &Agent) -> Result<Vec<PathBuf>> {
        let (packages, run_scripts) = match agent.package {
            Package::Conda(spec) => return Ok(vec![self.conda(agent.id, spec, agent.program)?]),
            Package::PyPi(requirements) => return Ok(vec![self.pip(agent, requirements)?]),
            Package::Npm(packages) => (packages, true),
            Package::NpmWithoutScripts(packages) => (packages, false),
        };
        let (node, prefix) = (self.node()?, self.root.join(agent.id));
        let bin = prefix.join("node_modules/.bin");
        if !packages.iter().all(|package| is_installed(&prefix, package)) || !bin.join(agent.program).exists() {
            let mut npm = npm(&node)?;
            npm.args(["install", "--no-audit", "--no-fund", "--save-exact", "--prefix"]).arg(&prefix);
            npm.args((!run_scripts).then_some("--ignore-scripts")).args(packages);
            self.install(agent.id, &mut npm)?;
        }
        self.build(agent, packages, &node)?;

        let mut programs = vec![node, bin.join(agent.program)];
        programs.extend(agent.interpreter.map(|path| prefix.join(path)));
        Ok(programs)
    }

    fn build(&self, agent: &Agent, packages: &[&str], node: &Path) -> Result<()> {
        let prefix = self.root.join(agent.id);
        let record = prefix.join("built.txt");
        let wanted = packages.join("\n");
        if agent.builds.is_empty() || fs::read_to_string(&record).ok().as_ref() == Some(&wanted) {
            return Ok(());
        }

        // With Node's headers at hand, a native module downloads none.
        let headers = node.ancestors().nth(2).context("Node is in a `bin` folder")?;
        for build in agent.builds {
            let mut npm = npm(node)?;
            npm.current_dir(prefix.join(build.folder)).env("npm_config_nodedir", headers).args(build.npm);
            self.install(agent.id, &mut npm)?;
        }
        Ok(fs::write(&record, wanted)?)
    }

    fn pip(&self, agent: &Agent, requirements: &[&str]) -> Result<PathBuf> {
        let prefix = self.root.join(agent.id);
        let record = prefix.join("requirements.txt");
        let wanted = requirements.join("\n");
        if fs::read_to_string(&record).ok().as_ref() != Some(&wanted) {
            let python = self.conda("python", PYTHON, "python")?;
            let uv = self.conda("uv", UV, "uv")?;
            self.install(agent.id, Command::new(&uv).args(["venv", "--clear", "--python"]).arg(python).arg(&prefix))?;
            self.install(
                agent.id,
                Command::new(&uv).args(["pip", "install", "--python"]).arg(&prefix).args(requirements),
            )?;
            fs::write(&record, wanted)?;
        }
        Ok(prefix.join("bin").join(agent.program))
    }

    fn conda(&self, folder: &str, spec: &str, program: &str) -> Result<PathBuf> {
        let prefix = self.root.join(folder);
        let program = prefix.join("bin").join(program);
        if !program.exists() {
            let mut micromamba = Command::new("micromamba");
            micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(&prefix);
            self.install(folder, micromamba.arg(spec))?;
        }
        Ok(program)
    }

    fn install(&self, name: &str, command: &mut Command) -> Result<()> {
        let program = command.get_program().display().to_string();
        ensure!(program == "npm" || on_path(&program).is_some(), "{name} needs {program}, which is not on PATH");
        eprintln!("installing {name} into {}", self.root.display());
        let path = self.root.join(format!("{name}.log"));
        let log = fs::File::create(&path)?;
        let status = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).status();
        ensure!(
            status.with_context(|| format!("start {program}"))?.success(),
            "{program} failed: see {}",
            path.display()
        );
        Ok(())
    }
}

/// npm, run by `node`.
fn npm(node: &Path) -> Result<Command> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = node.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&inherited));
    let mut npm = Command::new("npm");
    npm.env("PATH", env::join_paths(folders)?);
    Ok(npm)
}

/// Whether `name@version` is what `prefix` holds.
fn is_installed(prefix: &Path, package: &str) -> bool {
    let Some((name, version)) = package.rsplit_once('@') else { return false };
    let manifest = fs::read(prefix.join("node_modules").join(name).join("package.json")).unwrap_or_default();
    serde_json::from_slice::<Value>(&manifest).is_ok_and(|manifest| manifest["version"] == version)
}

fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}
