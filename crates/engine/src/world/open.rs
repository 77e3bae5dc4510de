//! Opening a scope, and refusing one that cannot be worked in safely.

use std::path::Path;

use tackroom_core::{Error, ErrorKind, Host, Scope};

use super::{disk::Kind, files::Files};
use crate::store::{PROJECT_FOLDER, Store};

pub fn store(files: &Files, host: &Host, scope: &Scope) -> Result<Store, Error> {
    let Scope::Project { path } = scope else {
        let store = Store::new(host.clone(), Scope::User);
        check_spelling(&host.home)?;
        check_spelling(&store.own)?;
        return Ok(store);
    };

    let root = files.real(&host.cwd.join(path));
    check_project(files, host, &root)?;
    Ok(Store::new(host.clone(), Scope::Project { path: root }))
}

fn check_project(files: &Files, host: &Host, root: &Path) -> Result<(), Error> {
    let refuse = |path: &Path, cause, hint| Err(Error::new(ErrorKind::Config, cause).with_path(path).with_hint(hint));

    if files.kind(root) != Some(Kind::Folder) {
        return refuse(root, "the project is not a folder", "name a folder that exists");
    }
    if root == files.real(&host.home) {
        let cause = "the home folder cannot be a project: its files are the user's own config";
        return refuse(root, cause, "install at user scope, or go into a project first");
    }

    // Things are removed from these on the ledger's word, so even a link that stays in the project is a danger.
    let store = root.join(PROJECT_FOLDER);
    let inner = ["ledger", "plugins", "run", "staging", "data", "bin"].map(|name| store.join(name));
    for folder in [&store].into_iter().chain(&inner) {
        if files.kind(folder) == Some(Kind::Link) {
            let cause = "this is a link, and must be a real folder of the project";
            return refuse(folder, cause, "remove the link, or install at user scope");
        }
    }
    Ok(())
}

/// A path that text cannot hold would be written into configs and records wrongly.
fn check_spelling(folder: &Path) -> Result<(), Error> {
    if folder.to_str().is_some() {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Config, "the name of this folder is not valid Unicode")
        .with_path(folder)
        .with_hint("rename it, or install into a project"))
}
