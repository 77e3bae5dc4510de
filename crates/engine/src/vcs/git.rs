//! Questions to the user's own git about the project. Without git or a repository, there are no answers.

use std::{collections::BTreeSet, io::Write, path::Path, process::Stdio, thread};

use tackroom_load::source::Git;

/// Those of `paths` that a rule ignores, whether it is the project's or the user's.
pub fn ignored(root: &Path, paths: &BTreeSet<String>, git: &Git) -> BTreeSet<String> {
    let listing = run(root, &["check-ignore", "--no-index", "-z", "--stdin"], paths, git).unwrap_or_default();
    listing.split_terminator('\0').map(str::to_owned).collect()
}

/// Takes these paths out of git's index, and leaves the files. Says whether any was in it.
#[cfg(feature = "manifest")]
pub fn untrack(root: &Path, paths: &BTreeSet<String>, git: &Git) -> bool {
    let remove = ["--literal-pathspecs", "rm", "-r", "--cached", "--force", "--ignore-unmatch"];
    let from_input = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    run(root, &[&remove[..], &from_input].concat(), paths, git).is_some_and(|listing| !listing.is_empty())
}

fn run(root: &Path, args: &[&str], paths: &BTreeSet<String>, git: &Git) -> Option<String> {
    let mut command = git.command()?;
    command.current_dir(root).args(["-c", "core.fsmonitor=false"]).args(args);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;

    let mut stdin = child.stdin.take()?;
    let input: String = paths.iter().flat_map(|path| [path, "\0"]).collect();
    // Git answers while it reads, so writing all first could fill both pipes.
    thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
