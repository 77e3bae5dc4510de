//! Writing the ledger.

use std::fs;

use tackroom_core::{Error, ErrorKind, plugin::Content};

use super::writer::{Writer, sync_all};
use crate::{
    ledger::{self, Record},
    store::Store,
    world::MAX_CONFIG_BYTES,
};

/// How many records are open at once.
const BATCH: usize = 128;

/// Writes records so that they survive a power cut. They are synced together, which costs little more than one.
pub fn save_all(store: &Store, writer: Writer<'_>, records: &[&Record]) -> Result<(), Error> {
    // A user's record can hold an entry that `--force` displaced, with its secrets.
    let mode = if store.project().is_some() { 0o666 } else { 0o600 };

    for batch in records.chunks(BATCH) {
        let mut prepared = Vec::new();
        for record in batch {
            prepared.push(writer.prepare(&store.record(&record.name), text_of(store, record)?.as_bytes(), mode)?);
        }

        let synced = sync_all(&prepared.iter().map(|pending| &pending.file).collect::<Vec<_>>());
        for (pending, synced) in prepared.into_iter().zip(synced) {
            synced.map_err(|cause| Error::io(&pending.target, &cause))?;
            writer.place(pending)?;
        }
    }
    Ok(())
}

fn text_of(store: &Store, record: &Record) -> Result<String, Error> {
    let text = ledger::to_text(store, record)?;
    if text.len() as u64 > MAX_CONFIG_BYTES {
        return Err(Error::new(ErrorKind::Limit, "the record would be too large to read again")
            .with_path(store.record(&record.name))
            .with_hint("install for fewer harnesses"));
    }
    Ok(text)
}

/// A damaged record may hold the only copy of an entry that `--force` displaced, so it is not written over.
pub fn set_aside_if_precious(store: &Store, writer: Writer<'_>, name: &str) -> Result<(), Error> {
    let path = store.record(name);
    if !path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_CONFIG_BYTES) {
        return Ok(());
    }

    let bytes = fs::read(&path).unwrap_or_default();
    if String::from_utf8_lossy(&bytes).contains("\"displaced\"") {
        writer.keep(&path.with_extension("damaged"), &Content::Bytes(bytes.into()))?;
    }
    Ok(())
}
