//! What the runner remembers between the events of a session: empty files, named by a hash.

use std::{
    fs, io,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde_json::Value;
use tackroom_core::digest::sha256;

use crate::{Folder, folder::Installed, payload::UNKNOWN};

const DAY: u64 = 24 * 60 * 60;
const KEPT_FOR: Duration = Duration::from_secs(30 * DAY);

/// One fact about one session of one plugin in one harness.
pub(crate) struct Marker<'a> {
    plugin: &'a Installed,
    folder: PathBuf,
    file: PathBuf,
}

impl<'a> Marker<'a> {
    pub fn new(fact: &str, folder: &Folder, plugin: &'a Installed, harness: &str, payload: &Value) -> Self {
        let mut session = payload["session_id"].to_string();
        // Without a name, a day in one folder counts as a session.
        if payload["session_id"] == UNKNOWN {
            let today = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / DAY;
            session = format!("{} {} {today}", payload["transcript_path"], payload["cwd"]);
        }
        let folder = folder.sessions();
        let file = folder.join(sha256([fact, &plugin.name, harness, &session].join("\n")));
        Self { plugin, folder, file }
    }

    pub fn is_set(&self) -> bool {
        self.file.exists()
    }

    /// Sets it, and tells whether this call was the one that did.
    pub fn set(&self) -> Result<bool, String> {
        match self.plugin.create(&self.folder).and_then(|()| fs::File::create_new(&self.file)) {
            Ok(_) => {
                self.prune();
                Ok(true)
            }
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists && self.is_set() => Ok(false),
            Err(cause) => Err(format!("cannot write in {}: {cause}", self.folder.display())),
        }
    }

    pub fn clear(&self) {
        fs::remove_file(&self.file).ok();
    }

    fn prune(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let is_marker = name.len() == 64 && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit);
            let age = |file: fs::Metadata| file.modified().ok().filter(|_| file.len() == 0)?.elapsed().ok();
            if is_marker && entry.metadata().ok().and_then(age).is_some_and(|age| age > KEPT_FOR) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}
