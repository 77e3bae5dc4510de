//! All of a scratch machine at one moment. Putting it back gives what a kill at that moment would have left.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use crate::setup::{Setup, link, mode, set_mode};

#[derive(Clone, PartialEq)]
pub enum Node {
    Folder,
    File(Vec<u8>, u32),
    Link(PathBuf),
}

#[derive(Clone, PartialEq)]
pub struct Image(pub BTreeMap<PathBuf, Node>);

impl Image {
    /// The home and the project.
    pub fn of(setup: &Setup) -> Self {
        Self::of_folders(&[setup.machine.home(), setup.machine.project()])
    }

    pub fn of_folders(folders: &[PathBuf]) -> Self {
        let (mut nodes, mut open) = (BTreeMap::new(), folders.to_vec());
        while let Some(path) = open.pop() {
            let node = match path.symlink_metadata().unwrap() {
                found if found.is_symlink() => Node::Link(fs::read_link(&path).unwrap()),
                found if found.is_dir() => {
                    open.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
                    Node::Folder
                }
                _ => Node::File(fs::read(&path).unwrap(), mode(&path)),
            };
            nodes.insert(path, node);
        }
        Self(nodes)
    }

    pub fn put_back(&self, setup: &Setup) {
        let now = Self::of(setup);
        for (path, node) in now.0.iter().rev().filter(|(path, node)| self.0.get(*path) != Some(node)) {
            if *node == Node::Folder { fs::remove_dir(path) } else { fs::remove_file(path) }.unwrap();
        }
        for (path, node) in self.0.iter().filter(|(path, node)| now.0.get(*path) != Some(node)) {
            match node {
                Node::Folder => fs::create_dir(path).unwrap(),
                Node::Link(target) => link(target, path),
                Node::File(bytes, mode) => {
                    fs::write(path, bytes).unwrap();
                    set_mode(path, *mode);
                }
            }
        }
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        let Node::File(bytes, _) = self.0.get(path)? else { return None };
        Some(String::from_utf8_lossy(bytes).into_owned())
    }

    /// Without what may stay in the user's own folder for good, and without the text of records.
    pub fn settled(&self, setup: &Setup) -> Self {
        let own = setup.machine.home().join(".local/share/tackroom");
        let lasting = ["lock", "versions.json", "checkup.json"].map(|name| own.join(name));
        let nodes = self.0.iter().filter(|(path, _)| !own.starts_with(path) && !lasting.contains(path));
        let is_record = |path: &Path| path.starts_with(setup.store().join("ledger"));
        Self(
            nodes
                .map(|(path, node)| (path.clone(), if is_record(path) { Node::Folder } else { node.clone() }))
                .collect(),
        )
    }

    #[track_caller]
    pub fn assert_is(&self, expected: &Self, context: &str) {
        let paths: BTreeSet<_> = self.0.keys().chain(expected.0.keys()).collect();
        let show = |image: &Self, path| match image.0.get(path) {
            None => "nothing".to_owned(),
            Some(Node::Folder) => "a folder".to_owned(),
            Some(Node::Link(target)) => format!("a link to {}", target.display()),
            Some(Node::File(bytes, mode)) => format!("{:.600?} ({mode:o})", String::from_utf8_lossy(bytes)),
        };
        let differing = paths.into_iter().filter(|path| self.0.get(*path) != expected.0.get(*path));
        let lines: Vec<_> = differing
            .take(6)
            .map(|path| format!("{}: {} instead of {}", path.display(), show(self, path), show(expected, path)))
            .collect();
        assert!(lines.is_empty(), "{context}\n{}", lines.join("\n"));
    }
}
