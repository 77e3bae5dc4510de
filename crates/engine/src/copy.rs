//! Our copy of a plugin, with what the runner needs beside it. Its path is the same in every version.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use foldhash::HashMap;
use tackroom_core::{
    Error, ErrorKind,
    plugin::{Content, File, Plugin, Tree},
};
use tackroom_load::source::Place;

use crate::{
    apply::{Writer, put_text},
    digest::{self, FileDigest, OnDisk},
    job::Program,
    ledger::{ClaimKind, Ledger, Phase, Record},
    store::{Store, below},
};

/// What makes `.tackroom/` safe to commit: scripts keep their line ends, and run-time files stay out.
const PROJECT_FILES: &[(&str, &str)] = &[(".gitattributes", "* -text\n"), (".gitignore", "/data/\n/staging/\n")];

/// What is wrong with a copy as its record describes it.
#[derive(Clone, Debug, Default)]
pub struct Health {
    pub missing: Option<PathBuf>,
    pub edited: Option<PathBuf>,
    pub missing_runner: Option<PathBuf>,
}

#[derive(Default)]
pub struct CopyPlan {
    name: String,
    writes: Vec<(String, Content, FileDigest)>,
    texts: Vec<(PathBuf, String)>,
    runner: Option<(PathBuf, PathBuf)>,
    data: Option<PathBuf>,
    /// What goes once nothing names it.
    removals: Vec<PathBuf>,
    /// Those of them that are files of an earlier version.
    pub dropped: BTreeSet<String>,
    pub health: Health,
    /// Whether a file differs from the version that the record describes.
    pub is_new_version: bool,
}

