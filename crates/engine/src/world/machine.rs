//! One scope of one machine: its files, its shared configs and its ledger together.

use std::{
    cell::{OnceCell, RefCell},
    path::{Path, PathBuf},
    rc::Rc,
};

use serde_json::Value;
use tackroom_core::{Context, Error, Host, Scope, View};
use tackroom_edit::{Document, Format, Scaffold, Tolerance};

use super::{
    configs::{ConfigEdit, SharedFile, SharedFiles},
    disk::{FileSystem, RealDisk},
    files::{ByPath, Files, Planned, once},
    open,
    records::Ledger,
};
use crate::{
    config::{Found, Task},
    ledger::ClaimKind,
    store::Store,
};

/// One scope of one machine.
pub struct World {
    pub(crate) store: Rc<Store>,
    pub(crate) files: Rc<Files>,
    pub(crate) ledger: Ledger,
    /// In a project, the user's ledger: it too says what we created.
    user_ledger: OnceCell<Ledger>,
    shared: SharedFiles,
    /// Parsed configs by real path, as the plan so far leaves them.
    values: ByPath<Rc<Value>>,
    /// The same before the plan.
    first_values: ByPath<Rc<Value>>,
}

impl World {
    pub(crate) fn open(host: &Host, scope: &Scope) -> Result<Self, Error> {
        let files = Files::new(Box::new(RealDisk));
        Ok(Self::of(open::store(&files, host, scope)?, files))
    }

    /// The real disk of `host`, for looking only. It knows what was created at user scope and at `scope`.
    pub fn for_viewing(host: &Host, scope: &Scope) -> Self {
        let at_user_scope = |_| Self::on(Store::new(host.clone(), Scope::User), RealDisk);
        Self::open(host, scope).unwrap_or_else(at_user_scope)
    }

    /// The git root around the working folder, else the working folder.
    pub fn project_root(&self) -> PathBuf {
        Context::new(&self.store.host, &Scope::User, self).project.to_owned()
    }

    pub(crate) fn on(store: Store, disk: impl FileSystem + 'static) -> Self {
        Self::of(store, Files::new(Box::new(disk)))
    }

    fn of(store: Store, files: Files) -> Self {
        let store = Rc::new(store);
        let files = Rc::new(files);
        Self {
            ledger: Ledger::new(Rc::clone(&store), Rc::clone(&files)),
            store,
            files,
            user_ledger: OnceCell::new(),
            shared: SharedFiles::default(),
            values: ByPath::default(),
            first_values: ByPath::default(),
        }
    }

