//! A record as text, and what can still be learnt from one that is damaged or too new.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;
use tackroom_core::{Error, ErrorKind};

use super::{
    claim::Claim,
    format_1::Format1,
    record::{FORMAT, Phase, Record},
};
use crate::{
    paths::{is_inner, is_plain_name},
    store::Store,
};

/// What the ledger has under one name.
#[derive(Clone)]
pub enum Stored {
    Read(Rc<Record>),
    /// From a later version. What can be understood of its claims is respected.
    TooNew(Error, Rc<Record>),
    /// With the claims of both sides, if the damage is a merge conflict.
    Damaged(Error, Option<Rc<Record>>),
}

impl Stored {
    /// The record whose claims count as taken.
    pub fn claimant(&self) -> Option<&Rc<Record>> {
        match self {
            Self::Read(record) | Self::TooNew(_, record) => Some(record),
            Self::Damaged(_, salvaged) => salvaged.as_ref(),
        }
    }
}

#[derive(Deserialize)]
struct Head {
    format: u64,
}

pub fn parse(store: &Store, name: &str, bytes: &[u8]) -> Stored {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');

    let cause = match read(store, name, text) {
        Ok(record) => return Stored::Read(Rc::new(record)),
        Err(cause) => cause,
    };
    match serde_json::from_str::<Head>(text) {
        Ok(Head { format }) if format > FORMAT => too_new(store, name, format, text),
        _ => {
            let mut error = damage(store, name, &format!("the record is damaged: {cause}"));
            let salvaged = salvage(store, name, text);
            if store.project().is_some()
                && salvaged.as_ref().is_some_and(|it| it.chosen.origin.is_some() && it.program == "tackroom")
            {
                error = error.with_hint(format!("run `tackroom update {name} --force --project`"));
            }
            Stored::Damaged(error, salvaged.map(Rc::new))
        }
    }
}

/// Whether `bytes` are a record of the plugin `name` that a project's ledger would accept. For fuzzing.
pub fn is_readable_record(name: &str, bytes: &[u8]) -> bool {
    matches!(parse(&Store::imaginary(tackroom_core::Platform::CURRENT, true), name, bytes), Stored::Read(_))
}

fn read(store: &Store, name: &str, text: &str) -> Result<Record, String> {
    let record = match serde_json::from_str::<Record>(text) {
        Ok(record) if record.format == FORMAT => record,
        failed => match serde_json::from_str::<Head>(text).map_err(|cause| cause.to_string())?.format {
            1 => serde_json::from_str::<Format1>(text).map_err(|cause| cause.to_string())?.into(),
            FORMAT => failed.map_err(|cause| cause.to_string())?,
            _ => return Err("its format is unknown".to_owned()),
        },
    };

    match fault_of(store, name, &record) {
        Some(cause) => Err(cause),
        None => Ok(record),
    }
}

fn too_new(store: &Store, name: &str, format: u64, text: &str) -> Stored {
    let loose: Value = text.parse().unwrap_or_default();
    let mut record = Record::new(name);
    record.program = loose["program"].as_str().unwrap_or_default().to_owned();
    for claim in loose["claims"].as_array().into_iter().flatten() {
        if let Ok(claim) = Claim::deserialize(claim)
            && store.may_name(&claim.path)
        {
            record.claims.push(claim);
        }
    }

    let error = Error::new(ErrorKind::Ledger, format!("the record has format {format}; this version reads {FORMAT}"))
        .with_path(store.record(name))
        .with_hint("use the newer program that wrote it; the plugin was left as it is");
    Stored::TooNew(error, Rc::new(record))
}

/// Both sides of a merge conflict, as the record of an update from one to the other that was interrupted.
fn salvage(store: &Store, name: &str, text: &str) -> Option<Record> {
    let (ours, theirs) = conflict_sides(text)?;
    let mut record = read(store, name, &ours).ok()?;
    let other = read(store, name, &theirs).ok()?;

    record.journal.phase = Phase::Installing;
    record.claims.extend(other.claims);
    record.owned.made.merge(&other.owned.made);
    record.owned.harnesses.extend(other.owned.harnesses);
    for (file, digest) in other.resolved.files {
        record.journal.earlier_files.entry(file).or_default().push(digest);
    }
    Some(record)
}

/// The two texts that git's conflict markers stand for. None if there are no markers.
fn conflict_sides(text: &str) -> Option<(String, String)> {
    enum Side {
        Both,
        Ours,
        Base,
        Theirs,
    }

    let mut side = Side::Both;
    let mut ours = String::new();
    let mut theirs = String::new();
    for line in text.split_inclusive('\n') {
        match (line.get(..7), &side) {
            (Some("<<<<<<<"), _) => side = Side::Ours,
            (Some("|||||||"), _) => side = Side::Base,
            (Some("======="), _) => side = Side::Theirs,
            (Some(">>>>>>>"), _) => side = Side::Both,
            (_, Side::Both) => {
                ours += line;
                theirs += line;
            }
            (_, Side::Ours) => ours += line,
            (_, Side::Theirs) => theirs += line,
            (_, Side::Base) => {}
        }
    }
    (ours != theirs).then_some((ours, theirs))
}

/// A project's ledger is anybody's text, so nothing in a record may lead out of its scope.
fn fault_of(store: &Store, name: &str, record: &Record) -> Option<String> {
    if record.name != name || !is_plain_name(&record.program) {
        return Some("it names another plugin, or no program".to_owned());
    }

    let made = &record.owned.made;
    let placed = record.claims.iter().map(|claim| &claim.path).chain(&made.folders).chain(made.files.keys());
    let copied = record.resolved.files.keys().chain(record.journal.earlier_files.keys());
    let mut strays = placed.filter(|path| !store.may_name(path)).chain(copied.filter(|file| !is_inner(file)));
    if let Some(path) = strays.next() {
        return Some(format!("it names {path:?}, which is outside its scope"));
    }

    for entry in record.claims.iter().filter_map(|claim| claim.holds.entry()) {
        if entry.key.is_empty() || entry.mark.as_deref() == Some("") {
            return Some("a claim in it has no key".to_owned());
        }
    }
    None
}

/// Refuses a record that could not be read again.
pub fn check_storable(store: &Store, record: &Record) -> Result<(), Error> {
    let Some(cause) = fault_of(store, &record.name, record) else { return Ok(()) };
    Err(Error::new(ErrorKind::Plugin, format!("`{}` cannot be recorded: {cause}", record.name))
        .with_hint("rename that file in the plugin"))
}

pub fn damage(store: &Store, name: &str, cause: &str) -> Error {
    Error::new(ErrorKind::Ledger, format!("{cause}; nothing was removed"))
        .with_path(store.record(name))
        .with_hint("install the plugin again: that takes over the entries which are still as it would write them")
}

/// A project's record is sorted, with one value a line, so that its diffs are small.
pub fn to_text(store: &Store, record: &Record) -> Result<String, Error> {
    let failed = |cause: serde_json::Error| {
        Error::new(ErrorKind::Ledger, cause.to_string())
            .with_path(store.record(&record.name))
            .with_hint("use paths that are valid Unicode")
    };

    if store.project().is_none() {
        return Ok(serde_json::to_string(record).map_err(failed)? + "\n");
    }
    let mut value = serde_json::to_value(record).map_err(failed)?;
    value.sort_all_objects();
    Ok(format!("{value:#}\n"))
}
