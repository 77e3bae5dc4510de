//! A plugin's files, from a folder or from memory.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use tackroom_core::{
    Error, ErrorKind,
    plugin::{Content, File, Problem, Tree},
};

use crate::{limits, names};

/// Lists the files under `root` without reading any.
///
/// `.git`, `.tackroom` and litter are passed over, and a link inside the tree becomes what it leads to. What cannot be copied
/// safely to every platform is left out, each with a fault.
pub fn read_tree(root: &Path) -> Result<(Tree, Vec<Problem>), Error> {
    read_tree_within(root, root)
}

/// As [`read_tree`], but a link may lead anywhere in `boundary`: the marketplace or repository around the plugin.
pub(crate) fn read_tree_within(root: &Path, boundary: &Path) -> Result<(Tree, Vec<Problem>), Error> {
    let real = fs::canonicalize(root).map_err(|cause| Error::io(root, &cause))?;
    if !real.is_dir() {
        let error = Error::new(ErrorKind::Plugin, "this is not a folder");
        return Err(error.with_path(root).with_hint("name the plugin's root folder"));
    }
    let boundary = fs::canonicalize(boundary).map_err(|cause| Error::io(boundary, &cause))?;
    let mut walk = Walk { boundary, ..Walk::default() };
    walk.folder(real, "").map_err(|error| if error.path().is_none() { error.with_path(root) } else { error })?;
    Ok((walk.tree, walk.problems))
}

/// A tree from files that were compiled into a binary, by their relative paths.
///
/// Embedding loses file modes, so scripts with a `#!` line and native programs are marked executable.
pub fn embedded_tree(files: impl IntoIterator<Item = (String, &'static [u8])>) -> Tree {
    files.into_iter().filter_map(|(path, bytes)| embedded_file(&path, bytes)).collect()
}

fn embedded_file(path: &str, bytes: &'static [u8]) -> Option<(String, File)> {
    // A path that leaves the root stays as it is, for `load` to report.
    let path = names::inside(path).unwrap_or_else(|| path.into());
    if path.split('/').any(names::is_private) || is_litter(&path) {
        return None;
    }
    Some((path, in_memory(Cow::Borrowed(bytes), looks_runnable(bytes))))
}

/// The bytes of a file.
pub fn read(file: &File) -> Result<Cow<'_, [u8]>, Error> {
    match &file.content {
        Content::Bytes(bytes) => Ok(Cow::Borrowed(bytes)),
        Content::Disk(path) => fs::read(path).map(Cow::Owned).map_err(|cause| Error::io(path, &cause)),
    }
}

pub(crate) fn in_memory(bytes: Cow<'static, [u8]>, executable: bool) -> File {
    File { size: bytes.len() as u64, content: Content::Bytes(bytes), executable }
}

/// The paths below `folder`, relative to it. An empty `folder` is the root.
pub(crate) fn below<'a>(tree: &'a Tree, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let prefix = join(folder, "");
    tree.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

/// The folder that holds `path`; empty for the root.
pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether a relative path is, or lies in, something that a file manager, an editor or an interpreter leaves behind.
pub fn is_litter(path: &str) -> bool {
    const NAMES: &[&str] = &[
        ".AppleDouble",
        ".DS_Store",
        ".mypy_cache",
        ".pytest_cache",
        ".ruff_cache",
        "Thumbs.db",
        "__MACOSX",
        "__pycache__",
        "desktop.ini",
    ];
    path.split(['/', '\\']).any(|name| {
        let is_swap_file = name.starts_with('.') && (name.ends_with(".swp") || name.ends_with(".swo"));
        NAMES.iter().any(|litter| name.eq_ignore_ascii_case(litter)) || name.starts_with("._") || is_swap_file
    })
}

/// The fault of a file that is not part of the tree.
pub(crate) fn left_out(path: &str, cause: &str, fix: &str) -> Problem {
    let mut problem = Problem::new(names::printable(path), format!("left out: {}", names::printable(cause)), fix);
    problem.fault = true;
    problem
}

