//! The process supervisor of tackroom. It is internal, and has no stable interface.
//!
//! [`run`] gives a program its input and waits for its end. A [`Supervised`] is for a program that is talked to.

mod signals;
mod supervised;

use std::{io, process::Command, time::Duration};

pub use signals::end_children_on_signals;
pub use supervised::{End, FLOOD_BYTES, Output, Supervised};

/// Runs `command` with `input` on its standard input. At the time limit it is ended, with its children.
pub fn run(command: Command, input: &[u8], limit: Duration) -> io::Result<Output> {
    let mut program = Supervised::start(command)?;
    program.send_last(input)?;
    program.wait(limit)
}

/// Starts a program that outlives this one, and gives it `input`.
pub fn detach(mut command: Command, input: &[u8]) -> io::Result<()> {
    use std::{io::Write, process::Stdio};

    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = supervised::in_own_group(command).spawn()?;
    match child.stdin().take() {
        Some(mut stdin) => stdin.write_all(input),
        None => Ok(()),
    }
}
