//! The ledger of one scope, as the plan so far leaves it. It is read when it is first needed.

use std::{
    cell::{OnceCell, Ref, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use tackroom_core::{Error, ErrorKind};
use tackroom_load::is_litter;

use super::{
    disk::{Kind, Stat},
    files::Files,
    index::{Index, Located},
    moved,
};
use crate::{
    ledger::{self, FileAdditions, Identity, Record, Stored},
    paths::is_plain_name,
    store::Store,
};

pub struct Ledger {
    store: Rc<Store>,
    files: Rc<Files>,
    records: OnceCell<RefCell<BTreeMap<String, Stored>>>,
    index: OnceCell<RefCell<Index>>,
}

impl Ledger {
    pub fn new(store: Rc<Store>, files: Rc<Files>) -> Self {
        Self { store, files, records: OnceCell::new(), index: OnceCell::new() }
    }

    fn records(&self) -> &RefCell<BTreeMap<String, Stored>> {
        self.records.get_or_init(|| {
            let mut records = BTreeMap::new();
            for (name, _) in self.listing() {
                if let Some(stored) = self.read(&name) {
                    records.insert(name, stored);
                }
            }
            RefCell::new(records)
        })
    }

    /// The records on disk. Two equal listings are of the same ledger.
    pub fn listing(&self) -> Vec<(String, Option<Stat>)> {
        let folder = self.files.real(&self.store.ledger());
        let mut listing = Vec::new();
        for file in self.files.names(&folder) {
            if let Some(name) = file.strip_suffix(".json")
                && is_plain_name(name)
            {
                listing.push((name.to_owned(), self.files.stat_on_disk(&folder.join(&file)).ok().flatten()));
            }
        }
        listing
    }

    fn read(&self, name: &str) -> Option<Stored> {
        let mut stored = match self.files.read_on_disk(&self.store.record(name)) {
            Ok(bytes) => ledger::parse(&self.store, name, &bytes?),
            Err(error) => Stored::Damaged(error, None),
        };
        if let Stored::Read(record) = &mut stored
            && self.store.project().is_none()
        {
            moved::follow(&self.store, &self.files, Rc::make_mut(record));
        }
        Some(stored)
    }

    pub fn get(&self, name: &str) -> Option<Stored> {
        self.records().borrow().get(name).cloned()
    }

    /// The record of a plugin, if it has one that can be worked with.
    pub fn record(&self, name: &str) -> Option<Rc<Record>> {
        match self.get(name)? {
            Stored::Read(record) => Some(record),
            Stored::TooNew(..) | Stored::Damaged(..) => None,
        }
    }

    /// The record of an installed plugin, or why there is none to work with.
    pub fn installed(&self, name: &str) -> Result<Rc<Record>, Error> {
        match self.get(name) {
            Some(Stored::Read(record)) => Ok(record),
            Some(Stored::TooNew(error, _) | Stored::Damaged(error, _)) => Err(error),
            None if self.has_copy(name) => {
                Err(ledger::damage(&self.store, name, "the record is gone, though our copy of the plugin is there"))
            }
            None => Err(self.not_installed(name)),
        }
    }

    fn not_installed(&self, name: &str) -> Error {
        let names = self.names();
        let hint = if names.is_empty() {
            "nothing is; install it first, or check the scope".to_owned()
        } else {
            format!("name one of {}", names.join(", "))
        };
        let message = format!("`{name}` is not installed at {} scope", self.store.scope.as_str());
        Error::new(ErrorKind::NotInstalled, message).with_hint(hint)
    }

    /// Whether we have a copy of the plugin. What a script's interpreter left in its place is none.
    pub fn has_copy(&self, name: &str) -> bool {
        if !is_plain_name(name) {
            return false;
        }
        let root = self.files.real(&self.store.folder.plugin(name));
        self.files.walk(&root).is_ok_and(|files| files.iter().any(|file| !is_litter(file)))
    }

    pub fn names(&self) -> Vec<String> {
        self.records().borrow().keys().cloned().collect()
    }

    /// The names of all plugins with a record, or with a copy whose record is lost.
    pub fn names_and_strays(&self) -> Vec<String> {
        let mut names = self.names();
        for copy in self.files.names(&self.files.real(&self.store.copies())) {
            if self.get(&copy).is_none() && self.has_copy(&copy) {
                names.push(copy);
            }
        }
        names.sort();
        names
    }

    /// Every record that can be worked with.
    pub fn all(&self) -> Vec<Rc<Record>> {
        self.names().iter().filter_map(|name| self.record(name)).collect()
    }

    pub fn index(&self) -> Ref<'_, Index> {
        self.built_index().borrow()
    }

    fn built_index(&self) -> &RefCell<Index> {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for record in self.records().borrow().values().filter_map(Stored::claimant) {
                self.add_to(&mut index, self.locate(record));
            }
            RefCell::new(index)
        })
    }

    pub fn locate(&self, record: &Rc<Record>) -> Located {
        let mut identities = Vec::with_capacity(record.claims.len());
        for claim in &record.claims {
            let path = self.store.to_absolute(&claim.path);
            let real = if claim.holds.is_file() { self.files.in_real_folder(&path) } else { self.files.real(&path) };
            identities.push(Identity { real, selector: claim.holds.selector(&record.name) });
        }
        Located { record: Rc::clone(record), identities }
    }

    /// What a record says was made counts at the place where it is now: the user may have moved it behind a link.
    fn add_to(&self, index: &mut Index, located: Located) {
        let made = &located.record.owned.made;
        for folder in &made.folders {
            index.add_folder(self.files.in_real_folder(&self.store.to_absolute(folder)));
        }
        for (file, additions) in &made.files {
            let path = self.store.to_absolute(file);
            // Removing a file that the user has linked to would leave the link dangling.
            let is_link = self.files.kind(&self.files.in_real_folder(&path)) == Some(Kind::Link);
            let additions = FileAdditions { created: additions.created && !is_link, ..additions.clone() };
            index.add_additions(self.files.real(&path), &additions);
        }
        index.add(located);
    }

    /// Shows a plugin's next record to later readers. Nothing is written.
    pub fn pretend(&self, located: Located) {
        let record = Rc::clone(&located.record);
        self.add_to(&mut self.built_index().borrow_mut(), located);
        self.records().borrow_mut().insert(record.name.clone(), Stored::Read(record));
    }

    pub fn pretend_gone(&self, name: &str) {
        self.built_index().borrow_mut().remove(name);
        self.records().borrow_mut().remove(name);
    }

    /// Takes over what another look at the same, unchanged ledger has read.
    pub fn adopt_records_of(&self, other: &Self) {
        let _ = self.records.set(other.records().clone());
    }

    /// Reads a record another way, before any plan has seen it.
    pub fn reinterpret(&mut self, record: Record) {
        self.index.take();
        self.records().borrow_mut().insert(record.name.clone(), Stored::Read(Rc::new(record)));
    }
}
