//! The edge: the only code that reads this process's own arguments and environment.

use std::{env, path::PathBuf};

use tackroom_core::{Error, ErrorKind, Host};
use tackroom_engine::Program;

/// Proof that this program serves hook calls. An install takes one, so forgetting [`runner()`] does not compile.
///
/// ```compile_fail,E0061
/// let tackroom = tackroom::Tackroom::new();
/// ```
///
/// ```compile_fail,E0599
/// let tackroom = tackroom::Tackroom::new(tackroom::Runner::default());
/// ```
#[derive(Clone, Debug)]
pub struct Runner(pub(crate) Result<Program, Error>);

/// Serves the call and exits, if an agent started this program as a hook, a server launcher or a status line.
/// Otherwise it returns at once.
///
/// Call it first in `main`, before the arguments are parsed. An install keeps a copy of this binary as the runner, so
/// hooks outlive a move or an upgrade of the original.
#[must_use = "an install needs it"]
pub fn runner() -> Runner {
    let path = env::current_exe();
    let args: Vec<_> = env::args_os().skip(1).collect();
    if tackroom_runner::is_call(&args) {
        // A call needs no home, and must not fail for want of one.
        let host = host_at(home::home_dir().unwrap_or_default(), env::current_dir().unwrap_or_default());
        std::process::exit(tackroom_runner::run(&args, &host, &path.unwrap_or_default()).into());
    }
    Runner(
        path.map_err(|cause| Error::new(ErrorKind::Io, format!("this program cannot find its own file: {cause}")))
            .map(program_at),
    )
}

fn program_at(path: PathBuf) -> Program {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Program { name: name.strip_suffix(".exe").unwrap_or(&name).to_owned(), path }
}

impl Runner {
    /// Another binary, which must itself call [`runner()`]. For tests, whose own binary is not the host.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(Ok(program_at(path.into())))
    }

    /// Sets the name by which projects find the program on PATH, and by which it owns its plugins. Without this it is
    /// the binary's file name.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self(self.0.map(|program| Program { name: name.to_owned(), ..program }))
    }
}

/// The machine that this process runs on.
pub fn current_host() -> Result<Host, Error> {
    let home = home::home_dir().filter(|home| home.is_absolute());
    let home = home.ok_or_else(|| {
        Error::new(ErrorKind::Config, "there is no home folder").with_hint("set HOME to an absolute path")
    })?;
    let cwd = env::current_dir().map_err(|cause| Error::io(".".as_ref(), &cause))?;
    Ok(host_at(home, cwd))
}

fn host_at(home: PathBuf, cwd: PathBuf) -> Host {
    let mut host = Host::new(home).with_cwd(cwd);
    host.vars =
        env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())).collect();
    host.path = env::var_os("PATH")
        .map(|path| env::split_paths(&path).filter(|folder| folder.is_absolute()).collect())
        .unwrap_or_default();
    host
}
