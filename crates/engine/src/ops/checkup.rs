//! The quick look of a heal: only whether things are there. An edit is the user's choice, so content does not matter.

use std::{collections::BTreeMap, fs, path::Path, rc::Rc, time::UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use tackroom_core::{Context, backends};
use tackroom_registry::detect;

use super::Session;
use crate::{
    apply::{Writer, put_text},
    copy::is_same_program,
    digest::{FileDigest, OnDisk},
    disk,
    job::Loaded,
    ledger::{Claim, ClaimKind, FORMAT, Ledger, Phase, Record, Stored},
    plan::SharedFiles,
    store::{Store, below},
};

const FILE: &str = "checkup.json";

/// What was seen when every claim was last found in place. While no record and no config has changed since, a heal
/// needs to read neither. It is only a cache: without it a heal reads them.
#[derive(Default, Serialize, Deserialize)]
pub struct LastSeen {
    format: u64,
    /// The records, without their claims.
    records: Vec<Record>,
    /// The ledger's folder, each record and each config.
    stamps: BTreeMap<String, Option<Stamp>>,
    /// The files that are ours alone, and whether each has content.
    files: Vec<(String, bool)>,
}

type Stamp = (u64, u64, u64, i64);

fn stamp(path: &str) -> Option<Stamp> {
    let found = fs::metadata(path).ok()?;
    let modified = u64::try_from(found.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()).ok()?;
    #[cfg(unix)]
    let (file, changed) =
        (std::os::unix::fs::MetadataExt::ino(&found), std::os::unix::fs::MetadataExt::ctime_nsec(&found));
    #[cfg(not(unix))]
    let (file, changed) = (0, 0);
    Some((found.len(), modified, file, changed))
}

impl LastSeen {
    /// The records without their claims, if all of those are still in place.
    pub fn records(store: &Store) -> Option<Vec<Rc<Record>>> {
        let seen: Self = serde_json::from_str(str::from_utf8(&disk::read(&store.own.join(FILE)).ok()??).ok()?).ok()?;
        let is_there = |(path, has_content): &(String, bool)| {
            fs::symlink_metadata(path).is_ok_and(|it| it.len() > 0 || !has_content)
        };
        let holds = seen.format == FORMAT
            && seen.stamps.contains_key(&store.to_stored(&store.ledger()))
            && seen.stamps.iter().all(|(path, then)| stamp(path) == *then)
            && seen.files.iter().all(is_there);
        holds.then(|| seen.records.into_iter().map(Rc::new).collect())
    }

    /// Under the lock, after the ledger has changed. Failing to write a cache is no failure.
    pub fn renew(store: &Store, ledger: &Ledger<'_>) {
        let path = store.own.join(FILE);
        match Self::take(store, ledger)
            .filter(|seen| !seen.records.is_empty())
            .and_then(|seen| serde_json::to_string(&seen).ok())
        {
            Some(text) => drop(put_text(Writer(None), &path, &text)),
            None => drop(fs::remove_file(path)),
        }
    }

    fn take(store: &Store, ledger: &Ledger<'_>) -> Option<Self> {
        let (mut seen, mut configs) = (Self { format: FORMAT, ..Self::default() }, SharedFiles::default());
        // Each stamp is taken before its file is read, so a change in between voids it.
        let mut note = |path: &str| {
            seen.stamps.entry(path.to_owned()).or_insert_with(|| stamp(path));
        };
        note(&store.to_stored(&store.ledger()));
        for name in ledger.names() {
            note(&store.to_stored(&ledger.path(&name)));
            let Stored::Read(record) = ledger.get(&name) else { return None };
            for claim in record.claims.iter().filter(|_| record.phase == Phase::Installed) {
                if let ClaimKind::File(sum) = &claim.holds {
                    seen.files.push((claim.path.clone(), sum.size > 0));
                } else {
                    note(&claim.path);
                    is_in_place(&mut configs, &name, claim).then_some(())?;
                }
            }
            seen.records.push(record.without_claims());
        }
        Some(seen)
    }
}

fn is_file_there(path: &Path, sum: &FileDigest) -> bool {
    OnDisk::at(path).is_some_and(|file| !file.is_torn(sum))
}

fn is_in_place(configs: &mut SharedFiles, plugin: &str, claim: &Claim) -> bool {
    match &claim.holds {
        ClaimKind::File(sum) => is_file_there(claim.path.as_ref(), sum),
        // A config that cannot be read is not for a heal to mend.
        holds => !matches!(configs.find(claim.path.as_ref(), holds, plugin), Ok(None)),
    }
}

pub struct Checkup<'a> {
    session: &'a Session<'a>,
    cx: Context<'a>,
    configs: SharedFiles,
    joinable: BTreeMap<&'static str, bool>,
}

impl<'a> Checkup<'a> {
    pub fn new(session: &'a Session<'a>, cx: Context<'a>) -> Self {
        Self { session, cx, configs: SharedFiles::default(), joinable: BTreeMap::new() }
    }

    pub fn is_well(&mut self, record: &Record, embedded: Option<&Loaded>) -> bool {
        let (store, program) = (self.session.store, &self.session.job.program);
        if record.phase != Phase::Installed {
            return record.phase == Phase::Remains;
        }
        let successor = self.session.successor(record, embedded);
        let is_ours = record.program == program.name;
        let runner = store.runner(&record.program);
        let has_runner =
            || if successor.is_some() { is_same_program(&runner, &program.path) } else { !is_ours || runner.exists() };
        let root = store.folder.plugin(&record.name);
        successor.is_none_or(|loaded| loaded.digests == record.files)
            && (!record.uses_runner || (has_runner() && store.folder.manifest(&record.name).exists()))
            && record.files.iter().all(|(relative, sum)| is_file_there(&below(&root, relative), sum))
            && record.claims.iter().all(|claim| is_in_place(&mut self.configs, &record.name, claim))
            && !(is_ours && self.has_newcomer(record))
    }

    fn has_newcomer(&mut self, record: &Record) -> bool {
        let (cx, job) = (&self.cx, self.session.job);
        backends().iter().any(|backend| {
            let id = backend.info().id;
            let is_there = || backend.layout(cx).is_ok() && detect::signal(*backend, cx).is_some();
            !record.harnesses.contains_key(id)
                && record.choices.admits(id)
                && job.covers(id)
                && *self.joinable.entry(id).or_insert_with(is_there)
        })
    }
}
