//! The npm packages: a small launcher, and one package for each platform that holds nothing but the binary.

use std::{fs, path::Path, process::Command};

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{
    release::{Release, succeed},
    targets::PLATFORMS,
};
use crate::codegen::write;

pub fn pack_launcher(release: &Release) -> Result<()> {
    let folder = release.stage("npm-launcher")?;
    for file in ["cli.js", "index.js", "index.d.ts"] {
        fs::copy(release.root.join("packaging/npm").join(file), folder.join(file))?;
    }

    let natives: Map<_, _> = PLATFORMS.iter().map(|platform| (platform.npm_name(), json!(release.version))).collect();
    let manifest = json!({
        "name": "tackroom",
        "description": "Install one plugin into every coding agent",
        "type": "module",
        "bin": { "tackroom": "cli.js" },
        "exports": "./index.js",
        "engines": { "node": ">=18" },
        "optionalDependencies": natives,
    });
    pack(release, &folder, manifest)
}

pub fn pack_native(release: &Release, binary: &Path) -> Result<()> {
    let platform = release.platform;
    let folder = release.stage("npm-native")?;
    fs::copy(binary, folder.join(platform.binary_name()))?;

    // It names no `libc`: the Linux binary is static.
    let manifest = json!({
        "name": platform.npm_name(),
        "description": format!("The binary of the tackroom package for {} on {}", platform.os, platform.cpu),
        "os": [platform.os],
        "cpu": [platform.cpu],
        "preferUnplugged": true,
    });
    pack(release, &folder, manifest)
}

fn pack(release: &Release, folder: &Path, mut manifest: Value) -> Result<()> {
    manifest["version"] = json!(release.version);
    manifest["license"] = json!(release.license);
    if let Some(repository) = &release.repository {
        manifest["repository"] = json!({ "type": "git", "url": format!("git+{repository}.git") });
    }
    write(&folder.join("package.json"), &format!("{manifest:#}\n"))?;

    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    succeed(npm.args(["pack", "--silent", "--pack-destination"]).arg(&release.out).current_dir(folder))?;
    Ok(())
}
