//! MCP servers in a harness's dialect, with the runner as launcher where the dialect falls short.

mod local;
mod remote;
mod servers;
mod speller;
