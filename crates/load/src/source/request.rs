//! A source as the user types it.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use tackroom_core::{Error, ErrorKind};

use super::{
    Origin, Place,
    url::{self, Url},
};
use crate::names;

/// A source to open.
#[derive(Clone)]
pub struct Request {
    origin: Origin,
    /// The URL as it was typed, with any token. It is for git's eyes only.
    #[cfg_attr(not(feature = "git"), expect(dead_code, reason = "nothing is fetched"))]
    typed_url: Option<String>,
}

impl Request {
    /// Reads `[NAME@]SOURCE[#REF][:SUBFOLDER]`, where SOURCE is a folder, `owner/repo` or a git URL.
    ///
    /// A folder that exists, counted from `cwd`, wins over every other reading.
    pub fn parse(text: &str, cwd: &Path) -> Result<Self, Error> {
        let Some((name, source)) = split_name(text, cwd) else { return Self::parse_source(text, cwd) };
        let mut request = Self::parse_source(source, cwd)?;
        request.origin.entry = Some(name.into());
        Ok(request)
    }

    /// Asks for a branch, a tag or a full commit id. A folder is then fetched as a repository.
    #[must_use]
    pub fn reference(mut self, reference: impl Into<String>) -> Self {
        let reference = Some(reference.into()).filter(|reference| !reference.is_empty());
        if reference.is_some() {
            self.origin.place = Place::Git { url: self.origin.place.url(), reference };
        }
        self
    }

    /// Asks for a folder inside the source.
    #[must_use]
    pub fn subfolder(mut self, path: impl Into<String>) -> Self {
        let path = path.into();
        // A path that leaves the source stays as it is, for `open` to refuse.
        self.origin.subfolder = Some(names::inside(&path).unwrap_or(path)).filter(|path| !path.is_empty());
        self
    }

    /// What it asks for, without any token.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The repository that a marketplace entry points at.
    pub(super) fn remote(text: &str, reference: Option<String>, subfolder: Option<String>) -> Result<Self, Error> {
        let mut request = Self::repository(text).ok_or_else(|| not_a_source(text, "a git URL nor `owner/repo`"))?;
        request.origin.subfolder = subfolder.or(request.origin.subfolder);
        Ok(request.reference(reference.unwrap_or_default()))
    }

    #[cfg(feature = "git")]
    pub(super) fn url_for_git(&self) -> String {
        self.typed_url.clone().unwrap_or_else(|| self.origin.place.url())
    }

    fn parse_source(text: &str, cwd: &Path) -> Result<Self, Error> {
        if let Some(folder) = existing_folder(text, cwd) {
            return Ok(Self::folder(folder));
        }
        let (base, fragment) = text.split_once('#').unwrap_or((text, ""));
        let request = existing_folder(base, cwd).map(Self::folder).or_else(|| Self::repository(base));
        let request = request.ok_or_else(|| not_a_source(text, "an existing folder, a git URL nor `owner/repo`"))?;
        Ok(match fragment.split_once(':') {
            Some((reference, subfolder)) => request.reference(reference).subfolder(subfolder),
            None => request.reference(fragment),
        })
    }

    fn folder(folder: PathBuf) -> Self {
        let is_bare_repository = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        let place = if is_bare_repository {
            Place::Git { url: url::of_folder(&folder), reference: None }
        } else {
            Place::Folder(folder)
        };
        Origin { place, subfolder: None, entry: None }.into()
    }

    fn repository(text: &str) -> Option<Self> {
        let text = url::of_shorthand(text).unwrap_or_else(|| text.into());
        let plain = |typed: &str| {
            let place = Place::Git { url: Url::parse(typed)?.public(), reference: None };
            Some(Self { origin: Origin { place, subfolder: None, entry: None }, typed_url: Some(typed.into()) })
        };
        match Url::parse(&text)?.forge_page() {
            Some((repository, reference, folder)) => Some(plain(&repository)?.reference(reference).subfolder(folder)),
            None => plain(&text),
        }
    }
}

impl From<Origin> for Request {
    fn from(mut origin: Origin) -> Self {
        let mut typed_url = None;
        if let Place::Git { url, .. } = &mut origin.place
            && let Some(public) = Url::parse(url).map(|url| url.public())
        {
            typed_url = Some(std::mem::replace(url, public));
        }
        Self { origin, typed_url }
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Request").field(&self.origin).finish()
    }
}

/// Splits `NAME@SOURCE`. `user@host:path` is a URL instead.
fn split_name<'a>(text: &'a str, cwd: &Path) -> Option<(&'a str, &'a str)> {
    let without_fragment = |text: &'a str| text.split('#').next().unwrap_or(text);
    let is_folder =
        |text: &'a str| [text, without_fragment(text)].iter().any(|path| existing_folder(path, cwd).is_some());
    let (name, source) = text.split_once('@').filter(|_| !is_folder(text))?;
    let before_colon = without_fragment(source).split_once(':').filter(|(_, rest)| !rest.starts_with("//"));
    let is_host = before_colon.is_some_and(|(host, _)| !host.contains(['@', '/', '\\'])) && !is_folder(source);
    (!is_host && !name.is_empty() && !name.starts_with('-') && !name.contains([':', '/', '\\', '#']))
        .then_some((name, source))
}

fn existing_folder(text: &str, cwd: &Path) -> Option<PathBuf> {
    let folder = fs::canonicalize(cwd.join(text)).ok().filter(|folder| !text.is_empty() && folder.is_dir())?;
    // Windows adds a prefix that nobody would type.
    let plain = folder.to_str().and_then(|path| path.strip_prefix(r"\\?\")).filter(|path| !path.starts_with("UNC"));
    Some(plain.map_or_else(|| folder.clone(), PathBuf::from))
}

fn not_a_source(text: &str, kinds: &str) -> Error {
    // Whatever is before an `@` or after a `?` could be a token.
    let shown = text.rsplit_once('@').map_or_else(|| text.into(), |(_, rest)| format!("…@{rest}"));
    let shown = names::printable(shown.split('?').next().unwrap_or_default());
    Error::new(ErrorKind::Source, format!("`{shown}` is neither {kinds}"))
        .with_hint("check the spelling; a URL starts with https://, ssh://, git://, file:// or user@host:")
}
