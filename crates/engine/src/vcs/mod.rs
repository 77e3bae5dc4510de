//! What git is told about our files in a project: which to ignore, and which to commit as they are.

mod block;
mod git;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
};

use tackroom_core::{Error, backends};
use tackroom_load::source::Git;

#[cfg(feature = "manifest")]
pub use self::git::untrack;
use crate::{
    paths::below,
    store::{PROJECT_FILES, PROJECT_FOLDER},
    world::World,
};

const IGNORE: &str = ".gitignore";
const ATTRIBUTES: &str = ".gitattributes";
/// A folder with one of these in it is ours as a whole: a skill, or a plugin's tree.
const FOLDER_MARKS: [&str; 2] = ["/SKILL.md", "/.claude-plugin/plugin.json"];

/// How a project shares its plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The manifest and the lock are committed, and `sync` makes the rest.
    Synced,
    /// Every file is committed.
    Vendored,
}

/// A file outside the ledger, as it is and as it should be. `None` is no file.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// The lines of our block in each file, by the file's path from the project's root.
type Blocks = BTreeMap<String, BTreeSet<String>>;

/// The form that the project's `.gitignore` shows.
pub fn present_form(root: &Path) -> Form {
    let text = fs::read_to_string(root.join(IGNORE)).unwrap_or_default();
    if block::lines_of(&text).contains(&our_folder()) { Form::Synced } else { Form::Vendored }
}

/// The changes to git's files for a project in which `files` are ours. With `git`, it is asked which it would ignore.
pub fn plan(
    world: &World,
    root: &Path,
    form: Form,
    files: &BTreeSet<String>,
    git: Option<&Git>,
) -> Result<Vec<Rewrite>, Error> {
    let units = units(files);
    let mut blocks = empty_blocks(root);
    match form {
        Form::Synced => ignore(root, &units, &mut blocks),
        Form::Vendored if files.is_empty() => {}
        Form::Vendored => {
            blocks.insert(ATTRIBUTES.into(), attributes(&units));
            blocks.insert(IGNORE.into(), exceptions(root, files, &units, git));
        }
    }

    if files.is_empty() {
        // It goes with our folder.
        blocks.remove(&format!("{PROJECT_FOLDER}/{IGNORE}"));
    }

    let mut rewrites = Vec::new();
    for (relative, lines) in blocks {
        let path = world.files.real(&below(root, &relative));
        let old = world.store.confine(&path).and_then(|()| read(&path));
        if old.is_err() && lines.is_empty() {
            continue;
        }
        let old = old?.or_else(|| first_text(&relative));
        let new = block::with_lines(old.as_deref(), &lines);
        if new != old {
            rewrites.push(Rewrite { path, old, new });
        }
    }
    Ok(rewrites)
}

/// The fewest paths that cover `files` and nothing of the user's. A folder ends in a slash.
pub fn units(files: &BTreeSet<String>) -> BTreeSet<String> {
    let marked = files.iter().filter_map(|file| FOLDER_MARKS.iter().find_map(|mark| file.strip_suffix(mark)));
    let folders: BTreeSet<&str> = marked.chain([PROJECT_FOLDER]).collect();

    let mut units = BTreeSet::new();
    for file in files {
        match parents(file).find(|parent| folders.contains(parent)) {
            Some(folder) => units.insert(format!("{folder}/")),
            None => units.insert(file.clone()),
        };
    }
    units
}

/// Every file that may have a block of ours from an earlier run, with no lines.
fn empty_blocks(root: &Path) -> Blocks {
    let mut blocks = Blocks::from([(IGNORE.into(), BTreeSet::new()), (ATTRIBUTES.into(), BTreeSet::new())]);
    for top in folders_in(root).filter(|name| name.starts_with('.') && name != ".git") {
        if has_users_ignores(root, &top) {
            for inner in folders_in(&root.join(&top)) {
                blocks.insert(format!("{top}/{inner}/{IGNORE}"), BTreeSet::new());
            }
        }
        blocks.insert(format!("{top}/{IGNORE}"), BTreeSet::new());
    }
    blocks
}

