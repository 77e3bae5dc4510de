//! One scope on one machine: where our own files are, and which paths its ledger may name.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use tackroom_core::{Error, ErrorKind, Host, Platform, Scope};
use tackroom_runner::Folder;

use crate::paths::{below, is_inner, with_slashes};

pub const PROJECT_FOLDER: &str = ".tackroom";

/// What makes a project's store safe to commit: scripts keep their line ends, and run-time files stay out.
pub const PROJECT_FILES: &[(&str, &str)] = &[(".gitattributes", "* -text\n"), (".gitignore", "/data/\n/staging/\n")];

#[derive(Clone)]
pub struct Store {
    pub host: Host,
    /// A project's path has its links followed.
    pub scope: Scope,
    /// The ledger and the copies of this scope.
    pub folder: Folder,
    /// The user's own folder: the lock, the runners, the caches and what `--force` replaced, at either scope.
    pub own: PathBuf,
}

impl Store {
    pub fn new(host: Host, scope: Scope) -> Self {
        let own = own_folder(&host);
        let folder = match &scope {
            Scope::Project { path } => path.join(PROJECT_FOLDER),
            _ => own.clone(),
        };
        Self { host, scope, folder: Folder(folder), own }
    }

    /// The store of a machine that does not exist.
    pub fn imaginary(platform: Platform, is_project: bool) -> Self {
        let scope = if is_project { Scope::Project { path: "/nonexistent/project".into() } } else { Scope::User };
        Self::new(Host::new("/nonexistent/home").with_platform(platform), scope)
    }

    pub fn project(&self) -> Option<&Path> {
        match &self.scope {
            Scope::Project { path } => Some(path),
            _ => None,
        }
    }

    /// The platform that written text is for. A project's files are the same on all.
    pub fn platform(&self) -> Platform {
        if self.project().is_some() { Platform::Linux } else { self.host.platform }
    }

    pub fn ledger(&self) -> PathBuf {
        self.folder.0.join("ledger")
    }

    pub fn record(&self, plugin: &str) -> PathBuf {
        self.ledger().join(format!("{plugin}.json"))
    }

    pub fn copies(&self) -> PathBuf {
        self.folder.0.join("plugins")
    }

    pub fn staging(&self) -> PathBuf {
        self.folder.0.join("staging")
    }

    /// Where the user's bytes go when they have to make way. It is never in a project, where git would take them.
    pub fn kept(&self, plugin: &str) -> PathBuf {
        self.own.join("kept").join(plugin)
    }

    /// The file that holds an imported plugin's tokens. It is never in a project.
    pub fn private_file(&self, plugin: &str) -> PathBuf {
        Folder(self.own.clone()).private_file(plugin, self.project())
    }

    pub fn runner(&self, program: &str) -> PathBuf {
        let suffix = if self.host.platform == Platform::Win32 { ".exe" } else { "" };
        self.own.join("bin").join(format!("{program}{suffix}"))
    }

    /// A path as the ledger and written text have it: from the root in a project, else absolute.
    pub fn to_stored(&self, path: &Path) -> String {
        match self.project().and_then(|root| path.strip_prefix(root).ok()) {
            Some(inner) => with_slashes(inner),
            None => path.to_string_lossy().into_owned(),
        }
    }

    pub fn to_absolute<'p>(&self, stored: &'p str) -> Cow<'p, Path> {
        match self.project() {
            Some(root) => Cow::Owned(below(root, stored)),
            None => Cow::Borrowed(Path::new(stored)),
        }
    }

    /// Whether this scope's ledger may name `stored`, before links are looked at.
    pub fn may_name(&self, stored: &str) -> bool {
        if self.project().is_some() { is_inner(stored) } else { Path::new(stored).has_root() }
    }

    /// Refuses a real path that a project's links have led out of the project, or into git's own files.
    pub fn confine(&self, real: &Path) -> Result<(), Error> {
        let Some(root) = self.project() else { return Ok(()) };
        if let Ok(inner) = real.strip_prefix(root)
            && !inner.iter().any(|part| part.eq_ignore_ascii_case(".git"))
        {
            return Ok(());
        }

        Err(Error::new(ErrorKind::Config, "a link in the project leads here, outside the project's own files")
            .with_path(real)
            .with_hint("replace the link with a real file or folder, or install at user scope"))
    }
}

/// The folder that holds the user's ledger and copies.
pub fn own_folder(host: &Host) -> PathBuf {
    Folder::of_user(host).0
}
