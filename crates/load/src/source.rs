//! Where plugins come from: folders, git repositories, and the marketplaces in either.
//!
//! Fetching needs the `git` feature. Without it, everything else works and a git source is an error.

#[cfg(feature = "git")]
mod git;
mod ignored;
mod origin;
mod programs;
mod request;
mod url;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use tackroom_core::{
    Error, ErrorKind,
    plugin::{Problem, Tree},
};

pub use self::{
    ignored::ignored_files,
    origin::{Origin, Place},
    programs::Git,
    request::Request,
};
pub use crate::marketplace::Entry;
use crate::{
    Settings, loader,
    marketplace::{self, Location, Marketplace},
    names, read_tree, tree,
};

/// An error lists at most this many of a marketplace's names.
const NAMES_SHOWN: usize = 12;

/// The files of one commit, in a temporary folder that is removed when this is dropped.
#[derive(Debug)]
pub struct Checkout {
    root: PathBuf,
    commit: String,
    submodules: Vec<String>,
    #[cfg(feature = "git")]
    _folder: tempfile::TempDir,
}

/// A source that is on this machine now.
#[derive(Clone, Debug)]
pub struct Opened {
    origin: Origin,
    root: PathBuf,
    checkout: Option<Arc<Checkout>>,
    marketplace: Option<Marketplace>,
    problems: Vec<Problem>,
    needs_choice: bool,
}

/// One plugin of a source, ready for [`load`](crate::load).
#[derive(Clone, Debug)]
pub struct Fetched {
    /// Its files. They can be read only as long as `keep` lives.
    pub tree: Tree,
    /// What was left out of the tree.
    pub problems: Vec<Problem>,
    /// Its fallback name and marketplace entry, with no options.
    pub settings: Settings,
    /// Where to get it again.
    pub origin: Origin,
    /// The commit of its files, if they came through git.
    pub commit: Option<String>,
    /// The temporary folder that holds its files, if they came through git.
    pub keep: Option<Arc<Checkout>>,
}

/// Brings a source onto this machine, with at most one shallow fetch.
pub fn open(request: &Request, git: &Git) -> Result<Opened, Error> {
    let origin = request.origin().clone();
    let (root, checkout) = bring(request, git)?;
    let mut problems = Vec::new();
    let marketplace = match marketplace::read(&root) {
        // A broken list is no reason to refuse the plugin beside it.
        Err(error) if origin.entry.is_none() && is_plugin(&root) => {
            problems.push(Problem::new(marketplace::FILE, error.message(), error.hint().unwrap_or_default()));
            None
        }
        other => other?,
    };
    let needs_choice = marketplace.is_some() && origin.entry.is_none() && !is_plugin(&root);
    Ok(Opened { origin, root, checkout, marketplace, problems, needs_choice })
}

impl Opened {
    /// The plugins of its marketplace; none if it is not one.
    pub fn entries(&self) -> &[Entry] {
        self.marketplace.as_ref().map_or(&[], |marketplace| &marketplace.entries)
    }

    /// A fault for each entry that was left out of [`Self::entries`].
    pub fn problems(&self) -> &[Problem] {
        self.marketplace.as_ref().map_or(&[], |marketplace| &marketplace.problems)
    }

    /// Whether it is a marketplace, the request names no entry, and its root is not itself a plugin.
    pub fn needs_choice(&self) -> bool {
        self.needs_choice
    }

    /// The plugin called `entry`; without one, the entry that the request names, or else the root.
    ///
    /// An entry that points at another repository is fetched.
    pub fn plugin(&self, entry: Option<&str>, git: &Git) -> Result<Fetched, Error> {
        let Some(name) = entry.or(self.origin.entry.as_deref()) else {
            if self.needs_choice {
                return Err(self.choose("is a marketplace"));
            }
            let settings = Settings { fallback_name: self.origin.folder_name(), ..Settings::default() };
            let mut fetched = fetched(&self.root, self.checkout.clone(), settings, self.origin.clone())?;
            fetched.problems.extend(self.problems.iter().cloned());
            return Ok(fetched);
        };
        let Some(entry) = self.entries().iter().find(|entry| entry.name == name) else {
            return Err(self.choose(&format!("lists no plugin `{}`", names::printable(name))));
        };
        let refusal = |why: &str| {
            let error = Error::new(ErrorKind::Source, format!("the entry `{name}` cannot be fetched: {why}"));
            error.with_hint("install the plugin from its own folder or repository")
        };
        let (root, checkout) = match &entry.location {
            Location::Folder(path) => (subfolder(&self.root, path, &self.origin)?, self.checkout.clone()),
            Location::Git { url, reference, subfolder } => {
                let request = Request::remote(url, reference.clone(), subfolder.clone())?;
                if request.origin().is_local() && !self.origin.is_local() {
                    return Err(refusal("a remote marketplace may not point at a repository on this machine"));
                }
                bring(&request, git)?
            }
            Location::Unusable(why) => return Err(refusal(why)),
        };
        let settings =
            Settings { fallback_name: name.into(), entry: Some(entry.fields.clone()), ..Settings::default() };
        fetched(&root, checkout, settings, Origin { entry: Some(name.into()), ..self.origin.clone() })
    }

