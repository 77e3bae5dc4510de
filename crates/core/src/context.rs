use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use serde_json::Value;

use crate::{Host, Location, Platform, Root, Scope};

/// The disk, read-only.
pub trait View {
    /// Whether something is at `path`.
    fn exists(&self, path: &Path) -> bool;

    /// The text of a regular file.
    fn text(&self, path: &Path) -> Option<String>;

    /// A config, read leniently as TOML, YAML or JSON5 by its extension. Null when missing or unreadable.
    fn value(&self, path: &Path) -> Rc<Value>;

    /// The names in a folder, in the order of their bytes.
    fn names(&self, _folder: &Path) -> Vec<String> {
        Vec::new()
    }

    /// `path` with its links followed.
    fn real(&self, path: &Path) -> PathBuf {
        path.to_path_buf()
    }

    /// Whether tackroom created `path`.
    fn is_ours(&self, _path: &Path) -> bool {
        false
    }
}

/// A disk with nothing on it, for layouts that belong to no machine.
#[derive(Clone, Copy, Debug)]
pub struct EmptyView;

impl View for EmptyView {
    fn exists(&self, _: &Path) -> bool {
        false
    }

    fn text(&self, _: &Path) -> Option<String> {
        None
    }

    fn value(&self, _: &Path) -> Rc<Value> {
        Rc::new(Value::Null)
    }
}

/// The plugin that a layout is for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Label<'a> {
    /// Its name: safe in a path and in a shell.
    pub name: &'a str,
    /// Its version, or `0.0.0`.
    pub version: &'a str,
    /// One sentence about it, or its name.
    pub description: &'a str,
}

/// Everything that a [`Backend`](crate::Backend) may know.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Context<'a> {
    /// The machine.
    pub host: &'a Host,
    /// The scope of the install.
    pub scope: &'a Scope,
    /// The project's root. At user scope: the git root around the working folder, else that folder.
    pub project: &'a Path,
    /// The disk.
    pub disk: &'a dyn View,
    /// The plugin; named `<plugin>` where there is none.
    pub plugin: Label<'a>,
}

impl<'a> Context<'a> {
    /// A context for no plugin in particular.
    pub fn new(host: &'a Host, scope: &'a Scope, disk: &'a dyn View) -> Self {
        let project = match scope {
            Scope::Project { path } => path,
            Scope::User => host.cwd.ancestors().find(|folder| disk.exists(&folder.join(".git"))).unwrap_or(&host.cwd),
        };
        Self { host, scope, project, disk, plugin: Label { name: "<plugin>", version: "0.0.0", description: "" } }
    }

    /// The same context for one plugin.
    #[must_use]
    pub fn for_plugin(mut self, name: &'a str, version: Option<&'a str>, description: Option<&'a str>) -> Self {
        self.plugin = Label { name, version: version.unwrap_or("0.0.0"), description: description.unwrap_or(name) };
        self
    }

    /// Whether the scope is a project.
    pub fn is_project(&self) -> bool {
        matches!(self.scope, Scope::Project { .. })
    }

    /// Whether the machine runs Windows.
    pub fn is_windows(&self) -> bool {
        self.host.platform == Platform::Win32
    }

    /// `user` at user scope, and the path `project` below the project's root at project scope.
    pub fn either(&self, user: Location, project: &str) -> Location {
        if self.is_project() { Root::PROJECT.at(project) } else { user }
    }

    /// The folder in which the agent is taken to start: the project's root, or at user scope the working folder.
    pub fn session_folder(&self) -> &'a Path {
        if self.is_project() { self.project } else { &self.host.cwd }
    }

    /// Whether something is there.
    pub fn exists(&self, location: &Location) -> bool {
        self.disk.exists(&location.resolve(self))
    }

    /// Whether something is there that tackroom did not create.
    pub fn is_theirs(&self, location: &Location) -> bool {
        let path = location.resolve(self);
        self.disk.exists(&path) && !self.disk.is_ours(&path)
    }

    /// A config's value; null when it is missing or unreadable, so any key can be indexed.
    pub fn read(&self, location: &Location) -> Rc<Value> {
        self.disk.value(&location.resolve(self))
    }

    /// The first of `names` in `folder` that exists; else `fallback` there.
    pub fn first_existing(&self, folder: &Location, names: &[&str], fallback: &str) -> Location {
        names
            .iter()
            .map(|name| folder.join(name))
            .find(|file| self.exists(file))
            .unwrap_or_else(|| folder.join(fallback))
    }
}
