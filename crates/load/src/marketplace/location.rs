//! The `source` of a marketplace entry.

use serde_json::Value;

use crate::names;

/// Where the files of an entry are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// A folder of the marketplace, relative to its root; empty for the root itself.
    Folder(String),
    /// Another repository.
    Git {
        /// A git URL or `owner/repo`.
        url: String,
        /// Its branch or tag.
        reference: Option<String>,
        /// The commit, if the entry pins one.
        commit: Option<String>,
        /// The plugin's folder in that repository.
        subfolder: Option<String>,
    },
    /// A package of npm.
    Npm {
        /// Its name.
        package: String,
        /// A version, a range or a tag.
        version: Option<String>,
        /// The registry, if it is not the user's own.
        registry: Option<String>,
    },
    /// Nowhere that can be fetched, and why.
    Unusable(String),
}

/// Reads a `source`. A bare folder name counts from `plugin_root`.
pub(super) fn read(source: &Value, plugin_root: Option<&str>) -> Location {
    let location = match source.as_str() {
        Some(text) => of_text(text, plugin_root),
        None => of_object(source),
    };
    location.unwrap_or_else(|why| Location::Unusable(names::printable(&why)))
}

fn of_text(text: &str, plugin_root: Option<&str>) -> Result<Location, String> {
    if text.contains("://") || text.starts_with("git@") {
        return Ok(Location::Git { url: text.into(), reference: None, commit: None, subfolder: None });
    }
    let path = inside(text)?;
    match plugin_root {
        Some(root) if !text.starts_with('.') && !path.is_empty() => {
            inside(&format!("{root}/{text}")).map(Location::Folder)
        }
        _ => Ok(Location::Folder(path)),
    }
}

fn of_object(source: &Value) -> Result<Location, String> {
    let field = |key: &str| source[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let required = |key: &str| field(key).ok_or_else(|| format!("its source has no `{key}`"));
    let url = match field("source").as_deref() {
        Some("local") => return inside(&required("path")?).map(Location::Folder),
        Some("npm") => {
            return Ok(Location::Npm {
                package: required("package")?,
                version: field("version"),
                registry: field("registry"),
            });
        }
        Some("github") => required("repo")?,
        Some("url" | "git" | "git-subdir") => required("url")?,
        Some(kind) => return Err(format!("its source is of the kind `{kind}`; folders, git and npm are supported")),
        None => return Err("it has no usable `source`".into()),
    };
    let subfolder = field("path").as_deref().map(inside).transpose()?.filter(|path| !path.is_empty());
    Ok(Location::Git { url, reference: field("ref"), commit: field("sha"), subfolder })
}

fn inside(path: &str) -> Result<String, String> {
    names::inside(path).ok_or_else(|| format!("its path `{path}` leaves the repository"))
}
