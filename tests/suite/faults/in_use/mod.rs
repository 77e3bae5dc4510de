//! Faults that show after months of use, through the command line.

mod dead_ends;
mod fixes;
mod losses;
mod secrets;
mod truth;
mod user;
