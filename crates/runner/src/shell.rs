//! Finding programs and shells.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use tackroom_core::Host;

use crate::references::{protect, respell};

/// The command that runs a shell line. `shell` is the handler's key of that name.
pub(crate) fn line(line: &str, shell: Option<&str>, host: &Host) -> Command {
    if shell == Some("powershell") {
        let mut command = Command::new(find("pwsh", host).unwrap_or_else(|| program("powershell", host)));
        let line = respell(line, |name| format!("${{env:{name}}}"));
        command.args(["-NoProfile", "-NonInteractive", "-Command", &line]);
        return command;
    }
    #[cfg(windows)]
    let Some(posix) = git_bash(host) else { return cmd(line, host) };
    #[cfg(not(windows))]
    let posix = shell.filter(|shell| *shell == "bash").and_then(|bash| find(bash, host)).unwrap_or("/bin/sh".into());
    let mut command = Command::new(posix);
    command.args(["-c", &protect(line)]);
    command
}

/// What to start for `name`. Windows itself would look only for an `.exe`, and so miss `npx.cmd`.
pub(crate) fn program(name: &str, host: &Host) -> PathBuf {
    cfg!(windows).then(|| find(name, host)).flatten().unwrap_or_else(|| name.into())
}

fn find(name: &str, host: &Host) -> Option<PathBuf> {
    let mut endings = Vec::new();
    if !cfg!(windows) || Path::new(name).extension().is_some() {
        endings.push("");
    }
    if cfg!(windows) {
        endings.extend(host.var("PATHEXT").unwrap_or(".COM;.EXE;.BAT;.CMD").split(';').filter(|end| !end.is_empty()));
    }
    let folders = if name.contains(std::path::is_separator) { std::slice::from_ref(&host.cwd) } else { &host.path };
    let mut candidates =
        folders.iter().flat_map(|folder| endings.iter().map(|end| folder.join(format!("{name}{end}"))));
    candidates.find(|file| file.is_file())
}

/// Found through git, since the `bash` on PATH is often the door to WSL.
#[cfg(windows)]
fn git_bash(host: &Host) -> Option<PathBuf> {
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
    command.raw_arg(format!("/d /v:on /s /c \"{}\"", respell(line, |name| format!("!{name}!"))));
    command
}
