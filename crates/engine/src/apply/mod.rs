//! Carrying out a plan, in the order that leaves no hook naming a missing file: our copy, new files, configs, and
//! only then what is old.

pub mod lock;
mod writer;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashSet};
use tackroom_core::{Error, ErrorKind, plugin::Content};

pub use writer::Writer;

use crate::{
    copy::CopyPlan,
    digest::FileDigest,
    disk,
    job::{Job, Progress},
    ledger::{Ledger, Phase, Record},
    plan::{Edit, Owners, Plan, Removal},
    store::Store,
};
use writer::{Pending, sync_all, sync_folders, temporary};

/// How often a config is edited anew because its harness wrote it meanwhile.
const RETRIES: usize = 20;

pub struct Run<'a> {
    pub store: &'a Store,
    pub job: &'a Job,
    pub ledger: &'a Ledger<'a>,
    pub old: &'a Record,
    /// The record once the work is done. With no claim left in phase `Uninstalling`, it is removed.
    pub new: Record,
    pub plan: &'a mut Plan,
    pub copy: &'a CopyPlan,
}

/// An error means that no harness was touched, or that the ledger could not be closed. Failures of single files are
/// added to the plan's, and leave the record open for the next run.
pub fn apply(run: Run<'_>) -> Result<(), Error> {
    let Run { store, job, ledger, old, mut new, plan, copy } = run;
    let writer = Writer(job.tripwire.as_ref());
    // A source that was only touched is no reason to write.
    let stamp = std::mem::replace(&mut new.source_stamp, old.source_stamp.clone());
    let is_same_record = new == *old;
    new.source_stamp = stamp;
    let is_leaving = new.phase == Phase::Uninstalling && new.claims.is_empty();
    if plan.is_idle() && copy.is_idle() && is_same_record && !is_leaving {
        return Ok(());
    }
    if old.phase.is_interrupted() {
        clear_temporaries(store, old);
    }
    let mut ahead = write_ahead(old, &new);
    ahead.dropped.append(&mut copy.dropped.clone());
    new.dropped.clear();
    if let Some(cause) = ledger.fault_of(&ahead.name, &ahead) {
        return Err(Error::new(ErrorKind::Plugin, format!("`{}` cannot be recorded: {cause}", ahead.name))
            .with_hint("rename that file in the plugin"));
    }
    if old.format == 0 {
        set_aside(ledger, writer, &new.name)?;
    }
    let opened = copy.stage(store, writer).and_then(|()| save(store, ledger, writer, &ahead));
    if let Err(error) = opened {
        let _ = Writer(None).remove_all(&store.staging(&new.name));
        crate::copy::tidy(store);
        return Err(error);
    }
    sync_folders([store.ledger().as_path()]);
    ledger.remember(&new.name, Some(ahead));
    copy.commit(store, writer)?;
    let mut work = Work { store, job, writer, failures: HashMap::default(), failed: HashMap::default() };
    work.carry_out(plan, &mut new);
    if work.failed.is_empty()
        && let Some(error) = work.failures.values().next()
    {
        // It is no harness's, so no harness would report it.
        return Err(error.clone());
    }
    if !work.failures.is_empty() {
        plan.failures.extend(work.failures);
        return Ok(());
    }
    copy.clear(store, writer)?;
    let name = new.name.clone();
    if is_leaving { writer.remove(&ledger.path(&name)) } else { save(store, ledger, writer, &new) }?;
    ledger.remember(&name, (!is_leaving).then_some(new));
    crate::copy::tidy(store);
    Ok(())
}

/// A damaged record may hold the only copy of an entry that `--force` displaced, so it is not written over.
fn set_aside(ledger: &Ledger<'_>, writer: Writer<'_>, name: &str) -> Result<(), Error> {
    let path = ledger.path(name);
    let bytes = (!path.is_symlink()).then(|| disk::read(&path).ok()?).flatten().unwrap_or_default();
    if String::from_utf8_lossy(&bytes).contains("\"displaced\"") {
        writer.put_durably(&path.with_extension("damaged"), &bytes, 0o600)?;
    }
    Ok(())
}

