//! The user's own programs, which do all the fetching.

use std::{collections::BTreeMap, env, fmt, path::PathBuf, process::Command};

/// Git sets these for its hooks. Passed on, they would have us write into the user's repository.
const REPOSITORY_VARS: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The user's own git, and with it their npm.
#[derive(Clone, Default)]
pub struct Git {
    /// The folders in which to look for it.
    pub path: Vec<PathBuf>,
    /// Its whole environment. Variables that would point it at another repository, such as `GIT_DIR`, are dropped.
    pub vars: BTreeMap<String, String>,
    /// Whether a person is watching: progress then goes to standard error, and git may ask for a login.
    pub progress: bool,
}

impl Git {
    /// A command that starts git, if git is on the path.
    pub fn command(&self) -> Option<Command> {
        self.program("git")
    }

    /// A command that starts the program `name` in the user's environment, if it is on the path.
    pub(super) fn program(&self, name: &str) -> Option<Command> {
        // A relative entry would run whatever the working folder has of that name.
        let path = env::join_paths(self.path.iter().filter(|folder| folder.is_absolute())).ok()?;
        let program = which::which_in_global(name, Some(path)).ok()?.next()?;

        let mut command = Command::new(program);
        command.env_clear().envs(self.vars.iter().filter(|(name, _)| !REPOSITORY_VARS.contains(&name.as_str())));
        Some(command)
    }
}

impl fmt::Debug for Git {
    // The variables can hold secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Git").field("path", &self.path).field("progress", &self.progress).finish_non_exhaustive()
    }
}
