//! One running program, and what it has printed so far.

use std::{
    io::{self, Read, Write},
    process::{Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    thread,
    time::{Duration, Instant},
};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::signals::told_to_stop;

/// How much a program may print before it is taken to be stuck in a loop.
pub const FLOOD_BYTES: usize = 64 << 20;
/// How much of each stream is kept.
const KEPT_BYTES: usize = 4 << 20;
/// What every pipe takes without a reader.
const PIPE_BYTES: usize = 4096;
/// How long the streams may stay open after the program's end. Only a process that it left behind keeps them so.
const LINGER: Duration = Duration::from_millis(500);
/// The longest time between two looks at a silent program.
const POLL: Duration = Duration::from_millis(20);

/// Why a wait is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The program ended by itself, or by another's signal.
    Exited(ExitStatus),
    /// The time limit has passed.
    TimedOut,
    /// It printed more than [`FLOOD_BYTES`].
    Flooded,
    /// This process was told to stop.
    Interrupted,
}

/// All that a program did.
#[derive(Clone, Debug)]
pub struct Output {
    /// How it ended.
    pub end: End,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// Whether `stdout` is only the start of what was printed.
    pub cut_short: bool,
}

enum ChildEvent {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

/// A running program. If it is dropped before it has ended, it is ended with its children.
pub struct Supervised {
    child: Box<dyn ChildWrapper>,
    events: Receiver<ChildEvent>,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    printed: usize,
    status: Option<ExitStatus>,
}

impl Supervised {
    /// Starts `command` with pipes for all three streams.
    pub fn start(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = in_own_group(command);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let child = spawn_when_free(&mut command)?;

        let (sender, events) = mpsc::sync_channel(16);
        let mut program = Self { child, events, stdout: Vec::new(), stderr: Vec::new(), printed: 0, status: None };
        if let Some(pipe) = program.child.stdout().take() {
            forward(pipe, ChildEvent::Stdout, sender.clone())?;
        }
        if let Some(pipe) = program.child.stderr().take() {
            forward(pipe, ChildEvent::Stderr, sender)?;
        }
        Ok(program)
    }

    /// Writes a short message to its standard input, which stays open. A program need not read it.
    pub fn send(&mut self, message: &[u8]) {
        if let Some(stdin) = self.child.stdin() {
            stdin.write_all(message).ok();
        }
    }

    /// Writes input of any length to its standard input, and closes that. A program need not read it.
    pub fn send_last(&mut self, input: &[u8]) -> io::Result<()> {
        let Some(mut stdin) = self.child.stdin().take() else { return Ok(()) };
        if input.len() <= PIPE_BYTES {
            stdin.write_all(input).ok();
        } else {
            let input = input.to_vec();
            thread::Builder::new().spawn(move || stdin.write_all(&input))?;
        }
        Ok(())
    }

    /// Waits for its end.
    pub fn wait(mut self, limit: Duration) -> io::Result<Output> {
        let Err(end) = self.read_until(limit, |_| None::<std::convert::Infallible>)?;
        Ok(Output {
            end,
            stdout: String::from_utf8_lossy(&self.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&self.stderr).into_owned(),
            cut_short: self.stdout.len() > KEPT_BYTES,
        })
    }

    /// Waits until `find` finds something in all of the standard output so far, or else tells why it never will.
    pub fn read_until<T>(&mut self, limit: Duration, find: impl Fn(&[u8]) -> Option<T>) -> io::Result<Result<T, End>> {
        let mut deadline = Instant::now() + limit;
        let mut pause = Duration::from_micros(20);
        loop {
            let streams_are_open = self.receive();
            if let Some(found) = find(&self.stdout) {
                return Ok(Ok(found));
            }

            if self.status.is_none() {
                self.status = self.child.try_wait()?;
                if self.status.is_some() {
                    deadline = Instant::now() + LINGER;
                }
            }

            let is_late = Instant::now() >= deadline;
            match self.status {
                Some(status) if is_late || !streams_are_open => return Ok(Err(End::Exited(status))),
                None if is_late => return Ok(Err(End::TimedOut)),
                None if self.printed > FLOOD_BYTES => return Ok(Err(End::Flooded)),
                None if told_to_stop() => return Ok(Err(End::Interrupted)),
                _ => {}
            }

            // A program that has closed its streams is nearly always about to exit.
            if !streams_are_open {
                thread::sleep(pause);
                pause = POLL.min(pause * 2);
            }
        }
    }

    /// Takes in what is printed next, and tells whether more can come.
    fn receive(&mut self) -> bool {
        let (stream, bytes) = match self.events.recv_timeout(POLL) {
            Ok(ChildEvent::Stdout(bytes)) => (&mut self.stdout, bytes),
            Ok(ChildEvent::Stderr(bytes)) => (&mut self.stderr, bytes),
            Err(RecvTimeoutError::Timeout) => return true,
            Err(RecvTimeoutError::Disconnected) => return false,
        };
        self.printed += bytes.len();
        if stream.len() <= KEPT_BYTES {
            stream.extend(bytes);
        }
        true
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        // What a program that ended by itself leaves behind may be a daemon, and stays.
        if self.status.is_none() {
            self.child.kill().ok();
        }
    }
}

pub(crate) fn in_own_group(command: Command) -> CommandWrap {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        command.wrap(process_wrap::std::CreationFlags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW));
    }
    command
}

/// A program that was written a moment ago cannot start while any process still has it open.
fn spawn_when_free(command: &mut CommandWrap) -> io::Result<Box<dyn ChildWrapper>> {
    for _ in 0..50 {
        match command.spawn() {
            Err(cause) if cause.kind() == io::ErrorKind::ExecutableFileBusy => thread::sleep(POLL),
            started => return started,
        }
    }
    command.spawn()
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    event: fn(Vec<u8>) -> ChildEvent,
    sender: SyncSender<ChildEvent>,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send(event(buffer[..length].to_vec())).is_err() {
                return;
            }
        }
    })?;
    Ok(())
}
