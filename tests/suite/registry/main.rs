//! One suite over every registered harness.
//!
//! `lifecycle`, `coexistence`, `together` and `snapshots` take their harnesses from the registry, so a new one needs no
//! test code. The other modules hold the code to facts about the real tools, one row a fact.

mod coexistence;
mod detection;
// Trust stores and some off switches are keyed by paths, which these two spell as Linux does.
#[cfg(unix)]
mod gates;
mod importing;
mod lifecycle;
mod oddities;
mod placement;
mod protocols;
mod rules;
#[cfg(unix)]
mod shadows;
mod snapshots;
mod together;
mod traps;
mod world;
