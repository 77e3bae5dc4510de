//! The ledger of one scope: one JSON record a plugin.

mod record;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeMap,
    fs,
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;
use tackroom_core::{Error, ErrorKind};

pub type Names = std::collections::BTreeSet<String>;
pub use record::{Claim, ClaimKind, ConfigEntry, FORMAT, Made, Phase, Record, Touched};

use crate::{
    disk,
    store::{Store, is_inner, is_plain_name},
};

/// The real file of a claim, and its selector there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity(pub PathBuf, pub String);

impl Hash for Identity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A real path has one spelling, and its bytes hash far faster than its components.
        (self.0.as_os_str(), &self.1).hash(state);
    }
}

impl Identity {
    /// A file of ours that has become a link is the user's doing; a config that is a link is edited at its end.
    pub fn of(disk: &dyn tackroom_core::View, plugin: &str, path: &Path, holds: &ClaimKind) -> Self {
        let real = match (holds, path.parent(), path.file_name()) {
            (ClaimKind::File(_), Some(folder), Some(name)) => disk.real(folder).join(name),
            _ => disk.real(path),
        };
        Self(real, holds.selector(plugin))
    }
}

/// The index of each claim in its record.
type Places = HashMap<Identity, usize>;

pub fn identity(store: &Store, plugin: &str, path: &Path, holds: &ClaimKind) -> Identity {
    Identity(real_file(store, path, holds), holds.selector(plugin))
}

impl Record {
    /// Where one of its claims really is.
    pub fn identity_of(&self, store: &Store, claim: &Claim) -> Identity {
        identity(store, &self.name, &store.to_absolute(&claim.path), &claim.holds)
    }
}

/// A file of ours that has become a link is the user's doing; a config that is a link is edited at its end.
pub fn real_file(store: &Store, path: &Path, holds: &ClaimKind) -> PathBuf {
    if matches!(holds, ClaimKind::File(_)) { store.links.real_folder_of(path) } else { store.links.real(path) }
}

#[derive(Clone)]
pub enum Stored {
    Absent,
    Read(Rc<Record>),
    /// From a later version. What can be understood of its claims is respected.
    TooNew(Error, Rc<Record>),
    Damaged(Error),
}

pub struct Ledger<'a> {
    pub store: &'a Store,
    revision: Cell<usize>,
    records: RefCell<BTreeMap<String, Stored>>,
    listed: OnceCell<()>,
    /// By plugin, where its claims really are.
    places: RefCell<HashMap<String, Rc<Places>>>,
}

impl<'a> Ledger<'a> {
    pub fn new(store: &'a Store) -> Self {
        let (revision, records, listed, places) = Default::default();
        Self { store, revision, records, listed, places }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.store.ledger().join(format!("{name}.json"))
    }

    pub fn names(&self) -> Vec<String> {
        let files = fs::read_dir(self.store.ledger()).into_iter().flatten().flatten();
        let names = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
        let mut names: Vec<_> = names.filter(|name| is_plain_name(name)).collect();
        names.sort();
        names
    }

    pub fn get(&self, name: &str) -> Stored {
        self.records.borrow_mut().entry(name.to_owned()).or_insert_with(|| self.read(name)).clone()
    }

    /// The record of an installed plugin, or why there is none to work with.
    pub fn installed(&self, name: &str) -> Result<Rc<Record>, Error> {
        match self.get(name) {
            Stored::Read(record) => Ok(record),
            Stored::TooNew(error, _) | Stored::Damaged(error) => Err(error),
            Stored::Absent if is_plain_name(name) && self.store.folder.plugin(name).exists() => {
                Err(self.damage(name, "the record is gone, though our copy of the plugin is there"))
            }
            Stored::Absent => {
                let message = format!("`{name}` is not installed at {} scope", self.store.scope.as_str());
                let hint = match self.names() {
                    names if names.is_empty() => "nothing is; install it first, or check the scope".to_owned(),
                    names => format!("name one of {}", names.join(", ")),
                };
                Err(Error::new(ErrorKind::NotInstalled, message).with_hint(hint))
            }
        }
    }

    /// The names of all plugins with a record, or with a copy whose record is lost.
    pub fn names_and_strays(&self) -> Vec<String> {
        let copies = fs::read_dir(self.store.folder.0.join("plugins")).into_iter().flatten().flatten();
        let mut names = self.names();
        names.extend(copies.filter_map(|copy| copy.file_name().into_string().ok()).filter(|name| is_plain_name(name)));
        names.sort();
        names.dedup();
        names
    }

    /// Every record whose claims can be read.
    pub fn all(&self) -> Vec<Rc<Record>> {
        self.listed.get_or_init(|| self.names().iter().for_each(|name| drop(self.get(name))));
        let records = self.records.borrow();
        let readable = records.values().filter_map(|stored| match stored {
            Stored::Read(record) | Stored::TooNew(_, record) => Some(Rc::clone(record)),
            Stored::Absent | Stored::Damaged(_) => None,
        });
        readable.collect()
    }

    /// Whether any record passes `test`. Those that have been read already are asked first.
    pub fn any(&self, test: &dyn Fn(&Record) -> bool) -> bool {
        let among_read =
            || self.records.borrow().values().any(|stored| matches!(stored, Stored::Read(record) if test(record)));
        among_read() || (self.listed.get().is_none() && self.all().iter().any(|record| test(record)))
    }

