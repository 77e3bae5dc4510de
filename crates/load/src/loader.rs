//! Turns a tree into a [`Plugin`]. Each submodule reads one kind of part.

mod agent_plugins;
mod extras;
mod hooks;
mod launch;
mod manifest;
mod options;
mod permissions;
mod programs;
mod prompts;
mod rules;
mod servers;

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
};

use serde_json::Value;
use tackroom_core::{
    Error, ErrorKind, Surface,
    plugin::{Plugin, Problem, Tree},
};

pub(crate) use self::manifest::{CLAUDE_MANIFEST, has_manifest};
use crate::{
    Settings, choice,
    json::{self, Object},
    limits, marketplace, names, reach, tree,
};

/// Reads a Claude Code tree, an Agent Plugins tree, or one that is both.
///
/// A broken piece is skipped alone and becomes one of [`Plugin::problems`]. It is an error if the manifest or the
/// settings are unusable, a limit is passed, or nothing is left to install.
///
/// Only the chosen pieces are loaded, and [`Plugin::files`] lacks the files of the others. Loading those files again
/// with the same settings gives the same plugin.
pub fn load(tree: Tree, settings: &Settings) -> Result<Plugin, Error> {
    let mut plugin = assemble(tree, settings)?;
    while settings.has_choice() {
        let count = plugin.files.len();
        choice::apply(&mut plugin, settings);
        if plugin.files.len() == count {
            break;
        }
        // A later load sees only the files that are left, so this one must see no more.
        plugin = assemble(plugin.files, settings)?;
    }

    plugin.uses = crate::uses::find(&plugin);
    plugin.side_texts = crate::uses::side_texts(&plugin);

    if !is_empty(&plugin) {
        Ok(plugin)
    } else if settings.has_choice() {
        let error = Error::new(ErrorKind::Usage, format!("`{}` has none of the chosen pieces", plugin.name));
        Err(error.with_hint("install it with another `--pick` or `--skip`"))
    } else {
        Err(nothing_to_install(&plugin))
    }
}

/// Every piece that there is to choose from, as `SURFACE/NAME`. It takes no options, even where some are required.
pub fn all_pieces(tree: &Tree, settings: &Settings) -> Result<BTreeSet<String>, Error> {
    let whole = Settings {
        fallback_name: settings.fallback_name.clone(),
        entry: settings.entry.clone(),
        is_preview: true,
        ..Settings::default()
    };
    Ok(choice::pieces(&assemble(tree.clone(), &whole)?))
}

/// Each key of [`Settings::options`] that [`load`] would refuse, with the reason.
pub fn refused_options(tree: &Tree, settings: &Settings) -> Result<BTreeMap<String, Error>, Error> {
    let mut loader = Loader::default();
    loader.take_files(tree.clone())?;
    let manifest = loader.manifest(settings)?;
    Ok(loader.refused_options(&manifest, &settings.options))
}

/// Takes the files of `spare` that no chosen piece needs out of `tree`, and gives those that had to stay.
pub fn drop_unneeded(tree: &mut Tree, settings: &Settings, spare: &BTreeSet<String>) -> Result<Vec<String>, Error> {
    if spare.is_empty() {
        return Ok(Vec::new());
    }
    let Loader { mut plugin, read_files, .. } = read_all(tree.clone(), settings)?;
    choice::apply(&mut plugin, settings);
    let mut needed = reach::needed_files(&plugin, spare);
    needed.extend(read_files.into_iter().filter(|path| plugin.files.contains_key(path)));

    tree.retain(|path, _| !spare.contains(path) || needed.contains(path));
    Ok(spare.intersection(&needed).cloned().collect())
}

/// The name that [`load`] would give the plugin. It takes no options, even where some are required.
pub fn name(tree: &Tree, settings: &Settings) -> Result<String, Error> {
    Ok(peek(tree, settings)?.0)
}

/// Whether the plugin declares a `userConfig`.
pub fn has_options(tree: &Tree, settings: &Settings) -> Result<bool, Error> {
    Ok(peek(tree, settings)?.1)
}

fn peek(tree: &Tree, settings: &Settings) -> Result<(String, bool), Error> {
    let mut loader = Loader::default();
    loader.take_files(tree.clone())?;
    let has_options = loader.manifest(settings)?.values("userConfig").next().is_some();
    Ok((loader.plugin.name, has_options))
}

/// As [`load`], but an empty plugin is no error.
pub(crate) fn assemble(tree: Tree, settings: &Settings) -> Result<Plugin, Error> {
    Ok(read_all(tree, settings)?.plugin)
}

fn read_all(tree: Tree, settings: &Settings) -> Result<Loader, Error> {
    let mut loader = Loader { settings: settings.clone(), ..Loader::default() };
    loader.take_files(tree)?;
    let manifest = loader.manifest(settings)?;
    loader.options(&manifest, settings)?;
    loader.servers(&manifest)?;
    if manifest.is_portable {
        loader.portable_servers()?;
    }
    loader.hooks(&manifest)?;
    loader.commands(&manifest)?;
    loader.subagents(&manifest)?;
    loader.skills(&manifest)?;
    loader.own_manifest()?;
    loader.native_parts()?;
    loader.mark_programs();
    // Filling in options may have passed the limit since the last file was read.
    loader.count_text(0)?;
    Ok(loader)
}

