//! A harness's files, without what tackroom put into them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde_json::Value;
use tackroom_core::{Error, ErrorKind};
use tackroom_edit::{Document, Format, Scaffold, Tolerance, block};

/// What tackroom itself installed at a scope. Paths have their links followed.
#[derive(Clone, Debug, Default)]
pub struct Ours {
    /// The installed plugins, which name our blocks of text and our calls to the runner.
    pub plugins: BTreeSet<String>,
    /// Whole files.
    pub files: BTreeSet<PathBuf>,
    /// Keys in a config, as (file, the keys that lead there).
    pub keys: Vec<(PathBuf, Vec<String>)>,
    /// Elements of a list in a config, as (file, the keys that lead to the list, the element).
    pub elements: Vec<(PathBuf, Vec<String>, Value)>,
}

/// Reads each file once, and notes those that cannot be read.
pub(crate) struct Files<'a> {
    ours: &'a Ours,
    pub configs: BTreeMap<PathBuf, Rc<Value>>,
    pub errors: Vec<Error>,
}

impl<'a> Files<'a> {
    pub fn new(ours: &'a Ours) -> Self {
        Self { ours, configs: BTreeMap::new(), errors: Vec::new() }
    }

    pub fn is_ours(&self, path: &Path) -> bool {
        self.ours.files.contains(&real(path))
    }

    /// A config; null if it is missing, ours or broken.
    pub fn config(&mut self, path: &Path) -> Rc<Value> {
        if let Some(known) = self.configs.get(path) {
            return known.clone();
        }
        let mut value = self.parse(path).unwrap_or_default();
        self.take_out_ours(&real(path), &mut value);

        let value = Rc::new(value);
        self.configs.insert(path.to_owned(), value.clone());
        value
    }

    /// A file of keys and values that is one piece; none if it is missing, ours or broken.
    pub fn parse(&mut self, path: &Path) -> Option<Value> {
        let format = match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => Format::Toml,
            Some("yaml" | "yml") => Format::Yaml,
            _ => Format::Json(Tolerance::ANY),
        };
        let bytes = self.bytes(path)?;
        let parsed = Document::parse(bytes, format, Scaffold::default()).and_then(|document| document.get(&[]));
        parsed.map_err(|cause| self.fail(path, &cause)).ok()?
    }

    /// A text file with LF line ends, and without the blocks of installed plugins.
    pub fn text(&mut self, path: &Path) -> Option<String> {
        let bytes = self.bytes(path)?;
        let mut text = tackroom_edit::decode(bytes).map_err(|cause| self.fail(path, &cause)).ok()?;
        for plugin in &self.ours.plugins {
            text =
                block::remove(&text, plugin, &mut Scaffold::default()).map_err(|cause| self.fail(path, &cause)).ok()?;
        }
        Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }

    fn bytes(&mut self, path: &Path) -> Option<Vec<u8>> {
        if self.is_ours(path) {
            return None;
        }
        // Reading a pipe would never end.
        let read = fs::metadata(path).and_then(|found| found.is_file().then(|| fs::read(path)).transpose());
        match read {
            Ok(bytes) => bytes,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => None,
            Err(cause) => {
                self.add_error(Error::io(path, &cause));
                None
            }
        }
    }

    fn fail(&mut self, path: &Path, cause: &tackroom_edit::Error) {
        let message = crate::secrets::masked(&cause.to_string());
        let hint = "correct the file, then run `tackroom update`; what came from it earlier stays installed";
        self.add_error(Error::new(ErrorKind::Config, message).with_path(path).with_hint(hint));
    }

    fn add_error(&mut self, error: Error) {
        if self.errors.iter().all(|known| known.path() != error.path()) {
            self.errors.push(error);
        }
    }

    fn take_out_ours(&self, file: &Path, config: &mut Value) {
        for (_, keys) in self.ours.keys.iter().filter(|(path, _)| path == file) {
            if let Some((last, parents)) = keys.split_last()
                && let Some(Value::Object(parent)) = at_mut(config, parents)
            {
                parent.remove(last);
            }
        }
        for (_, keys, element) in self.ours.elements.iter().filter(|(path, ..)| path == file) {
            if let Some(Value::Array(list)) = at_mut(config, keys)
                && let Some(index) = list.iter().rposition(|item| item == element)
            {
                list.remove(index);
            }
        }
    }
}

/// The value that `keys` lead to, or null.
pub(crate) fn at<'v>(value: &'v Value, keys: &[&str]) -> &'v Value {
    keys.iter().fold(value, |value, key| &value[*key])
}

fn at_mut<'v>(value: &'v mut Value, keys: &[String]) -> Option<&'v mut Value> {
    keys.iter().try_fold(value, |value, key| value.get_mut(key))
}

/// The members of an object by key, whichever order the map keeps.
pub(crate) fn members(value: &Value) -> BTreeMap<&str, &Value> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value)).collect()
}

/// The strings of a list.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// `path` with its links followed, as far as it exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    if let Ok(real) = fs::canonicalize(path) {
        // Windows adds a prefix that no other path of ours has.
        return real.to_str().and_then(|text| text.strip_prefix(r"\\?\")).map_or(real.clone(), PathBuf::from);
    }
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => path.to_owned(),
    }
}

/// The names in a folder that are not hidden, in order.
pub(crate) fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

/// Each file below `folder` whose path ends in `suffix`, with the rest of that path. Links are followed.
pub(crate) fn below(folder: &Path, suffix: &str) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    let mut seen = BTreeSet::new();
    let mut waiting = vec![(folder.to_owned(), String::new())];
    while let Some((folder, prefix)) = waiting.pop() {
        if !seen.insert(real(&folder)) {
            continue;
        }
        for name in names(&folder) {
            let path = folder.join(&name);
            let relative = format!("{prefix}{name}");
            if path.is_dir() {
                waiting.push((path, relative + "/"));
            } else if let Some(stem) = relative.strip_suffix(suffix) {
                found.push((path, stem.to_owned()));
            }
        }
    }
    found.sort();
    found
}
