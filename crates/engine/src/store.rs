//! One scope on one machine: where our folder is, and which paths its ledger may name.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use tackroom_core::{Error, ErrorKind, Host, Platform, Scope, View};
use tackroom_runner::Folder;

use crate::disk::Links;
pub use crate::paths::{below, is_inner, is_plain_name};

pub const PROJECT_FOLDER: &str = ".tackroom";

pub struct Store {
    pub host: Host,
    pub scope: Scope,
    /// The ledger and the copies of this scope.
    pub folder: Folder,
    /// The user's own folder: the lock, the runners and the version cache, at either scope.
    pub own: PathBuf,
    pub links: Links,
}

impl Store {
    pub fn new(host: &Host, scope: &Scope) -> Result<Self, Error> {
        let (links, own) = (Links::default(), own_folder(host));
        let (scope, folder) = match scope {
            Scope::Project { path } => {
                let root = links.real(&host.cwd.join(path));
                check_project(&root, host, &links)?;
                (Scope::Project { path: root.clone() }, root.join(PROJECT_FOLDER))
            }
            _ => {
                [&host.home, &own].into_iter().try_for_each(|folder| check_spelling(folder))?;
                (Scope::User, own.clone())
            }
        };
        Ok(Self { host: host.clone(), scope, folder: Folder(folder), own, links })
    }

    /// A store on a machine that does not exist, where nothing is ever in the way.
    pub fn imaginary(platform: Platform, is_project: bool) -> Self {
        let host = Host::new("/nonexistent/home").with_platform(platform);
        let (own, path) = (own_folder(&host), PathBuf::from("/nonexistent/project"));
        let folder = Folder(if is_project { path.join(PROJECT_FOLDER) } else { own.clone() });
        let scope = if is_project { Scope::Project { path } } else { Scope::User };
        Self { host, scope, folder, own, links: Links::default() }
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

    pub fn staging(&self, plugin: &str) -> PathBuf {
        self.folder.0.join("staging").join(plugin)
    }

    pub fn runner(&self, program: &str) -> PathBuf {
        let suffix = if self.host.platform == Platform::Win32 { ".exe" } else { "" };
        self.own.join("bin").join(format!("{program}{suffix}"))
    }

    /// A path as the ledger and written text have it: from the root in a project, else absolute.
    pub fn to_stored(&self, path: &Path) -> String {
        match self.project().and_then(|root| path.strip_prefix(root).ok()) {
            Some(inner) => inner.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
            None => path.to_str().map_or_else(|| path.to_string_lossy().into_owned(), str::to_owned),
        }
    }

    pub fn to_absolute<'p>(&self, spelled: &'p str) -> Cow<'p, Path> {
        self.project().map_or(Cow::Borrowed(spelled.as_ref()), |root| below(root, spelled).into())
    }

    /// Whether this scope's ledger may name `spelled`, before links are looked at.
    pub fn may_name(&self, spelled: &str) -> bool {
        if self.project().is_some() { is_inner(spelled) } else { Path::new(spelled).has_root() }
    }

    /// Refuses a real path that a project's links have led out of the project, or into git's own files.
    pub fn confine(&self, real: &Path) -> Result<(), Error> {
        let Some(root) = self.project() else { return Ok(()) };
        if real.strip_prefix(root).is_ok_and(|inner| !inner.iter().any(|part| part.eq_ignore_ascii_case(".git"))) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Config, "a link in the project leads here, outside the project's own files")
            .with_path(real)
            .with_hint("replace the link with a real file or folder, or install at user scope"))
    }
}

/// The folder that holds the user's ledger and copies.
pub fn own_folder(host: &Host) -> PathBuf {
    if let Some(chosen) = host.var("TACKROOM_HOME") {
        return host.absolute(chosen);
    }
    let absolute = |name| host.var(name).map(PathBuf::from).filter(|path| path.has_root());
    let base = absolute("XDG_DATA_HOME").unwrap_or_else(|| match host.platform {
        Platform::Win32 => absolute("LOCALAPPDATA").unwrap_or_else(|| below(&host.home, "AppData/Local")),
        _ => below(&host.home, ".local/share"),
    });
    base.join("tackroom")
}

fn check_project(root: &Path, host: &Host, links: &Links) -> Result<(), Error> {
    let refuse = |cause, hint| Err(Error::new(ErrorKind::Config, cause).with_path(root).with_hint(hint));
    if !root.is_dir() {
        return refuse("the project is not a folder", "name a folder that exists");
    }
    if root == links.real(&host.home) {
        return refuse(
            "the home folder cannot be a project: its files are the user's own config",
            "install at user scope, or go into a project first",
        );
    }
    // These are emptied without a look at what is inside, so even a link that stays in the project is a danger.
    let store = root.join(PROJECT_FOLDER);
    let inner = ["ledger", "plugins", "run", "staging", "data", "bin"].map(|name| store.join(name));
    match [&store].into_iter().chain(&inner).find(|folder| folder.is_symlink()) {
        Some(link) => Err(Error::new(ErrorKind::Config, "this is a link, and must be a real folder of the project")
            .with_path(link)
            .with_hint("remove the link, or install at user scope")),
        None => Ok(()),
    }
}

/// A path that text cannot hold would be written into configs and records wrongly.
fn check_spelling(folder: &Path) -> Result<(), Error> {
    let refusal = || Error::new(ErrorKind::Config, "the name of this folder is not valid Unicode").with_path(folder);
    folder.to_str().map(drop).ok_or_else(|| refusal().with_hint("rename it, or install into a project"))
}

/// The git root around the working folder, else the working folder.
pub fn project_root(host: &Host, disk: &dyn View) -> PathBuf {
    tackroom_core::Context::new(host, &Scope::User, disk).project.to_path_buf()
}
