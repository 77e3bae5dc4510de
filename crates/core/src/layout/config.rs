use serde_json::Value;

use crate::{
    Location,
    dialect::{Mcp, Syntax},
};

/// Says what in a value makes the harness throw the whole file away.
pub type Validator = fn(&Value) -> Result<(), String>;

/// A structured file that holds entries of ours beside the user's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The file.
    pub location: Location,
    /// Its format, as strict as the harness is.
    pub syntax: Syntax,
    /// The keys that lead to a value, and the test that the harness puts it to.
    pub validator: Option<(&'static [&'static str], Validator)>,
    /// Top-level keys that the file must have once it holds anything.
    pub seeds: Vec<(&'static str, Value)>,
    /// Top-level keys that the harness adds unasked. They do not keep alive a file that we created.
    pub stamps: &'static [&'static str],
}

impl Config {
    /// A file and its format.
    pub fn new(location: Location, syntax: impl Into<Syntax>) -> Self {
        Self { location, syntax: syntax.into(), validator: None, seeds: Vec::new(), stamps: &[] }
    }

    /// Refuses to add to a file whose value at `key`, if there is one, fails `validator`.
    #[must_use]
    pub fn valid_if(mut self, key: &'static [&'static str], validator: Validator) -> Self {
        self.validator = Some((key, validator));
        self
    }

    /// Adds a top-level key that the file must have.
    #[must_use]
    pub fn seed(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.seeds.push((key, value.into()));
        self
    }

    /// Names the top-level keys that the harness adds unasked.
    #[must_use]
    pub fn stamps(mut self, keys: &'static [&'static str]) -> Self {
        self.stamps = keys;
        self
    }
}

/// Where MCP servers go, and the other files in which the harness looks for one of the same name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Servers {
    /// The file that takes ours.
    pub config: Config,
    /// How they are spelled.
    pub dialect: Mcp,
    /// Files that outrank it.
    pub above: Vec<Location>,
    /// Files that it outranks.
    pub below: Vec<Location>,
    /// Files whose server of the same name starts as well as ours.
    pub beside: Vec<Location>,
}

impl Servers {
    /// A file and its dialect.
    pub fn new(config: Config, dialect: Mcp) -> Self {
        Self { config, dialect, above: Vec::new(), below: Vec::new(), beside: Vec::new() }
    }

    /// States files whose server of the same name starts as well as ours.
    #[must_use]
    pub fn beside(mut self, files: impl IntoIterator<Item = Location>) -> Self {
        self.beside.extend(files);
        self
    }

    /// States all the files with servers, lowest rank first. Ours may be among them; otherwise it ranks lowest.
    #[must_use]
    pub fn layers(mut self, lowest_first: impl IntoIterator<Item = Location>) -> Self {
        let ours = &self.config.location;
        for layer in lowest_first {
            if layer.rest == ours.rest && layer.root.linux == ours.root.linux {
                self.below.append(&mut self.above);
            } else {
                self.above.push(layer);
            }
        }
        self
    }
}
