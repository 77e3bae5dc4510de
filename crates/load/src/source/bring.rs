//! Brings a folder, a repository or a package onto this machine, and lists the files of one plugin in it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, PoisonError},
};

use tackroom_core::{
    Error, ErrorKind,
    plugin::{Problem, Tree},
};

use super::{
    checkout::{Checkout, Submodule},
    origin::{Origin, Place},
    programs::Git,
    request::Request,
    url,
};
#[cfg(feature = "git")]
use super::{git::fetch_commit, npm::fetch_package};
use crate::{limits, names, tree};

/// Folders in which a submodule holds libraries or tests, not pieces.
const NOT_PIECES: &[&str] = &["vendor", "third_party", "node_modules", "test", "tests", "docs", "examples"];

/// A folder of a source that is on this machine now.
#[derive(Clone, Debug)]
pub(super) struct Brought {
    pub origin: Origin,
    pub root: PathBuf,
    /// The folder that no link may leave.
    boundary: PathBuf,
    pub checkout: Option<Arc<Checkout>>,
}

impl Brought {
    pub fn new(request: &Request, git: &Git) -> Result<Self, Error> {
        let mut origin = request.origin().clone();
        let written = origin.subfolder.as_deref().unwrap_or_default();
        let mut path = names::inside(written).ok_or_else(|| leaves(written, &origin))?;

        let (top, checkout) = match &origin.place {
            Place::Folder(folder) => (real_folder(folder)?, None),
            Place::Harness(_) => {
                return Ok(Self { origin, root: PathBuf::new(), boundary: PathBuf::new(), checkout: None });
            }
            Place::Git { .. } => {
                let checkout = fetch_commit(request, &path, git)?;
                (checkout.top.clone(), Some(Arc::new(checkout)))
            }
        };
        if let Some((reference, folder)) = checkout.as_ref().and_then(|checkout| checkout.split.clone()) {
            origin.place = Place::Git { url: origin.place.url(), reference: Some(reference) };
            origin.subfolder = Some(folder.clone()).filter(|folder| !folder.is_empty());
            path = folder;
        }
        Self { origin, root: top.clone(), boundary: top, checkout }.below(&path, git)
    }

    /// A package of npm that the marketplace at `origin` lists.
    pub fn package(
        origin: &Origin,
        package: &str,
        version: Option<&str>,
        registry: Option<&str>,
        git: &Git,
    ) -> Result<Self, Error> {
        let checkout = fetch_package(package, version, registry, git)?;
        let top = checkout.top.clone();
        Ok(Self { origin: origin.clone(), root: top.clone(), boundary: top, checkout: Some(Arc::new(checkout)) })
    }

    /// The real folder at `path` under this one.
    pub fn below(&self, path: &str, git: &Git) -> Result<Self, Error> {
        let written = self.root.join(path);
        for (folder, submodule) in self.submodules() {
            if written.starts_with(&folder) {
                self.fill(&folder, submodule, git)?;
            }
        }

        let root =
            fs::canonicalize(written).ok().filter(|real| real.is_dir()).ok_or_else(|| no_folder(path, &self.origin))?;
        match root.strip_prefix(&self.boundary) {
            Ok(inner) if !inner.iter().any(|name| name.eq_ignore_ascii_case(".git")) => {
                Ok(Self { root, ..self.clone() })
            }
            _ => Err(leaves(path, &self.origin)),
        }
    }

    /// Its files, those of its submodules included, and what had to be left out.
    pub fn read(&self, git: &Git) -> Result<(Tree, Vec<Problem>), Error> {
        let mut left_out = Vec::new();
        let mut count = 0;
        for (folder, submodule) in self.submodules() {
            let Ok(path) = folder.strip_prefix(&self.root) else { continue };
            let path = path.to_string_lossy().replace('\\', "/");
            let fix = "if it is needed, clone the source with its submodules and install from there";
            if path.split('/').any(|name| NOT_PIECES.contains(&name)) && !path.starts_with("skills/") {
                left_out.push(tree::left_out(&path, "a submodule in such a folder is not fetched", fix));
                continue;
            }
            count += 1;
            if count > limits::SUBMODULES {
                return Err(limits::exceeded(limits::SUBMODULES, "submodules"));
            }
            if let Err(error) = self.fill(&folder, submodule, git) {
                left_out.push(tree::left_out(
                    &path,
                    &format!("the submodule cannot be fetched: {}", error.message()),
                    fix,
                ));
            }
        }

        let (tree, mut problems) = tree::read_tree_within(&self.root, &self.boundary)?;
        problems.extend(left_out);
        Ok((tree, problems))
    }

