//! Asking a program for its version, without trusting it to answer or to end.

use std::{
    env,
    io::{ErrorKind, Read},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Sender},
    thread,
    time::{Duration, Instant},
};

use tackroom_core::Host;

use super::version::first_semver;

const TIME_LIMIT: Duration = Duration::from_secs(10);
/// How long to wait for the last output of a program that has ended: a child of its may hold the pipes for good.
const LAST_WORDS: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(2);
const KEPT_BYTES: usize = 64 * 1024;

/// The first semver that `binary --version` prints, on standard output or else on standard error.
///
/// A program that fails has no version: the numbers in its complaint are usually its runtime's.
pub fn probe(binary: &Path, host: &Host) -> Option<String> {
    probe_within(binary, host, TIME_LIMIT)
}

fn probe_within(binary: &Path, host: &Host, limit: Duration) -> Option<String> {
    let mut child = start(binary, host)?;
    let (sender, chunks) = mpsc::channel();
    forward(child.stdout.take(), 0, sender.clone());
    forward(child.stderr.take(), 1, sender);

    let deadline = Instant::now() + limit;
    let status = loop {
        match child.try_wait() {
            Ok(Some(status)) => break status,
            Ok(None) if Instant::now() < deadline => thread::sleep(POLL),
            _ => {
                end_with_children(&mut child);
                return None;
            }
        }
    };
    if !status.success() {
        return None;
    }
    let mut streams = [Vec::new(), Vec::new()];
    let deadline = Instant::now() + LAST_WORDS;
    while let Ok((stream, chunk)) = chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        streams[stream].extend(chunk);
    }
    streams.iter().find_map(|bytes| first_semver(&String::from_utf8_lossy(bytes)))
}

fn start(binary: &Path, host: &Host) -> Option<Child> {
    let mut command = Command::new(binary);
    command.arg("--version").env_clear().envs(&host.vars);
    command.env("HOME", &host.home).env("PATH", env::join_paths(&host.path).ok()?);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if host.cwd.is_dir() {
        command.current_dir(&host.cwd);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    command.env("USERPROFILE", &host.home);

    // A program that was written a moment ago cannot start while any process still has it open.
    for _ in 0..50 {
        match command.spawn() {
            Err(busy) if busy.kind() == ErrorKind::ExecutableFileBusy => thread::sleep(10 * POLL),
            started => return started.ok(),
        }
    }
    None
}

/// Sends on the start of what comes through `pipe`, and drains the rest so that the writer never blocks.
fn forward(pipe: Option<impl Read + Send + 'static>, stream: usize, sender: Sender<(usize, Vec<u8>)>) {
    let Some(mut pipe) = pipe else { return };
    // Without a thread the pipe closes, and the probe finds no version.
    let _ = thread::Builder::new().spawn(move || {
        let mut buffer = [0; 4096];
        let mut seen = 0;
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            if seen < KEPT_BYTES {
                seen += count;
                let _ = sender.send((stream, buffer[..count].to_vec()));
            }
        }
    });
}

/// Each step fails only when there is nothing left to end.
fn end_with_children(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    #[cfg(windows)]
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(all(test, unix))]
mod tests {
    use std::{fs, os::unix::fs::PermissionsExt};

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
