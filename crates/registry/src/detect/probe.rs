//! Asking a program for its version, without trusting it to answer or to end.

use std::{env, path::Path, process::Command, time::Duration};

use tackroom_core::Host;
use tackroom_process::End;

use super::version::first_semver;

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// The first semver that `binary --version` prints, on standard output or else on standard error.
///
/// A program that fails has no version: the numbers in its complaint are usually its runtime's.
pub fn probe(binary: &Path, host: &Host) -> Option<String> {
    probe_within(binary, host, TIME_LIMIT)
}

fn probe_within(binary: &Path, host: &Host, limit: Duration) -> Option<String> {
    let mut command = Command::new(binary);
    command.arg("--version").env_clear().envs(&host.vars);
    command.env("HOME", &host.home).env("PATH", env::join_paths(&host.path).ok()?);
    #[cfg(windows)]
    command.env("USERPROFILE", &host.home);
    if host.cwd.is_dir() {
        command.current_dir(&host.cwd);
    }

    let output = tackroom_process::run(command, b"", limit).ok()?;
    match output.end {
        End::Exited(status) if status.success() => {
            first_semver(&output.stdout).or_else(|| first_semver(&output.stderr))
        }
        _ => None,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{fs, os::unix::fs::PermissionsExt, thread};

    use super::*;

    #[test]
    fn the_time_limit_ends_the_program_and_its_children() {
        let home = tempfile::tempdir().unwrap();
        let (program, pipe) = (home.path().join("hangs"), home.path().join("pipe"));
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        fs::write(&program, "#!/bin/sh\n(sleep 30; echo survived) > pipe &\necho 1.2.3\nwait\n").unwrap();
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        // The read ends when the last process that holds the pipe is gone.
        let reader = thread::spawn(move || fs::read_to_string(pipe).unwrap());

        let host = Host::new(home.path()).with_path("/bin").with_path("/usr/bin");
        assert_eq!(probe_within(&program, &host, Duration::from_secs(3)), None);
        assert_eq!(reader.join().unwrap(), "");
    }
}
