//! What a manifest says.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};
use tackroom_core::Surface;

use crate::policy::Policy;

/// A checked `tackroom.toml`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    /// The harnesses of every entry that names none; without them, all that are detected.
    pub harnesses: Option<BTreeSet<String>>,
    /// Harnesses that get nothing.
    pub except: BTreeSet<String>,
    /// Whether a project commits the plugins' files too.
    pub vendor: bool,
    /// Plugins, servers and the policy, which share one set of names.
    pub entries: BTreeMap<String, Entry>,
}

/// One `[plugins.NAME]` or `[servers.NAME]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Where it comes from.
    pub source: Source,
    /// The line of its header, for errors.
    pub line: usize,
    /// Its own harnesses, which replace those at the top of the file.
    pub harnesses: Option<BTreeSet<String>>,
    /// Harnesses that it stays out of.
    pub except: BTreeSet<String>,
    /// The surfaces that it is limited to.
    pub only: Option<Vec<Surface>>,
    /// The harnesses for which `only` is something else.
    pub only_in: BTreeMap<String, Vec<Surface>>,
    /// The only pieces to install.
    pub pick: Option<BTreeSet<String>>,
    /// Pieces not to install.
    pub skip: BTreeSet<String>,
    /// Pieces that are switched off.
    pub disabled: BTreeSet<String>,
    /// Whether the plugin as a whole is switched on.
    pub enabled: bool,
    /// Values for its `userConfig`.
    pub options: BTreeMap<String, String>,
}

/// Where an entry comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A folder or a repository.
    Typed(Typed),
    /// One MCP server, as an entry of `.mcp.json`.
    Server(Map<String, Value>),
    /// The copy that a vendored project has committed.
    Vendored,
    /// The `permissions` and `rules` at the top of the manifest.
    Policy(Policy),
}

/// A source as one would type it after `install`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Typed {
    /// The `source` key.
    pub text: String,
    /// The `ref` key.
    pub reference: Option<String>,
    /// The `path` key.
    pub path: Option<String>,
}

impl Entry {
    /// All of a plugin, for every harness.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            line: 0,
            harnesses: None,
            except: BTreeSet::new(),
            only: None,
            only_in: BTreeMap::new(),
            pick: None,
            skip: BTreeSet::new(),
            disabled: BTreeSet::new(),
            enabled: true,
            options: BTreeMap::new(),
        }
    }

    /// The table that holds it.
    pub(crate) fn section(&self) -> &'static str {
        if matches!(self.source, Source::Server(_)) { "servers" } else { "plugins" }
    }
}

impl Manifest {
    /// The harnesses that an entry is limited to.
    pub fn harnesses_of(&self, entry: &Entry) -> Option<BTreeSet<String>> {
        entry.harnesses.clone().or_else(|| self.harnesses.clone())
    }

    /// The harnesses that an entry stays out of. One that it names itself is not among them.
    pub fn except_of(&self, entry: &Entry) -> BTreeSet<String> {
        let mut except = self.except.clone();
        for id in entry.harnesses.iter().flatten() {
            except.remove(id);
        }
        except.extend(entry.except.iter().cloned());
        except
    }
}
