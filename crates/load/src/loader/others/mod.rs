//! Adds what the manifests of other agents declare to the plugin, each piece once.

mod context;
mod hooks;
mod prompts;
mod servers;

use serde_json::json;
use tackroom_core::{Error, plugin::ForeignSettings};

use super::{manifest::Manifest, reader::Loader};
use crate::choice;

impl Loader {
    pub(super) fn other_formats(&mut self, manifest: &Manifest) -> Result<(), Error> {
        for declared in &manifest.others {
            self.earlier = choice::pieces(&self.plugin);
            self.other_servers(declared)?;
            self.other_commands(declared)?;
            self.other_subagents(declared)?;
        }
        Ok(())
    }

    /// Adds the parts that count only where the plugin has nothing of their kind yet.
    pub(super) fn finish_other_formats(&mut self, manifest: &Manifest) -> Result<(), Error> {
        self.settle_hooks(manifest)?;
        for declared in &manifest.others {
            self.other_context(declared, manifest.has_own)?;
            if self.plugin.rules.is_empty() {
                self.rules(declared.file, &json!(declared.rules))?;
            }
            if !manifest.has_own {
                self.permissions(&json!({ "deny": declared.denied }))?;
            }
            if !self.settings.picks() && (!declared.settings.is_empty() || !declared.files.is_empty()) {
                let (keys, files) = (declared.settings.clone(), declared.files.clone());
                self.plugin.foreign.settings.push(ForeignSettings {
                    harness: declared.format.harness,
                    manifest: declared.file,
                    keys,
                    files,
                });
            }
        }
        if !self.converted_files.is_empty() {
            self.list_prompts_in_manifest();
        }
        Ok(())
    }
}
