//! The npm packages that a plugin's hooks and servers need, installed in our copy as Claude Code does in its own.

use std::{fs, io, path::Path, process::Command, time::Duration};

use serde_json::Value;
use tackroom_core::{Host, digest::sha256};
use tackroom_process::End;

use crate::{hook_env::inherit, json, shell};

const FOLDER: &str = "node_modules";

/// The file, from the plugin's root, that marks the packages as ours. It holds the digest of their lock file.
pub const STAMP: &str = "node_modules/.tackroom-lock";

/// The files that `npm ci` can work from.
pub const LOCK_FILES: [&str; 2] = ["npm-shrinkwrap.json", "package-lock.json"];
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// What the copy at `root` has of its packages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It needs none, or has them.
    Ready,
    /// [`install`] would fetch them.
    Missing,
    /// It needs some and has no lock file, so Claude Code would not install them either.
    Unlocked,
}

/// Looks at the copy, and changes nothing.
pub fn state(root: &Path) -> State {
    if !has_dependencies(root) {
        return State::Ready;
    }
    let installed = fs::read_to_string(root.join(STAMP)).ok();
    // The plugin came with them, or the user put them there.
    if installed.is_none() && root.join(FOLDER).is_dir() {
        return State::Ready;
    }
    match lock_digest(root) {
        None => State::Unlocked,
        locked if locked == installed => State::Ready,
        _ => State::Missing,
    }
}

/// Runs `npm ci --ignore-scripts` in the copy, if its packages are missing. The error is a cause in a few words.
pub fn install(root: &Path, host: &Host) -> Result<(), String> {
    if state(root) != State::Missing {
        return Ok(());
    }

    // npm works in a folder of its own that holds only these files. So a kill leaves no half of a `node_modules`, and
    // no `.npmrc` of the plugin's can name a program to run.
    let failed = |cause: io::Error| format!("npm could not run: {cause}");
    let scratch = tempfile::Builder::new().prefix(".npm-").tempdir_in(root.parent().unwrap_or(root)).map_err(failed)?;
    for name in LOCK_FILES.into_iter().chain(["package.json"]) {
        if root.join(name).is_file() {
            fs::copy(root.join(name), scratch.path().join(name)).map_err(failed)?;
        }
    }

    let mut npm = Command::new(shell::program("npm", host));
    inherit(&mut npm, host);
    npm.env("HOME", &host.home).current_dir(scratch.path());
    npm.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]);
    match tackroom_process::run(npm, b"", TIME_LIMIT).map_err(failed)?.end {
        End::Exited(status) if status.success() => move_in(scratch.path(), root).map_err(failed),
        // What npm prints may hold a registry's token.
        End::Exited(status) => Err(format!("`npm ci` ended with {status}")),
        _ => Err(format!("`npm ci` did not end within {} s", TIME_LIMIT.as_secs())),
    }
}

fn move_in(scratch: &Path, root: &Path) -> io::Result<()> {
    fs::create_dir_all(scratch.join(FOLDER))?;
    fs::write(scratch.join(STAMP), lock_digest(root).unwrap_or_default())?;
    // Git must not take them, even from a project that commits the copy.
    fs::write(scratch.join(FOLDER).join(".gitignore"), "*\n")?;

    if root.join(STAMP).is_file() {
        fs::remove_dir_all(root.join(FOLDER))?;
    }
    fs::rename(scratch.join(FOLDER), root.join(FOLDER))
}

fn lock_digest(root: &Path) -> Option<String> {
    LOCK_FILES.iter().find_map(|name| fs::read(root.join(name)).ok()).map(sha256)
}

fn has_dependencies(root: &Path) -> bool {
    let text = fs::read_to_string(root.join("package.json")).unwrap_or_default();
    let package = json::parse(&text).unwrap_or(Value::Null);
    package["dependencies"].as_object().is_some_and(|names| !names.is_empty())
}
