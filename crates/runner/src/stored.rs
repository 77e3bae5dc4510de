//! The tokens that an import took out of a local server's entry. They lie in a file that only the user can read.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;
use tackroom_core::{Host, digest::sha256};

use crate::{Folder, folder::Installed};

impl Folder {
    /// The private file of an imported plugin. This is the user's own folder, even for the plugin of a project.
    pub fn private_file(&self, plugin: &str, project: Option<&Path>) -> PathBuf {
        let mut name = plugin.to_owned();
        if let Some(project) = project {
            let real = project.canonicalize().unwrap_or_else(|_| project.to_owned());
            name = format!("{name}@{}", &sha256(real.to_string_lossy().as_ref())[..16]);
        }
        self.0.join("private").join(format!("{name}.json"))
    }
}

/// The host as one server's entry sees it: with the values of its tokens as variables.
pub(crate) fn with_secrets(host: &Host, folder: &Folder, plugin: &Installed, server: &str) -> Host {
    let file = if plugin.in_project {
        Folder::of_user(host).private_file(&plugin.name, folder.0.parent())
    } else {
        folder.private_file(&plugin.name, None)
    };
    // A teammate has no such file, and sets the variables instead.
    let stored: Value = fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();

    let mut host = host.clone();
    host.vars.extend(BTreeMap::<String, String>::deserialize(&stored["secrets"][server]).unwrap_or_default());
    host
}
