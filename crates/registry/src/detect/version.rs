//! Versions: read from files, picked out of text, and compared.

use std::path::Path;

use semver::Prerelease;
use tackroom_core::{Context, Info, Version};

use super::binary;

/// How far a program may lie below its package's manifest, as in `node_modules/@scope/native/vendor/target/bin`.
const PACKAGE_DEPTH: usize = 8;

/// The version that files on the disk state. It starts nothing.
pub fn known_version(info: &Info, cx: &Context<'_>) -> Option<String> {
    if let Version::File(file) = info.version {
        return first_semver(cx.read(&file.root.at(file.rest))["version"].as_str()?);
    }
    let package = info.package?;
    let program = binary(info, cx.host)?;
    let version_in = |folder: &Path| {
        let manifest = cx.disk.value(&folder.join("package.json"));
        first_semver(manifest["version"].as_str().filter(|_| manifest["name"] == package)?)
    };
    cx.disk.real(&program).ancestors().skip(1).take(PACKAGE_DEPTH).find_map(version_in).or_else(|| {
        // On Windows npm writes a script where it would make a link: beside `node_modules`, or in its `.bin`.
        let folder = program.parent().filter(|_| cx.is_windows())?;
        let modules = if folder.ends_with(".bin") { folder.parent()?.to_owned() } else { folder.join("node_modules") };
        version_in(&modules.join(package))
    })
}

/// Whether `found` comes before `needed`. A pre-release comes before its release; what is no version is not older.
pub fn is_older(found: &str, needed: &str) -> bool {
    match (parse(found), parse(needed)) {
        (Some(found), Some(needed)) => found < needed,
        _ => false,
    }
}

/// The first `1.2.3` or `1.2.3-beta.4` in `text`.
pub(super) fn first_semver(text: &str) -> Option<String> {
    semver_in(text).map(|(_, spelled)| spelled.to_owned())
}

/// Agents also print what the standard forbids, such as `2025.09.04-rc_1`. Such a label ranks as the earliest.
fn parse(text: &str) -> Option<semver::Version> {
    let ([major, minor, patch], spelled) = semver_in(text)?;
    let mut version = semver::Version::new(major, minor, patch);
    if let Some((_, label)) = spelled.split_once('-') {
        version.pre = Prerelease::new(label).or_else(|_| Prerelease::new("0")).ok()?;
    }
    Some(version)
}

fn semver_in(text: &str) -> Option<([u64; 3], &str)> {
    let mut starts = text.match_indices(is_digit).map(|(at, _)| at).filter(|at| !text[..*at].ends_with(is_digit));
    starts.find_map(|at| leading_semver(&text[at..]))
}

fn leading_semver(text: &str) -> Option<([u64; 3], &str)> {
    let mut numbers = [0; 3];
    let mut rest = text;
    for (number, separator) in numbers.iter_mut().zip(["", ".", "."]) {
        let digits = rest.strip_prefix(separator)?;
        rest = digits.trim_start_matches(is_digit);
        *number = digits[..digits.len() - rest.len()].parse().ok()?;
    }
    if let Some(label) = rest.strip_prefix('-') {
        rest = label.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
    }
    // A full stop after the version ends the sentence.
    Some((numbers, text[..text.len() - rest.len()].trim_end_matches(['.', '-'])))
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}
