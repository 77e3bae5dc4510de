//! The few ways in which the engine reads a disk. Tests put a disk in memory behind them.

use std::{
    ffi::OsString,
    fs::{self, File, Metadata},
    io,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

use crate::digest::hash_of;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Other,
}

/// What is at a path. Two that are equal are the same file, unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    /// Since 1970.
    pub modified: Duration,
    /// The permission bits, where files have those.
    pub mode: Option<u32>,
    pub hard_links: u64,
    /// The inode, and the nanoseconds of its last change.
    pub inode: (u64, i64),
}

impl Stat {
    /// True too where files have no such bit.
    pub fn may_be_run(&self) -> bool {
        self.mode.is_none_or(|mode| mode & 0o100 != 0)
    }

    pub fn is_empty_file(&self) -> bool {
        self.kind == Kind::File && self.size == 0
    }
}

pub trait FileSystem {
    /// A link at `path` itself is not followed.
    fn stat(&self, path: &Path) -> io::Result<Stat>;
    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    fn hash(&self, path: &Path) -> io::Result<u128>;
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;
    /// Whether a file that is there could be written.
    fn is_writable(&self, path: &Path) -> bool;
}

pub fn is_absence(cause: &io::Error) -> bool {
    // Windows has an error of its own for a name that no file can have, such as one with `<plugin>` in it.
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        || (cfg!(windows) && cause.kind() == io::ErrorKind::InvalidFilename)
}

pub struct RealDisk;

impl RealDisk {
    /// What is at the end of a path's links.
    pub fn stat_at_end(path: &Path) -> Option<Stat> {
        fs::metadata(path).ok().map(|found| stat_of(&found))
    }
}

impl FileSystem for RealDisk {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        fs::symlink_metadata(path).map(|found| stat_of(&found))
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn hash(&self, path: &Path) -> io::Result<u128> {
        hash_of(File::open(path)?)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn is_writable(&self, path: &Path) -> bool {
        if fs::metadata(path).is_ok_and(|found| found.permissions().readonly()) {
            return false;
        }
        let opened = File::options().append(true).open(path);
        !opened.is_err_and(|cause| {
            matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
        })
    }
}

fn stat_of(found: &Metadata) -> Stat {
    let kind = match found.file_type() {
        kind if kind.is_file() => Kind::File,
        kind if kind.is_dir() => Kind::Folder,
        kind if kind.is_symlink() => Kind::Link,
        _ => Kind::Other,
    };
    let modified = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let stat = Stat { kind, size: found.len(), modified, ..Stat::default() };

    #[cfg(unix)]
    let stat = {
        use std::os::unix::fs::MetadataExt;
        let inode = (found.ino(), found.ctime_nsec());
        Stat { mode: Some(found.mode() & 0o777), hard_links: found.nlink(), inode, ..stat }
    };
    stat
}
