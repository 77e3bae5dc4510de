//! `cargo xtask api`: whatever the last release made public is still there, with the same signature.
//!
//! `cargo public-api` and `cargo semver-checks` look at one crate, and so miss what `tackroom` re-exports from the
//! others. This lists all of them with the former's library, and keeps what a user of `tackroom` can reach.

mod listing;

use std::{
    collections::BTreeSet,
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::codegen::{crates::manifest, read, write};
use listing::Line;

const BASELINE: &str = "tests/fixtures/released/api.txt";

const CORE: &str = "tackroom-core";
/// These are stable as a whole.
const STABLE: [&str; 3] = ["tackroom", CORE, "tackroom-registry"];
/// Of these, the types that a stable signature leads to.
const INNER: [&str; 2] = ["tackroom-engine", "tackroom-load"];

#[derive(clap::Args)]
pub struct Args {
    /// Write the baseline from a checkout of a release, instead of checking against it
    #[arg(long, value_name = "CHECKOUT")]
    record: Option<PathBuf>,
}

pub fn run(root: &Path, args: &Args) -> Result<()> {
    let baseline = root.join(BASELINE);
    if let Some(checkout) = &args.record {
        let lines: String = public_api(root, checkout)?.into_iter().map(|line| line + "\n").collect();
        return write(&baseline, &lines);
    }

    let (released, current) = (read(&baseline)?, public_api(root, root)?);
    let lost: Vec<_> = released.lines().filter(|line| !current.contains(*line)).collect();
    ensure!(
        lost.is_empty(),
        "these were released, and are gone or changed (see docs/stability.md):\n{}",
        lost.join("\n")
    );
    println!("all {} lines of the released interface hold", released.lines().count());
    Ok(())
}

fn public_api(root: &Path, checkout: &Path) -> Result<BTreeSet<String>> {
    let folder = document(root, checkout, &[&STABLE[..], &INNER].concat(), "")?;
    let lines_of = |names: &[&str], keeps_places| -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        for name in names {
            lines.extend(listing::lines(&folder.join(name.replace('-', "_") + ".json"), keeps_places)?);
        }
        Ok(lines)
    };
    let (stable, mut inner) = (lines_of(&STABLE, true)?, lines_of(&INNER, false)?);

    // Core's hidden modules count as inner: `Problem` and `Tree` are there.
    document(root, checkout, &[CORE], "--document-hidden-items")?;
    let shown: BTreeSet<_> = stable.iter().map(|line| &line.owner).collect();
    inner.extend(lines_of(&[CORE], false)?.into_iter().filter(|line| !shown.contains(&line.owner)));
    let mut api = reachable(stable, inner);

    let library = manifest(&checkout.join("crates/tackroom"))?;
    let features = library["features"].as_table().context("the tackroom crate has no features")?;
    api.extend(features.iter().map(|(name, _)| format!("feature {name}")));
    Ok(api)
}

/// Has rustdoc write its JSON, and gives the folder.
fn document(root: &Path, checkout: &Path, packages: &[&str], flags: &str) -> Result<PathBuf> {
    let cargo = || {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(checkout);
        cargo
    };
    let mut doc = cargo();
    doc.args(["doc", "--quiet", "--no-deps", "--all-features"]);
    doc.args(packages.iter().map(|name| format!("--package={name}")));
    doc.env("RUSTDOC", root.join("tools/rustdoc-unstable"));
    doc.env("RUSTDOCFLAGS", format!("-Z unstable-options --output-format json --cap-lints allow {flags}"));
    ensure!(doc.status().context("cannot start cargo")?.success(), "rustdoc failed");

    let metadata: Value =
        serde_json::from_slice(&cargo().args(["metadata", "--no-deps", "--format-version=1"]).output()?.stdout)?;
    Ok(Path::new(metadata["target_directory"].as_str().context("cargo named no target folder")?).join("doc"))
}

/// The `stable` lines, and the `inner` lines of each type that they lead to.
fn reachable(mut stable: Vec<Line>, mut inner: Vec<Line>) -> BTreeSet<String> {
    let mut api = BTreeSet::new();
    while !stable.is_empty() {
        let named: BTreeSet<_> = stable.iter().flat_map(|line| &line.inner_types).cloned().collect();
        api.extend(stable.into_iter().map(|line| line.text));
        stable = inner.extract_if(.., |line| named.contains(&line.owner)).collect();
    }
    api
}

#[test]
fn an_inner_type_is_stable_only_if_a_stable_signature_leads_to_it() {
    let line = |owner: &str, named: &[&str]| Line {
        text: owner.to_owned(),
        owner: owner.to_owned(),
        inner_types: named.iter().map(|name| name.to_string()).collect(),
    };
    let inner = vec![line("Report", &["State"]), line("State", &[]), line("Job", &["Report"])];
    assert_eq!(Vec::from_iter(reachable(vec![line("install", &["Report"])], inner)), ["Report", "State", "install"]);
}
