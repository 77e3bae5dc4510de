//! Where plugins come from: folders, git repositories, and the marketplaces in either.
//!
//! Fetching needs the `git` feature. Without it, everything else works and a git source is an error.

mod bring;
mod checkout;
#[cfg(feature = "git")]
mod git;
mod ignored;
mod known;
#[cfg(feature = "git")]
mod npm;
mod origin;
mod programs;
mod request;
mod url;

use std::{collections::BTreeSet, path::Path, sync::Arc};

use tackroom_core::{
    Error, ErrorKind,
    plugin::{Problem, Tree},
};

use self::bring::Brought;
pub use self::{
    checkout::Checkout,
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

/// A source that is on this machine now.
#[derive(Clone, Debug)]
pub struct Opened {
    source: Brought,
    /// The commit or version to fetch of an entry that lives elsewhere.
    pinned: Option<String>,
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
    /// The commit of its files if they came through git, or `npm:` and their version.
    pub commit: Option<String>,
    /// The temporary folder that holds its files, if they came through git.
    pub keep: Option<Arc<Checkout>>,
}

/// Brings a source onto this machine, as a rule with one shallow fetch.
pub fn open(request: &Request, git: &Git) -> Result<Opened, Error> {
    open_with(request, &mut |request| Brought::new(request, git))
}

/// Opens several requests for one repository and ref, and fetches each commit once.
pub fn open_together(requests: &[&Request], git: &Git) -> Vec<Result<Opened, Error>> {
    let mut shared = bring::Shared::new(requests, git);
    requests.iter().map(|request| open_with(request, &mut |request| shared.bring(request))).collect()
}

fn open_with(request: &Request, bring: &mut dyn FnMut(&Request) -> Result<Brought, Error>) -> Result<Opened, Error> {
    let Some(commit) = request.pinned().filter(|_| request.origin().entry.is_some()) else {
        return Opened::new(bring(request)?);
    };
    // Only the marketplace can say whose commit it is.
    let mut opened = Opened::new(bring(&request.unpinned())?)?;
    let entry = opened.entries().iter().find(|entry| Some(&entry.name) == request.origin().entry.as_ref());
    if entry.is_some_and(|entry| !matches!(entry.location, Location::Folder(_))) {
        opened.pinned = Some(commit.to_owned());
    } else if opened.source.checkout.as_ref().is_some_and(|checkout| checkout.commit != commit) {
        opened = Opened::new(bring(request)?)?;
    }
    Ok(opened)
}

impl Opened {
    fn new(mut source: Brought) -> Result<Self, Error> {
        if matches!(source.origin.place, Place::Harness(_)) {
            return Ok(Self { source, pinned: None, marketplace: None, problems: Vec::new(), needs_choice: false });
        }

        let is_open = source.origin.entry.is_none();
        let mut problems = Vec::new();
        let marketplace = match marketplace::read(&source.root) {
            // A broken list is no reason to refuse the plugin beside it.
            Err(error) if is_open && is_plugin(&source.root) => {
                let file = error
                    .path()
                    .and_then(|path| path.strip_prefix(&source.root).ok())
                    .unwrap_or(Path::new(marketplace::FILE));
                problems.push(Problem::new(
                    file.to_string_lossy().replace('\\', "/"),
                    error.message(),
                    error.hint().unwrap_or_default(),
                ));
                None
            }
            other => other?,
        };

        let mut needs_choice = false;
        if let Some(marketplace) = &marketplace
            && is_open
            && !is_plugin(&source.root)
        {
            match marketplace.entries.as_slice() {
                [only] => source.origin.entry = Some(only.name.clone()),
                entries if is_stale(entries, &source.root) => {
                    let message = "none of the folders that this marketplace lists is there, so it is passed over";
                    problems.push(Problem::new(marketplace::FILE, message, "correct each entry's `source`"));
                }
                _ => needs_choice = true,
            }
        }
        Ok(Self { source, pinned: None, marketplace, problems, needs_choice })
    }

    /// The plugins of its marketplace; none if it is not one.
    pub fn entries(&self) -> &[Entry] {
        self.marketplace.as_ref().map_or(&[], |marketplace| &marketplace.entries)
    }

    /// A fault for each entry that was left out of [`Self::entries`].
    pub fn problems(&self) -> &[Problem] {
        self.marketplace.as_ref().map_or(&[], |marketplace| &marketplace.problems)
    }

    /// Whether it is a marketplace of several plugins, the request names no entry, and its root is not itself a plugin.
    pub fn needs_choice(&self) -> bool {
        self.needs_choice
    }

    /// The plugin called `entry`; without one, the entry that the request names, or else the root.
    ///
    /// An entry that lives elsewhere is fetched. `skills/NAME`, or a name that no entry has, means that skill.
    pub fn plugin(&self, entry: Option<&str>, git: &Git) -> Result<Fetched, Error> {
        let origin = &self.source.origin;
        let Some(name) = entry.or(origin.entry.as_deref()) else { return self.root_plugin(git) };
        let Some(entry) = self.entries().iter().find(|entry| entry.name == name) else { return self.skill(name, git) };

        let settings =
            Settings { fallback_name: name.into(), entry: Some(entry.fields.clone()), ..Settings::default() };
        fetched(&self.bring_entry(entry, git)?, settings, Origin { entry: Some(name.into()), ..origin.clone() }, git)
    }

    /// The skills of a marketplace that lie in none of its plugins. Each can be had as `skills/NAME`.
    pub fn unlisted_skills(&self) -> Vec<String> {
        let is_listed = |path: &str| {
            self.entries().iter().any(|entry| matches!(&entry.location, Location::Folder(folder) if path.starts_with(&tree::join(folder, ""))))
        };
        let (mut files, _) = read_tree(&self.source.root).unwrap_or_default();
        files.retain(|path, _| !is_listed(path));

        let mut skills = loader::skills_by_name(&files);
        let mut seen = BTreeSet::new();
        skills.retain(|_, path| seen.insert(path.clone()));
        skills.into_keys().collect()
    }

    fn root_plugin(&self, git: &Git) -> Result<Fetched, Error> {
        let origin = &self.source.origin;
        if self.needs_choice {
            let names = self.entries().iter().map(|entry| entry.name.as_str());
            let hint = format!("write NAME@SOURCE, and {}", names::suggestion("", names));
            return Err(Error::new(ErrorKind::Usage, format!("{origin} is a marketplace")).with_hint(hint));
        }
        let settings = Settings { fallback_name: origin.folder_name(), ..Settings::default() };
        if matches!(origin.place, Place::Harness(_)) {
            let origin = origin.clone();
            return Ok(Fetched { tree: Tree::new(), problems: Vec::new(), settings, origin, commit: None, keep: None });
        }

        let mut fetched = fetched(&self.source, settings, origin.clone(), git)?;
        fetched.problems.extend(self.problems.iter().cloned());
        Ok(fetched)
    }

    fn bring_entry(&self, entry: &Entry, git: &Git) -> Result<Brought, Error> {
        let refusal = |why: &str| {
            let error = Error::new(ErrorKind::Source, format!("the entry `{}` cannot be fetched: {why}", entry.name));
            error.with_hint("install the plugin from its own folder or repository")
        };
        match &entry.location {
            Location::Folder(path) => self.source.below(path, git),
            Location::Git { url, reference, commit, subfolder } => {
                let mut request = Request::remote(url, reference.clone(), subfolder.clone())?;
                if !self.source.may_reach(&request) {
                    return Err(refusal("a remote marketplace may not point at a repository on this machine"));
                }
                if let Some(commit) = self.pinned.as_ref().or(commit.as_ref()) {
                    request = request.at(commit);
                }
                Brought::new(&request, git)
            }
            Location::Npm { package, version, registry } => {
                let pinned = self.pinned.as_ref().and_then(|pinned| pinned.strip_prefix("npm:"));
                Brought::package(&self.source.origin, package, pinned.or(version.as_deref()), registry.as_deref(), git)
            }
            Location::Unusable(why) => Err(refusal(why)),
        }
    }

    /// One skill from anywhere in the source, as a plugin of its own.
    fn skill(&self, typed: &str, git: &Git) -> Result<Fetched, Error> {
        let name = typed.strip_prefix("skills/").unwrap_or(typed);
        let source = Origin { entry: None, ..self.source.origin.clone() };
        let (files, _) = self.source.read(git)?;
        let skills = loader::skills_by_name(&files);
        let Some(path) = skills.get(name) else {
            let entries = self.entries().iter().map(|entry| entry.name.as_str()).filter(|_| name == typed);
            let hint = names::suggestion(name, entries.chain(skills.keys().map(String::as_str)));
            let kinds = if name == typed { "lists no plugin and has no skill" } else { "has no skill" };
            let message = format!("{source} {kinds} `{}`", names::printable(name));
            return Err(Error::new(ErrorKind::Usage, message).with_hint(hint));
        };

        // Its text counts `${CLAUDE_PLUGIN_ROOT}` from the plugin that it is part of.
        let mut root = tree::parent(path);
        let manifests = || loader::manifest_files().chain([loader::CLAUDE_MANIFEST]);
        while !root.is_empty() && !manifests().any(|file| files.contains_key(&tree::join(root, file))) {
            root = tree::parent(root);
        }
        let settings = Settings { fallback_name: name.into(), skill: Some(name.into()), ..Settings::default() };
        let origin = Origin { entry: Some(format!("skills/{name}")), ..source };
        let mut fetched = fetched(&self.source.below(root, git)?, settings, origin, git)?;

        let folder = tree::parent(path)[root.len()..].trim_start_matches('/');
        fetched.problems.retain(|problem| problem.file.starts_with(folder));
        Ok(fetched)
    }
}

/// Whether every entry names a folder that is not there, as in a list that was moved.
fn is_stale(entries: &[Entry], root: &Path) -> bool {
    let is_gone = |entry: &Entry| matches!(&entry.location, Location::Folder(path) if !root.join(path).exists());
    !entries.is_empty() && entries.iter().all(is_gone)
}

/// Whether the root of a marketplace is a plugin too. One that fails to load counts, so that its error is seen.
fn is_plugin(root: &Path) -> bool {
    let has = |path: &str| root.join(path).exists();
    let has_own_manifest = has(loader::CLAUDE_MANIFEST) || has("plugin.json");
    // Beside another agent's list, pieces in their usual places make a plugin even without a manifest.
    let usual = ["skills", "commands", "agents", "hooks", ".mcp.json", "SKILL.md"];
    let is_beside_other_list = !has(marketplace::FILE) && loader::manifest_files().chain(usual).any(has);
    if !has_own_manifest && !is_beside_other_list {
        return false;
    }

    let Ok((tree, _)) = read_tree(root) else { return true };
    let settings = Settings { fallback_name: "root".into(), ..Settings::default() };
    (is_beside_other_list || loader::has_manifest(&tree))
        && !loader::assemble(tree, &settings).is_ok_and(|plugin| loader::is_empty(&plugin))
}

fn fetched(folder: &Brought, settings: Settings, origin: Origin, git: &Git) -> Result<Fetched, Error> {
    let (tree, problems) = folder.read(git)?;
    let commit = folder.checkout.as_ref().map(|checkout| checkout.commit.clone());
    Ok(Fetched { tree, problems, settings, origin, commit, keep: folder.checkout.clone() })
}
