//! Plugins that the harness installed by itself. Each stays a plugin, with a source of its own.

use std::path::PathBuf;

use tackroom_core::HeldPlugin;

use crate::{files, reader::Reader, skills::PLUGIN_MANIFEST};

/// A plugin of the harness's.
#[derive(Clone, Debug)]
pub enum Held {
    /// An entry of a marketplace.
    Entry(HeldPlugin),
    /// A folder that the harness loads where it lies.
    Folder(PathBuf),
}

impl Held {
    /// Its name in the harness.
    pub fn name(&self) -> String {
        match self {
            Self::Entry(plugin) => plugin.name.clone(),
            Self::Folder(folder) => folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }
}

impl Reader<'_> {
    pub(crate) fn plugins(&mut self) {
        let holdings = self.source.backend.holdings(&self.source.cx);
        for config in &holdings.configs {
            let path = config.resolve(&self.source.cx);
            self.files.config(&path);
            self.import.plugin_lists.insert(files::real(&path));
        }
        for (what, why, path) in holdings.left_behind {
            self.leave(what, why, &path);
        }
        self.import.plugins = holdings.plugins.into_iter().map(Held::Entry).collect();

        let Some(tree) = &self.places.layout.tree else { return };
        let parent = tree.resolve(&self.source.cx).with_file_name("");
        for name in files::names(&parent) {
            let manifest = parent.join(&name).join(PLUGIN_MANIFEST);
            if manifest.is_file() && !self.files.is_ours(&manifest) {
                self.import.plugins.push(Held::Folder(parent.join(name)));
            }
        }
    }
}
