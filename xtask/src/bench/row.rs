//! The names of the rows.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// What can be measured by itself.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
pub enum Row {
    /// A healthy heal
    Heal,
    /// The same, with the real claude and copilot on PATH
    HealReal,
    /// A cold install
    Install,
    /// The same, with the real claude and copilot on PATH
    InstallReal,
    /// An unchanged reinstall
    Reinstall,
    /// A hook through the runner
    Hook,
    /// A Stop hook that is given a transcript, in a short session and in a long one
    Transcript,
    /// The peak memory of an install
    Memory,
    /// One entry into a 20 MB config
    BigConfig,
    /// 100 plugins in one run, beside the released binary
    Many,
    /// A plugin of skills into five agents, in time and on disk
    Skills,
    /// A sync with nothing to do
    Sync,
    /// The size of a stripped host
    Size,
    /// Growth with 1, 10 and 100 plugins
    Plugins,
    /// Growth with 600 and 6,000 files
    Files,
}
