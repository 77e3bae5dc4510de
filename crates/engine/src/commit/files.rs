//! Writing and removing the files in harnesses that are ours alone.

use std::path::Path;

use foldhash::HashSet;

use super::{trouble::Trouble, writer::Writer};
use crate::plan::{FileAction, FileChange, Plan, PluginPlan};

/// The paths that are written in this run, and the folders that those need.
pub struct Written<'a> {
    files: HashSet<&'a Path>,
    folders: HashSet<&'a Path>,
}

impl<'a> Written<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut written = Self { files: HashSet::default(), folders: HashSet::default() };
        // Only a removal asks.
        if plan.plugins.iter().all(|plugin| plugin.prunes.is_empty() && plugin.files.iter().all(FileChange::is_write)) {
            return written;
        }

        for change in plan.plugins.iter().flat_map(|plugin| &plugin.files).filter(|change| change.is_write()) {
            written.files.insert(&change.path);
            written.folders.extend(change.path.ancestors().skip(1));
        }
        written
    }

    /// A file where the new version has a folder, or the reverse, has to go first.
    fn is_hindered_by(&self, path: &Path) -> bool {
        self.folders.contains(path) || self.covers(path)
    }

    fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.files.contains(above))
    }
}

/// Removes what is in the way of a write.
pub fn make_room(writer: Writer<'_>, plugin: &PluginPlan, written: &Written<'_>, trouble: &mut Trouble) {
    for change in removals(plugin).filter(|change| written.is_hindered_by(&change.path)) {
        trouble.note(&change.path, &change.owners, carry_out(writer, change));
    }
    for folder in plugin.prunes.iter().filter(|folder| written.covers(folder)) {
        trouble.note_of_plugin(writer.prune(folder));
    }
}

/// What registers hooks comes last, and only for a harness that has all of its scripts.
pub fn write(writer: Writer<'_>, plugin: &PluginPlan, trouble: &mut Trouble, on_each: &mut dyn FnMut()) {
    for registers in [false, true] {
        for change in plugin.files.iter().filter(|change| change.is_write() && change.registers == registers) {
            on_each();
            let outcome = match trouble.of_any(&change.owners) {
                Some(cause) if registers => Err(cause),
                _ => carry_out(writer, change),
            };
            trouble.note(&change.path, &change.owners, outcome);
        }
    }
}

/// A harness that had a failure keeps its old files, since an old entry may still name them.
pub fn remove(writer: Writer<'_>, plugin: &PluginPlan, written: &Written<'_>, trouble: &mut Trouble) {
    for change in removals(plugin).filter(|change| !written.is_hindered_by(&change.path)) {
        let outcome = match trouble.of_any(&change.owners) {
            Some(cause) => Err(cause),
            None => carry_out(writer, change),
        };
        trouble.note(&change.path, &change.owners, outcome);
    }
}

pub fn prune(writer: Writer<'_>, plugin: &PluginPlan, trouble: &mut Trouble) {
    for folder in &plugin.prunes {
        let pruned = writer.prune(folder);
        // After a harness's failure, that is the one to tell of. The next run prunes again.
        if trouble.is_none() {
            trouble.note_of_plugin(pruned);
        }
    }
}

/// What registers hooks goes first.
fn removals(plugin: &PluginPlan) -> impl Iterator<Item = &FileChange> {
    let all = || plugin.files.iter().filter(|change| !change.is_write());
    all().filter(|change| change.registers).chain(all().filter(|change| !change.registers))
}

fn carry_out(writer: Writer<'_>, change: &FileChange) -> Result<(), tackroom_core::Error> {
    match &change.action {
        FileAction::Create(content, digest) | FileAction::Replace(content, digest) => {
            writer.put(&change.path, content, digest)
        }
        FileAction::PutBack(text, mode) => writer.put_back(&change.path, text, *mode),
        FileAction::Remove => writer.remove(&change.path),
    }
}
