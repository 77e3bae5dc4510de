//! The real disk as a harness sees it.

use std::{
    cell::{OnceCell, RefCell},
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::HashMap;
use serde_json::Value;
use tackroom_core::{Host, Scope, View};
use tackroom_edit::{Document, Format, Scaffold, Tolerance};

use crate::{
    disk::{Links, Reads},
    ledger::{ClaimKind, Ledger, Record},
    store::Store,
};

/// A snapshot of the disk: each path is looked at once, and each config parsed once.
pub struct Disk<'a> {
    host: Host,
    scope: Scope,
    /// The ledger of `scope`, where a session has it open.
    ledger: Option<&'a Ledger<'a>>,
    /// The ledgers that no session has open.
    others: OnceCell<Vec<(Store, Vec<Rc<Record>>)>>,
    links: Links,
    pub(crate) reads: Reads,
    present: RefCell<HashMap<OsString, bool>>,
    ours: RefCell<HashMap<OsString, bool>>,
    values: RefCell<HashMap<OsString, Rc<Value>>>,
    listings: RefCell<HashMap<OsString, Vec<String>>>,
    planned: HashMap<PathBuf, Option<Vec<u8>>>,
}

impl<'a> Disk<'a> {
    /// The disk of `host`. It knows what was created at user scope and at `scope`.
    pub fn new(host: &Host, scope: &Scope) -> Self {
        let (others, links, reads, present, ours, values, listings, planned) = Default::default();
        Self {
            host: host.clone(),
            scope: scope.clone(),
            ledger: None,
            others,
            links,
            reads,
            present,
            ours,
            values,
            listings,
            planned,
        }
    }

    pub(crate) fn under(ledger: &'a Ledger<'a>) -> Self {
        Self { ledger: Some(ledger), ..Self::new(&ledger.store.host, &ledger.store.scope) }
    }

    /// The disk as it would be with these files written or removed, for a dry run.
    pub(crate) fn with_planned(mut self, planned: HashMap<PathBuf, Option<Vec<u8>>>) -> Self {
        self.planned = planned;
        self
    }

    fn planned(&self, path: &Path) -> Option<&Option<Vec<u8>>> {
        if self.planned.is_empty() { None } else { self.planned.get(&self.real(path)) }
    }

    fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        if let Some(planned) = self.planned(path) {
            return planned.clone();
        }
        if self.present.borrow().get(path.as_os_str()) == Some(&false) {
            return None;
        }
        let bytes = self.reads.read(path).ok()?;
        self.present.borrow_mut().insert(path.into(), bytes.is_some());
        bytes
    }

    /// Whether we created something that has these two names.
    fn is_created(&self, path: &Path, real: &Path) -> bool {
        let made_at = |store: &Store| {
            let (named, real) = (store.to_stored(path), store.to_stored(real));
            move |record: &Record| {
                let mut files = record.claims.iter().filter(|claim| matches!(claim.holds, ClaimKind::File(_)));
                record.made.folders.contains(&real)
                    || record.made.files.get(&real).is_some_and(|file| file.created)
                    || files.any(|claim| claim.path == named || claim.path == real)
            }
        };
        let read_others = || {
            let mut scopes = vec![Scope::User, self.scope.clone()];
            scopes.dedup();
            scopes.retain(|scope| self.ledger.is_none() || *scope != self.scope);
            let sites = scopes.iter().filter_map(|scope| Store::new(&self.host, scope).ok());
            sites.map(|store| (Ledger::new(&store).all(), store)).map(|(records, store)| (store, records)).collect()
        };
        self.ledger.is_some_and(|ledger| ledger.any(&made_at(ledger.store)))
            || self
                .others
                .get_or_init(read_others)
                .iter()
                .any(|(store, records)| records.iter().map(|record| &**record).any(made_at(store)))
    }
}

impl View for Disk<'_> {
    fn exists(&self, path: &Path) -> bool {
        self.planned(path).map_or_else(|| once(&self.present, path, &|| path.exists()), Option::is_some)
    }

    fn text(&self, path: &Path) -> Option<String> {
        String::from_utf8(self.bytes(path)?).ok()
    }

    fn value(&self, path: &Path) -> Rc<Value> {
        let parse = |bytes: Vec<u8>| {
            let format = match path.extension().and_then(|extension| extension.to_str()) {
                Some("toml") => Format::Toml,
                Some("yaml" | "yml") => Format::Yaml,
                _ => Format::Json(Tolerance::ANY),
            };
            // Strict JSON is the usual case, and the one in which the root may be a list.
            let strict = matches!(format, Format::Json(_))
                .then(|| serde_json::from_str(str::from_utf8(&bytes).ok()?).ok())
                .flatten();
            strict.or_else(|| Document::parse(bytes, format, Scaffold::default()).ok()?.get(&[]).ok()?)
        };
        once(&self.values, path, &|| Rc::new(self.bytes(path).and_then(parse).unwrap_or_default()))
    }

    fn names(&self, folder: &Path) -> Vec<String> {
        let list = || {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
            names.sort();
            names
        };
        once(&self.listings, folder, &list)
    }

    fn real(&self, path: &Path) -> PathBuf {
        self.ledger.map_or(&self.links, |ledger| &ledger.store.links).real(path)
    }

    /// A folder stops being ours once somebody else puts something in it.
    fn is_ours(&self, path: &Path) -> bool {
        once(&self.ours, path, &|| {
            let real = self.real(path);
            let names = || fs::read_dir(&real).into_iter().flatten().flatten().map(|entry| entry.file_name());
            self.is_created(path, &real) && names().all(|name| self.is_created(&path.join(&name), &real.join(&name)))
        })
    }
}

/// What `find` gave for `path` the first time.
fn once<T: Clone>(known: &RefCell<HashMap<OsString, T>>, path: &Path, find: &dyn Fn() -> T) -> T {
    if let Some(found) = known.borrow().get(path.as_os_str()) {
        return found.clone();
    }
    let found = find();
    known.borrow_mut().insert(path.into(), found.clone());
    found
}
