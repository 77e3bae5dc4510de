//! The state of one load: the plugin so far, the reading of its files, and its problems.

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
};

use serde_json::Value;
use tackroom_core::{
    Error, Surface,
    plugin::{Plugin, Problem, Tree},
};

use crate::{
    Settings,
    json::{self, Object},
    limits, marketplace, names, tree,
};

pub(crate) const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
pub(super) const OWN_MANIFEST: &str = "tackroom.json";
/// Holds the pieces of other formats in this one. Each load writes it anew.
pub(super) const CONVERTED: &str = "tackroom-converted/";

/// What is wrong with a piece, and the remedy.
pub(super) struct Flaw {
    pub message: String,
    pub fix: String,
}

pub(super) fn flaw(message: impl Into<String>, fix: impl Into<String>) -> Flaw {
    Flaw { message: message.into(), fix: fix.into() }
}

/// What a problem is about.
#[derive(Clone, Copy, Default)]
pub(super) struct Site<'a> {
    pub file: &'a str,
    pub line: Option<usize>,
    /// A key or string of a JSON file, to find the line by.
    pub near: Option<&'a str>,
    pub surface: Option<Surface>,
    pub piece: Option<&'a str>,
}

impl<'a> Site<'a> {
    pub(super) fn file(file: &'a str) -> Self {
        Self { file, ..Self::default() }
    }

    pub(super) fn on(surface: Surface, file: &'a str) -> Self {
        Self { surface: Some(surface), ..Self::file(file) }
    }

    pub(super) fn near(self, word: &'a str) -> Self {
        Self { near: Some(word), ..self }
    }

    pub(super) fn piece(self, name: &'a str) -> Self {
        Self { piece: Some(name), near: self.near.or(Some(name)), ..self }
    }

    pub(super) fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

/// Each lookup of a line searches a whole file, so only the first problems get one.
const PROBLEMS_WITH_LINES: usize = 200;

#[derive(Default)]
pub(super) struct Loader {
    pub plugin: Plugin,
    pub settings: Settings,
    /// Each file that has been read.
    pub read_files: BTreeSet<String>,
    /// The text of each JSON file that has been read.
    json_texts: BTreeMap<String, String>,
    /// Every key of `userConfig`, with or without a value.
    pub option_keys: BTreeSet<String>,
    /// The pieces that an earlier manifest of this tree gave. A later one that repeats them makes no mistake.
    pub earlier: BTreeSet<String>,
    /// The name of each skill that the tree's layout leaves out, by its file. It loads only if it is picked.
    pub passed_over: BTreeMap<String, String>,
    /// The Markdown files that were read as pieces of another format.
    pub converted_files: BTreeSet<String>,
    text_bytes: Cell<u64>,
    pieces: usize,
}

impl Loader {
    pub(super) fn new(files: Tree, settings: &Settings) -> Result<Self, Error> {
        let mut loader = Self { settings: settings.clone(), ..Self::default() };
        loader.take_files(files)?;
        Ok(loader)
    }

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
        files.retain(|path, _| !path.starts_with(CONVERTED));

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

    pub(super) fn has_file(&self, path: &str) -> bool {
        self.plugin.files.contains_key(path)
    }

    pub(super) fn is_earlier(&self, surface: Surface, name: &str) -> bool {
        self.earlier.contains(&format!("{surface}/{name}"))
    }

    pub(super) fn has_folder(&self, path: &str) -> bool {
        tree::below(&self.plugin.files, path).next().is_some()
    }

    /// The text of a file, or `None` if there is no such file or, with a fault, if it is not text.
    pub(super) fn text(&mut self, site: Site<'_>) -> Result<Option<String>, Error> {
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

    /// The text of a file that may not become a piece, so that its flaws are not the plugin's.
    pub(super) fn peek_text(&self, path: &str) -> Option<String> {
        let file = self.plugin.files.get(path).filter(|file| file.size <= limits::TEXT_BYTES)?;
        Some(String::from_utf8_lossy(&tree::read(file).ok()?).into_owned())
    }

    /// The object in a JSON file, or `None` if there is no such file or, with a fault, if it is broken.
    pub(super) fn json(&mut self, site: Site<'_>) -> Result<Option<Object>, Error> {
        let Some(text) = self.text(site)? else { return Ok(None) };
        let parsed = json::object(&text);
        self.json_texts.insert(site.file.into(), text);
        Ok(parsed.map_err(|bad| self.fault(site.line(bad.line), flaw(bad.message, "correct the JSON"))).ok())
    }

    /// The key in the tree of a path that a manifest gives, or `None` with a fault.
    pub(super) fn resolve(&mut self, site: Site<'_>, written: &Value) -> Option<String> {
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
        let wants_dot = matches!(site.file, CLAUDE_MANIFEST | marketplace::FILE);
        if wants_dot && !text.starts_with("./") && text != "." {
            self.warn(site, flaw(format!("`{text}` does not start with `./`, as the format requires"), "add `./`"));
        }
        Some(path)
    }

    /// As [`Self::resolve`], for a path that must be a file.
    pub(super) fn resolve_file(&mut self, site: Site<'_>, written: &Value) -> Option<String> {
        let path = self.resolve(site, written)?;
        if !self.has_file(&path) {
            self.fault(site, flaw(format!("`./{path}` is a folder"), "name the file in it"));
            return None;
        }
        Some(path)
    }

    pub(super) fn count_piece(&mut self) -> Result<(), Error> {
        self.pieces += 1;
        if self.pieces > limits::PIECES { Err(limits::exceeded(limits::PIECES, "pieces")) } else { Ok(()) }
    }

    pub(super) fn count_text(&self, bytes: usize) -> Result<(), Error> {
        self.text_bytes.set(self.text_bytes.get() + bytes as u64);
        if self.text_bytes.get() > limits::TOTAL_TEXT_BYTES {
            return Err(limits::exceeded(limits::TOTAL_TEXT_BYTES >> 20, "MiB of manifests and Markdown pieces"));
        }
        Ok(())
    }

    pub(super) fn fault(&mut self, site: Site<'_>, flaw: Flaw) {
        self.report(site, flaw, true);
    }

    pub(super) fn warn(&mut self, site: Site<'_>, flaw: Flaw) {
        self.report(site, flaw, false);
    }

    pub(super) fn report(&mut self, site: Site<'_>, flaw: Flaw, fault: bool) {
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
pub(super) fn check_name<'a>(name: &str, mut others: impl Iterator<Item = &'a str>) -> Result<(), Flaw> {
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
