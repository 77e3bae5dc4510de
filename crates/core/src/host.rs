use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

/// An operating system, by the name that Node gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    /// Linux and other Unix systems.
    Linux,
    /// macOS.
    Darwin,
    /// Windows.
    Win32,
}

impl Platform {
    /// All three.
    pub const ALL: &[Self] = &[Self::Linux, Self::Darwin, Self::Win32];

    /// The one that this program was built for.
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Win32
    } else if cfg!(target_os = "macos") {
        Self::Darwin
    } else {
        Self::Linux
    };

    /// `linux`, `darwin` or `win32`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Darwin => "darwin",
            Self::Win32 => "win32",
        }
    }
}

impl Default for Platform {
    fn default() -> Self {
        Self::CURRENT
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|platform| platform.as_str() == name).ok_or_else(|| {
            Error::new(ErrorKind::Usage, format!("`{name}` is not a platform")).with_hint("use linux, darwin or win32")
        })
    }
}

/// Whose config an install changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The user's own, in every project.
    #[default]
    User,
    /// One project's, to be committed with it.
    Project {
        /// The project's root.
        path: PathBuf,
    },
}

impl Scope {
    /// `user` or `project`.
    pub const fn as_str(&self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project { .. } => "project",
        }
    }
}

/// A machine as a value. Nothing in tackroom reads the process's environment but through this.
#[derive(Clone)]
#[non_exhaustive]
pub struct Host {
    /// Whose conventions paths and command lines follow.
    pub platform: Platform,
    /// The user's home folder.
    pub home: PathBuf,
    /// The working folder.
    pub cwd: PathBuf,
    /// The folders in which programs are looked for.
    pub path: Vec<PathBuf>,
    /// The environment.
    pub vars: BTreeMap<String, String>,
}

impl Host {
    /// A machine of the current platform, working in `home`, with no variable and nothing on PATH.
    pub fn new(home: impl Into<PathBuf>) -> Self {
        let home = home.into();
        Self { platform: Platform::CURRENT, cwd: home.clone(), home, path: Vec::new(), vars: BTreeMap::new() }
    }

    /// Sets the platform.
    #[must_use]
    pub fn with_platform(mut self, platform: Platform) -> Self {
        self.platform = platform;
        self
    }

    /// Sets the working folder.
    #[must_use]
    pub fn with_cwd(mut self, cwd: impl Into<PathBuf>) -> Self {
        self.cwd = cwd.into();
        self
    }

    /// Adds a folder to the end of PATH.
    #[must_use]
    pub fn with_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.path.push(folder.into());
        self
    }

    /// Sets a variable.
    #[must_use]
    pub fn with_var(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.vars.insert(name.into(), value.into());
        self
    }

    /// A variable's value, even an empty one. Windows ignores the case of names.
    pub fn raw_var(&self, name: &str) -> Option<&str> {
        let in_another_case = || self.vars.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, v)| v);
        let value = self.vars.get(name).or_else(|| (self.platform == Platform::Win32).then(in_another_case)?);
        value.map(String::as_str)
    }

    /// A variable's value. A blank one counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.raw_var(name).map(str::trim).filter(|value| !value.is_empty())
    }

    /// Makes a path that the user typed absolute: `~` is the home, and the rest starts in the working folder.
    pub fn absolute(&self, path: &str) -> PathBuf {
        match path.strip_prefix('~') {
            Some("") => self.home.clone(),
            Some(rest) if rest.starts_with(['/', '\\']) => self.home.join(&rest[1..]),
            _ if is_absolute(path) => PathBuf::from(path),
            _ => self.cwd.join(path),
        }
    }
}

/// Whether `path` is absolute on any platform, so that one platform's layout can be worked out on another.
pub(crate) fn is_absolute(path: &str) -> bool {
    Path::new(path).has_root()
        || matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}

// Variables hold secrets, so only their names are shown.
impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host")
            .field("platform", &self.platform)
            .field("home", &self.home)
            .field("cwd", &self.cwd)
            .field("path", &self.path)
            .field("vars", &self.vars.keys())
            .finish()
    }
}
