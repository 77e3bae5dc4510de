use std::sync::OnceLock;

use serde::Serialize;

use crate::{Context, Gate, Holdings, Info, Layout, Location, Placed, Skip};

/// One harness. Every method is pure: the machine and the disk come in through the [`Context`].
pub trait Backend: Sync {
    /// Its id, its detection signals and its other fixed facts.
    fn info(&self) -> &'static Info;

    /// Where each surface goes at the context's scope, and in which dialect.
    ///
    /// At project scope the answer must not depend on the platform, so that teammates get the same files.
    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip>;

    /// Paths for the registry that no layout names: settings, sessions, and places that tackroom leaves alone.
    fn paths(&self) -> Vec<(Category, Location)> {
        Vec::new()
    }

    /// A folder of a project in which it writes a `.gitignore` if there is none, and the names that it lists there.
    fn own_ignores(&self) -> Option<(&'static str, &'static [&'static str])> {
        None
    }

    /// What keeps a written piece from taking effect, read from the harness's own files.
    fn gates(&self, _cx: &Context<'_>, _piece: &Placed<'_>) -> Vec<Gate> {
        Vec::new()
    }

    /// What an import cannot learn from the layout and the paths, such as the plugins that it installed by itself.
    fn holdings(&self, _cx: &Context<'_>) -> Holdings {
        Holdings::default()
    }
}

/// A heading of the path registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Category {
    /// Settings, state and plugin folders.
    Config,
    /// MCP servers.
    Mcp,
    /// Hooks.
    Hooks,
    /// Slash commands.
    Commands,
    /// Subagents.
    Subagents,
    /// Skills.
    Skills,
    /// Instructions.
    Instructions,
    /// Transcripts and history.
    Sessions,
}

#[doc(hidden)]
pub struct Registration(pub &'static dyn Backend);

inventory::collect!(Registration);

/// Adds a [`Backend`] to the registry of every program that links its crate.
#[macro_export]
macro_rules! register {
    ($backend:expr) => {
        $crate::inventory::submit! { $crate::Registration(&$backend) }
    };
}

/// Every registered harness, sorted by id: the linker's order differs from build to build.
pub fn backends() -> &'static [&'static dyn Backend] {
    static SORTED: OnceLock<Vec<&'static dyn Backend>> = OnceLock::new();
    SORTED.get_or_init(|| {
        let mut all: Vec<_> = inventory::iter::<Registration>.into_iter().map(|entry| entry.0).collect();
        all.sort_unstable_by_key(|backend| backend.info().id);
        all
    })
}

/// The registered harness with exactly this id.
pub fn backend(id: &str) -> Option<&'static dyn Backend> {
    backends().iter().copied().find(|backend| backend.info().id == id)
}
