use std::{
    fmt, io,
    panic::{RefUnwindSafe, UnwindSafe},
    path::{Path, PathBuf},
    sync::Arc,
};

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request makes no sense: an unknown harness, surface or platform, or a missing choice.
    Usage,
    /// The plugin cannot be loaded.
    Plugin,
    /// The plugin's source cannot be fetched.
    Source,
    /// A plugin from git was not agreed to.
    NotAgreed,
    /// A harness's config cannot be read or safely changed.
    Config,
    /// No plugin of that name is installed.
    NotInstalled,
    /// The plugin's name belongs to another program or source.
    NameTaken,
    /// A record of the ledger is damaged or too new.
    Ledger,
    /// Another run holds the lock.
    Busy,
    /// The input is past a documented limit.
    Limit,
    /// The system refused a read or a write.
    Io,
}

/// The one error type: a kind, a cause, and where known the file and the remedy.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    path: Option<PathBuf>,
    hint: Option<String>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// An error with its cause in words.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), path: None, hint: None, source: None }
    }

    /// A failed read or write of `path`.
    pub fn io(path: &Path, cause: &io::Error) -> Self {
        let hint = match cause.kind() {
            io::ErrorKind::NotFound => "check the path",
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => "check its owner and permissions",
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space, then run again",
            _ => "clear the cause, then run again",
        };
        // An `io::Error` cannot be cloned.
        let source = match cause.raw_os_error() {
            Some(code) => io::Error::from_raw_os_error(code),
            None => io::Error::new(cause.kind(), cause.to_string()),
        };
        Self::new(ErrorKind::Io, cause.to_string()).with_path(path).with_hint(hint).with_source(source)
    }

    /// Keeps the error that led to this one, for [`source`](std::error::Error::source). It is not printed.
    #[must_use]
    pub fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.source = Some(Arc::new(source));
        self
    }

    /// Names the file at fault.
    #[must_use]
    pub fn with_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// Adds the remedy.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause alone, without file and remedy.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// What the user can do about it.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        f.write_str(&self.message)?;
        match &self.hint {
            Some(hint) => write!(f, "\n  fix: {hint}"),
            None => Ok(()),
        }
    }
}

// A `main` that returns this error prints its `Debug`, and a user reads that.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

// The source is only ever read, so a panic cannot leave it half changed.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn a_failed_read_keeps_the_systems_error_as_its_source() {
        for cause in [io::Error::from_raw_os_error(2), io::Error::new(io::ErrorKind::TimedOut, "too slow")] {
            let error = Error::io(Path::new("config.json"), &cause);
            let source: &io::Error = error.source().unwrap().downcast_ref().unwrap();
            assert_eq!((source.kind(), source.raw_os_error()), (cause.kind(), cause.raw_os_error()));
            assert_eq!(source.to_string(), cause.to_string());
        }
        assert!(Error::new(ErrorKind::Usage, "no such harness").source().is_none());
    }
}