/// The record that stands while the work is under way: all that was, and all that will be.
fn write_ahead(old: &Record, new: &Record) -> Record {
    let mut ahead = new.clone();
    ahead.phase = if new.phase == Phase::Installed { Phase::Installing } else { Phase::Uninstalling };
    let mut at_path: HashMap<&str, Vec<_>> = HashMap::default();
    new.claims.iter().for_each(|claim| at_path.entry(&claim.path).or_default().push(&claim.holds));
    let is_gone = |claim: &&crate::ledger::Claim| {
        at_path.get(claim.path.as_str()).is_none_or(|holds| !holds.contains(&&claim.holds))
    };
    ahead.claims.extend(old.claims.iter().filter(is_gone).cloned());
    ahead.made.folders.extend(old.made.folders.iter().cloned());
    for (path, touched) in &old.made.files {
        ahead.made.files.entry(path.clone()).or_default().merge(touched);
    }
    ahead
}

fn save(store: &Store, ledger: &Ledger<'_>, writer: Writer<'_>, record: &Record) -> Result<(), Error> {
    let path = ledger.path(&record.name);
    let failed = |cause: serde_json::Error| {
        Error::new(ErrorKind::Ledger, cause.to_string()).with_path(&path).with_hint("use paths that are valid Unicode")
    };
    let (text, mode) = if store.project().is_some() {
        // Sorted and one value a line, for small diffs.
        let mut value = serde_json::to_value(record).map_err(failed)?;
        value.sort_all_objects();
        (format!("{value:#}\n"), 0o666)
    } else {
        // It can hold an entry of the user's that `--force` displaced, with its secrets.
        (serde_json::to_string(record).map_err(failed)? + "\n", 0o600)
    };
    if text.len() as u64 > disk::MAX_CONFIG_BYTES {
        let error = Error::new(ErrorKind::Limit, "the record would be too large to read again").with_path(&path);
        return Err(error.with_hint("install for fewer harnesses"));
    }
    writer.put_durably(&path, text.as_bytes(), mode)
}

fn clear_temporaries(store: &Store, record: &Record) {
    for claim in &record.claims {
        let stray = temporary(&record.identity_of(store, claim).0);
        if store.confine(&stray).is_ok() {
            let _ = fs::remove_file(stray);
        }
    }
}

struct Work<'a> {
    store: &'a Store,
    job: &'a Job,
    writer: Writer<'a>,
    failures: HashMap<PathBuf, Error>,
    /// The first failure of each harness.
    failed: HashMap<String, Error>,
}

