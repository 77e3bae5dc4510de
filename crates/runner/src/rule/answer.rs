/// Whether a rule is about a call. A guard must treat [`Match::Maybe`] as [`Match::Yes`], and a grant as [`Match::No`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    /// It is not.
    No,
    /// The input does not tell, as with the command `$PROGRAM -f x`.
    Maybe,
    /// It is. For a shell line, one of its commands matches; the others may be anything.
    Yes,
}

impl From<bool> for Match {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}