    /// How often this run has changed a record.
    pub fn revision(&self) -> usize {
        self.revision.get()
    }

    /// Notes what has been written, so that the next plugin of this run need not read it.
    pub fn remember(&self, name: &str, record: Option<Record>) {
        self.revision.set(self.revision.get() + 1);
        self.places.borrow_mut().remove(name);
        self.records
            .borrow_mut()
            .insert(name.to_owned(), record.map_or(Stored::Absent, |kept| Stored::Read(Rc::new(kept))));
    }

    fn places(&self, record: &Record) -> Rc<Places> {
        let place = |claim: &Claim| record.identity_of(self.store, claim);
        let find = || Rc::new(record.claims.iter().map(place).zip(0..).collect());
        Rc::clone(self.places.borrow_mut().entry(record.name.clone()).or_insert_with(find))
    }

    fn read(&self, name: &str) -> Stored {
        if !is_plain_name(name) {
            return Stored::Absent;
        }
        match disk::read(&self.path(name)) {
            Ok(None) => Stored::Absent,
            Ok(Some(bytes)) => self.parse(name, &bytes),
            Err(error) => Stored::Damaged(error),
        }
    }

    pub fn parse(&self, name: &str, bytes: &[u8]) -> Stored {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        let cause =
            match str::from_utf8(bytes).map_err(serde::de::Error::custom).and_then(serde_json::from_str::<Record>) {
                Ok(record) if record.format == FORMAT => match self.fault_of(name, &record) {
                    None => return Stored::Read(Rc::new(record)),
                    Some(cause) => cause,
                },
                Ok(_) => "its format is unknown".to_owned(),
                Err(cause) => cause.to_string(),
            };
        let loose: Value = String::from_utf8_lossy(bytes).parse().unwrap_or_default();
        match loose["format"].as_u64().filter(|format| *format > FORMAT) {
            Some(format) => self.too_new(name, format, &loose),
            None => Stored::Damaged(self.damage(name, &format!("the record is damaged: {cause}"))),
        }
    }

    fn too_new(&self, name: &str, format: u64, loose: &Value) -> Stored {
        let claims = loose["claims"].as_array().into_iter().flatten();
        let claims = claims.filter_map(|claim| serde_json::from_str::<Claim>(&claim.to_string()).ok());
        let claims = claims.filter(|claim| self.store.may_name(&claim.path)).collect();
        let program = String::deserialize(&loose["program"]).unwrap_or_default();
        let error =
            Error::new(ErrorKind::Ledger, format!("the record has format {format}; this version reads {FORMAT}"))
                .with_path(self.path(name))
                .with_hint("use the newer program that wrote it; the plugin was left as it is");
        Stored::TooNew(error, Rc::new(Record { name: name.to_owned(), program, claims, ..Record::default() }))
    }

    /// A project's ledger is anybody's text, so nothing in a record may lead out of its scope.
    pub fn fault_of(&self, name: &str, record: &Record) -> Option<String> {
        if record.name != name || !is_plain_name(&record.program) {
            return Some("it names another plugin, or no program".to_owned());
        }
        let paths =
            record.claims.iter().map(|claim| &claim.path).chain(&record.made.folders).chain(record.made.files.keys());
        let copied = record.files.keys().chain(&record.dropped);
        let mut strays = paths.filter(|path| !self.store.may_name(path)).chain(copied.filter(|file| !is_inner(file)));
        if let Some(path) = strays.next() {
            return Some(format!("it names {path:?}, which is outside its scope"));
        }
        let mut entries = record.claims.iter().filter_map(|claim| claim.holds.entry());
        let claims_everything = |entry: &ConfigEntry| entry.key.is_empty() || entry.mark.as_deref() == Some("");
        entries.any(claims_everything).then(|| "a claim in it has no key".to_owned())
    }

    fn damage(&self, name: &str, cause: &str) -> Error {
        Error::new(ErrorKind::Ledger, format!("{cause}; nothing was removed"))
            .with_path(self.path(name))
            .with_hint("install the plugin again: that takes over the entries which are still as it would write them")
    }
}

/// The claims of all plugins but one. They are read only when something on disk is in question.
pub struct Neighbours<'a> {
    ledger: &'a Ledger<'a>,
    plugin: &'a str,
    records: OnceCell<Vec<Rc<Record>>>,
    places: OnceCell<Vec<Rc<Places>>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(ledger: &'a Ledger<'a>, plugin: &'a str) -> Self {
        Self { ledger, plugin, records: OnceCell::new(), places: OnceCell::new() }
    }

    pub fn records(&self) -> &[Rc<Record>] {
        self.records.get_or_init(|| self.ledger.all().into_iter().filter(|record| record.name != self.plugin).collect())
    }

    /// Another plugin that claims the same thing, and its claim.
    pub fn holder(&self, wanted: &Identity) -> Option<(&str, &Claim)> {
        let mut others = self.records().iter().zip(self.places()).rev();
        others.find_map(|(record, places)| Some((record.name.as_str(), &record.claims[*places.get(wanted)?])))
    }

    /// Whether another plugin has a claim in this real file.
    pub fn are_in(&self, real: &Path) -> bool {
        self.places().iter().flat_map(|places| places.keys()).any(|place| disk::is_same(&place.0, real))
    }

    fn places(&self) -> &[Rc<Places>] {
        self.places.get_or_init(|| self.records().iter().map(|record| self.ledger.places(record)).collect())
    }
}
