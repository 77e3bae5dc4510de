//! Paths as facts. The installer and the registry read the same [`Location`], so they cannot disagree.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::{Context, Evidence, Marker, Platform, host::is_absolute};

/// What a harness makes of a variable that is set to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Empty {
    /// It counts as unset.
    Unset,
    /// Its files would land in the working folder, so the install fails.
    Refused,
    /// Versions disagree: a plugin with a status line fails, and any other draws a warning.
    Disputed,
}

/// Works out where a variable moves a root to, given its value.
pub type Mover = fn(&Context<'_>, Option<&str>) -> Option<PathBuf>;

facts! {
    /// A variable that moves a [`Root`].
    Override, BLANK {
        /// The variable's name.
        name: &'static str = "",
        /// What the harness adds to the value.
        then: &'static str = "",
        /// Where the harness reads it.
        on: &'static [Platform] = Platform::ALL,
        /// What an empty value means.
        empty: Empty = Empty::Unset,
        /// Whether a relative value is ignored. Otherwise it starts in the working folder.
        absolute_only: bool = false,
        /// For a value that is not simply a path. It is called even when the variable is unset.
        by: Option<Mover> = None,
    }
}

impl Override {
    /// A variable whose value is the root itself.
    pub const fn var(name: &'static str) -> Self {
        Self::BLANK.name(name)
    }

    fn target(&self, cx: &Context<'_>) -> Option<PathBuf> {
        if !self.on.contains(&cx.host.platform) {
            return None;
        }
        let value = cx.host.var(self.name);
        let base = match self.by {
            Some(mover) => mover(cx, value)?,
            None => cx.host.absolute(value.filter(|value| !self.absolute_only || is_absolute(value))?),
        };
        Some(joined(&base, &[self.then]))
    }
}

facts! {
    /// A folder or file that paths start from: a template for each platform, and the variables that move it.
    ///
    /// A template starts with `~`, a `%VAR%` or the file system's root.
    Root,
    /// The project's root. At user scope it is the project around the working folder.
    pub PROJECT {
        /// The template on Linux; none where there is no such place.
        linux: Option<&'static str> = Some(""),
        /// The template on macOS.
        darwin: Option<&'static str> = Some(""),
        /// The template on Windows.
        win32: Option<&'static str> = Some(""),
        /// The variables that move it. The first that is set wins.
        moved_by: &'static [Override] = &[],
    }
}

impl Root {
    /// The home folder.
    pub const HOME: Self = Self::new("~");

    /// The same template on every platform.
    pub const fn new(template: &'static str) -> Self {
        Self::each(template, template, template)
    }

    /// One template for each of Linux, macOS and Windows.
    pub const fn each(linux: &'static str, darwin: &'static str, win32: &'static str) -> Self {
        Self { linux: Some(linux), darwin: Some(darwin), win32: Some(win32), moved_by: &[] }
    }

    /// A path below this root, with forward slashes; `""` is the root itself.
    pub fn at(self, rest: impl Into<String>) -> Location {
        Location { root: self, rest: rest.into(), note: None, evidence: None }
    }

    /// A path below this root whose presence shows that the harness is installed.
    pub const fn marker(self, rest: &'static str) -> Marker {
        Marker::BLANK.root(self).rest(rest)
    }

    /// The template on one platform.
    pub const fn template(&self, platform: Platform) -> Option<&'static str> {
        match platform {
            Platform::Linux => self.linux,
            Platform::Darwin => self.darwin,
            Platform::Win32 => self.win32,
        }
    }

    /// The variable that moves this root on this machine, and where to.
    pub fn moved(&self, cx: &Context<'_>) -> Option<(&'static str, PathBuf)> {
        self.moved_by.iter().find_map(|variable| Some((variable.name, variable.target(cx)?)))
    }

    /// The path `below` this root.
    fn resolve(&self, cx: &Context<'_>, below: &str) -> PathBuf {
        if let Some((_, path)) = self.moved(cx) {
            return joined(&path, &[below]);
        }
        let host = cx.host;
        let template = self.template(host.platform).or(self.linux).or(self.win32).unwrap_or_default();
        if template.is_empty() {
            return joined(cx.project, &[below]);
        }
        let (first, rest) = template.split_once('/').unwrap_or((template, ""));
        match first.strip_prefix('%').and_then(|name| name.strip_suffix('%')) {
            None if first == "~" => joined(&host.home, &[rest, below]),
            None => joined(template.as_ref(), &[below]),
            Some(name) => match (host.var(name), name) {
                (Some(value), _) => joined(&host.absolute(value), &[rest, below]),
                (None, "APPDATA") => joined(&host.home, &["AppData/Roaming", rest, below]),
                (None, "LOCALAPPDATA") => joined(&host.home, &["AppData/Local", rest, below]),
                (None, "PROGRAMDATA") => joined("C:/ProgramData".as_ref(), &[rest, below]),
                (None, _) => joined(&host.home, &[rest, below]),
            },
        }
    }
}

/// A file or folder of a harness, with what a reader of the registry should know about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Location {
    /// Where it starts.
    pub root: Root,
    /// The path below that, with forward slashes.
    pub rest: String,
    /// Why the path alone would mislead.
    pub note: Option<&'static str>,
    /// How it is known, where that differs from the rest of the harness.
    pub evidence: Option<Evidence>,
}

impl Location {
    /// A path below this one.
    #[must_use]
    pub fn join(&self, rest: impl AsRef<str>) -> Self {
        match self.rest.trim_end_matches('/') {
            "" => self.root.at(rest.as_ref()),
            start => self.root.at([start, "/", rest.as_ref()].concat()),
        }
    }

    /// Says why the path alone would mislead.
    #[must_use]
    pub fn note(mut self, note: &'static str) -> Self {
        self.note = Some(note);
        self
    }

    /// Says how this path is known.
    #[must_use]
    pub fn evidence(mut self, evidence: Evidence) -> Self {
        self.evidence = Some(evidence);
        self
    }

    /// Whether it lies in the project.
    pub fn in_project(&self) -> bool {
        self.root.linux == Some("")
    }

    /// The absolute path on this machine, with overrides applied.
    pub fn resolve(&self, cx: &Context<'_>) -> PathBuf {
        self.root.resolve(cx, &self.rest)
    }
}

/// The result has the system's own separator throughout.
fn joined(base: &Path, rests: &[&str]) -> PathBuf {
    let mut path = PathBuf::with_capacity(rests.iter().fold(base.as_os_str().len(), |sum, rest| sum + 1 + rest.len()));
    path.push(base);
    for rest in rests.iter().map(|rest| rest.trim_matches('/')).filter(|rest| !rest.is_empty()) {
        if MAIN_SEPARATOR == '/' { path.push(rest) } else { path.extend(rest.split('/')) }
    }
    path
}
