//! The command line, run as a process on scratch machines.

mod commands;
mod docs;
mod doctor;
mod heal;
mod shell;
#[cfg(unix)]
mod sources;
#[cfg(unix)]
mod teams;
