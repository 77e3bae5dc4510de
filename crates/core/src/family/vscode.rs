//! Where Visual Studio Code keeps the user's files, for the agents that run in it.

use crate::{Override, Platform, Root};

/// The folder of the default profile, which also holds every extension's storage.
pub const USER: Root =
    Root::each("~/.config/Code/User", "~/Library/Application Support/Code/User", "%APPDATA%/Code/User").moved_by(&[
        Override::var("VSCODE_PORTABLE").then("user-data/User"),
        Override::var("VSCODE_APPDATA").then("Code/User"),
        Override::var("XDG_CONFIG_HOME").then("Code/User").on(&[Platform::Linux]),
    ]);
