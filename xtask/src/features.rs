//! `cargo xtask features`: a host compiles with any one feature, and pays for no other.

use std::{collections::BTreeSet, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use crate::codegen::{
    binary::cargo,
    crates::{Crate, HARNESSES, manifest},
};

/// Each optional part, with the crates that bring it. Our git client is a feature of the loader, and our YAML editor
/// one of the editors: a YAML parser is always there, for front matter.
const OPTIONAL: [(&str, &[&str]); 4] = [
    ("toml", &["toml", "toml_edit", "toml_parser"]),
    ("yaml", &["tackroom-edit/yaml", "serde_yaml", "yaml-edit", "saphyr"]),
    ("clap", &["clap"]),
    ("git", &["tackroom-load/git", "git2", "gix"]),
];

pub fn run(root: &Path) -> Result<()> {
    let harnesses = Crate::all_in(&root.join(HARNESSES))?;
    let umbrella = manifest(&root.join("crates/tackroom"))?;
    let table = umbrella["features"].as_table().context("the tackroom crate has no features")?;
    let ids: Vec<_> = harnesses.iter().map(|harness| harness.name.as_str()).collect();

    // `default` is empty, and so stands for no feature.
    for (feature, _) in table {
        let checked = output(umbrella_with(root, "check", feature).arg("--quiet"))?;
        ensure!(!checked.1.contains("warning"), "the feature `{feature}` alone draws a warning:\n{}", checked.1);

        let mut tree = umbrella_with(root, "tree", feature);
        let found = parts_in(&output(tree.args(["--edges=normal", "--prefix=none", "--format={p}|{f}"]))?.0, &ids);
        let chosen = harnesses.iter().filter(|harness| feature == "all" || feature == harness.name);
        let mut asked: BTreeSet<_> = chosen.flat_map(needs).collect();
        asked.extend(OPTIONAL.iter().filter(|(part, _)| *part == feature).map(|(part, _)| (*part).to_owned()));
        if feature == "manifest" {
            // The manifest and its lock are TOML files.
            asked.insert("toml".to_owned());
        }
        ensure!(found == asked, "the feature `{feature}` should bring {asked:?}, and brings {found:?}");
        println!("{feature}: compiles, and brings {} of the optional parts", found.len());
    }
    // The workspace's own test run has every feature on, and so never sees the error for one that is off.
    output(umbrella_with(root, "test", "droid").args(["--test", "features"]))?;
    println!("a harness whose feature is off is an error that names the feature");
    Ok(())
}

fn umbrella_with(root: &Path, subcommand: &str, feature: &str) -> Command {
    let mut command = cargo(root);
    command.args([subcommand, "--package=tackroom", "--color=never", "--features", feature]);
    command
}

/// Standard output and standard error of a command that must succeed.
fn output(command: &mut Command) -> Result<(String, String)> {
    let ended = command.output().context("cannot start cargo")?;
    let [stdout, stderr] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(ended.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    Ok((stdout, stderr))
}

/// A harness's own crate, and the editors that it declares.
fn needs(harness: &Crate) -> Vec<String> {
    let keys = ["package", "metadata", "tackroom", "formats"];
    let formats = keys.iter().try_fold(harness.manifest.as_item(), |item, key| item.get(key));
    let formats = formats.and_then(|formats| formats.as_array()).into_iter().flatten();
    formats.filter_map(|format| format.as_str()).chain([harness.name.as_str()]).map(str::to_owned).collect()
}

/// The harnesses and optional parts in the lines of `cargo tree`, each `name version|features`.
fn parts_in(tree: &str, ids: &[&str]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (package, features) in tree.lines().filter_map(|line| line.rsplit_once('|')) {
        let name = package.split(' ').next().unwrap_or_default();
        names.extend(features.split([',', ' ']).map(|feature| format!("{name}/{feature}")));
        names.insert(name.to_owned());
    }
    let optional = OPTIONAL.iter().filter(|(_, crates)| crates.iter().any(|name| names.contains(*name)));
    let harnesses = ids.iter().filter(|id| names.contains(&format!("tackroom-{id}")));
    optional.map(|(part, _)| part).chain(harnesses).map(|part| (*part).to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_found_by_their_crate_or_feature_and_not_by_a_prefix() {
        let tree =
            "tackroom-pi v0.1.0 (/x)|\ntackroom-load v0.1.0|default,git (*)\ntoml_edit v0.25.0|parse\nclapper v1|";
        assert_eq!(Vec::from_iter(parts_in(tree, &["p", "pi", "zed"])), ["git", "pi", "toml"]);
    }
}
