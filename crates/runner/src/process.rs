//! Running one script under a time limit, whatever it does with its streams.

use std::{
    io::{self, Read, Write},
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        mpsc::{self, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use serde::Serialize;

/// How much of each stream is kept.
const KEPT_BYTES: usize = 4 << 20;
/// How much a script may print before it is taken to be stuck in a loop.
const FLOOD_BYTES: usize = 64 << 20;
/// What every pipe takes without a reader.
const PIPE_BYTES: usize = 4096;
/// How long the streams may stay open after the script's end. Only a process that it left behind keeps them so.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum End {
    Exit(i32),
    Failure(String),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Outcome {
    #[serde(flatten)]
    pub end: End,
    pub stdout: String,
    pub stderr: String,
    /// Whether `stdout` is only the start of what was printed.
    pub cut_short: bool,
}

impl Outcome {
    pub fn not_started(cause: &io::Error) -> Self {
        let end = End::Failure(format!("could not start: {cause}"));
        Self { end, stdout: String::new(), stderr: String::new(), cut_short: false }
    }
}

enum News {
    Printed(usize, Vec<u8>),
    Ended(End),
}

pub(crate) fn start(mut command: Command) -> io::Result<Child> {
    set_apart(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
    command.spawn()
}

/// Gives `input` to a script that has started, and waits. At the limit it is ended, with its children.
pub(crate) fn watch(mut child: Child, input: &Arc<[u8]>, limit: Duration) -> Outcome {
    let id = child.id();
    let (sender, news) = mpsc::sync_channel(16);
    let connect = move || {
        if let Some(mut stdin) = child.stdin.take() {
            let (is_small, input) = (input.len() <= PIPE_BYTES, Arc::clone(input));
            // A script need not read its input.
            let mut feed = move || drop(stdin.write_all(&input));
            if is_small { feed() } else { in_background(Box::new(feed))? }
        }
        child.stdout.take().map(|pipe| forward(0, Box::new(pipe), sender.clone())).transpose()?;
        child.stderr.take().map(|pipe| forward(1, Box::new(pipe), sender.clone())).transpose()?;
        in_background(Box::new(move || {
            let end = match child.wait() {
                Ok(status) => status.code().map_or_else(|| End::Failure(format!("was ended by {status}")), End::Exit),
                Err(cause) => End::Failure(format!("could not be waited for: {cause}")),
            };
            sender.send(News::Ended(end)).ok();
        }))
    };
    if let Err(cause) = connect() {
        end_with_children(id);
        return Outcome::not_started(&cause);
    }

    let mut deadline = Instant::now() + limit;
    let (mut end, mut printed, mut streams) = (None, 0, [Vec::new(), Vec::new()]);
    // The channel closes once the script has ended and both streams have closed.
    while printed <= FLOOD_BYTES
        && let Some(Ok(news)) = deadline.checked_duration_since(Instant::now()).map(|left| news.recv_timeout(left))
    {
        match news {
            News::Printed(stream, bytes) => {
                printed += bytes.len();
                if streams[stream].len() <= KEPT_BYTES {
                    streams[stream].extend(bytes);
                }
            }
            News::Ended(how) => (end, deadline) = (Some(how), Instant::now() + LINGER),
        }
    }
    let end = end.unwrap_or_else(|| {
        end_with_children(id);
        End::Failure(if printed > FLOOD_BYTES {
            format!("was ended after printing {} MiB", FLOOD_BYTES >> 20)
        } else {
            format!("timed out after {} s", limit.as_secs_f64())
        })
    });
    let cut_short = streams[0].len() > KEPT_BYTES;
    let [stdout, stderr] = streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Outcome { end, stdout, stderr, cut_short }
}

fn in_background(work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
    thread::Builder::new().spawn(work).map(drop)
}

fn forward(stream: usize, mut pipe: Box<dyn Read + Send>, sender: SyncSender<News>) -> io::Result<()> {
    in_background(Box::new(move || {
        let mut buffer = [0; 8192];
        loop {
            match pipe.read(&mut buffer) {
                Ok(length @ 1..) if sender.send(News::Printed(stream, buffer[..length].to_vec())).is_ok() => {}
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    }))
}

/// Puts the process in a group of its own.
pub(crate) fn set_apart(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    }
}

#[cfg(unix)]
fn end_with_children(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};

    if let Some(group) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        kill_process_group(group, Signal::KILL).ok();
    }
}

#[cfg(not(unix))]
fn end_with_children(id: u32) {
    Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output().ok();
}
