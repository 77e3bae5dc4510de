//! A source as the user types it.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use tackroom_core::{Error, ErrorKind, Host};

use super::{
    known,
    origin::HARNESS_PREFIX,
    origin::{Origin, Place},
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
    /// The commit to fetch in place of the ref.
    pinned: Option<String>,
    /// Whether it is the address of a page, in which the ref may reach into the folder.
    is_page: bool,
}

impl Request {
    /// Reads `[NAME@]SOURCE[#REF][:SUBFOLDER]` or `SOURCE@SKILL[#REF]`. SOURCE is a folder, `owner/repo[/folder]`, a
    /// git URL, or the address of a page on a forge. `import:ID` is a harness's own set-up.
    ///
    /// A folder that exists, counted from `cwd`, wins over every other reading.
    pub fn parse(text: &str, cwd: &Path) -> Result<Self, Error> {
        if let Some(id) = text.strip_prefix(HARNESS_PREFIX).filter(|id| names::is_plugin_name(id)) {
            return Ok(Origin { place: Place::Harness(id.to_owned()), subfolder: None, entry: None }.into());
        }

        let as_written = match split_name(text, cwd) {
            Some((name, source)) => Self::parse_source(source, cwd).map(|request| request.entry(name)),
            None => Self::parse_source(text, cwd),
        };
        match split_skill(text) {
            Some((source, skill))
                if existing_folder(text, cwd).is_none()
                    && !as_written.as_ref().is_ok_and(Self::has_entry_or_is_local) =>
            {
                Self::parse_source(&source, cwd).map(|request| request.entry(&format!("skills/{skill}"))).or(as_written)
            }
            _ => as_written,
        }
    }

    /// As [`parse`](Self::parse), and also `NAME@MARKETPLACE` for a marketplace that Claude Code knows on `host`.
    pub fn parse_on(text: &str, host: &Host) -> Result<Self, Error> {
        let parsed = Self::parse(text, &host.cwd);
        let (Err(error), Some((name, marketplace))) = (&parsed, text.split_once('@')) else { return parsed };
        let known = known::marketplaces(host);
        if let Some(source) = known.get(marketplace).and_then(known::source_of) {
            return Ok(Self::parse_source(&source, &host.cwd)?.entry(name));
        }
        if known.is_empty() || !names::is_plugin_name(marketplace) || name.contains([':', '/']) {
            return parsed;
        }

        let message = format!("{}, and Claude Code knows no marketplace of that name", error.message());
        Err(Error::new(ErrorKind::Source, message)
            .with_hint(names::suggestion(marketplace, known.keys().map(String::as_str))))
    }

    /// Fetches this commit, or `npm:VERSION`, while the origin keeps its ref. For an entry of a marketplace that lives
    /// elsewhere, it is the entry's.
    #[must_use]
    pub fn at(mut self, commit: impl Into<String>) -> Self {
        self.pinned = Some(commit.into());
        self
    }

    pub(super) fn pinned(&self) -> Option<&str> {
        self.pinned.as_deref()
    }

    pub(super) fn unpinned(&self) -> Self {
        Self { pinned: None, ..self.clone() }
    }

    #[cfg(feature = "git")]
    pub(super) fn is_page(&self) -> bool {
        self.is_page
    }

    fn entry(mut self, name: &str) -> Self {
        self.origin.entry = Some(name.into());
        self
    }

    fn has_entry_or_is_local(&self) -> bool {
        self.origin.entry.is_some() || self.origin.is_local()
    }

    /// Asks for a branch, a tag or a commit. A folder is then fetched as a repository.
    #[must_use]
    pub fn reference(mut self, reference: impl Into<String>) -> Self {
        let reference = Some(reference.into()).filter(|reference| !reference.is_empty());
        if reference.is_some() {
            self.is_page = false;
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
        if let Some(folder) = folder_of_skill(text).filter(|_| cwd.join(text).is_file()) {
            return Self::parse_source(&format!("{folder}."), cwd);
        }
        let text = &url::without_page_state(text);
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
            Some(Self { typed_url: Some(typed.into()), ..Origin { place, subfolder: None, entry: None }.into() })
        };
        let Some((repository, reference, path)) = Url::parse(&text)?.forge_page() else { return plain(&text) };

        let folder = folder_of_skill(&path).or_else(|| path.strip_suffix("README.md")).unwrap_or(&path);
        let request = plain(&repository)?.subfolder(folder);
        Some(if reference == "HEAD" { request } else { Self { is_page: true, ..request.reference(reference) } })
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
        Self { origin, typed_url, pinned: None, is_page: false }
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

/// Splits `SOURCE@SKILL#REF` into `SOURCE#REF` and the skill.
fn split_skill(text: &str) -> Option<(String, &str)> {
    let (address, fragment) = text.split_at(text.find('#').unwrap_or(text.len()));
    let (source, skill) = address.rsplit_once('@')?;
    let is_name = !skill.is_empty() && !skill.contains(['/', '\\', ':', '?']);
    (is_name && (source.contains('/') || source == ".")).then(|| (format!("{source}{fragment}"), skill))
}

/// The folder, with its last slash, if `path` is that of a `SKILL.md`.
fn folder_of_skill(path: &str) -> Option<&str> {
    path.strip_suffix("SKILL.md").filter(|folder| folder.is_empty() || folder.ends_with(['/', '\\']))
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
