//! Reading the disk: links, and bounded reads.

use std::{
    cell::RefCell,
    ffi::OsString,
    fs,
    io::{self, Read},
    path::{Component, Path, PathBuf, Prefix},
    rc::Rc,
};

use foldhash::HashMap;
use tackroom_core::{Error, ErrorKind};

/// The largest config or record that is read.
pub const MAX_CONFIG_BYTES: u64 = 256 * 1024 * 1024;
const MAX_KEPT_BYTES: usize = 256 * 1024;
const MAX_LINK_HOPS: u8 = 40;

/// Follows links by hand, since a dangling one has a target too. Each path is looked at once.
#[derive(Default)]
pub struct Links(RefCell<HashMap<OsString, Resolved>>);

/// A real path, and whether there is nothing at it, and so no link below it either. We never create a link.
type Resolved = (Rc<Path>, bool);

impl Links {
    pub fn real(&self, path: &Path) -> PathBuf {
        self.resolve(path, MAX_LINK_HOPS).0.to_path_buf()
    }

    /// `path` in its real folder. A link at `path` itself is not followed.
    pub fn real_folder_of(&self, path: &Path) -> PathBuf {
        self.step(path, MAX_LINK_HOPS).0
    }

    fn step(&self, path: &Path, hops: u8) -> (PathBuf, bool) {
        let mut parts = path.components();
        let last = parts.next_back();
        if !matches!(last, Some(Component::Normal(_) | Component::ParentDir)) {
            return (root(path), false);
        }
        let (folder, is_absent) = self.resolve(parts.as_path(), hops);
        let Some(Component::Normal(name)) = last else {
            return (folder.parent().unwrap_or(&folder).to_path_buf(), false);
        };
        let mut real = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
        real.extend([folder.as_os_str(), name]);
        (real, is_absent)
    }

    fn resolve(&self, path: &Path, hops: u8) -> Resolved {
        if let Some(known) = self.0.borrow().get(path.as_os_str()) {
            return known.clone();
        }
        let (real, is_absent) = self.step(path, hops);
        let resolved = match (!is_absent).then(|| fs::read_link(&real)) {
            Some(Ok(target)) if hops > 0 => self.resolve(&real.parent().unwrap_or(&real).join(target), hops - 1),
            link => (real.into(), link.is_none_or(|link| link.is_err_and(|cause| is_absence(&cause)))),
        };
        self.0.borrow_mut().insert(path.as_os_str().to_owned(), resolved.clone());
        resolved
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

/// Whether two real paths are one. Each has one spelling, and bytes compare far faster than components.
pub fn is_same(one: &Path, other: &Path) -> bool {
    one.as_os_str() == other.as_os_str()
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
        Ok(found) => read_sized(path, found.len() as usize).map(Some).map_err(|cause| Error::io(path, &cause)),
    }
}

/// Small files that have been read, for several readers to share. A clone is the same one.
#[derive(Clone, Default)]
pub struct Reads(Rc<RefCell<HashMap<OsString, Vec<u8>>>>);

impl Reads {
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, Error> {
        if let Some(known) = self.0.borrow().get(path.as_os_str()) {
            return Ok(Some(known.clone()));
        }
        let bytes = read(path)?;
        if let Some(small) = bytes.as_ref().filter(|bytes| bytes.len() <= MAX_KEPT_BYTES) {
            self.0.borrow_mut().insert(path.into(), small.clone());
        }
        Ok(bytes)
    }

    pub fn forget(&self, path: &Path) {
        self.0.borrow_mut().remove(path.as_os_str());
    }
}

/// One read that stops at the expected size, though there was room for more, has reached the end.
fn read_sized(path: &Path, size: usize) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (fs::File::open(path)?, vec![0; size + 1]);
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    if length != size {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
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
