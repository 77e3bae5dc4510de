//! What lies outside the pieces that both formats share: `tackroom.json`, and the native parts of a Claude tree.

use serde_json::Value;
use tackroom_core::{Error, Surface};

use super::{
    options,
    reader::{Loader, OWN_MANIFEST, Site, flaw},
};
use crate::{json, native};

const SETTINGS: &str = "settings.json";

impl Loader {
    pub(super) fn own_manifest(&mut self) -> Result<(), Error> {
        let Some(manifest) = self.json(Site::file(OWN_MANIFEST))? else { return Ok(()) };
        for (key, value) in json::sorted(&manifest) {
            match key {
                "instructions" => self.instructions(value)?,
                "statusLine" => self.status_line(value),
                "permissions" => self.permissions(value)?,
                "rules" => self.rules(OWN_MANIFEST, value)?,
                "launch" => self.launch(value),
                "$schema" => {}
                _ => {
                    let fix = "use `instructions`, `statusLine`, `permissions` and `rules`";
                    let flaw = flaw(format!("`{key}` is unknown and ignored"), fix);
                    self.warn(Site::file(OWN_MANIFEST).near(key), flaw);
                }
            }
        }
        Ok(())
    }

    fn instructions(&mut self, path: &Value) -> Result<(), Error> {
        let site = Site::on(Surface::Instructions, OWN_MANIFEST).near("instructions");
        let Some(path) = self.resolve_file(site, path) else { return Ok(()) };
        let site = Site::on(Surface::Instructions, &path);
        match self.text(site)?.map(|text| text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n")) {
            Some(text) if text.trim().is_empty() => self.warn(site, flaw("the instructions are empty", "write some")),
            Some(text) => self.plugin.instructions = Some(self.fill_prose(site, &text)),
            None => {}
        }
        Ok(())
    }

    fn status_line(&mut self, value: &Value) {
        let site = Site::on(Surface::StatusLine, OWN_MANIFEST).near("statusLine");
        let Some(command) = value["command"].as_str().filter(|command| !command.trim().is_empty()) else {
            return self.fault(site, flaw("`statusLine` has no `command`", r#"write it as {"command": "…"}"#));
        };
        match options::refuse_in_shell(command) {
            Ok(()) => self.plugin.status_line = Some(command.into()),
            Err(flaw) => self.fault(site, flaw),
        }
        for (key, _) in value.as_object().map(json::sorted).unwrap_or_default() {
            if key != "command" && key != "type" {
                self.warn(site.near(key), flaw(format!("`{key}` in `statusLine` is ignored"), "remove it"));
            }
        }
    }

    /// Lists files as they are named, folders with a final slash, and keys of the manifest or hooks file bare.
    pub(super) fn native_parts(&mut self) -> Result<(), Error> {
        let folders =
            native::FOLDERS.iter().filter(|folder| self.has_folder(folder)).map(|folder| format!("{folder}/"));
        let keys = native::KEYS.iter().filter(|key| self.plugin.manifest.contains_key(**key));
        let mut parts: Vec<_> = folders.chain(keys.map(|key| (*key).to_owned())).collect();
        parts.extend(self.has_file(".lsp.json").then(|| ".lsp.json".into()));
        parts.extend(self.plugin.hook_extras.contains_key("modules").then(|| "modules".into()));

        // A plugin that is a whole repository can have a `settings.json` for something else, in any dialect.
        let site = Site::file(SETTINGS);
        let settings = self.text(site)?.and_then(|text| json::object(&text).ok()).unwrap_or_default();
        if settings.contains_key("agent") || settings.contains_key("subagentStatusLine") {
            parts.push(SETTINGS.into());
        }
        if settings.contains_key("statusLine") && self.plugin.status_line.is_none() {
            self.warn(site, flaw("`statusLine` does nothing in this file", format!("move it to {OWN_MANIFEST}")));
        }
        parts.sort();
        self.plugin.native_parts = parts;
        Ok(())
    }
}
