//! Marketplaces: lists of plugins and where each one lives.

mod location;

use std::{collections::BTreeSet, fs, io, path::Path};

use serde_json::{Map, Value};
use tackroom_core::{Error, ErrorKind, plugin::Problem};

pub use self::location::Location;
use crate::{
    json::{self, Object},
    limits, names,
};

pub(crate) const FILE: &str = ".claude-plugin/marketplace.json";
/// The lists of Codex, Cursor and Copilot.
const OTHER_FILES: &[&str] =
    &[".agents/plugins/marketplace.json", ".cursor-plugin/marketplace.json", ".github/plugin/marketplace.json"];
/// All that an entry of those says of its plugin in words that the plugin format shares.
const SHARED_KEYS: &[&str] =
    &["name", "version", "description", "author", "homepage", "repository", "license", "keywords", "skills"];

/// A list of plugins.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Marketplace {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Its plugins, in the order of the file.
    pub entries: Vec<Entry>,
    /// A fault for each entry that was left out, because it has no name or repeats one.
    pub problems: Vec<Problem>,
}

/// One plugin of a marketplace. Its name, description and version are safe to print.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The NAME of `NAME@SOURCE`.
    pub name: String,
    /// What it is, on one line.
    pub description: Option<String>,
    /// The version that the marketplace states.
    pub version: Option<String>,
    /// Where its files are.
    pub location: Location,
    /// The entry as written, without `source`.
    pub fields: Map<String, Value>,
}

/// Reads the marketplace whose root is `root`, if there is one. With lists for several agents, each name counts once.
pub fn read(root: &Path) -> Result<Option<Marketplace>, Error> {
    let mut found: Option<Marketplace> = None;
    for file in [FILE].iter().chain(OTHER_FILES) {
        let top = match read_list(root, file) {
            Ok(Some(top)) => top,
            Ok(None) => continue,
            Err(error) => {
                let Some(marketplace) = &mut found else { return Err(error) };
                marketplace.problems.push(Problem::new(*file, error.message(), error.hint().unwrap_or_default()));
                continue;
            }
        };
        let name = json::string(&top, "name").map(names::printable);
        found.get_or_insert_with(|| Marketplace { name, ..Marketplace::default() }).add_entries(file, &top);
    }
    Ok(found)
}

impl Marketplace {
    fn add_entries(&mut self, file: &str, top: &Object) {
        let earlier: BTreeSet<String> = self.entries.iter().map(|entry| entry.name.clone()).collect();
        let plugin_root = top.get("metadata").and_then(|metadata| metadata["pluginRoot"].as_str());
        let mut seen = BTreeSet::new();
        for (index, written) in json::one_or_many(&top["plugins"]).iter().enumerate() {
            match written.as_object().and_then(|fields| entry(file, fields, plugin_root)) {
                Some(entry) if earlier.contains(&entry.name) => {}
                Some(entry) if seen.insert(entry.name.clone()) => self.entries.push(entry),
                _ => {
                    let message = format!("entry {} is left out: it has no `name`, or repeats one", index + 1);
                    let mut problem = Problem::new(file, message, "give it a name of its own");
                    problem.fault = true;
                    self.problems.push(problem);
                }
            }
        }
    }
}

/// The object in one marketplace file, which has a list `plugins`.
fn read_list(root: &Path, file: &str) -> Result<Option<Object>, Error> {
    let path = root.join(file);
    let io_error = |cause: io::Error| Error::io(&path, &cause);
    let refusal = |kind, message: &str, hint: &str| Error::new(kind, message).with_path(&path).with_hint(hint);
    let real = match fs::canonicalize(&path) {
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.map_err(io_error)?,
    };
    let metadata = fs::metadata(&real).map_err(io_error)?;
    if !metadata.is_file() || !real.starts_with(fs::canonicalize(root).map_err(io_error)?) {
        return Err(refusal(
            ErrorKind::Plugin,
            "this is not a regular file of the marketplace",
            "put one in its place",
        ));
    }
    if metadata.len() > limits::TEXT_BYTES {
        let message = format!("the file is bigger than {} MiB", limits::TEXT_BYTES >> 20);
        return Err(refusal(ErrorKind::Limit, &message, "name the plugin's own folder or repository"));
    }
    let top = json::object(&String::from_utf8_lossy(&fs::read(&real).map_err(io_error)?))
        .map_err(|flaw| refusal(ErrorKind::Plugin, &flaw.message, "correct the JSON"))?;
    if !top.get("plugins").is_some_and(Value::is_array) {
        return Err(refusal(ErrorKind::Plugin, "the marketplace has no `plugins` list", "add one"));
    }
    Ok(Some(top))
}

/// A description as it can be shown in a list.
pub(crate) fn one_line(text: &str) -> String {
    names::printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn entry(file: &str, written: &Object, plugin_root: Option<&str>) -> Option<Entry> {
    let mut fields = written.clone();
    let mut location = location::read(&fields.remove("source").unwrap_or_default(), plugin_root);
    if written.get("policy").is_some_and(|policy| policy["installation"] == "NOT_AVAILABLE") {
        location = Location::Unusable("the marketplace marks it as not available".into());
    }
    if file != FILE {
        fields.retain(|key, _| SHARED_KEYS.contains(&key.as_str()));
    }

    Some(Entry {
        name: names::printable(json::string(written, "name").filter(|name| !name.is_empty())?),
        description: json::string(written, "description").map(one_line),
        version: json::string(written, "version").map(names::printable),
        location,
        fields,
    })
}