    /// Whether the files may name a repository or a path of this machine.
    pub fn may_reach(&self, other: &Request) -> bool {
        self.origin.is_local() || !other.origin().is_local()
    }

    fn submodules(&self) -> impl Iterator<Item = (PathBuf, &Submodule)> {
        self.checkout
            .iter()
            .flat_map(|checkout| checkout.submodules.iter().map(|one| (checkout.top.join(&one.path), one)))
    }

    /// Fetches a submodule into its folder, once. Its own submodules stay empty.
    fn fill(&self, folder: &Path, submodule: &Submodule, git: &Git) -> Result<(), Error> {
        let _alone =
            self.checkout.as_ref().map(|checkout| checkout.filling.lock().unwrap_or_else(PoisonError::into_inner));
        if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Ok(());
        }
        let refusal = |why: &str| Error::new(ErrorKind::Source, why).with_hint("clone the source with its submodules");
        let written = submodule.url.as_deref().ok_or_else(|| refusal("`.gitmodules` gives it no address"))?;
        let request =
            Request::remote(&url::beside(&self.origin.place.url(), written), None, None)?.at(&submodule.commit);
        if !self.may_reach(&request) {
            return Err(refusal("a remote repository may not point at one on this machine"));
        }

        let fetched = fetch_commit(&request, "", git)?;
        fs::remove_dir(folder)
            .and_then(|()| fs::rename(&fetched.top, folder))
            .map_err(|cause| Error::io(folder, &cause))
    }
}

/// The fetches of one repository and ref that several requests share.
pub(super) struct Shared<'a> {
    git: &'a Git,
    /// Whether the requests name different folders, so that all of the repository is unpacked.
    is_whole: bool,
    /// By the commit that was asked for.
    fetched: Vec<(Option<String>, Result<Brought, Error>)>,
}

impl<'a> Shared<'a> {
    pub fn new(requests: &[&Request], git: &'a Git) -> Self {
        let is_whole = requests.windows(2).any(|pair| pair[0].origin().subfolder != pair[1].origin().subfolder);
        Self { git, is_whole, fetched: Vec::new() }
    }

    pub fn bring(&mut self, request: &Request) -> Result<Brought, Error> {
        let asked = request.origin();
        if !self.is_whole {
            let mut brought = self.fetch(request)?;
            brought.origin.entry.clone_from(&asked.entry);
            return Ok(brought);
        }

        // The whole may be past the limits where one folder is not.
        let Ok(whole) = self.fetch(&request.clone().subfolder("")) else { return Brought::new(request, self.git) };
        let written = asked.subfolder.as_deref().unwrap_or_default();
        let path = names::inside(written).ok_or_else(|| leaves(written, asked))?;
        Brought { origin: asked.clone(), ..whole }.below(&path, self.git)
    }

    fn fetch(&mut self, request: &Request) -> Result<Brought, Error> {
        if let Some((_, known)) = self.fetched.iter().find(|(pinned, _)| pinned.as_deref() == request.pinned()) {
            return known.clone();
        }
        let brought = Brought::new(request, self.git);
        self.fetched.push((request.pinned().map(str::to_owned), brought.clone()));
        brought
    }
}

#[cfg(not(feature = "git"))]
fn fetch_commit(request: &Request, _: &str, _: &Git) -> Result<Checkout, Error> {
    let message = format!("{} is a git source, and this program was built without git support", request.origin());
    Err(Error::new(ErrorKind::Source, message).with_hint("clone it and name the folder, or turn on the `git` feature"))
}

#[cfg(not(feature = "git"))]
fn fetch_package(package: &str, _: Option<&str>, _: Option<&str>, _: &Git) -> Result<Checkout, Error> {
    let message =
        format!("`{}` is a package of npm, and this program was built to fetch nothing", names::printable(package));
    Err(Error::new(ErrorKind::Source, message).with_hint("unpack it and name the folder, or turn on the `git` feature"))
}

fn real_folder(folder: &Path) -> Result<PathBuf, Error> {
    fs::canonicalize(folder).map_err(|cause| {
        let error = Error::new(ErrorKind::Source, format!("the source folder cannot be opened: {cause}"));
        error.with_path(folder).with_hint("install the plugin again from where it is now")
    })
}

fn no_folder(path: &str, origin: &Origin) -> Error {
    let message = format!("{} has no folder `{}`", origin.place, names::printable(path));
    Error::new(ErrorKind::Source, message).with_hint("check the path; it counts from the root of the source")
}

fn leaves(path: &str, origin: &Origin) -> Error {
    let message = format!("the folder `{}` is outside the files of {}", names::printable(path), origin.place);
    Error::new(ErrorKind::Source, message).with_hint("name a folder inside the source")
}
