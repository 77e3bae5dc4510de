//! What the runner keeps between the events of a session. Only the user can read it, and it goes when it is stale.

use std::{
    fs::{self, DirEntry, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde_json::Value;
use tackroom_core::digest::sha256;

use crate::{Folder, folder::Installed, payload::UNKNOWN};

const DAY: u64 = 24 * 60 * 60;
const MARKERS_STAY: Duration = Duration::from_secs(30 * DAY);
const FILES_STAY: Duration = Duration::from_secs(7 * DAY);

/// One session of one harness, as one plugin sees it.
pub(crate) struct Session<'a> {
    pub plugin: &'a Installed,
    harness: &'a str,
    id: String,
    /// The folder of all sessions.
    all: PathBuf,
}

impl<'a> Session<'a> {
    pub fn new(folder: &Folder, plugin: &'a Installed, harness: &'a str, payload: &Value) -> Self {
        let mut id = payload["session_id"].to_string();
        // Without a name, a day in one folder counts as a session.
        if payload["session_id"] == UNKNOWN {
            let today = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / DAY;
            id = format!("{} {} {today}", payload["transcript_path"], payload["cwd"]);
        }
        Self { plugin, harness, id, all: folder.sessions() }
    }

    pub fn marker(&self, fact: &str) -> Marker<'_> {
        let name = sha256([fact, &self.plugin.name, self.harness, &self.id].join("\n"));
        Marker { session: self, file: self.all.join(name) }
    }

    /// The session's folder, which all plugins share. It may not exist.
    pub fn folder(&self) -> PathBuf {
        self.all.join(sha256([self.harness, &self.id].join("\n")))
    }

    /// The plugin's file with this ending. It may not exist.
    pub fn file(&self, ending: &str) -> PathBuf {
        self.folder().join(format!("{}{ending}", self.plugin.name))
    }

    /// Adds `text` to the plugin's file with this ending, which is made if need be.
    pub fn append(&self, ending: &str, text: &str) -> io::Result<PathBuf> {
        if !self.folder().is_dir() {
            self.create_folder()?;
        }

        let path = self.file(ending);
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(&path)?.write_all(text.as_bytes())?;
        Ok(path)
    }

    fn create_folder(&self) -> io::Result<()> {
        self.plugin.create(&self.all)?;
        self.prune();

        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(self.folder())
    }

    fn prune(&self) {
        for entry in entries(&self.all) {
            let name = entry.file_name();
            let is_ours = name.len() == 64 && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit);
            if !is_ours || !is_older(&entry, FILES_STAY) {
                continue;
            }

            let Ok(metadata) = entry.metadata() else { continue };
            if metadata.is_dir() && entries(&entry.path()).all(|file| is_older(&file, FILES_STAY)) {
                fs::remove_dir_all(entry.path()).ok();
            } else if metadata.len() == 0 && is_older(&entry, MARKERS_STAY) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn is_older(entry: &DirEntry, limit: Duration) -> bool {
    let changed = entry.metadata().and_then(|metadata| metadata.modified());
    changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > limit))
}

/// One fact about a session: an empty file, named by a hash.
pub(crate) struct Marker<'a> {
    session: &'a Session<'a>,
    file: PathBuf,
}

impl Marker<'_> {
    pub fn is_set(&self) -> bool {
        self.file.exists()
    }

    /// Sets it, and tells whether this call was the one that did.
    pub fn set(&self) -> Result<bool, String> {
        let Session { plugin, all, .. } = self.session;
        match plugin.create(all).and_then(|()| File::create_new(&self.file)) {
            Ok(_) => {
                self.session.prune();
                Ok(true)
            }
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists && self.is_set() => Ok(false),
            Err(cause) => Err(format!("cannot write in {}: {cause}", all.display())),
        }
    }

    pub fn clear(&self) {
        fs::remove_file(&self.file).ok();
    }
}
