//! Files and folders, as the plan so far leaves them. Each path on the disk is looked at once.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    ffi::OsString,
    path::{Component, Path, PathBuf, Prefix},
    rc::Rc,
};

use foldhash::HashMap;
use tackroom_core::{Error, ErrorKind, plugin::Content};

use super::disk::{FileSystem, Kind, Stat, is_absence};
use crate::{digest::FileDigest, paths::with_slashes};

/// The largest config or record that is read.
pub const MAX_CONFIG_BYTES: u64 = 256 * 1024 * 1024;
const MAX_LINK_HOPS: u8 = 40;

/// A cache by path. A real path has one spelling, and its bytes hash far faster than its components.
pub type ByPath<T> = RefCell<HashMap<OsString, T>>;

/// What the plan so far does to one path.
#[derive(Clone)]
pub enum Planned {
    File(Content, FileDigest),
    /// A shared file that is being edited. `Configs` has its content.
    Config,
    Gone,
}

pub struct Files {
    disk: Box<dyn FileSystem>,
    stats: ByPath<Result<Option<Stat>, Error>>,
    reals: ByPath<Rc<Path>>,
    listings: ByPath<Rc<[String]>>,
    writable: ByPath<bool>,
    planned: ByPath<Planned>,
    /// For each folder, the names that the plan adds to it.
    added: ByPath<BTreeSet<String>>,
}

/// What `find` gave for `path` the first time.
pub fn once<T: Clone>(known: &ByPath<T>, path: &Path, find: impl FnOnce() -> T) -> T {
    if let Some(found) = known.borrow().get(path.as_os_str()) {
        return found.clone();
    }

    let found = find();
    known.borrow_mut().insert(path.into(), found.clone());
    found
}

impl Files {
    pub fn new(disk: Box<dyn FileSystem>) -> Self {
        Self {
            disk,
            stats: ByPath::default(),
            reals: ByPath::default(),
            listings: ByPath::default(),
            writable: ByPath::default(),
            planned: ByPath::default(),
            added: ByPath::default(),
        }
    }

    /// `path` with its links followed. That is done by hand, since a dangling link has a target too.
    pub fn real(&self, path: &Path) -> PathBuf {
        self.follow(path, MAX_LINK_HOPS).to_path_buf()
    }

    /// `path` in its real folder. A link at `path` itself is not followed.
    pub fn in_real_folder(&self, path: &Path) -> PathBuf {
        self.follow_folder(path, MAX_LINK_HOPS)
    }

    fn follow(&self, path: &Path, hops: u8) -> Rc<Path> {
        once(&self.reals, path, || {
            let real = self.follow_folder(path, hops);
            let is_link = matches!(self.stat_on_disk(&real), Ok(Some(Stat { kind: Kind::Link, .. })));
            if is_link
                && hops > 0
                && let Ok(target) = self.disk.read_link(&real)
            {
                return self.follow(&real.parent().unwrap_or(&real).join(target), hops - 1);
            }
            real.into()
        })
    }

    fn follow_folder(&self, path: &Path, hops: u8) -> PathBuf {
        let mut parts = path.components();
        match parts.next_back() {
            Some(Component::Normal(name)) => self.follow(parts.as_path(), hops).join(name),
            Some(Component::ParentDir) => {
                let folder = self.follow(parts.as_path(), hops);
                folder.parent().unwrap_or(&folder).to_path_buf()
            }
            _ => root(path),
        }
    }

    /// What is at a real path before the plan. A link there is not followed.
    pub fn stat_on_disk(&self, real: &Path) -> Result<Option<Stat>, Error> {
        let is_known_absent = |folder: &Path| matches!(self.stats.borrow().get(folder.as_os_str()), Some(Ok(None)));
        if real.parent().is_some_and(is_known_absent) {
            self.stats.borrow_mut().insert(real.into(), Ok(None));
            return Ok(None);
        }

        once(&self.stats, real, || match self.disk.stat(real) {
            Ok(stat) => Ok(Some(stat)),
            Err(cause) if is_absence(&cause) => Ok(None),
            Err(cause) => Err(Error::io(real, &cause)),
        })
    }

    /// What is at a real path. A link there is not followed.
    pub fn stat(&self, real: &Path) -> Result<Option<Stat>, Error> {
        if self.will_be_created(real) {
            return Ok(Some(Stat { kind: Kind::Folder, ..Stat::default() }));
        }

        match self.planned(real) {
            Some(Planned::File(_, digest)) => Ok(Some(Stat { size: digest.size, ..Stat::default() })),
            Some(Planned::Config) => Ok(Some(self.stat_on_disk(real)?.unwrap_or(Stat { size: 1, ..Stat::default() }))),
            Some(Planned::Gone) => Ok(None),
            None => self.stat_on_disk(real),
        }
    }

    /// Whether the plan so far needs a folder at a real path, where there is none.
    pub fn will_be_created(&self, real: &Path) -> bool {
        self.added.borrow().contains_key(real.as_os_str()) && !self.is_folder_on_disk(real)
    }

    pub fn is_writable(&self, real: &Path) -> bool {
        once(&self.writable, real, || self.disk.is_writable(real))
    }

    pub fn kind(&self, real: &Path) -> Option<Kind> {
        Some(self.stat(real).ok()??.kind)
    }

    pub fn is_folder_on_disk(&self, real: &Path) -> bool {
        matches!(self.stat_on_disk(real), Ok(Some(Stat { kind: Kind::Folder, .. })))
    }