impl CopyPlan {
    pub fn nothing(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn is_idle(&self) -> bool {
        self.writes.is_empty()
            && self.texts.is_empty()
            && self.runner.is_none()
            && self.data.is_none()
            && self.removals.is_empty()
    }

    /// `is_named` says whether an entry that has to stay as it is names an old file.
    pub fn install(
        store: &Store,
        plugin: &Plugin,
        old: &Record,
        new: &Record,
        program: Option<&Program>,
        is_named: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut plan = Self { is_new_version: old.files != new.files, ..Self::nothing(&new.name) };
        let root = store.folder.plugin(&new.name);
        for (relative, sum) in &new.files {
            let path = below(&root, relative);
            let (mut found, recorded) = (OnDisk::at(&path), old.files.get(relative));
            match (&mut found, recorded) {
                (None, Some(_)) => plan.health.missing = Some(path.clone()),
                (Some(found), Some(recorded)) => {
                    plan.health.edited = plan.health.edited.or((!found.holds(recorded)).then(|| path.clone()))
                }
                _ => {}
            }
            let is_there = found.is_some_and(|mut found| {
                recorded.is_none_or(|old| old == sum) && found.holds(sum) && !found.lacks_exec_bit(sum)
            });
            plan.writes.extend(
                plugin
                    .files
                    .get(relative)
                    .filter(|_| !is_there)
                    .map(|file| (relative.clone(), file.content.clone(), *sum)),
            );
        }
        let earlier = old.files.keys().chain(&old.dropped);
        plan.dropped = earlier.filter(|file| !new.files.contains_key(*file) && !is_named(file)).cloned().collect();
        plan.removals = plan.dropped.iter().map(|relative| below(&root, relative)).collect();
        let manifest = store.folder.manifest(&new.name);
        if old.uses_runner && !manifest.exists() {
            plan.health.missing = Some(manifest.clone());
        }
        let beside = PROJECT_FILES
            .iter()
            .filter(|_| store.project().is_some())
            .map(|(name, text)| (store.folder.0.join(name), (*text).to_owned()));
        plan.texts = beside.filter(|(path, _)| !path.exists()).collect();
        let text = new.uses_runner.then(|| tackroom_runner::manifest(plugin));
        plan.texts.extend(
            text.filter(|text| !digest::is_at(&manifest, &FileDigest::of_bytes(text.as_bytes(), false)))
                .map(|text| (manifest, text)),
        );
        if store.project().is_none() {
            let (runner, data) = (store.runner(&new.program), store.folder.data(&new.name));
            plan.health.missing_runner = Some(runner.clone()).filter(|runner| old.uses_runner && !runner.exists());
            let is_due = |program: &&Program| {
                new.uses_runner && new.program == program.name && !is_same_program(&runner, &program.path)
            };
            plan.runner = program.filter(is_due).map(|program| (runner, program.path.clone()));
            // A server that the harness starts by itself has nobody else to create its data folder.
            plan.data = Some(data).filter(|data| !plugin.servers.is_empty() && !data.exists());
        }
        plan
    }

    pub fn uninstall(store: &Store, ledger: &Ledger<'_>, record: &Record, purge: bool) -> Self {
        let (name, data) = (&record.name, store.folder.data(&record.name));
        let mut removals = vec![store.folder.manifest(name), store.folder.plugin(name), store.staging(name)];
        if purge || data.read_dir().is_ok_and(|mut inside| inside.next().is_none()) {
            removals.push(data);
        }
        let others = || ledger.all().into_iter().filter(|other| other.name != *name);
        let is_runner_shared =
            || others().any(|other| other.program == record.program) || ledger.names().len() > others().count() + 1;
        // Windows does not let a running program go, and the runner may be what is running.
        if store.project().is_none() && !cfg!(windows) && !is_runner_shared() {
            removals.push(store.runner(&record.program));
        }
        removals.retain(|path| path.symlink_metadata().is_ok());
        Self { removals, ..Self::nothing(name) }
    }

    /// Copies new files to where nothing reads them. From there a later run can finish without the source.
    pub fn stage(&self, store: &Store, writer: Writer<'_>) -> Result<(), Error> {
        let staging = store.staging(&self.name);
        if !self.writes.is_empty() {
            writer.remove_all(&staging)?;
        }
        self.writes
            .iter()
            .try_for_each(|(relative, content, sum)| writer.stage(&below(&staging, relative), content, sum))
    }

    pub fn commit(&self, store: &Store, writer: Writer<'_>) -> Result<(), Error> {
        move_in(store, writer, &self.name, &mut self.writes.iter().map(|(relative, ..)| relative))?;
        self.data.iter().try_for_each(|data| writer.create_folder(data))?;
        self.runner.iter().try_for_each(|(runner, original)| writer.put_program(runner, original))?;
        self.texts.iter().try_for_each(|(path, text)| put_text(writer, path, text))
    }

    pub fn clear(&self, store: &Store, writer: Writer<'_>) -> Result<(), Error> {
        let root = store.folder.plugin(&self.name);
        // The old version's file may have made way for a folder of the new one.
        for path in self.removals.iter().filter(|path| !(path.starts_with(&root) && **path != root && path.is_dir())) {
            if is_behind_a_link(path, &root) {
                continue;
            }
            writer.remove_all(path)?;
            let _ =
                path.ancestors().skip(1).take_while(|folder| folder.starts_with(&root)).try_for_each(fs::remove_dir);
        }
        Ok(())
    }
}

/// Whether the way from `root` down to `path` leads through a link. A project's copy is anybody's text.
fn is_behind_a_link(path: &Path, root: &Path) -> bool {
    path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).any(Path::is_symlink)
}

pub fn is_same_program(copy: &Path, original: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).ok().map(|found| (found.len(), found.modified().ok()));
    let copy = identity(copy);
    copy.is_some() && identity(original).is_none_or(|original| Some(original) == copy)
}

fn move_in(
    store: &Store,
    writer: Writer<'_>,
    name: &str,
    files: &mut dyn Iterator<Item = &String>,
) -> Result<(), Error> {
    let (staging, root) = (store.staging(name), store.folder.plugin(name));
    if !staging.exists() {
        return Ok(());
    }
    if root.symlink_metadata().is_err() {
        return writer.rename(&staging, &root);
    }
    for (from, to) in
        files.map(|relative| (below(&staging, relative), below(&root, relative))).filter(|(from, _)| from.is_file())
    {
        // A link in the copy is never followed: a project's copy is anybody's text.
        let mut folders: Vec<_> = to.ancestors().take_while(|folder| folder.starts_with(&root)).collect();
        folders.reverse();
        let is_in_the_way = |path: &&Path| path.symlink_metadata().is_ok_and(|found| found.is_dir() == (*path == to));
        folders.into_iter().find(is_in_the_way).map_or(Ok(()), |path| writer.remove_all(path))?;
        writer.rename(&from, &to)?;
    }
    writer.remove_all(&staging)
}

