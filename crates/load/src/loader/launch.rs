//! What `.mcp.json` cannot say of a local server: `launch` in `tackroom.json`.

use serde_json::Value;
use tackroom_core::{Surface, plugin::Transport};

use super::reader::{Loader, OWN_MANIFEST, Site, flaw};
use crate::{json, template};

const SHAPE: &str = r#"write it as {"server": {"cwd": "…"}}"#;

impl Loader {
    pub(super) fn launch(&mut self, value: &Value) {
        let site = Site::on(Surface::Mcp, OWN_MANIFEST).near("launch");
        let Some(servers) = value.as_object() else {
            return self.fault(site, flaw("`launch` is not an object", SHAPE));
        };

        for (name, settings) in json::sorted(servers) {
            let server = self.plugin.servers.iter_mut().find(|server| server.name == name);
            let Some(Transport::Stdio(process)) = server.map(|server| &mut server.transport) else {
                let message = format!("`{name}` in `launch` is no local server of the plugin");
                self.warn(site.near(name).piece(name), flaw(message, "correct the name, or remove it"));
                continue;
            };

            if let Some(cwd) = settings["cwd"].as_str() {
                process.cwd = Some(template(cwd));
            }
            if let Some(variables) = json::strings(&settings["stored"]) {
                self.plugin.stored_secrets.insert(name.to_owned(), variables.into_iter().map(str::to_owned).collect());
            }
        }
    }
}