/// Lists the generated paths in files that ignore themselves, so that what is tracked is the same for every teammate and
/// every version. Those lie as high as they can, since some agents obey a `.gitignore` among their skills.
fn ignore(root: &Path, units: &BTreeSet<String>, blocks: &mut Blocks) {
    blocks.insert(IGNORE.into(), BTreeSet::from([our_folder()]));

    // This one still holds on a branch whose `.gitignore` has no block.
    blocks.insert(format!("{PROJECT_FOLDER}/{IGNORE}"), BTreeSet::from(["*".to_owned()]));

    let mut is_users = BTreeMap::new();
    for unit in units {
        let holders: Vec<&str> = parents(unit.trim_end_matches('/')).take(2).collect();
        let mut is_free = |folder| !*is_users.entry(folder).or_insert_with(|| has_users_ignores(root, folder));
        let holder = match holders[..] {
            // What lies at the root is committed, like the configs there.
            [] => continue,
            [top, inner] if !is_free(top) => inner,
            [top, ..] => top,
        };

        let lines = blocks.entry(format!("{holder}/{IGNORE}")).or_default();
        if lines.is_empty() && is_free(holder) {
            lines.insert(format!("/{IGNORE}"));
            lines.extend(agents_ignores(holder));
        }
        lines.insert(pattern(&unit[holder.len() + 1..]));
    }
}

/// What an agent would put into a `.gitignore` of its own in this folder, and does not when ours is there first.
fn agents_ignores(folder: &str) -> impl Iterator<Item = String> {
    let own = backends().iter().filter_map(|backend| backend.own_ignores());
    own.filter(move |(holder, _)| *holder == folder).flat_map(|(_, names)| names).map(|name| pattern(name))
}

/// Whether the folder has a `.gitignore` that may be tracked: one that does not ignore itself.
fn has_users_ignores(root: &Path, folder: &str) -> bool {
    let Ok(text) = fs::read_to_string(below(root, folder).join(IGNORE)) else { return false };
    !text.lines().any(|line| ["*", IGNORE].contains(&line.trim_start_matches('/')))
}

fn attributes(units: &BTreeSet<String>) -> BTreeSet<String> {
    // Two branches that each add a plugin both add lines here.
    let mut lines = BTreeSet::from([format!("/{ATTRIBUTES} merge=union")]);
    for unit in units {
        let inside = if unit.ends_with('/') { "**" } else { "" };
        lines.insert(format!("{}{inside} -text linguist-generated", pattern(unit)));
    }
    lines
}

/// Lines that take back in what an ignore rule would leave out of a commit. A project that ignores an agent's whole
/// folder, or ours, means it, and gets none there.
fn exceptions(root: &Path, files: &BTreeSet<String>, units: &BTreeSet<String>, git: Option<&Git>) -> BTreeSet<String> {
    let mut paths = files.clone();
    paths.extend(files.iter().flat_map(|file| parents(file)).map(|folder| format!("{folder}/")));
    let ignored = git.map(|git| git::ignored(root, &paths, git)).unwrap_or_default();

    let is_ours = |path: &str| units.contains(path) || parents(path).any(|it| units.contains(&format!("{it}/")));
    let is_meant = |folder: &str| {
        ignored.contains(&format!("{folder}/")) && (folder == PROJECT_FOLDER || !is_ours(&format!("{folder}/")))
    };
    let exception = |path: &String| format!("!{}", pattern(path));

    // Git does not report what an earlier line has taken in already.
    let mut lines = block::lines_of(&fs::read_to_string(root.join(IGNORE)).unwrap_or_default());
    if !lines.is_empty() {
        lines = &lines & &paths.iter().map(exception).collect();
    }
    lines.extend(ignored.iter().filter(|path| is_ours(path) && !parents(path).any(is_meant)).map(exception));
    lines
}

/// What the run itself is about to write into one of git's files in our folder.
fn first_text(relative: &str) -> Option<String> {
    let name = relative.strip_prefix(PROJECT_FOLDER)?.strip_prefix('/')?;
    PROJECT_FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| (*text).to_owned())
}

fn our_folder() -> String {
    format!("/{PROJECT_FOLDER}/")
}

/// A pattern that matches this path alone, in a `.gitignore` and in a `.gitattributes`.
fn pattern(path: &str) -> String {
    let mut pattern = String::from("/");
    for letter in path.chars() {
        match letter {
            '*' | '?' | '[' | '\\' => pattern.extend(['\\', letter]),
            _ if letter == ' ' || letter.is_control() => pattern.push('?'),
            _ => pattern.push(letter),
        }
    }
    pattern
}

/// The folders above a path, outermost first.
fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

fn folders_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.filter_map(|entry| entry.file_name().into_string().ok())
}

fn read(path: &Path) -> Result<Option<String>, Error> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io(path, &cause)),
    }
}
