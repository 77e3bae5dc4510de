//! The one error of this crate.

use std::fmt;

/// Why a file cannot be read or an edit cannot be made. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The line of the cause, counted from 1, where there is one.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    /// An error on the line that holds the byte at `offset`.
    pub(crate) fn at(text: impl AsRef<[u8]>, offset: usize, message: impl Into<String>) -> Self {
        let breaks = text.as_ref().iter().take(offset).filter(|&&byte| byte == b'\n').count();
        Self { line: Some(breaks + 1), message: message.into() }
    }

    pub(crate) fn unsafe_edit() -> Self {
        Self::new("the entry cannot be changed without changing something else in the file; edit it by hand")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
