//! File digests, and the stamp by which an unchanged file is known without reading it.

use std::{
    fs::{self, Metadata},
    io::{self, Read},
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tackroom_core::{
    Error,
    digest::hex,
    plugin::{Content, File},
};

/// A file's size, hash and exec bit. Stored as `<size>:<hash>[:x]`.
///
/// The hash reads CRLF as LF, so a checkout that converts line ends is no edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct FileDigest {
    pub size: u64,
    pub hash: u128,
    pub executable: bool,
}

impl FileDigest {
    pub fn of_bytes(bytes: &[u8], executable: bool) -> Self {
        let mut hasher = Hasher::default();
        hasher.feed(bytes);
        Self { size: bytes.len() as u64, hash: hasher.finish(), executable }
    }

    pub fn of_file(file: &File) -> Result<Self, Error> {
        match &file.content {
            Content::Bytes(bytes) => Ok(Self::of_bytes(bytes, file.executable)),
            Content::Disk(path) => {
                let hash = hash_of(path).map_err(|cause| Error::io(path, &cause))?;
                Ok(Self { size: file.size, hash, executable: file.executable })
            }
        }
    }

    /// The modification time for a file with this content: this second, with a fraction taken from the hash.
    /// Any later write changes the fraction. It is a multiple of 100 ns, which is what NTFS keeps.
    pub fn stamp(&self) -> SystemTime {
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).map_or(1, |now| now.as_secs());
        UNIX_EPOCH + Duration::new(seconds.saturating_sub(1), self.fraction())
    }

    fn fraction(&self) -> u32 {
        // Never zero, which is what a file system with whole seconds reports.
        (self.hash % 9_999_999 + 1) as u32 * 100
    }

    fn is_stamped_on(&self, metadata: &Metadata) -> bool {
        let since_epoch = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        metadata.len() == self.size && since_epoch.is_some_and(|time| time.subsec_nanos() == self.fraction())
    }
}

/// What is at a path, compared with digests at the cost of at most one read.
pub struct OnDisk<'a> {
    path: &'a Path,
    pub metadata: Metadata,
    hash: Option<Option<u128>>,
}

impl<'a> OnDisk<'a> {
    pub fn at(path: &'a Path) -> Option<Self> {
        fs::symlink_metadata(path).ok().map(|metadata| Self { path, metadata, hash: None })
    }

    pub fn holds(&mut self, sum: &FileDigest) -> bool {
        self.metadata.is_file()
            && (sum.is_stamped_on(&self.metadata)
                || *self.hash.get_or_insert_with(|| hash_of(self.path).ok()) == Some(sum.hash))
    }

    /// Whether this is what a power cut leaves of a file that had content: nobody's edit.
    pub fn is_torn(&self, sum: &FileDigest) -> bool {
        self.metadata.is_file() && self.metadata.len() == 0 && sum.size > 0
    }

    pub fn lacks_exec_bit(&self, sum: &FileDigest) -> bool {
        #[cfg(unix)]
        return sum.executable && std::os::unix::fs::MetadataExt::mode(&self.metadata) & 0o100 == 0;
        #[cfg(not(unix))]
        {
            let _ = sum;
            false
        }
    }
}

pub fn is_at(path: &Path, sum: &FileDigest) -> bool {
    OnDisk::at(path).is_some_and(|mut found| found.holds(sum))
}

fn hash_of(path: &Path) -> io::Result<u128> {
    let (mut file, mut hasher, mut buffer) = (fs::File::open(path)?, Hasher::default(), [0; 32 * 1024]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finish()),
            length => hasher.feed(&buffer[..length]),
        }
    }
}

#[derive(Default)]
struct Hasher {
    state: Sha256,
    held_return: bool,
}

impl Hasher {
    fn feed(&mut self, bytes: &[u8]) {
        if !self.held_return && !bytes.contains(&b'\r') {
            return self.state.update(bytes);
        }
        for stretch in bytes.split_inclusive(|byte| *byte == b'\r') {
            if self.held_return && stretch[0] != b'\n' {
                self.state.update(b"\r");
            }
            self.held_return = stretch.ends_with(b"\r");
            self.state.update(&stretch[..stretch.len() - usize::from(self.held_return)]);
        }
    }

    fn finish(mut self) -> u128 {
        if self.held_return {
            self.state.update(b"\r");
        }
        self.state.finalize().iter().take(16).fold(0, |hash, byte| hash << 8 | u128::from(*byte))
    }
}

impl From<FileDigest> for String {
    fn from(sum: FileDigest) -> Self {
        format!("{}:{}{}", sum.size, hex(&sum.hash.to_be_bytes()), if sum.executable { ":x" } else { "" })
    }
}

impl TryFrom<String> for FileDigest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut fields = text.split(':');
        let size = fields.next().and_then(|size| size.parse().ok());
        let hash = fields.next().and_then(|hash| u128::from_str_radix(hash, 16).ok());
        let (size, hash) = size.zip(hash).ok_or("not a file digest")?;
        Ok(Self { size, hash, executable: fields.next() == Some("x") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_do_not_count_even_across_reads() {
        let mut split = Hasher::default();
        split.feed(b"a\r");
        split.feed(b"\nb\r\n");
        assert_eq!(split.finish(), FileDigest::of_bytes(b"a\nb\n", false).hash);
        assert_ne!(FileDigest::of_bytes(b"a\rb", false).hash, FileDigest::of_bytes(b"ab", false).hash);
        assert_ne!(FileDigest::of_bytes(b"a\r", false).hash, FileDigest::of_bytes(b"a", false).hash);
    }
}
