//! A package through the user's own npm, with their registry and login. None of its scripts runs.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Mutex,
};

use flate2::read::GzDecoder;
use tackroom_core::{Error, ErrorKind};

use super::{
    checkout::{Checkout, temporary_folder},
    programs::Git,
};
use crate::{json, limits, names};

pub(super) fn fetch_package(
    package: &str,
    version: Option<&str>,
    registry: Option<&str>,
    git: &Git,
) -> Result<Checkout, Error> {
    let spec = checked_spec(package, version)?;
    let (folder, files) = temporary_folder(git)?;
    let archive = pack(&spec, registry, folder.path(), git)?;
    unpack(&archive, &files).map_err(|cause| match cause.downcast::<Error>() {
        Ok(limit) => limit,
        Err(cause) => {
            failure(&format!("the package {spec} cannot be unpacked: {cause}"), "ask its author to publish it again")
        }
    })?;

    let top = only_entry(&files, |path| path.is_dir()).unwrap_or(files);
    let manifest = json::object(&fs::read_to_string(top.join("package.json")).unwrap_or_default()).unwrap_or_default();
    let commit = names::printable(&format!("npm:{}", json::string(&manifest, "version").unwrap_or_default()));
    Ok(Checkout { top, commit, split: None, submodules: Vec::new(), filling: Mutex::default(), _folder: folder })
}

/// `NAME@VERSION` of a registry. npm would also take a folder or a repository there, and would run its scripts.
fn checked_spec(package: &str, version: Option<&str>) -> Result<String, Error> {
    let is_plain = |text: &str, signs: &str| {
        let is_archive = [".tgz", ".tar", ".gz"].iter().any(|ending| text.to_lowercase().ends_with(ending));
        !text.is_empty()
            && !text.starts_with(['.', '-'])
            && !is_archive
            && text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    let is_name = match package.strip_prefix('@').and_then(|rest| rest.split_once('/')) {
        Some((scope, name)) => is_plain(scope, "._-") && is_plain(name, "._-"),
        None => is_plain(package, "._-"),
    };

    let version = version.unwrap_or("latest");
    let spec = format!("{package}@{version}");
    if is_name && is_plain(version, "._-+^~<>=*| ") {
        return Ok(spec);
    }
    Err(failure(
        &format!("`{spec}` is not the name and version of an npm package"),
        "ask the marketplace's author to correct the entry",
    ))
}

fn pack(spec: &str, registry: Option<&str>, folder: &Path, git: &Git) -> Result<PathBuf, Error> {
    let Some(mut command) = git.program("npm") else {
        return Err(failure(&format!("`npm` is not on PATH, and it is needed to fetch {spec}"), "install Node.js"));
    };
    command.current_dir(folder).args(["pack", spec, "--ignore-scripts", "--loglevel=error", "--pack-destination=."]);
    command.args(registry.map(|registry| format!("--registry={registry}")));
    let output = command.stdin(Stdio::null()).output();
    let output =
        output.map_err(|cause| failure(&format!("npm cannot be run: {cause}"), "repair or reinstall Node.js"))?;

    match only_entry(folder, |path| path.extension().is_some_and(|ending| ending == "tgz")) {
        Some(archive) if output.status.success() => Ok(archive),
        _ => {
            let said = String::from_utf8_lossy(&output.stderr);
            let said: Vec<_> = said.lines().map(|line| line.trim_start_matches("npm error").trim()).take(2).collect();
            Err(failure(
                &format!("npm cannot fetch {spec}: {}", said.join("; ")),
                "check the network and your npm login",
            ))
        }
    }
}

/// Writes out the regular files. As in `npm install`, links are left out.
fn unpack(archive: &Path, folder: &Path) -> io::Result<()> {
    let mut archive = tar::Archive::new(GzDecoder::new(fs::File::open(archive)?));
    let mut bytes = 0_u64;
    for (index, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        bytes = bytes.saturating_add(entry.size());
        if index >= limits::FILES {
            return Err(io::Error::other(limits::exceeded(limits::FILES, "files and folders")));
        }
        if bytes > limits::TOTAL_BYTES {
            return Err(io::Error::other(limits::exceeded(limits::TOTAL_BYTES >> 20, "MiB of files")));
        }
        if entry.header().entry_type().is_file() {
            entry.unpack_in(folder)?;
        }
    }
    Ok(())
}

fn only_entry(folder: &Path, fits: fn(&Path) -> bool) -> Option<PathBuf> {
    let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let [only] = paths.filter(|path| fits(path)).collect::<Vec<_>>().try_into().ok()?;
    Some(only)
}

fn failure(message: &str, hint: &str) -> Error {
    Error::new(ErrorKind::Source, names::printable(message)).with_hint(hint)
}
