use super::{Config, Support};
use crate::{Location, permission::Permission};

/// A harness's own place for deny and ask rules. Where it has hooks too, the runner enforces the rules as well.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Permissions {
    /// It reads the plugin format's rules itself, from the lists `permissions.deny` and `permissions.ask`.
    Native(Config),
    /// A file of our own, with one line for each rule that its form can say.
    File(Location, fn(&Permission) -> Option<Weaker<String>>),
    /// Entries in a config, for each rule that its form can say.
    Entries(Config, fn(&Config, &Permission) -> Option<Weaker<Vec<Support>>>),
}

/// A rule in a harness's own form.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Weaker<T> {
    /// What is written.
    pub spelling: T,
    /// What gets past it, although the rule as its author wrote it would have stopped that.
    pub misses: Option<&'static str>,
}

impl<T> Weaker<T> {
    /// A spelling, and what gets past it.
    pub fn new(spelling: T, misses: Option<&'static str>) -> Self {
        Self { spelling, misses }
    }
}
