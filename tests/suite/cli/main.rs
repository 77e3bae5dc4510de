//! The command line, run as a process on scratch machines.