/// Under the lock: moves in what an interrupted run had staged for good, and drops what it had not.
pub fn resume(store: &Store, ledger: &Ledger<'_>, writer: Writer<'_>) -> Result<(), Error> {
    let staged = fs::read_dir(store.folder.0.join("staging")).into_iter().flatten().flatten();
    for name in staged.filter_map(|folder| folder.file_name().into_string().ok()) {
        let record = ledger.installed(&name).ok().filter(|record| record.phase == Phase::Installing);
        // A second interruption can leave half-written files here, of a version that the record does not describe.
        let staging = store.staging(&name);
        let is_whole = |(relative, sum): &(&String, &FileDigest)| {
            let path = below(&staging, relative);
            !is_behind_a_link(&path, &staging) && digest::is_at(&path, sum)
        };
        if let Some(record) = record {
            writer.create_folder(&store.folder.plugin(&name))?;
            move_in(store, writer, &name, &mut record.files.iter().filter(is_whole).map(|(relative, _)| relative))?;
        }
        writer.remove_all(&staging)?;
        tidy(store);
    }
    Ok(())
}

/// Removes the folders of ours that hold nothing, so that a project without plugins has no trace of us.
pub fn tidy(store: &Store) {
    let root = &store.folder.0;
    let _ = fs::remove_dir(root.join("staging"));
    let is_stray = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().ends_with(".tackroom-tmp");
    for folder in [root.clone(), root.join("ledger"), root.join("run"), root.join("bin")] {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter(is_stray)
            .for_each(|entry| drop(fs::remove_file(entry.path())));
    }
    let _ = ["plugins", "run", "bin", "ledger"].map(|folder| fs::remove_dir(root.join(folder)));
    if store.ledger().exists() {
        return;
    }
    let data = root.join("data");
    let _ = fs::remove_dir_all(store.folder.sessions());
    if data.read_dir().is_ok_and(|inside| inside.flatten().all(|entry| entry.file_name() == ".gitignore")) {
        let _ = fs::remove_dir_all(data);
    }
    if store.project().is_some() {
        PROJECT_FILES.iter().for_each(|(name, _)| drop(fs::remove_file(root.join(name))));
        let _ = fs::remove_dir(root);
    }
}

/// The folder that a record's plugin came from, if it came from one.
pub fn source_folder(store: &Store, record: &Record) -> Option<PathBuf> {
    let Place::Folder(folder) = &record.origin.as_ref()?.place else { return None };
    let folder = store.project().map_or_else(|| folder.clone(), |root| root.join(folder));
    store.confine(&store.links.real(&folder)).ok().map(|()| folder)
}

/// The tree that a record describes. A file that our copy has lost is taken from wherever its bytes still are.
pub fn tree_of(store: &Store, record: &Record) -> Result<Tree, Error> {
    let root = store.folder.plugin(&record.name);
    let source = source_folder(store, record).map(|folder| {
        below(&folder, record.origin.iter().find_map(|origin| origin.subfolder.as_deref()).unwrap_or(""))
    });
    let mut placed: Option<HashMap<u128, Vec<&str>>> = None;
    let mut tree = BTreeMap::new();
    for (relative, sum) in &record.files {
        let is_good =
            |path: &PathBuf| store.confine(&store.links.real_folder_of(path)).is_ok() && digest::is_at(path, sum);
        let folders = [&root, &store.staging(&record.name)]
            .into_iter()
            .chain(&source)
            .map(|folder| below(folder, relative))
            .collect::<Vec<_>>();
        let path = folders.into_iter().find(is_good).or_else(|| {
            let placed = placed.get_or_insert_with(|| files_by_hash(record));
            placed.get(&sum.hash)?.iter().map(|path| store.to_absolute(path).into_owned()).find(is_good)
        });
        let path = path.ok_or_else(|| {
            Error::new(ErrorKind::Plugin, "our copy of this file is gone or changed, and so is its source")
                .with_path(below(&root, relative))
                .with_hint("install the plugin again")
        })?;
        tree.insert(
            relative.clone(),
            File { content: Content::Disk(path), size: sum.size, executable: sum.executable },
        );
    }
    Ok(tree)
}

fn files_by_hash(record: &Record) -> HashMap<u128, Vec<&str>> {
    let mut files: HashMap<_, Vec<_>> = HashMap::default();
    for claim in &record.claims {
        if let ClaimKind::File(sum) = &claim.holds {
            files.entry(sum.hash).or_default().push(claim.path.as_str());
        }
    }
    files
}
