//! The commands that we tell the user to run. Each works as it is printed, from the same folder.

use tackroom_core::{Platform, Surface, protocol::Shell};

use crate::world::World;

/// Fixes for one plugin.
pub struct Advice {
    plugin: String,
    program: String,
    /// The flag that leads to the plugin's scope, with a space before it.
    scope: String,
}

impl Advice {
    pub fn new(world: &World, plugin: &str, program: &str) -> Self {
        let store = &world.store;
        let shell = if store.host.platform == Platform::Win32 { Shell::PowerShell } else { Shell::Posix };
        let scope = match store.project() {
            None => String::new(),
            Some(root) if root == world.files.real(&world.project_root()) => " --project".to_owned(),
            Some(root) => format!(" --dir {}", tackroom_runner::quote(&root.to_string_lossy(), shell)),
        };
        Self { plugin: plugin.to_owned(), program: program.to_owned(), scope }
    }

    /// A host's commands are not known here.
    fn run(&self, words: &str, in_a_host: &str) -> String {
        if self.program == "tackroom" {
            format!("run `tackroom {words}{}`", self.scope)
        } else {
            format!("have {} {in_a_host}", self.program)
        }
    }

    pub fn heal(&self) -> String {
        self.run(if self.scope.is_empty() { "heal" } else { "install" }, "install it again")
    }

    pub fn update(&self) -> String {
        self.run(&format!("update {}", self.plugin), "install it again")
    }

    /// Undoes a removal by hand.
    pub fn restore(&self, harness: &str) -> String {
        self.run(&format!("update {} --harness {harness}", self.plugin), "install it again")
    }

    /// Overrides what is in the way of one surface in one harness, and nothing else.
    pub fn force(&self, harness: &str, surface: Surface) -> String {
        let words = format!("update {} --force --harness {harness} --only {surface}", self.plugin);
        self.run(&words, "install it again with `--force`")
    }

    pub fn force_all(&self) -> String {
        self.run(&format!("update {} --force", self.plugin), "install it again with `--force`")
    }

    pub fn enable(&self, piece: Option<&str>) -> String {
        let piece = piece.map(|piece| format!(" {}", tackroom_runner::quote(piece, Shell::Posix))).unwrap_or_default();
        self.run(&format!("enable {}{piece}", self.plugin), "switch it on")
    }

    pub fn finish_uninstall(&self) -> String {
        self.run(&format!("uninstall {}", self.plugin), "uninstall it again")
    }

    pub fn force_uninstall(&self) -> String {
        self.run(&format!("uninstall {} --force", self.plugin), "uninstall it with `--force`")
    }
}
