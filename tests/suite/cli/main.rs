//! The command line, run as a process on scratch machines.

mod commands;
mod docs;
mod doctor;
mod heal;
#[cfg(target_os = "linux")]
mod launcher;
#[cfg(unix)]
mod prompts;
#[cfg(unix)]
mod released;
mod shell;
#[cfg(unix)]
mod sources;
#[cfg(unix)]
mod teams;