pub(crate) fn is_empty(plugin: &Plugin) -> bool {
    let prompts = plugin.commands.len() + plugin.subagents.len() + plugin.skills.len();
    prompts + plugin.servers.len() + plugin.hooks.len() + plugin.native_parts.len() == 0
        && plugin.instructions.is_none()
        && plugin.status_line.is_none()
        && plugin.permissions.is_empty()
        && plugin.rules.is_empty()
}

fn nothing_to_install(plugin: &Plugin) -> Error {
    let error = |why: &str| Error::new(ErrorKind::Plugin, format!("`{}` has nothing to install: {why}", plugin.name));
    if let Some(fault) = plugin.problems.iter().find(|problem| problem.fault) {
        let line = fault.line.map(|line| format!(":{line}")).unwrap_or_default();
        error(&format!("{}{line}: {}", fault.file, fault.message)).with_hint(&fault.fix)
    } else if plugin.files.contains_key(marketplace::FILE) {
        error("the folder is a marketplace").with_hint("choose one of its plugins with NAME@SOURCE")
    } else {
        error("it has no server, hook, command, subagent, skill, instructions or status line")
            .with_hint("name the folder that holds `skills/`, `commands/`, `agents/`, `hooks/` or `.mcp.json`")
    }
}

/// What is wrong with a piece, and the remedy.
struct Flaw {
    message: String,
    fix: String,
}

fn flaw(message: impl Into<String>, fix: impl Into<String>) -> Flaw {
    Flaw { message: message.into(), fix: fix.into() }
}

/// What a problem is about.
#[derive(Clone, Copy, Default)]
struct Site<'a> {
    file: &'a str,
    line: Option<usize>,
    /// A key or string of a JSON file, to find the line by.
    near: Option<&'a str>,
    surface: Option<Surface>,
    piece: Option<&'a str>,
}

impl<'a> Site<'a> {
    fn file(file: &'a str) -> Self {
        Self { file, ..Self::default() }
    }

    fn on(surface: Surface, file: &'a str) -> Self {
        Self { surface: Some(surface), ..Self::file(file) }
    }

    fn near(self, word: &'a str) -> Self {
        Self { near: Some(word), ..self }
    }

    fn piece(self, name: &'a str) -> Self {
        Self { piece: Some(name), near: self.near.or(Some(name)), ..self }
    }

    fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

/// Each lookup of a line searches a whole file, so only the first problems get one.
const PROBLEMS_WITH_LINES: usize = 200;

#[derive(Default)]
struct Loader {
    plugin: Plugin,
    settings: Settings,
    /// Each file that has been read.
    read_files: BTreeSet<String>,
    /// The text of each JSON file that has been read.
    json_texts: BTreeMap<String, String>,
    /// Every key of `userConfig`, with or without a value.
    option_keys: BTreeSet<String>,
    text_bytes: Cell<u64>,
    pieces: usize,
}

impl Loader {
    /// Takes the tree. One that was not listed from a folder has had no checks yet.
    fn take_files(&mut self, mut files: Tree) -> Result<(), Error> {
        if files.len() > limits::FILES {
            return Err(limits::exceeded(limits::FILES, "files"));
        }
        if files.values().fold(0, |sum, file| file.size.saturating_add(sum)) > limits::TOTAL_BYTES {
            return Err(limits::exceeded(limits::TOTAL_BYTES >> 20, "MiB of files"));
        }
        if files.keys().any(|path| path.matches('/').count() > limits::DEPTH) {
            return Err(limits::exceeded(limits::DEPTH, "levels of folders"));
        }
        let mut taken = BTreeSet::new();
        files.retain(|path, _| {
            let lower = path.to_lowercase();
            let clashes =
                taken.contains(&lower) || lower.match_indices('/').any(|(at, _)| taken.contains(&lower[..at]));
            let flaw = names::path_flaw(path).or(clashes.then_some("is taken by another file, if case is ignored"));
            match flaw {
                Some(flaw) => self.plugin.problems.push(tree::left_out(path, &format!("its name {flaw}"), "rename it")),
                None => drop(taken.insert(lower)),
            }
            flaw.is_none()
        });
        self.plugin.files = files;
        Ok(())
    }

    fn has_file(&self, path: &str) -> bool {
        self.plugin.files.contains_key(path)
    }

    fn has_folder(&self, path: &str) -> bool {
        tree::below(&self.plugin.files, path).next().is_some()
    }

