//! A disk in memory: an empty one for `check`, and one with some files for tests.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use super::disk::{FileSystem, Kind, Stat};
use crate::digest::hash_of;

/// Files by their path. Their folders exist, and there are no links.
#[derive(Clone, Default)]
pub struct MemoryDisk(pub BTreeMap<PathBuf, Vec<u8>>);

impl FileSystem for MemoryDisk {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        match self.0.get(path) {
            Some(bytes) => Ok(Stat { size: bytes.len() as u64, ..Stat::default() }),
            None => self.list(path).map(|_| Stat { kind: Kind::Folder, ..Stat::default() }),
        }
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.stat(path)?;
        Err(io::ErrorKind::InvalidInput.into())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn hash(&self, path: &Path) -> io::Result<u128> {
        hash_of(self.read(path)?.as_slice())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let inner = self.0.keys().filter_map(|file| file.strip_prefix(folder).ok());
        let names: BTreeSet<OsString> = inner.filter_map(|path| Some(path.iter().next()?.to_owned())).collect();
        if names.is_empty() {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(names.into_iter().collect())
    }

    fn is_writable(&self, _: &Path) -> bool {
        true
    }
}
