//! Which files of a folder its git repository ignores.

use std::{collections::BTreeSet, path::Path, process::Stdio};

use tackroom_core::plugin::Tree;

use super::programs::Git;

/// The files of `tree`, which was read from `folder`, that the folder's repository ignores and does not track.
///
/// There are none without git or a repository, and none if the folder as a whole is ignored, as one below
/// `node_modules` is: such a rule says nothing about its single files.
pub fn ignored_files(folder: &Path, tree: &Tree, git: &Git) -> BTreeSet<String> {
    let Some(mut command) = git.command() else { return BTreeSet::new() };
    command.current_dir(folder).args(["-c", "core.fsmonitor=false"]);
    command.args(["ls-files", "-z", "--others", "--ignored", "--exclude-standard"]);
    let Ok(output) = command.stdin(Stdio::null()).stderr(Stdio::null()).output() else { return BTreeSet::new() };

    let listing = String::from_utf8_lossy(&output.stdout);
    let ignored: BTreeSet<String> =
        listing.split('\0').filter(|path| tree.contains_key(*path)).map(str::to_owned).collect();
    if ignored.len() == tree.len() { BTreeSet::new() } else { ignored }
}
