//! What was seen when every claim was last found in place. While no record and no config has changed since, a heal
//! needs to read neither. It is only a cache: without it, a heal reads them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde::{Deserialize, Serialize};

use super::{
    disk::{FileSystem, Kind, RealDisk, Stat},
    machine::World,
};
use crate::{
    digest::FileDigest,
    ledger::{FORMAT, Phase, Record},
    paths::below,
    store::Store,
};

#[derive(Default, Serialize, Deserialize)]
pub struct HealCache {
    format: u64,
    home: PathBuf,
    /// The records, without their claims.
    records: Vec<Record>,
    /// The ledger's folder, each record and each config.
    unchanged: BTreeMap<PathBuf, Option<Stat>>,
    /// The files that are ours alone.
    files: Vec<Expected>,
}

/// A file, whether it has content, and whether it is a program.
#[derive(Serialize, Deserialize)]
struct Expected(PathBuf, bool, bool);

impl Expected {
    fn new(path: PathBuf, digest: &FileDigest) -> Self {
        Self(path, digest.size > 0, digest.executable)
    }

    /// An edit is the user's choice, so content does not matter.
    fn is_there(&self) -> bool {
        let Self(path, has_content, is_program) = self;
        let Ok(stat) = RealDisk.stat(path) else { return false };
        let is_torn = *has_content && stat.is_empty_file();
        let cannot_run = *is_program && stat.kind == Kind::File && !stat.may_be_run();
        !is_torn && !cannot_run
    }
}

impl HealCache {
    pub fn path(store: &Store) -> PathBuf {
        store.own.join("checkup.json")
    }

    /// The records without their claims, if the cache shows that all of those are still in place.
    pub fn records(world: &World) -> Option<Vec<Rc<Record>>> {
        let cache: Self = serde_json::from_slice(&world.files.read_on_disk(&Self::path(&world.store)).ok()??).ok()?;
        let holds = cache.format == FORMAT
            && cache.home == world.store.host.home
            && cache.unchanged.contains_key(&world.store.ledger())
            && cache.unchanged.iter().all(|(path, then)| RealDisk::stat_at_end(path) == *then)
            && cache.files.iter().all(Expected::is_there);
        holds.then(|| cache.records.into_iter().map(Rc::new).collect())
    }

    /// The cache for a world that has just been opened. None if there is no plugin, or something is not in place.
    pub fn text_for(world: &World) -> Option<String> {
        let mut cache = Self { format: FORMAT, home: world.store.host.home.clone(), ..Self::default() };
        cache.watch(world, &world.store.ledger());
        for name in world.ledger.names() {
            cache.watch(world, &world.store.record(&name));
            cache.add(world, &*world.ledger.record(&name)?)?;
        }

        if cache.records.is_empty() {
            return None;
        }
        serde_json::to_string(&cache).ok()
    }

    /// Whether all that a record claims is there. This is the same look, for one record and with no cache.
    pub fn is_in_place(world: &World, record: &Record) -> bool {
        let mut cache = Self::default();
        cache.add(world, record).is_some() && cache.files.iter().all(Expected::is_there)
    }

    /// The world looks at a file before it reads it, so a change in between voids the cache.
    fn watch(&mut self, world: &World, path: &Path) {
        if !self.unchanged.contains_key(path) {
            self.unchanged.insert(path.to_owned(), world.files.stat_on_disk(&world.files.real(path)).ok().flatten());
        }
    }

    /// None if an entry is gone.
    fn add(&mut self, world: &World, record: &Record) -> Option<()> {
        self.records.push(record.without_claims());
        if record.phase() != Phase::Installed {
            return Some(());
        }

        let root = world.store.folder.plugin(&record.name);
        for (relative, digest) in &record.resolved.files {
            self.files.push(Expected::new(below(&root, relative), digest));
        }
        for claim in record.claims.iter().filter(|claim| record.is_in_sight(claim)) {
            let path = Path::new(&claim.path);
            if let Some(digest) = claim.holds.file() {
                self.files.push(Expected::new(path.to_owned(), digest));
                continue;
            }
            self.watch(world, path);
            // A config that cannot be read is not for a heal to mend.
            if matches!(world.find(&world.files.real(path), &claim.holds, &record.name), Ok(None)) {
                return None;
            }
        }
        Some(())
    }
}
