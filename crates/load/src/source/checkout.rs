//! Fetched files.

use std::path::PathBuf;

/// The files of one commit or package, in a temporary folder that is removed when this is dropped.
#[derive(Debug)]
pub struct Checkout {
    /// The root of the repository or package. Only the folder that was asked for need be there.
    pub(super) top: PathBuf,
    /// A commit's id, or `npm:` and a version.
    pub(super) commit: String,
    /// The ref and folder, where the server had to say which part of an address is which.
    pub(super) split: Option<(String, String)>,
    pub(super) submodules: Vec<Submodule>,
    /// Held while a submodule is moved in.
    pub(super) filling: std::sync::Mutex<()>,
    #[cfg(feature = "git")]
    pub(super) _folder: tempfile::TempDir,
}

#[derive(Debug)]
pub(super) struct Submodule {
    /// Its folder, from the root of the repository.
    pub path: String,
    pub commit: String,
    pub url: Option<String>,
}

/// A new temporary folder, with an empty folder `files` in it, and the real path of that.
#[cfg(feature = "git")]
pub(super) fn temporary_folder(
    git: &super::programs::Git,
) -> Result<(tempfile::TempDir, PathBuf), tackroom_core::Error> {
    let chosen = git.vars.get("TMPDIR").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let parent = chosen.unwrap_or_else(std::env::temp_dir);
    let failed = |cause| tackroom_core::Error::io(&parent, &cause);

    let folder = tempfile::Builder::new().prefix("tackroom-").tempdir_in(&parent).map_err(failed)?;
    let files = folder.path().join("files");
    std::fs::create_dir(&files).map_err(failed)?;
    Ok((folder, std::fs::canonicalize(files).map_err(failed)?))
}
