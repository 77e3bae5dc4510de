//! A harness that a plugin goes into.

use std::path::PathBuf;

use tackroom_core::{Backend, Gate, Layout, Surface, plugin::Plugin};

/// One harness, with its layout for this plugin and what the user chose for it.
pub struct Target {
    pub backend: &'static dyn Backend,
    pub layout: Layout,
    /// The surfaces that it is limited to.
    pub only: Option<Vec<Surface>>,
    /// The user left it out. It takes nothing, but a folder of its own that is in use may go on serving others.
    pub departed: bool,
    /// What its version is too old for: one surface, or with none all of them.
    pub version_gates: Vec<(Option<Surface>, Gate)>,
    /// The pieces of an import that it loads already.
    pub has: Vec<Had>,
}

/// A piece that a harness loads without us.
pub struct Had {
    pub surface: Surface,
    pub name: String,
    pub file: PathBuf,
}

impl Target {
    pub fn new(backend: &'static dyn Backend, layout: Layout, only: Option<Vec<Surface>>) -> Self {
        Self { backend, layout, only, departed: false, version_gates: Vec::new(), has: Vec::new() }
    }

    pub fn id(&self) -> &'static str {
        self.backend.info().id
    }

    /// The harness's name, for a sentence.
    pub fn name(&self) -> &'static str {
        self.backend.info().name
    }

    /// Whether it takes one piece: one that it loads already, from a file of the user's, is not given again.
    pub fn takes_piece(&self, surface: Surface, name: &str) -> bool {
        self.takes(surface) && !self.has_piece(surface, name)
    }

    pub fn has_piece(&self, surface: Surface, name: &str) -> bool {
        self.has.iter().any(|had| had.surface == surface && had.name == name)
    }

    pub fn takes_instructions(&self, plugin: &Plugin) -> bool {
        plugin.instructions_for(self.id()).is_some() && self.takes_piece(Surface::Instructions, &plugin.name)
    }

    pub fn takes(&self, surface: Surface) -> bool {
        !self.departed && self.only.as_ref().is_none_or(|only| only.contains(&surface))
    }
}