fn looks_runnable(bytes: &[u8]) -> bool {
    const STARTS: &[&[u8]] = &[b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    // Text can start with "MZ" too, but holds no NUL.
    let is_windows_program = bytes.starts_with(b"MZ") && bytes.iter().take(64).any(|byte| *byte == 0);
    is_windows_program || STARTS.iter().any(|start| bytes.starts_with(start))
}

#[derive(Default)]
struct Walk {
    /// The folder that no link may leave.
    boundary: PathBuf,
    /// The real folders that are being listed, outermost first.
    open: Vec<PathBuf>,
    entries: usize,
    bytes: u64,
    tree: Tree,
    problems: Vec<Problem>,
}

impl Walk {
    fn folder(&mut self, real: PathBuf, relative: &str) -> Result<(), Error> {
        if self.open.len() > limits::DEPTH {
            return Err(limits::exceeded(limits::DEPTH, "levels of folders"));
        }
        let mut listed = Vec::new();
        for entry in fs::read_dir(&real).map_err(|cause| Error::io(&real, &cause))? {
            listed.push(entry.map_err(|cause| Error::io(&real, &cause))?.file_name());
            self.entries += 1;
            if self.entries > limits::FILES {
                return Err(limits::exceeded(limits::FILES, "files and folders"));
            }
        }
        listed.sort();

        self.open.push(real.clone());
        let mut by_lower_case = BTreeMap::new();
        for raw in &listed {
            let name = raw.to_string_lossy();
            if names::is_private(&name) || is_litter(&name) {
                continue;
            }
            let path = join(relative, &name);
            if let Some(flaw) = raw.to_str().map_or(Some("is not UTF-8"), names::file_name_flaw) {
                self.problems.push(left_out(&path, &format!("its name {flaw}"), "rename it"));
            } else if let Some(twin) = by_lower_case.get(&name.to_lowercase()) {
                let cause = format!("its name differs only in case from `{twin}`");
                self.problems.push(left_out(&path, &cause, "rename one of the two"));
            } else {
                by_lower_case.insert(name.to_lowercase(), name);
                self.entry(real.join(raw), path)?;
            }
        }
        self.open.pop();
        Ok(())
    }

    fn entry(&mut self, mut real: PathBuf, path: String) -> Result<(), Error> {
        let mut metadata = fs::symlink_metadata(&real).map_err(|cause| Error::io(&real, &cause))?;
        if metadata.is_symlink() {
            real = match self.follow(&real) {
                Ok(target) => target,
                Err(cause) => {
                    self.problems.push(left_out(&path, cause, "remove the link, or put a copy in its place"));
                    return Ok(());
                }
            };
            metadata = fs::metadata(&real).map_err(|cause| Error::io(&real, &cause))?;
        }
        if metadata.is_dir() {
            return self.folder(real, &path);
        }
        if !metadata.is_file() {
            self.problems.push(left_out(&path, "it is a pipe, a socket or a device", "remove it"));
            return Ok(());
        }
        self.bytes = self.bytes.saturating_add(metadata.len());
        if self.bytes > limits::TOTAL_BYTES {
            return Err(limits::exceeded(limits::TOTAL_BYTES >> 20, "MiB of files"));
        }
        let file = File { size: metadata.len(), executable: is_executable(&metadata), content: Content::Disk(real) };
        self.tree.insert(path, file);
        Ok(())
    }

    fn follow(&self, link: &Path) -> Result<PathBuf, &'static str> {
        let target = fs::canonicalize(link).map_err(|_| "the link dangles or loops")?;
        let inner = target.strip_prefix(&self.boundary).map_err(|_| "the link leads out of the plugin")?;
        if inner.iter().any(|name| names::is_private(&name.to_string_lossy())) {
            // A checkout's config can hold a token.
            Err("the link leads into `.git` or `.tackroom`")
        } else if self.open.iter().any(|folder| folder.starts_with(&target)) {
            Err("the link loops back to a folder that holds it")
        } else {
            Ok(target)
        }
    }
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}