    fn choose(&self, what: &str) -> Error {
        let source = Origin { entry: None, ..self.origin.clone() };
        let mut names: Vec<_> = self.entries().iter().take(NAMES_SHOWN).map(|entry| entry.name.clone()).collect();
        if self.entries().len() > NAMES_SHOWN {
            names.push(format!("and {} more", self.entries().len() - NAMES_SHOWN));
        }
        let hint = match &self.marketplace {
            None => "it is no marketplace, so leave out the name and the `@`".into(),
            Some(_) if names.is_empty() => "its list is empty, so name another source".into(),
            Some(_) => format!("choose one with NAME@SOURCE: {}", names.join(", ")),
        };
        Error::new(ErrorKind::Usage, format!("{source} {what}")).with_hint(hint)
    }
}

/// The folder that a request means, and the checkout that holds it.
fn bring(request: &Request, git: &Git) -> Result<(PathBuf, Option<Arc<Checkout>>), Error> {
    let origin = request.origin();
    let written = origin.subfolder.as_deref().unwrap_or_default();
    let path = names::inside(written).ok_or_else(|| leaves(written, origin))?;
    match &origin.place {
        Place::Folder(folder) => Ok((subfolder(folder, &path, origin)?, None)),
        Place::Git { .. } => {
            let checkout = fetch(request, &path, git)?;
            Ok((checkout.root.clone(), Some(Arc::new(checkout))))
        }
    }
}

#[cfg(feature = "git")]
use self::git::fetch;

#[cfg(not(feature = "git"))]
fn fetch(request: &Request, _: &str, _: &Git) -> Result<Checkout, Error> {
    let message = format!("{} is a git source, and this program was built without git support", request.origin());
    Err(Error::new(ErrorKind::Source, message).with_hint("clone it and name the folder, or turn on the `git` feature"))
}

/// The real folder at `path` under `root`, which no link may lead out of.
fn subfolder(root: &Path, path: &str, origin: &Origin) -> Result<PathBuf, Error> {
    let root = fs::canonicalize(root).map_err(|cause| {
        let error = Error::new(ErrorKind::Source, format!("the source folder cannot be opened: {cause}"));
        error.with_path(root).with_hint("install the plugin again from where it is now")
    })?;
    let real = if path.is_empty() { Ok(root.clone()) } else { fs::canonicalize(root.join(path)) };
    let real = real.ok().filter(|real| real.is_dir());
    let real = real.ok_or_else(|| no_folder(path, origin))?;
    let inner = real.strip_prefix(&root).map_err(|_| leaves(path, origin))?;
    if inner.iter().any(|name| name.eq_ignore_ascii_case(".git")) { Err(leaves(path, origin)) } else { Ok(real) }
}

fn no_folder(path: &str, origin: &Origin) -> Error {
    let message = format!("{} has no folder `{}`", origin.place, names::printable(path));
    Error::new(ErrorKind::Source, message).with_hint("check the path; it counts from the root of the source")
}

fn leaves(path: &str, origin: &Origin) -> Error {
    let message = format!("the folder `{}` is outside the files of {}", names::printable(path), origin.place);
    Error::new(ErrorKind::Source, message).with_hint("name a folder inside the source")
}

/// Whether `root` has a manifest and something to install. One that fails to load counts, so that its error is seen.
fn is_plugin(root: &Path) -> bool {
    if ![loader::CLAUDE_MANIFEST, "plugin.json"].iter().any(|manifest| root.join(manifest).is_file()) {
        return false;
    }
    let Ok((tree, _)) = read_tree(root) else { return true };
    let settings = Settings { fallback_name: "root".into(), ..Settings::default() };
    loader::has_manifest(&tree) && !loader::assemble(tree, &settings).is_ok_and(|plugin| loader::is_empty(&plugin))
}

fn fetched(root: &Path, keep: Option<Arc<Checkout>>, settings: Settings, origin: Origin) -> Result<Fetched, Error> {
    let (tree, mut problems) = read_tree(root)?;
    if let Some(checkout) = &keep {
        for submodule in &checkout.submodules {
            if let Ok(path) = checkout.root.join(submodule).strip_prefix(root) {
                let (cause, fix) = ("submodules are not fetched", "if it is needed, clone with submodules");
                problems.push(tree::left_out(&path.to_string_lossy().replace('\\', "/"), cause, fix));
            }
        }
    }
    Ok(Fetched {
        tree,
        problems,
        settings,
        origin,
        commit: keep.as_ref().map(|checkout| checkout.commit.clone()),
        keep,
    })
}
