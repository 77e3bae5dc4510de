//! Finding programs and shells.

use std::{env, path::PathBuf, process::Command};

use tackroom_core::Host;

use super::references::{quote_references, rename_references};

/// The command that runs a shell line. `shell` is the handler's key of that name.
pub(crate) fn line(line: &str, shell: Option<&str>, host: &Host) -> Command {
    if shell == Some("powershell") {
        return powershell(line, host);
    }

    #[cfg(windows)]
    let Some(posix) = git_bash(host) else { return cmd(line, host) };
    #[cfg(not(windows))]
    let posix = match shell {
        Some("bash") => find("bash", host).unwrap_or("/bin/sh".into()),
        _ => "/bin/sh".into(),
    };
    let mut command = Command::new(posix);
    command.args(["-c", &quote_references(line)]);
    command
}

/// What to start for `name`. Windows itself would look only for an `.exe`, and so miss `npx.cmd`.
pub(crate) fn program(name: &str, host: &Host) -> PathBuf {
    if cfg!(windows)
        && let Some(file) = find(name, host)
    {
        return file;
    }
    name.into()
}

fn find(name: &str, host: &Host) -> Option<PathBuf> {
    which::which_in(name, env::join_paths(&host.path).ok(), &host.cwd).ok()
}

fn powershell(line: &str, host: &Host) -> Command {
    let line = rename_references(line, |name| format!("${{env:{name}}}"));
    let mut command = Command::new(find("pwsh", host).unwrap_or_else(|| program("powershell", host)));
    command.args(["-NoProfile", "-NonInteractive", "-Command", &line]);
    command
}

/// Found through git, since the `bash` on PATH is often the door to WSL.
#[cfg(windows)]
fn git_bash(host: &Host) -> Option<PathBuf> {
    use std::path::Path;

    let git = find("git", host);
    let beside_git = git.iter().flat_map(|git| git.ancestors().skip(2).take(2)).map(Path::to_owned);
    let usual = host.var("ProgramFiles").map(|folder| Path::new(folder).join("Git"));
    let found = beside_git.chain(usual).map(|root| root.join("bin").join("bash.exe"));
    host.var("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from).into_iter().chain(found).find(|bash| bash.is_file())
}

/// Delayed expansion comes after parsing, so a path never becomes code.
#[cfg(windows)]
fn cmd(line: &str, host: &Host) -> Command {
    use std::os::windows::process::CommandExt;

    let mut command = Command::new(host.var("ComSpec").unwrap_or("cmd.exe"));
    command.raw_arg(format!("/d /v:on /s /c \"{}\"", rename_references(line, |name| format!("!{name}!"))));
    command
}
