//! Every change to the disk. Each is one atomic step, so any moment may be the last.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
};

use tackroom_core::{Error, digest::sha256, plugin::Content};

use crate::{digest::FileDigest, disk::is_absence, job::Tripwire};

const SYNC_THREADS: usize = 8;

#[derive(Clone, Copy)]
pub struct Writer<'a>(pub Option<&'a Tripwire>);

/// The same name in every run, so that the next run can clear away what a killed one left.
pub fn temporary(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A name may be as long as the file system allows, with no room for more.
    let name = if name.len() > 200 { sha256(name.as_bytes()).into() } else { name };
    path.with_file_name(format!(".{name}.tackroom-tmp"))
}

/// A file beside its target. It is removed again unless it is moved into place.
pub struct Pending {
    pub file: File,
    path: PathBuf,
    target: PathBuf,
    is_placed: bool,
}

impl Drop for Pending {
    fn drop(&mut self) {
        if !self.is_placed {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn create(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = OpenOptions::new();
    // Never through a link, and never into a file that somebody else has open.
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    #[cfg(not(unix))]
    let _ = mode;
    options.open(path).or_else(|cause| {
        match cause.kind() {
            io::ErrorKind::NotFound => fs::create_dir_all(path.parent().unwrap_or(path))?,
            io::ErrorKind::AlreadyExists => fs::remove_file(path)?,
            _ => return Err(cause),
        }
        options.open(path)
    })
}

fn fill(file: &mut File, content: &Content, sum: &FileDigest) -> io::Result<()> {
    match content {
        Content::Bytes(bytes) => file.write_all(bytes)?,
        Content::Disk(source) => drop(io::copy(&mut File::open(source)?, file)?),
    }
    // Without the stamp the file is only read once more.
    let _ = file.set_modified(sum.stamp());
    Ok(())
}

fn mode_of(sum: &FileDigest) -> u32 {
    if sum.executable { 0o777 } else { 0o666 }
}

impl Writer<'_> {
    fn step<T>(self, path: &Path, work: impl FnOnce() -> io::Result<T>) -> Result<T, Error> {
        self.0.map_or(Ok(()), |tripwire| tripwire(path)).and_then(|()| work()).map_err(|cause| Error::io(path, &cause))
    }

    fn begin(
        self,
        target: &Path,
        mode: u32,
        write: &mut dyn FnMut(&mut File) -> io::Result<()>,
    ) -> Result<Pending, Error> {
        self.step(target, || {
            let path = temporary(target);
            let mut pending =
                Pending { file: create(&path, mode)?, path, target: target.to_path_buf(), is_placed: false };
            write(&mut pending.file)?;
            Ok(pending)
        })
    }

    /// Moves a file into place, unless `is_due` says at the last moment that it should not be.
    pub fn place(self, mut pending: Pending, is_due: &dyn Fn() -> bool) -> Result<bool, Error> {
        pending.is_placed = self.step(&pending.target, || {
            if is_due() { fs::rename(&pending.path, &pending.target).map(|()| true) } else { Ok(false) }
        })?;
        Ok(pending.is_placed)
    }

    /// Writes a file that is ours alone. It is not synced: a heal can write it again.
    pub fn put(self, path: &Path, content: &Content, sum: &FileDigest) -> Result<(), Error> {
        self.place(self.begin(path, mode_of(sum), &mut |file| fill(file, content, sum))?, &|| true).map(drop)
    }

    /// Writes a file in a folder that nothing reads yet.
    pub fn stage(self, path: &Path, content: &Content, sum: &FileDigest) -> Result<(), Error> {
        self.step(path, || fill(&mut create(path, mode_of(sum))?, content, sum))
    }

    /// Writes the next text of a shared file beside it, with the owner and mode that the file has.
    pub fn prepare(self, path: &Path, bytes: &[u8], new_mode: u32) -> Result<Pending, Error> {
        let old = fs::metadata(path).ok();
        self.begin(path, if old.is_some() { 0o600 } else { new_mode }, &mut |file| {
            if let Some(old) = &old {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    let new = file.metadata()?;
                    if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
                        fchown(&*file, Some(old.uid()), Some(old.gid()))?;
                    }
                }
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes)
        })
    }

    /// Writes a file so that it survives a power cut.
    pub fn put_durably(self, path: &Path, bytes: &[u8], new_mode: u32) -> Result<(), Error> {
        let pending = self.prepare(path, bytes, new_mode)?;
        pending.file.sync_data().map_err(|cause| Error::io(path, &cause))?;
        self.place(pending, &|| true).map(drop)
    }

