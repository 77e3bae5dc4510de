//! Context files, as instructions.

use tackroom_core::{Error, Surface, plugin::ForeignText};

use crate::{
    loader::{
        formats::Declared,
        reader::{Loader, Site},
    },
    names, tree,
};

/// How many files deep an import is followed.
const IMPORT_DEPTH: usize = 5;

impl Loader {
    /// An author who also has a manifest for the other agents meant the context for this one alone.
    pub(super) fn other_context(&mut self, declared: &Declared, is_for_own_agent: bool) -> Result<(), Error> {
        if self.plugin.instructions.is_some() {
            return Ok(());
        }
        let mut texts = Vec::new();
        for path in &declared.context {
            texts.push(self.with_imports(path, IMPORT_DEPTH)?);
        }

        let text = declared.with_our_variables(&texts.join("\n"));
        if text.trim().is_empty() {
            return Ok(());
        }
        if is_for_own_agent {
            self.plugin.foreign.instructions = Some(ForeignText { harness: declared.format.harness, text });
        } else {
            self.plugin.instructions = Some(text);
        }
        Ok(())
    }

    /// The file's text, with each line such as `@./more.md` replaced by that file of the plugin.
    fn with_imports(&mut self, path: &str, depth: usize) -> Result<String, Error> {
        let text = self.text(Site::on(Surface::Instructions, path))?.unwrap_or_default();
        let mut whole = String::new();
        for line in text.trim_start_matches('\u{FEFF}').lines() {
            let target =
                line.trim().strip_prefix('@').and_then(|name| names::inside(&tree::join(tree::parent(path), name)));
            match target {
                Some(target) if depth > 0 && target != path && self.has_file(&target) => {
                    self.count_piece()?;
                    whole += &self.with_imports(&target, depth - 1)?;
                }
                _ => whole += &format!("{line}\n"),
            }
        }
        Ok(whole)
    }
}
