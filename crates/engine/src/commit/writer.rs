//! Every change to the disk. Each is one atomic step, so any moment may be the last.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
};

use tackroom_core::{Error, digest::sha256, plugin::Content};
use tackroom_load::is_litter;

use crate::{callbacks::FaultHook, digest::FileDigest, world::is_absence};

const SYNC_THREADS: usize = 8;
pub const TEMPORARY_ENDING: &str = ".tackroom-tmp";

#[derive(Clone, Copy)]
pub struct Writer<'a>(pub Option<&'a FaultHook>);

/// The same name in every run, so that the next run can clear away what a killed one left.
pub fn temporary(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A name may be as long as the file system allows, with no room for more.
    let name = if name.len() > 200 { sha256(name.as_bytes()).into() } else { name };
    path.with_file_name(format!(".{name}{TEMPORARY_ENDING}"))
}

/// A file beside its target. It is removed again unless it is moved into place.
pub struct Pending {
    pub file: File,
    path: PathBuf,
    pub target: PathBuf,
    is_placed: bool,
}

impl Drop for Pending {
    fn drop(&mut self) {
        if !self.is_placed {
            let _ = fs::remove_file(&self.path);
        }
    }
}

impl Writer<'_> {
    fn step<T>(self, path: &Path, work: impl FnOnce() -> io::Result<T>) -> Result<T, Error> {
        if let Some(fault_hook) = self.0 {
            fault_hook(path).map_err(|cause| Error::io(path, &cause))?;
        }
        work().map_err(|cause| Error::io(path, &cause))
    }

    fn begin(
        self,
        target: &Path,
        mode: u32,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<Pending, Error> {
        self.step(target, || {
            let path = temporary(target);
            let mut pending = Pending { file: create(&path, mode)?, path, target: target.to_owned(), is_placed: false };
            write(&mut pending.file)?;
            Ok(pending)
        })
    }

    pub fn place(self, pending: Pending) -> Result<(), Error> {
        self.place_if(pending, &|| true).map(drop)
    }

    /// Moves a file into place, unless `is_due` says at the last moment that it should not be.
    pub fn place_if(self, mut pending: Pending, is_due: &dyn Fn() -> bool) -> Result<bool, Error> {
        pending.is_placed = self.step(&pending.target, || {
            if !is_due() {
                return Ok(false);
            }
            fs::rename(&pending.path, &pending.target).map(|()| true)
        })?;
        Ok(pending.is_placed)
    }

    /// Writes a file that is ours alone. It is not synced: a heal can write it again.
    pub fn put(self, path: &Path, content: &Content, digest: &FileDigest) -> Result<(), Error> {
        let source = Source::open(content).map_err(|cause| Error::io(path, &cause))?;
        self.place(self.begin(path, source.mode_of_copy(digest), |file| source.fill(file, digest))?)
    }

    /// Writes a small file in our own folder.
    pub fn put_text(self, path: &Path, text: &str) -> Result<(), Error> {
        let digest = FileDigest::of_bytes(text.as_bytes(), false);
        self.put(path, &Content::Bytes(text.as_bytes().to_vec().into()), &digest)
    }

    /// Writes a file in a folder that nothing reads yet.
    pub fn stage(self, path: &Path, content: &Content, digest: &FileDigest) -> Result<(), Error> {
        self.step(path, || {
            let source = Source::open(content)?;
            let mut file = create(path, source.mode_of_copy(digest))?;
            source.fill(&mut file, digest)
        })
    }

    /// Saves bytes of the user's, for the user alone to read, so that they survive a power cut.
    pub fn keep(self, path: &Path, content: &Content) -> Result<(), Error> {
        let pending = self.begin(path, 0o600, |file| {
            Source::open(content)?.copy_to(file)?;
            file.sync_all()
        })?;
        self.place(pending)?;
        sync_folders(path.ancestors().skip(1).take(4));
        Ok(())
    }

    /// Writes the next text of a shared file beside it, with the owner and mode that the file has.
    pub fn prepare(self, path: &Path, bytes: &[u8], new_mode: u32) -> Result<Pending, Error> {
        let old = fs::metadata(path).ok();
        self.begin(path, if old.is_some() { 0o600 } else { new_mode }, |file| {
            if let Some(old) = &old {
                copy_owner(old, file)?;
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes)
        })
    }

    /// Gives the user a displaced file back. It is durable before the record, its only other copy, can go.
    pub fn put_back(self, path: &Path, text: &str, mode: Option<u32>) -> Result<(), Error> {
        let pending = self.begin(path, if mode.is_some() { 0o600 } else { 0o666 }, |file| {
            #[cfg(unix)]
            if let Some(mode) = mode {
                file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode & 0o777))?;
            }
            file.write_all(text.as_bytes())?;
            file.sync_all()
        })?;
        self.place(pending)?;
        sync_folders(path.parent());
        Ok(())
    }

    /// Copies a program, and gives the copy the original's time so that the two can be compared by that.
    pub fn put_program(self, path: &Path, original: &Path) -> Result<(), Error> {
        let pending = self.begin(path, 0o777, |file| {
            let mut original = File::open(original)?;
            io::copy(&mut original, file)?;
            file.set_modified(original.metadata()?.modified()?)
        })?;
        if cfg!(windows) && fs::remove_file(path).is_err_and(|cause| !is_absence(&cause)) {
            move_aside(path);
        }
        self.place(pending)
    }

    pub fn rename(self, from: &Path, to: &Path) -> Result<(), Error> {
        self.step(to, || {
            fs::create_dir_all(to.parent().unwrap_or(to))?;
            fs::rename(from, to)
        })
    }

    pub fn create_folder(self, path: &Path) -> Result<(), Error> {
        self.step(path, || fs::create_dir_all(path))
    }

    pub fn remove(self, path: &Path) -> Result<(), Error> {
        self.remove_if(path, &|| true).map(drop)
    }

    /// Removes a file, unless `is_due` says at the last moment that it should stay.
    pub fn remove_if(self, path: &Path, is_due: &dyn Fn() -> bool) -> Result<bool, Error> {
        self.step(path, || {
            if !is_due() {
                return Ok(false);
            }
            match fs::remove_file(path) {
                Err(cause) if !is_absence(&cause) => Err(cause),
                _ => Ok(true),
            }
        })
    }

    /// Removes something inside our own folder, whatever it is.
    pub fn remove_all(self, path: &Path) -> Result<(), Error> {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => self.step(path, || fs::remove_dir_all(path)),
            Ok(_) => self.remove(path),
            Err(_) => Ok(()),
        }
    }

    /// Removes a folder if it is empty, or holds only what an interpreter or a file manager left there.
    pub fn prune(self, path: &Path) -> Result<(), Error> {
        self.step(path, || {
            if !path.is_symlink() && fs::remove_dir(path).is_err() && holds_only_litter(path) {
                let _ = fs::remove_dir_all(path);
            }
            Ok(())
        })
    }
}

