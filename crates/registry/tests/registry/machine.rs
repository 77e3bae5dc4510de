//! A home, a project and a PATH in a temporary folder.

use std::{
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde_json::Value;
use tackroom_core::{Host, View};
use tackroom_registry::Harness;
use tempfile::TempDir;

pub struct Machine {
    root: TempDir,
    pub host: Host,
    /// What tackroom created.
    pub ours: Vec<PathBuf>,
}

pub fn harness(id: &str) -> Harness {
    Harness::get(id).unwrap()
}

impl Machine {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let at = |name| root.path().join(name);
        let host = Host::new(at("home")).with_cwd(at("project")).with_path(at("bin"));
        let machine = Self { root, host, ours: Vec::new() };
        for folder in ["home", "project/.git", "bin"] {
            machine.folder(folder);
        }
        machine
    }

    pub fn at(&self, path: &str) -> PathBuf {
        path.split('/').fold(self.root.path().to_owned(), |folder, name| folder.join(name))
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.host.vars.insert(name.to_owned(), value.as_ref().display().to_string());
    }

    pub fn folder(&self, path: &str) -> PathBuf {
        fs::create_dir_all(self.at(path)).unwrap();
        self.at(path)
    }

    pub fn file(&self, path: &str, text: &str) -> PathBuf {
        let file = self.at(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        file
    }

    #[cfg(unix)]
    pub fn program(&self, path: &str, script: &str) -> PathBuf {
        let file = self.file(path, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        file
    }
}

impl View for Machine {
    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn text(&self, path: &Path) -> Option<String> {
        fs::read_to_string(path).ok()
    }

    fn value(&self, path: &Path) -> Rc<Value> {
        Rc::new(self.text(path).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }

    fn real(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn is_ours(&self, path: &Path) -> bool {
        self.ours.iter().any(|ours| ours == path)
    }
}
