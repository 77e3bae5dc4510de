//! Reading the disk: links, bounded reads, and the view that harnesses get.

use std::{
    cell::{OnceCell, RefCell},
    collections::{HashMap, HashSet},
    fs,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    rc::Rc,
};

use serde_json::Value;
use tackroom_core::{Error, ErrorKind, Host, Scope, View};
use tackroom_edit::{Document, Format, Scaffold, Tolerance};

use crate::{
    ledger::{Hold, Ledger},
    site::Site,
};

/// The largest config or record that is read.
pub const MAX_CONFIG_BYTES: u64 = 256 * 1024 * 1024;
const MAX_LINK_HOPS: u8 = 40;

/// Follows links by hand, since a dangling one has a target too. Folders are looked at once.
#[derive(Default)]
pub struct Links(RefCell<HashMap<PathBuf, PathBuf>>);

impl Links {
    pub fn real(&self, path: &Path) -> PathBuf {
        self.follow(self.real_folder_of(path), MAX_LINK_HOPS)
    }

    /// `path` in its real folder. A link at `path` itself is not followed.
    pub fn real_folder_of(&self, path: &Path) -> PathBuf {
        self.step(path, MAX_LINK_HOPS)
    }

    fn step(&self, path: &Path, hops: u8) -> PathBuf {
        let Some(parent) = path.parent() else { return path.to_path_buf() };
        let known = self.0.borrow().get(parent).cloned();
        let mut real = known.unwrap_or_else(|| {
            let real = self.follow(self.step(parent, hops), hops);
            self.0.borrow_mut().insert(parent.to_path_buf(), real.clone());
            real
        });
        match path.components().next_back() {
            Some(Component::ParentDir) => drop(real.pop()),
            Some(Component::Normal(name)) => real.push(name),
            _ => {}
        }
        real
    }

    fn follow(&self, path: PathBuf, hops: u8) -> PathBuf {
        match (fs::read_link(&path), path.parent()) {
            (Ok(target), Some(folder)) if hops > 0 => self.follow(self.step(&folder.join(target), hops - 1), hops - 1),
            _ => path,
        }
    }
}

pub fn is_absence(cause: &io::Error) -> bool {
    // Windows has an error of its own for a name that no file can have, such as one with `<plugin>` in it.
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        || (cfg!(windows) && cause.kind() == io::ErrorKind::InvalidFilename)
}

/// The bytes of a regular file; none if there is no file. A FIFO or a huge file is refused before it is opened.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    let refuse = |kind, cause: String, hint| Err(Error::new(kind, cause).with_path(path).with_hint(hint));
    match fs::metadata(path) {
        Err(cause) if is_absence(&cause) => Ok(None),
        Err(cause) => Err(Error::io(path, &cause)),
        Ok(found) if !found.is_file() => {
            refuse(ErrorKind::Config, "not a regular file".into(), "move it out of the way")
        }
        Ok(found) if found.len() > MAX_CONFIG_BYTES => {
            refuse(ErrorKind::Limit, format!("larger than {} MiB", MAX_CONFIG_BYTES >> 20), "make the file smaller")
        }
        Ok(_) => fs::read(path).map(Some).map_err(|cause| Error::io(path, &cause)),
    }
}

/// A file's permission bits, where files have those.
pub fn mode(path: &Path) -> Option<u32> {
    #[cfg(unix)]
    return fs::metadata(path).ok().map(|found| std::os::unix::fs::MetadataExt::mode(&found) & 0o777);
    #[cfg(not(unix))]
    {
        let _ = path;
        None
    }
}

/// Whether a file holds exactly `bytes`, or is absent if there are none. A big file is not held twice for this.
pub fn is_exactly(path: &Path, bytes: Option<&[u8]>) -> bool {
    let (Ok(mut file), Some(bytes)) = (fs::File::open(path), bytes) else { return bytes.is_none() && !path.exists() };
    let mut buffer = [0; 32 * 1024];
    let mut matches =
        |chunk: &[u8]| file.read_exact(&mut buffer[..chunk.len()]).is_ok() && buffer[..chunk.len()] == *chunk;
    bytes.chunks(32 * 1024).all(&mut matches) && file.read(&mut [0]).is_ok_and(|more| more == 0)
}

/// The real disk as a harness sees it. Each config is parsed once.
pub struct Disk {
    host: Host,
    scope: Scope,
    links: Links,
    values: RefCell<HashMap<PathBuf, Rc<Value>>>,
    planned: HashMap<PathBuf, Option<Vec<u8>>>,
    created: OnceCell<HashSet<PathBuf>>,
}

impl Disk {
    /// The disk of `host`.
    pub fn new(host: &Host, scope: &Scope) -> Self {
        let (links, values, planned, created) = Default::default();
        Self { host: host.clone(), scope: scope.clone(), links, values, planned, created }
    }

    /// The disk as it would be with these files written or removed, for a dry run.
    pub(crate) fn with_planned(mut self, planned: HashMap<PathBuf, Option<Vec<u8>>>) -> Self {
        self.planned = planned;
        self
    }

    fn planned(&self, path: &Path) -> Option<&Option<Vec<u8>>> {
        if self.planned.is_empty() { None } else { self.planned.get(&self.links.real(path)) }
    }

    fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        self.planned(path).cloned().unwrap_or_else(|| read(path).ok().flatten())
    }

    fn created(&self) -> &HashSet<PathBuf> {
        self.created.get_or_init(|| {
            let mut scopes = vec![Scope::User, self.scope.clone()];
            scopes.dedup();
            let mut created = HashSet::new();
            for site in scopes.iter().filter_map(|scope| Site::new(&self.host, scope).ok()) {
                for record in Ledger::new(&site).all() {
                    let configs = record.made.files.iter().filter(|(_, file)| file.created).map(|(path, _)| path);
                    created.extend(record.made.folders.iter().chain(configs).map(|path| site.locate(path)));
                    let files = record.claims.iter().filter(|claim| matches!(claim.holds, Hold::File(_)));
                    created.extend(files.map(|claim| self.links.real_folder_of(&site.locate(&claim.path))));
                }
            }
            created
        })
    }
}

impl View for Disk {
    fn exists(&self, path: &Path) -> bool {
        self.planned(path).map_or_else(|| path.exists(), Option::is_some)
    }

    fn text(&self, path: &Path) -> Option<String> {
        String::from_utf8(self.bytes(path)?).ok()
    }

    fn value(&self, path: &Path) -> Rc<Value> {
        let parse = || {
            let format = match path.extension().and_then(|extension| extension.to_str()) {
                Some("toml") => Format::Toml,
                Some("yaml" | "yml") => Format::Yaml,
                _ => Format::Json(Tolerance::ANY),
            };
            let bytes = self.bytes(path)?;
            // Strict JSON is the usual case, and the one in which the root may be a list.
            let strict = matches!(format, Format::Json(_)).then(|| serde_json::from_slice(&bytes).ok()).flatten();
            strict.or_else(|| Document::parse(bytes, format, Scaffold::default()).ok()?.get(&[]).ok()?)
        };
        Rc::clone(
            self.values.borrow_mut().entry(path.to_path_buf()).or_insert_with(|| Rc::new(parse().unwrap_or_default())),
        )
    }

    fn real(&self, path: &Path) -> PathBuf {
        self.links.real(path)
    }

    /// A folder stops being ours once somebody else puts something in it.
    fn is_ours(&self, path: &Path) -> bool {
        let real = self.links.real(path);
        let created = self.created();
        created.contains(&real)
            && fs::read_dir(&real).into_iter().flatten().flatten().all(|entry| created.contains(&entry.path()))
    }
}
