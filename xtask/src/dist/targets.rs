//! The platforms that a release has a binary for.

use anyhow::{Context, Result};

pub struct Platform {
    /// How its Rust targets begin.
    triple: &'static str,
    /// Node's `process.platform` and `process.arch`.
    pub os: &'static str,
    pub cpu: &'static str,
}

pub const PLATFORMS: [Platform; 5] = [
    Platform { triple: "aarch64-apple-darwin", os: "darwin", cpu: "arm64" },
    Platform { triple: "x86_64-apple-darwin", os: "darwin", cpu: "x64" },
    Platform { triple: "aarch64-unknown-linux-", os: "linux", cpu: "arm64" },
    Platform { triple: "x86_64-unknown-linux-", os: "linux", cpu: "x64" },
    Platform { triple: "x86_64-pc-windows-msvc", os: "win32", cpu: "x64" },
];

impl Platform {
    pub fn of(target: &str) -> Result<&'static Self> {
        let found = PLATFORMS.iter().find(|platform| target.starts_with(platform.triple));
        found.with_context(|| format!("a release has no binary for {target}: add it in {}", file!()))
    }

    pub fn npm_name(&self) -> String {
        format!("tackroom-{}-{}", self.os, self.cpu)
    }

    pub fn binary_name(&self) -> &'static str {
        if self.os == "win32" { "tackroom.exe" } else { "tackroom" }
    }
}

#[test]
fn the_release_workflow_builds_each_platform_once() {
    let workflow = include_str!("../../../.github/workflows/release.yml");
    for platform in &PLATFORMS {
        assert_eq!(workflow.matches(&format!("target: {}", platform.triple)).count(), 1, "{}", platform.triple);
    }
}