    /// Whether something is at `path`, or at the end of its links.
    pub fn exists(&self, path: &Path) -> bool {
        self.kind(&self.follow(path, MAX_LINK_HOPS)).is_some()
    }

    pub fn planned(&self, real: &Path) -> Option<Planned> {
        self.planned.borrow().get(real.as_os_str()).cloned()
    }

    /// Whether a file has this content, going by its time where that can tell. Good enough to leave a file alone.
    pub fn seems_to_hold(&self, real: &Path, digest: &FileDigest) -> Result<bool, Error> {
        match self.stat(real)? {
            Some(stat) if stat.kind == Kind::File && digest.is_marked_on(stat.size, stat.modified) => Ok(true),
            Some(_) => Ok(self.hash(real)? == Some(digest.hash)),
            None => Ok(false),
        }
    }

    /// The hash of the regular file at `path`, or at the end of its links. Only this is good enough to destroy one.
    pub fn hash(&self, path: &Path) -> Result<Option<u128>, Error> {
        let end = match self.planned(path) {
            Some(_) => path.to_owned(),
            None => self.real(path),
        };
        match (self.planned(&end), self.stat(&end)?) {
            (Some(Planned::File(_, digest)), _) => Ok(Some(digest.hash)),
            (None, Some(Stat { kind: Kind::File, .. })) => {
                self.disk.hash(&end).map(Some).map_err(|cause| Error::io(&end, &cause))
            }
            _ => Ok(None),
        }
    }

    /// The bytes of a regular file before the plan. A pipe or a huge file is refused before it is opened.
    pub fn read_on_disk(&self, path: &Path) -> Result<Option<Vec<u8>>, Error> {
        let real = self.real(path);
        let Some(stat) = self.stat_on_disk(&real)? else { return Ok(None) };

        let refuse = |kind, cause: String, hint| Err(Error::new(kind, cause).with_path(path).with_hint(hint));
        if stat.kind != Kind::File {
            return refuse(ErrorKind::Config, "not a regular file".into(), "move it out of the way");
        }
        if stat.size > MAX_CONFIG_BYTES {
            let cause = format!("larger than {} MiB", MAX_CONFIG_BYTES >> 20);
            return refuse(ErrorKind::Limit, cause, "make the file smaller");
        }

        match self.disk.read(&real) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(cause) if is_absence(&cause) => Ok(None),
            Err(cause) => Err(Error::io(path, &cause)),
        }
    }

    /// The bytes of a file that is not a shared one under edit.
    pub fn read(&self, real: &Path) -> Result<Option<Vec<u8>>, Error> {
        match self.planned(real) {
            Some(Planned::File(Content::Bytes(bytes), _)) => Ok(Some(bytes.into_owned())),
            Some(Planned::File(Content::Disk(source), _)) => self.read_on_disk(&source),
            Some(Planned::Gone) => Ok(None),
            Some(Planned::Config) | None => self.read_on_disk(real),
        }
    }

    /// The names in a real folder, sorted.
    pub fn names(&self, real: &Path) -> Vec<String> {
        let on_disk = once(&self.listings, real, || {
            let names = self.disk.list(real).unwrap_or_default();
            names.iter().map(|name| name.to_string_lossy().into_owned()).collect()
        });

        let mut names: BTreeSet<String> = self.added.borrow().get(real.as_os_str()).cloned().unwrap_or_default();
        for name in on_disk.iter() {
            if !matches!(self.planned(&real.join(name)), Some(Planned::Gone)) {
                names.insert(name.clone());
            }
        }
        names.into_iter().collect()
    }

    /// Everything but folders below a real folder on the disk, by relative path. Links are listed, and not followed.
    pub fn walk(&self, root: &Path) -> Result<Vec<String>, Error> {
        let mut found = Vec::new();
        let mut open = vec![root.to_owned()];
        while let Some(path) = open.pop() {
            match self.stat_on_disk(&path)? {
                Some(Stat { kind: Kind::Folder, .. }) => {
                    let names = self.disk.list(&path).map_err(|cause| Error::io(&path, &cause))?;
                    open.extend(names.iter().map(|name| path.join(name)));
                }
                Some(_) if path != root => found.push(with_slashes(path.strip_prefix(root).unwrap_or(&path))),
                _ => {}
            }
        }
        found.sort();
        Ok(found)
    }

    /// Shows a change to later readers. Nothing is written.
    pub fn pretend(&self, real: &Path, planned: Planned) {
        if !matches!(planned, Planned::Gone) {
            self.add_name(real);
        }
        self.planned.borrow_mut().insert(real.into(), planned);
    }

    fn add_name(&self, real: &Path) {
        let mut added = self.added.borrow_mut();
        for path in real.ancestors() {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
            let is_new = added.entry(folder.into()).or_default().insert(name.to_string_lossy().into_owned());
            if !is_new {
                break;
            }
        }
    }
}

/// The start of a path, in one spelling: Windows takes either slash, and a drive's letter in either case.
fn root(path: &Path) -> PathBuf {
    let spell = |part: Component<'_>| match part {
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::Disk(letter) => format!("{}:", char::from(letter.to_ascii_uppercase())).into(),
            _ => prefix.as_os_str().to_string_lossy().replace('/', "\\").into(),
        },
        _ => part.as_os_str().to_owned(),
    };
    path.components().map(spell).collect()
}
