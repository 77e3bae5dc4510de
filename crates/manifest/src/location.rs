//! Where the two files are, and what a source means when it is written there.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use tackroom_core::{Error, ErrorKind, Host};
use tackroom_load::source::{Origin, Place, Request};

use crate::{Typed, fields::fault};

/// The name of the manifest.
pub const MANIFEST: &str = "tackroom.toml";
/// The name of the lock.
pub const LOCK: &str = "tackroom.lock";

/// A real manifest has a few kilobytes.
const SIZE_LIMIT: u64 = 1 << 20;

/// The manifest and the lock of one scope, whether or not they exist.
#[derive(Clone, Debug)]
pub struct Location {
    /// The manifest, which may be a link.
    pub manifest: PathBuf,
    /// The lock, which may be a link.
    pub lock: PathBuf,
    /// Where a relative source starts: the folder that really holds the manifest.
    base: PathBuf,
    home: PathBuf,
    /// The real root, at project scope. Nothing outside it is read on the manifest's word.
    project: Option<PathBuf>,
}

impl Location {
    /// The files of the project at `project`, or with none the user's.
    pub fn of(host: &Host, project: Option<&Path>) -> Self {
        let folder = project.map_or_else(|| config_folder(host), Path::to_owned);
        let manifest = folder.join(MANIFEST);
        let base = match real(&manifest).parent() {
            Some(holder) if manifest.is_symlink() => holder.to_owned(),
            _ => real(&folder),
        };

        // When only the manifest is linked from a dotfiles repository, the lock belongs in that repository too.
        let mut lock = folder.join(LOCK);
        if manifest.is_symlink() && lock.symlink_metadata().is_err() {
            lock = base.join(LOCK);
        }
        Self { manifest, lock, base, home: real(&host.home), project: project.map(real) }
    }

    /// The text of one of the two files, if it exists.
    pub fn read(&self, path: &Path) -> Result<Option<String>, Error> {
        let refusal = |cause, remedy| Err(Error::new(ErrorKind::Config, cause).with_path(path).with_hint(remedy));
        let found = match fs::metadata(path) {
            Ok(found) => found,
            Err(_) if path.is_symlink() => return refusal("this link leads nowhere", "mend the link, or remove it"),
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(cause) => return Err(Error::io(path, &cause)),
        };
        if !self.is_inside(&real(path)) {
            return refusal("this link leads out of the project", "put a real file in its place");
        }
        if !found.is_file() || found.len() > SIZE_LIMIT {
            return refusal("this is not a text file of at most 1 MiB", "move it away");
        }

        let bytes = fs::read(path).map_err(|cause| Error::io(path, &cause))?;
        match tackroom_edit::decode(bytes) {
            Ok(text) => Ok(Some(text)),
            Err(cause) => Err(fault(path, cause.line.unwrap_or(1), &cause.message, "save it as UTF-8")),
        }
    }

    /// Moves an error to a line of the manifest.
    pub fn blame(&self, line: usize, error: &Error) -> Error {
        fault(&self.manifest, line, error.message(), error.hint().unwrap_or("mend that entry"))
    }

    /// What a source in this manifest asks for.
    pub fn request(&self, typed: &Typed) -> Result<Request, Error> {
        let mut request = Request::parse(&self.with_home(&typed.text), &self.base)?;
        if let Place::Folder(folder) = &request.origin().place
            && !self.is_inside(&real(folder))
        {
            let cause = format!("the folder `{}` is outside the project", typed.text.escape_debug());
            let remedy = "move the plugin into the project, or name a git repository";
            return Err(Error::new(ErrorKind::Config, cause).with_hint(remedy));
        }

        if let Some(reference) = &typed.reference {
            request = request.reference(reference);
        }
        if let Some(path) = &typed.path {
            request = request.subfolder(path);
        }
        Ok(request)
    }

    /// The folder that a path in this manifest means.
    pub(crate) fn folder(&self, text: &str) -> Result<PathBuf, Error> {
        let folder = real(&self.base.join(self.with_home(text)));
        if folder.is_dir() && self.is_inside(&folder) {
            return Ok(folder);
        }
        let place = if self.project.is_some() { " in the project" } else { "" };
        let error = Error::new(ErrorKind::Config, format!("there is no folder `{}`{place}", text.escape_debug()));
        Err(error.with_hint("check the path; it starts at the manifest"))
    }

    /// How to write `origin`, whose folder is absolute. The words of `known` are kept as far as they still fit.
    pub fn spell(&self, origin: &Origin, known: Option<&Typed>) -> Typed {
        let (address, reference) = match &origin.place {
            Place::Folder(folder) => (self.spell_folder(&real(folder)), None),
            Place::Git { url, reference } => (url.clone(), reference.clone()),
            Place::Harness(_) => (origin.place.to_string(), None),
        };
        let with_entry = |address: &str| match origin.entry.as_deref().map(|it| (it, it.strip_prefix("skills/"))) {
            Some((_, Some(skill))) => format!("{address}@{skill}"),
            Some((entry, None)) => format!("{entry}@{address}"),
            None => address.to_owned(),
        };
        let with_text = |text: String| Typed { text, reference: reference.clone(), path: origin.subfolder.clone() };

        let mut shorter = Vec::new();
        if let Some(known) = known {
            shorter.push(known.clone());
            if !known.text.contains('#') {
                shorter.push(with_text(known.text.clone()));
            }
        }
        if let Some(path) = address.strip_prefix("https://github.com/") {
            shorter.push(with_text(with_entry(path.trim_end_matches(".git"))));
        }
        let fitting = shorter.into_iter().find(|typed| self.request(typed).is_ok_and(|it| it.origin() == origin));
        fitting.unwrap_or_else(|| with_text(with_entry(&address)))
    }

    /// A folder in the words that are most likely to hold on another machine.
    fn spell_folder(&self, folder: &Path) -> String {
        let shared = self.base.ancestors().find(|ancestor| folder.starts_with(ancestor));
        let (start, root) = match shared {
            Some(root) if root == self.base => ("./".to_owned(), root),
            Some(root) if !self.home.starts_with(root) => {
                ("../".repeat(self.base.components().count() - root.components().count()), root)
            }
            _ if folder.starts_with(&self.home) => ("~/".to_owned(), self.home.as_path()),
            _ => return folder.to_string_lossy().trim_start_matches(r"\\?\").to_owned(),
        };
        let parts = folder.components().skip(root.components().count());
        let names: Vec<_> = parts.map(Component::as_os_str).map(|name| name.to_string_lossy()).collect();
        start + &names.join("/")
    }

    /// Does for `~/` what the shell does after `install`.
    fn with_home(&self, text: &str) -> String {
        match text.split_once("~/") {
            Some((name, rest)) if name.is_empty() || name.ends_with('@') => {
                format!("{name}{}", self.home.join(rest).display())
            }
            _ => text.to_owned(),
        }
    }

    fn is_inside(&self, real: &Path) -> bool {
        let Some(root) = &self.project else { return true };
        real.strip_prefix(root).is_ok_and(|inner| !inner.iter().any(|name| name.eq_ignore_ascii_case(".git")))
    }
}

fn config_folder(host: &Host) -> PathBuf {
    let chosen = host.var("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.has_root());
    chosen.unwrap_or_else(|| host.home.join(".config")).join("tackroom")
}

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
