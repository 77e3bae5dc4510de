//! What the suites share: the sample, scratch machines, and short ways to write files and read reports.

use std::{
    collections::BTreeMap,
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tackroom::{PieceReport, Plugin, Report, Runner, Scope, Surface, Tackroom, registry::Harness, testing::Machine};

/// The folder of the sample plugin.
pub fn sample_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("crates").join("cli").join("samples").join("field-notes")
}

/// The sample plugin.
pub fn sample() -> Plugin {
    Plugin::from_folder(sample_folder()).unwrap()
}

/// The id of every harness that a machine can have.
pub fn all_ids() -> Vec<&'static str> {
    detectable().map(Harness::id).collect()
}

/// Every registered harness but those that are served only when named.
pub fn detectable() -> impl Iterator<Item = Harness> {
    Harness::all().filter(|harness| !is_named_only(harness.id()))
}

/// Whether a harness is served only when named.
pub fn is_named_only(id: &str) -> bool {
    tackroom_core::backend(id).is_some_and(|backend| backend.info().named_only)
}

/// The library at user scope on `machine`, with a tiny file for a runner so that installs stay quick.
pub fn tackroom(machine: &Machine) -> Tackroom {
    let runner = Runner::at(sample_folder().join("instructions.md")).named("tackroom");
    Tackroom::on(machine.host(), runner).unwrap()
}

/// The user's scope and the project's.
pub fn scopes(machine: &Machine) -> [Scope; 2] {
    [Scope::User, Scope::Project { path: machine.project() }]
}

/// A program of the real machine, which a test needs: `let Some(git) = program("git") else { return };`.
///
/// Without it the test says that it was skipped, and fails if `CI=true`. Windows lends no program, and only skips.
#[track_caller]
pub fn program(name: &str) -> Option<PathBuf> {
    if !cfg!(unix) {
        skipped(&format!("it needs `{name}` on a Unix system"));
        return None;
    }

    // The system's own comes first, since a version manager's shim does not work in a scratch home.
    let mut folders = vec![PathBuf::from("/usr/bin"), PathBuf::from("/bin")];
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let found = folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file());
    if found.is_none() {
        assert!(!env::var("CI").is_ok_and(|value| value == "true"), "this test needs `{name}`, and CI skips none");
        skipped(&format!("`{name}` is not installed"));
    }
    found
}

/// Says that the running test was skipped, past the capture that hides what a passing test prints.
pub fn skipped(why: &str) {
    let thread = std::thread::current();
    let line = format!("{}: skipped, {why}\n", thread.name().unwrap_or_default());
    io::stderr().write_all(line.as_bytes()).unwrap();
}

/// Writes a file, and its folders.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// A file's text.
pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.as_ref().display()))
}

/// Copies a folder, with its exec bits.
pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// One piece of the first plugin in a report.
#[track_caller]
pub fn piece<'r>(report: &'r Report, harness: &str, surface: Surface, name: &str) -> &'r PieceReport {
    let pieces = report.plugins[0].harness(harness).map_or(&[][..], |harness| &harness.pieces);
    let found = pieces.iter().find(|piece| piece.surface == surface && piece.name == name);
    found.unwrap_or_else(|| panic!("no {surface} `{name}` in {harness}:\n{report}"))
}

/// Fails with the paths that differ between two listings of [`Machine::files`].
#[track_caller]
pub fn assert_same_files(expected: &BTreeMap<String, Vec<u8>>, found: &BTreeMap<String, Vec<u8>>, context: &str) {
    let differs = |path: &&String| expected.get(*path) != found.get(*path);
    let show = |files: &BTreeMap<String, Vec<u8>>, path| {
        files.get(path).map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    };
    let paths: std::collections::BTreeSet<_> = expected.keys().chain(found.keys()).filter(differs).collect();
    let lines: Vec<_> = paths
        .iter()
        .take(8)
        .map(|path| format!("{path}: {:?} became {:?}", show(expected, *path), show(found, *path)))
        .collect();
    assert!(lines.is_empty(), "{context}: {} paths differ\n{}", paths.len(), lines.join("\n"));
}