    /// What a harness may know, for no plugin in particular.
    pub(crate) fn context(&self) -> Context<'_> {
        Context::new(&self.store.host, &self.store.scope, self)
    }

    /// The user's ledger, seen from a project.
    pub(crate) fn user_ledger(&self) -> Option<&Ledger> {
        self.store.project()?;
        let store = || Rc::new(Store::new(self.store.host.clone(), Scope::User));
        Some(self.user_ledger.get_or_init(|| Ledger::new(store(), Rc::clone(&self.files))))
    }

    /// A file that we share with the user, by its real path.
    pub(crate) fn shared(&self, real: &Path) -> Result<Rc<RefCell<SharedFile>>, Error> {
        self.store.confine(real)?;
        if let Some(known) = self.shared.borrow().get(real.as_os_str()) {
            return known.clone();
        }

        let additions = self.ledger.index().additions(real);
        let file = self.files.read_on_disk(real).map(|bytes| SharedFile::new(real.to_owned(), bytes, additions));
        let file = file.map(|file| Rc::new(RefCell::new(file)));
        self.shared.borrow_mut().insert(real.into(), file.clone());
        file
    }

    /// What is there of one plugin's entry or block.
    pub(crate) fn find(&self, real: &Path, holds: &ClaimKind, plugin: &str) -> Result<Option<Found>, Error> {
        self.shared(real)?.borrow_mut().find(holds, plugin)
    }

    /// Does a task on a shared file, and gives the entries that it displaced. Nothing is written.
    pub(crate) fn pretend_task(&self, real: &Path, task: Task) -> Result<Vec<(String, String)>, Error> {
        let only_removes = task.ops.iter().all(|op| op.is_removal());
        let displaced = self.shared(real)?.borrow_mut().run(task)?;

        if !only_removes || self.files.exists(real) {
            self.files.pretend(real, Planned::Config);
        }
        self.values.borrow_mut().remove(real.as_os_str());
        Ok(displaced)
    }

    /// Ends the editing of shared files, and gives all that was done to each.
    pub(crate) fn finish_configs(&self) -> Vec<ConfigEdit> {
        let mut edits = Vec::new();
        for file in self.shared.borrow().values().flatten() {
            if file.borrow().is_edited() {
                edits.push(file.borrow_mut().finish());
            }
        }

        for edit in &edits {
            if matches!(edit.after, Ok((None, _))) {
                self.files.pretend(&edit.path, Planned::Gone);
            }
        }
        edits
    }

    /// The shared file at a real path, if the plan has a task for it.
    fn edited(&self, real: &Path) -> Option<Rc<RefCell<SharedFile>>> {
        if !matches!(self.files.planned(real), Some(Planned::Config)) {
            return None;
        }
        self.shared(real).ok()
    }

    /// One value in a config. For a file under edit, this is far cheaper than all of it.
    pub(crate) fn value_at(&self, path: &Path, key: &[&str]) -> Value {
        match self.edited(&self.files.real(path)) {
            Some(file) => file.borrow_mut().value_at(key).unwrap_or_default(),
            None => key.iter().fold(&*self.value(path), |value, key| &value[*key]).clone(),
        }
    }

    /// A config as it is before the plan.
    pub(crate) fn first_value(&self, path: &Path) -> Rc<Value> {
        let real = self.files.real(path);
        once(&self.first_values, &real, || parse_loosely(path, self.files.read_on_disk(&real).ok().flatten()))
    }

    fn is_created(&self, real: &Path) -> bool {
        self.ledger.index().is_created(real) || self.user_ledger().is_some_and(|user| user.index().is_created(real))
    }
}

/// A config by its extension, as leniently as any harness reads it. Null if it is missing or unreadable.
fn parse_loosely(path: &Path, bytes: Option<Vec<u8>>) -> Rc<Value> {
    let Some(bytes) = bytes else { return Rc::default() };
    let format = match path.extension().and_then(|extension| extension.to_str()) {
        Some("toml") => Format::Toml,
        Some("yaml" | "yml") => Format::Yaml,
        _ => Format::Json(Tolerance::ANY),
    };

    // Strict JSON is the usual case, and the one in which the root may be a list.
    if matches!(format, Format::Json(_))
        && let Ok(value) = serde_json::from_slice(&bytes)
    {
        return Rc::new(value);
    }
    let value = Document::parse(bytes, format, Scaffold::default()).and_then(|document| document.get(&[]));
    Rc::new(value.ok().flatten().unwrap_or_default())
}

impl View for World {
    fn exists(&self, path: &Path) -> bool {
        self.files.exists(path)
    }

    fn text(&self, path: &Path) -> Option<String> {
        let real = self.files.real(path);
        let bytes = match self.edited(&real) {
            Some(file) => file.borrow().bytes(),
            None => self.files.read(&real).ok()?,
        };
        String::from_utf8(bytes?).ok()
    }

    fn value(&self, path: &Path) -> Rc<Value> {
        let real = self.files.real(path);
        match self.files.planned(&real) {
            None => self.first_value(path),
            Some(Planned::Config) => once(&self.values, &real, || Rc::new(self.value_at(path, &[]))),
            Some(Planned::File(..) | Planned::Gone) => parse_loosely(path, self.files.read(&real).ok().flatten()),
        }
    }

    fn names(&self, folder: &Path) -> Vec<String> {
        self.files.names(&self.files.real(folder))
    }

    fn real(&self, path: &Path) -> PathBuf {
        self.files.real(path)
    }

    /// A folder stops being ours once somebody else puts something in it.
    fn is_ours(&self, path: &Path) -> bool {
        let real = self.files.real(path);
        let is_litter_or_ours = |name: &String| tackroom_load::is_litter(name) || self.is_created(&real.join(name));
        self.is_created(&real) && self.files.names(&real).iter().all(is_litter_or_ours)
    }
}

/// A program on the host's PATH.
pub fn find_program(host: &Host, name: &str) -> Option<PathBuf> {
    let path = std::env::join_paths(&host.path).ok().filter(|path| !path.is_empty());
    which::which_in(name, path, &host.cwd).ok()
}