    /// The text of a file, or `None` if there is no such file or, with a fault, if it is not text.
    fn text(&mut self, site: Site<'_>) -> Result<Option<String>, Error> {
        let Some(file) = self.plugin.files.get(site.file) else { return Ok(None) };
        if file.size > limits::TEXT_BYTES {
            return Err(limits::exceeded(limits::TEXT_BYTES >> 20, "MiB of text in one file").with_path(site.file));
        }
        let mut bytes = tree::read(file)?.into_owned();
        self.count_text(bytes.len())?;
        self.read_files.insert(site.file.into());
        if !bytes.contains(&b'\n') {
            // With CR alone for line ends, front matter would pass for body, and a limit on tools be lost.
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        if bytes.contains(&0) {
            self.fault(site.line(1), flaw("the file is binary or UTF-16", "save it as UTF-8"));
            return Ok(None);
        }
        Ok(Some(String::from_utf8(bytes).unwrap_or_else(|invalid| {
            let valid = &invalid.as_bytes()[..invalid.utf8_error().valid_up_to()];
            let line = valid.split(|byte| *byte == b'\n').count();
            self.warn(site.line(line), flaw("bytes that are not UTF-8 are replaced", "save the file as UTF-8"));
            String::from_utf8_lossy(invalid.as_bytes()).into_owned()
        })))
    }

    /// The object in a JSON file, or `None` if there is no such file or, with a fault, if it is broken.
    fn json(&mut self, site: Site<'_>) -> Result<Option<Object>, Error> {
        let Some(text) = self.text(site)? else { return Ok(None) };
        let parsed = json::object(&text);
        self.json_texts.insert(site.file.into(), text);
        Ok(parsed.map_err(|bad| self.fault(site.line(bad.line), flaw(bad.message, "correct the JSON"))).ok())
    }

    /// The key in the tree of a path that a manifest gives, or `None` with a fault.
    fn resolve(&mut self, site: Site<'_>, written: &Value) -> Option<String> {
        let Some(text) = written.as_str() else {
            self.fault(site, flaw("a path is not a string", "write it as \"./path\""));
            return None;
        };
        let site = site.near(text);
        let Some(path) = names::inside(text) else {
            self.fault(
                site,
                flaw(format!("`{text}` leads out of the plugin"), "move it inside, and start it with `./`"),
            );
            return None;
        };
        if !self.has_file(&path) && !self.has_folder(&path) {
            let is_prompt =
                |surface: &Surface| matches!(surface, Surface::Commands | Surface::Subagents | Surface::Skills);
            if !site.surface.filter(is_prompt).is_some_and(|surface| self.settings.may_drop_files_of(surface)) {
                self.fault(site, flaw(format!("`{text}` is missing or empty"), "correct the path, or remove it"));
            }
            return None;
        }
        if !text.starts_with("./") && text != "." && site.file != extras::OWN_MANIFEST {
            self.warn(site, flaw(format!("`{text}` does not start with `./`, as the format requires"), "add `./`"));
        }
        Some(path)
    }

    /// As [`Self::resolve`], for a path that must be a file.
    fn resolve_file(&mut self, site: Site<'_>, written: &Value) -> Option<String> {
        let path = self.resolve(site, written)?;
        if !self.has_file(&path) {
            self.fault(site, flaw(format!("`./{path}` is a folder"), "name the file in it"));
            return None;
        }
        Some(path)
    }

    fn count_piece(&mut self) -> Result<(), Error> {
        self.pieces += 1;
        if self.pieces > limits::PIECES { Err(limits::exceeded(limits::PIECES, "pieces")) } else { Ok(()) }
    }

    fn count_text(&self, bytes: usize) -> Result<(), Error> {
        self.text_bytes.set(self.text_bytes.get() + bytes as u64);
        if self.text_bytes.get() > limits::TOTAL_TEXT_BYTES {
            return Err(limits::exceeded(limits::TOTAL_TEXT_BYTES >> 20, "MiB of manifests and Markdown pieces"));
        }
        Ok(())
    }

    fn fault(&mut self, site: Site<'_>, flaw: Flaw) {
        self.report(site, flaw, true);
    }

    fn warn(&mut self, site: Site<'_>, flaw: Flaw) {
        self.report(site, flaw, false);
    }

    fn report(&mut self, site: Site<'_>, flaw: Flaw, fault: bool) {
        let text = self.json_texts.get(site.file).filter(|_| self.plugin.problems.len() < PROBLEMS_WITH_LINES);
        let mut problem = Problem::new(site.file, names::printable(&flaw.message), names::printable(&flaw.fix));
        problem.line = site.line.or_else(|| json::line_of(text?, site.near?));
        problem.fault = fault;
        problem.surface = site.surface;
        problem.piece = site.piece.map(names::printable);
        self.plugin.problems.push(problem);
    }
}

/// Checks the name of a new piece against the rules, and against the names that its surface has already.
fn check_name<'a>(name: &str, mut others: impl Iterator<Item = &'a str>) -> Result<(), Flaw> {
    if let Some(why) = names::piece_name_flaw(name) {
        return Err(flaw(format!("the name `{name}` {why}"), "rename it"));
    }
    let folded = |name: &'a str| name.chars().flat_map(char::to_lowercase);
    let lower: Vec<_> = name.chars().flat_map(char::to_lowercase).collect();
    match others.find(|other| folded(other).eq(lower.iter().copied())) {
        Some(twin) if twin == name => Err(flaw(format!("the name `{name}` is used twice"), "rename one of the two")),
        Some(twin) => Err(flaw(format!("`{name}` differs only in case from `{twin}`"), "rename one of the two")),
        None => Ok(()),
    }
}