impl Work<'_> {
    fn note(&mut self, path: &Path, owners: &Owners, result: Result<(), Error>) {
        if let Err(error) = result {
            owners.iter().for_each(|id| _ = self.failed.entry(id.clone()).or_insert_with(|| error.clone()));
            self.failures.insert(path.to_path_buf(), error);
        }
    }

    fn cause(&self, owners: &Owners) -> Option<Error> {
        owners.iter().find_map(|id| self.failed.get(id)).cloned()
    }

    fn carry_out(&mut self, plan: &Plan, record: &mut Record) {
        // A file where the new version has a folder, or the reverse, has to go first.
        let needed: HashSet<&Path> = plan.writes.iter().flat_map(|write| write.path.ancestors()).collect();
        let written: HashSet<&Path> = plan.writes.iter().map(|write| write.path.as_path()).collect();
        let is_in_the_way =
            |path: &Path| needed.contains(path) || path.ancestors().any(|folder| written.contains(folder));
        let (early, late): (Vec<_>, Vec<_>) = plan.removals.iter().partition(|removal| is_in_the_way(&removal.path));
        early.into_iter().for_each(|removal| self.remove(removal));
        for folder in plan
            .prunes
            .iter()
            .filter(|folder| is_in_the_way(folder))
            .map(PathBuf::as_path)
            .chain(written.iter().copied().filter(|path| record.made.folders.contains(&self.store.to_stored(path))))
        {
            let pruned = self.writer.prune(folder);
            self.note(folder, &Owners::default(), pruned);
        }
        for (done, write) in plan.writes.iter().enumerate() {
            self.job.tell(Progress::Writing { done, total: plan.writes.len() });
            let outcome = match self.cause(&write.owners).filter(|_| write.registers) {
                Some(cause) => Err(cause),
                None => self.writer.put(&write.path, &write.content, &write.sum),
            };
            self.note(&write.path, &write.owners, outcome);
        }
        self.edit_all(&plan.edits, record);
        for removal in late {
            match self.cause(&removal.owners) {
                Some(cause) => self.note(&removal.path, &removal.owners, Err(cause)),
                None => self.remove(removal),
            }
        }
        for folder in &plan.prunes {
            let pruned = self.writer.prune(folder);
            self.note(folder, &Owners::default(), pruned);
        }
    }

    fn remove(&mut self, removal: &Removal) {
        let outcome = match &removal.displaced {
            Some(text) => self.writer.put_back(&removal.path, text, removal.mode),
            None => self.writer.remove(&removal.path),
        };
        self.note(&removal.path, &removal.owners, outcome);
    }

    /// All shared files are written, then synced together, then moved into place.
    fn edit_all(&mut self, edits: &[Edit], record: &mut Record) {
        // An entry could name a file that was not written. A file that others read too goes ahead for them.
        let edits: Vec<_> = edits.iter().filter(|edit| self.is_due(edit)).collect();
        let prepare =
            |edit: &&Edit| edit.after.as_ref().map(|after| self.writer.prepare(&edit.path, after, 0o666)).transpose();
        let prepared: Vec<_> = edits.iter().map(prepare).collect();
        let files: Vec<_> = prepared.iter().flatten().flatten().map(|pending| &pending.file).collect();
        let mut synced = sync_all(&files).into_iter();
        for (edit, pending) in edits.iter().zip(prepared) {
            let outcome = pending.and_then(|pending| {
                pending
                    .as_ref()
                    .and_then(|_| synced.next())
                    .unwrap_or(Ok(()))
                    .map_err(|cause| Error::io(&edit.path, &cause))?;
                if self.swap(&edit.path, edit.before.as_deref(), pending)? {
                    Ok(())
                } else {
                    self.edit_anew(edit, record)
                }
            });
            self.note(&edit.path, &edit.owners, outcome);
        }
        // A file that we created holds nothing of the user's, and a heal writes it again if the rename is lost.
        let theirs = edits.iter().filter(|edit| edit.before.is_some());
        sync_folders(theirs.filter_map(|edit| edit.path.parent()).collect::<BTreeSet<_>>());
    }

    fn is_due(&mut self, edit: &Edit) -> bool {
        let cause = self.cause(&edit.owners).filter(|_| edit.owners.iter().all(|id| self.failed.contains_key(id)));
        cause.map(|cause| self.failures.insert(edit.path.clone(), cause)).is_none()
    }

    /// Replaces or removes a shared file, if it is still what was read.
    fn swap(&self, path: &Path, before: Option<&[u8]>, pending: Option<Pending>) -> Result<bool, Error> {
        let is_unchanged = || disk::is_exactly(path, before);
        match pending {
            Some(pending) => self.writer.place(pending, &is_unchanged),
            None => self.writer.remove_if(path, &is_unchanged),
        }
    }

    fn edit_anew(&self, edit: &Edit, record: &mut Record) -> Result<(), Error> {
        let path = &edit.path;
        for _ in 0..RETRIES {
            let before = disk::read(path)?;
            if edit.job.is_overtaken(edit.before.as_deref().unwrap_or_default(), before.as_deref().unwrap_or_default())
            {
                let error = Error::new(ErrorKind::Busy, "another program has just changed the same entry, which stays");
                return Err(error.with_path(path).with_hint("run again"));
            }
            let edited = edit.job.run(path, before.as_deref(), None)?;
            let pending = edited.after.map(|after| self.writer.prepare(path, &after, 0o666)).transpose()?;
            pending.iter().try_for_each(|pending| pending.file.sync_all()).map_err(|cause| Error::io(path, &cause))?;
            if self.swap(path, before.as_deref(), pending)? {
                let spelled = self.store.to_stored(path);
                if edit.job.config.is_some() || record.made.files.contains_key(&spelled) {
                    record.made.files.insert(spelled, edited.touched);
                }
                return Ok(());
            }
        }
        Err(Error::new(ErrorKind::Busy, "another program keeps writing this file")
            .with_path(path)
            .with_hint("close it, then run again"))
    }
}

/// Writes a small file in our own folder.
pub fn put_text(writer: Writer<'_>, path: &Path, text: &str) -> Result<(), Error> {
    writer.put(path, &Content::Bytes(text.as_bytes().to_vec().into()), &FileDigest::of_bytes(text.as_bytes(), false))
}
