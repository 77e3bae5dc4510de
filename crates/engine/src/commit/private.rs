//! The file of an imported plugin that only the user can read. It is no claim: no diff or digest of it is ever made.

use std::fs;

use tackroom_core::Error;

use super::writer::Writer;
use crate::store::Store;

pub fn write(store: &Store, writer: Writer<'_>, plugin: &str, text: &str) -> Result<(), Error> {
    let path = store.private_file(plugin);
    if fs::read_to_string(&path).is_ok_and(|known| known == text) {
        return Ok(());
    }
    writer.create_folder(&path.with_file_name(""))?;
    writer.place(writer.prepare(&path, text.as_bytes(), 0o600)?)
}

pub fn remove(store: &Store, writer: Writer<'_>, plugin: &str) -> Result<(), Error> {
    let path = store.private_file(plugin);
    if !path.exists() {
        return Ok(());
    }
    writer.remove(&path)?;
    writer.prune(&path.with_file_name(""))
}
