//! Nobody loses a config: the known faults of config installers, odd files, crashes, races and hostile input.
//!
//! `docs/safety.md` says which promise each module tests.

#![cfg(unix)]

mod configs;
mod image;
mod setup;

mod crashes;
mod damage;
mod formats;
mod hostile;
mod in_use;
mod inactive;
mod ledger;
mod lifecycle;
mod limits;
mod listed;
mod odd_files;
mod processes;
mod races;
mod sequences;
