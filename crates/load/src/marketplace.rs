//! `.claude-plugin/marketplace.json`: a list of plugins and where each one lives.

use std::{fs, io, path::Path};

use serde_json::{Map, Value};
use tackroom_core::{Error, ErrorKind, plugin::Problem};

use crate::{
    json::{self, Object},
    limits, names,
};

pub(crate) const FILE: &str = ".claude-plugin/marketplace.json";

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

/// Where the files of an [`Entry`] are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// A folder of the marketplace, relative to its root; empty for the root itself.
    Folder(String),
    /// Another repository.
    Git {
        /// A git URL or `owner/repo`.
        url: String,
        /// The commit if the entry pins one, else its branch or tag.
        reference: Option<String>,
        /// The plugin's folder in that repository.
        subfolder: Option<String>,
    },
    /// Nowhere that can be fetched, and why.
    Unusable(String),
}

/// Reads the marketplace whose root is `root`, if there is one.
pub fn read(root: &Path) -> Result<Option<Marketplace>, Error> {
    let path = root.join(FILE);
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
    let listed = top.get("plugins").and_then(Value::as_array);
    let listed =
        listed.ok_or_else(|| refusal(ErrorKind::Plugin, "the marketplace has no `plugins` list", "add one"))?;
    let plugin_root = top.get("metadata").and_then(|metadata| metadata["pluginRoot"].as_str());

    let name = json::string(&top, "name").map(names::printable);
    let mut marketplace = Marketplace { name, ..Marketplace::default() };
    let mut seen = std::collections::BTreeSet::new();
    for (index, written) in listed.iter().enumerate() {
        match written.as_object().and_then(|fields| entry(fields, plugin_root)) {
            Some(entry) if seen.insert(entry.name.clone()) => marketplace.entries.push(entry),
            _ => {
                let message = format!("entry {} is left out: it has no `name`, or repeats one", index + 1);
                let mut problem = Problem::new(FILE, message, "give it a name of its own");
                problem.fault = true;
                marketplace.problems.push(problem);
            }
        }
    }
    Ok(Some(marketplace))
}

/// A description as it can be shown in a list.
pub(crate) fn one_line(text: &str) -> String {
    names::printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn entry(written: &Object, plugin_root: Option<&str>) -> Option<Entry> {
    let mut fields = written.clone();
    let source = fields.remove("source").unwrap_or_default();
    Some(Entry {
        name: names::printable(json::string(written, "name").filter(|name| !name.is_empty())?),
        description: json::string(written, "description").map(one_line),
        version: json::string(written, "version").map(names::printable),
        location: location(&source, plugin_root).unwrap_or_else(|why| Location::Unusable(names::printable(&why))),
        fields,
    })
}

fn location(source: &Value, plugin_root: Option<&str>) -> Result<Location, String> {
    let inside = |path: &str| names::inside(path).ok_or_else(|| format!("its path `{path}` leaves the repository"));
    if let Some(path) = source.as_str() {
        let is_bare = !path.starts_with('.') && !inside(path)?.is_empty();
        let based = plugin_root.filter(|_| is_bare).map(|root| format!("{root}/{path}"));
        return inside(based.as_deref().unwrap_or(path)).map(Location::Folder);
    }
    let field = |key: &str| source[key].as_str().filter(|text| !text.is_empty());
    let url_key = match field("source") {
        Some("github") => "repo",
        Some("url" | "git" | "git-subdir") => "url",
        Some(kind) => return Err(format!("its source is of the kind `{kind}`; only folders and git are supported")),
        None => return Err("it has no usable `source`".into()),
    };
    Ok(Location::Git {
        url: field(url_key).ok_or_else(|| format!("its source has no `{url_key}`"))?.into(),
        reference: field("sha").or_else(|| field("ref")).map(Into::into),
        subfolder: field("path").map(inside).transpose()?.filter(|path| !path.is_empty()),
    })
}