    /// Gives the user a displaced file back. It is durable before the record, its only other copy, can go.
    pub fn put_back(self, path: &Path, text: &str, mode: Option<u32>) -> Result<(), Error> {
        let pending = self.begin(path, mode.map_or(0o666, |_| 0o600), &mut |file| {
            #[cfg(unix)]
            if let Some(mode) = mode {
                file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode & 0o777))?;
            }
            file.write_all(text.as_bytes()).and_then(|()| file.sync_all())
        })?;
        self.place(pending, &|| true)?;
        sync_folders(path.parent());
        Ok(())
    }

    /// Copies a program, and gives the copy the original's time so that the two can be compared by that.
    pub fn put_program(self, path: &Path, original: &Path) -> Result<(), Error> {
        let pending = self.begin(path, 0o777, &mut |file| {
            let mut original = File::open(original)?;
            io::copy(&mut original, file)?;
            file.set_modified(original.metadata()?.modified()?)
        })?;
        if cfg!(windows) && fs::remove_file(path).is_err_and(|cause| !is_absence(&cause)) {
            // A running program cannot be replaced there, but it can be renamed.
            let aside = (0..100).map(|count| path.with_extension(format!("old{count}")));
            let _ = aside
                .filter(|aside| fs::remove_file(aside).is_ok() || !aside.exists())
                .find(|aside| fs::rename(path, aside).is_ok());
        }
        self.place(pending, &|| true).map(drop)
    }

    pub fn rename(self, from: &Path, to: &Path) -> Result<(), Error> {
        self.step(to, || fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| fs::rename(from, to)))
    }

    pub fn create_folder(self, path: &Path) -> Result<(), Error> {
        self.step(path, || fs::create_dir_all(path))
    }

    pub fn remove(self, path: &Path) -> Result<(), Error> {
        self.step(path, || fs::remove_file(path).or_else(ignore_absence))
    }

    /// Removes a file, unless `is_due` says at the last moment that it should stay.
    pub fn remove_if(self, path: &Path, is_due: &dyn Fn() -> bool) -> Result<bool, Error> {
        self.step(
            path,
            || if is_due() { fs::remove_file(path).or_else(ignore_absence).map(|()| true) } else { Ok(false) },
        )
    }

    /// Removes something inside our own folder, whatever it is.
    pub fn remove_all(self, path: &Path) -> Result<(), Error> {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => self.step(path, || fs::remove_dir_all(path)),
            Ok(_) => self.remove(path),
            Err(_) => Ok(()),
        }
    }

    /// Removes a folder if it is empty, or holds only what Python caches beside our scripts.
    pub fn prune(self, path: &Path) -> Result<(), Error> {
        self.step(path, || {
            if !path.is_symlink()
                && fs::remove_dir(path).is_err()
                && fs::read_dir(path).is_ok_and(|mut inside| {
                    inside.all(|entry| entry.is_ok_and(|entry| entry.file_name() == "__pycache__"))
                })
            {
                let _ = fs::remove_dir_all(path.join("__pycache__")).and_then(|()| fs::remove_dir(path));
            }
            Ok(())
        })
    }
}

fn ignore_absence(cause: io::Error) -> io::Result<()> {
    if is_absence(&cause) { Ok(()) } else { Err(cause) }
}

/// Syncs files side by side, so that the file system can commit them together.
pub fn sync_all(files: &[&File]) -> Vec<io::Result<()>> {
    let sync = |files: &[&File]| files.iter().map(|file| file.sync_all()).collect::<Vec<_>>();
    if files.len() < 2 {
        return sync(files);
    }
    thread::scope(|scope| {
        let chunks = files.chunks(files.len().div_ceil(SYNC_THREADS));
        let threads: Vec<_> =
            chunks.map(|chunk| (chunk, thread::Builder::new().spawn_scoped(scope, move || sync(chunk)))).collect();
        threads
            .into_iter()
            .flat_map(|(chunk, thread)| {
                thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| sync(chunk))
            })
            .collect()
    })
}

/// Makes renames in these folders durable. Windows cannot open a folder for this, and some file systems refuse.
pub fn sync_folders<'p>(folders: impl IntoIterator<Item = &'p Path>) {
    let open: Vec<_> = folders.into_iter().filter_map(|folder| File::open(folder).ok()).collect();
    sync_all(&open.iter().collect::<Vec<_>>());
}
