//! File digests, and the modification time by which an unchanged file is known without reading it.

use std::{
    io::{self, Read},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tackroom_core::digest::hex;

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

    /// The modification time for a file with this content: this second, with a fraction taken from the hash.
    /// Any later write changes the fraction. It is a multiple of 100 ns, which is what NTFS keeps.
    pub fn marked_time(&self) -> SystemTime {
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).map_or(1, |now| now.as_secs());
        UNIX_EPOCH + Duration::new(seconds.saturating_sub(1), self.fraction())
    }

    /// Whether a file of this size and time is as we wrote it, unless somebody has set its time back.
    pub fn is_marked_on(&self, size: u64, modified: Duration) -> bool {
        size == self.size && modified.subsec_nanos() == self.fraction()
    }

    fn fraction(&self) -> u32 {
        // Never zero, which is what a file system with whole seconds reports.
        (self.hash % 9_999_999 + 1) as u32 * 100
    }
}

/// The hash of all that `source` gives.
pub fn hash_of(mut source: impl Read) -> io::Result<u128> {
    let mut hasher = Hasher::default();
    let mut buffer = [0; 32 * 1024];
    loop {
        match source.read(&mut buffer)? {
            0 => return Ok(hasher.finish()),
            length => hasher.feed(&buffer[..length]),
        }
    }
}

#[derive(Default)]
struct Hasher {
    state: Sha256,
    /// The last byte was a CR, which counts only if no LF follows.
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
            self.state.update(stretch.strip_suffix(b"\r").unwrap_or(stretch));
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
    fn from(digest: FileDigest) -> Self {
        let bit = if digest.executable { ":x" } else { "" };
        format!("{}:{}{bit}", digest.size, hex(&digest.hash.to_be_bytes()))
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

#[test]
fn line_ends_do_not_count_even_across_reads() {
    let hash = |bytes: &[u8]| FileDigest::of_bytes(bytes, false).hash;
    assert_eq!(hash_of(b"a\r".chain(&b"\nb\r\n"[..])).unwrap(), hash(b"a\nb\n"));
    assert_ne!(hash(b"a\rb"), hash(b"ab"));
    assert_ne!(hash(b"a\r"), hash(b"a"));
}