/// Content that is ready to be copied.
enum Source<'a> {
    Bytes(&'a [u8]),
    File(File),
}

impl<'a> Source<'a> {
    fn open(content: &'a Content) -> io::Result<Self> {
        Ok(match content {
            Content::Bytes(bytes) => Self::Bytes(bytes),
            Content::Disk(path) => Self::File(File::open(path)?),
        })
    }

    /// A copy is never more readable than its source.
    fn mode_of_copy(&self, digest: &FileDigest) -> u32 {
        let mode = if digest.executable { 0o777 } else { 0o666 };
        #[cfg(unix)]
        if let Self::File(file) = self
            && let Ok(found) = file.metadata()
        {
            let source = std::os::unix::fs::MetadataExt::mode(&found);
            let group = if source & 0o040 != 0 { 0o070 } else { 0 };
            let others = if source & 0o004 != 0 { 0o007 } else { 0 };
            return mode & (0o700 | group | others);
        }
        mode
    }

    fn copy_to(self, file: &mut File) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => file.write_all(bytes),
            Self::File(mut source) => io::copy(&mut source, file).map(drop),
        }
    }

    fn fill(self, file: &mut File, digest: &FileDigest) -> io::Result<()> {
        self.copy_to(file)?;
        // Without the mark the file is only read once more.
        let _ = file.set_modified(digest.marked_time());
        Ok(())
    }
}

/// Never through a link, and never into a file that somebody else has open.
fn create(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    #[cfg(not(unix))]
    let _ = mode;

    match options.open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => fs::create_dir_all(path.parent().unwrap_or(path))?,
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => fs::remove_file(path)?,
        opened => return opened,
    }
    options.open(path)
}

#[cfg(unix)]
fn copy_owner(old: &fs::Metadata, file: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let new = file.metadata()?;
    if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
        return Ok(());
    }
    fchown(file, Some(old.uid()), Some(old.gid()))
}

#[cfg(not(unix))]
fn copy_owner(_: &fs::Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

/// Windows cannot replace a running program, but it can rename one.
fn move_aside(path: &Path) {
    for count in 0..100 {
        let aside = path.with_extension(format!("old{count}"));
        let is_free = fs::remove_file(&aside).is_ok() || !aside.exists();
        if is_free && fs::rename(path, aside).is_ok() {
            return;
        }
    }
}

fn holds_only_litter(folder: &Path) -> bool {
    let Ok(mut inside) = fs::read_dir(folder) else { return false };
    inside.all(|entry| entry.is_ok_and(|entry| is_litter(&entry.file_name().to_string_lossy())))
}

/// Syncs files side by side, so that the file system can commit them together.
pub fn sync_all(files: &[&File]) -> Vec<io::Result<()>> {
    let sync = |files: &[&File]| files.iter().map(|file| file.sync_all()).collect::<Vec<_>>();
    if files.len() < 2 {
        return sync(files);
    }

    thread::scope(|scope| {
        let mut threads = Vec::new();
        for chunk in files.chunks(files.len().div_ceil(SYNC_THREADS)) {
            threads.push((chunk, thread::Builder::new().spawn_scoped(scope, move || sync(chunk))));
        }

        let mut results = Vec::new();
        for (chunk, thread) in threads {
            let synced = thread.ok().and_then(|thread| thread.join().ok());
            results.extend(synced.unwrap_or_else(|| sync(chunk)));
        }
        results
    })
}

/// Makes renames in these folders durable. Windows cannot open a folder for this, and some file systems refuse.
pub fn sync_folders<'p>(folders: impl IntoIterator<Item = &'p Path>) {
    let open: Vec<_> = folders.into_iter().filter_map(|folder| File::open(folder).ok()).collect();
    sync_all(&open.iter().collect::<Vec<_>>());
}
