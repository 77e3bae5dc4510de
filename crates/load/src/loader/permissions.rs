//! Deny and ask rules: `permissions` in `tackroom.json`.

use serde_json::Value;
use tackroom_core::{
    Error, Surface,
    permission::{Effect, Permission},
};

use super::reader::{Loader, OWN_MANIFEST, Site, flaw};
use crate::json;

const SHAPE: &str = r#"write it as {"deny": ["Bash(git push *)"], "ask": ["Edit(migrations/**)"]}"#;

impl Loader {
    pub(super) fn permissions(&mut self, value: &Value) -> Result<(), Error> {
        let site = Site::on(Surface::Permissions, OWN_MANIFEST).near("permissions");
        let Some(lists) = value.as_object() else {
            self.fault(site, flaw("`permissions` is not an object", SHAPE));
            return Ok(());
        };

        for (key, _) in json::sorted(lists) {
            if key == "allow" {
                let fix = "remove `allow`, and put such rules into your agent's own settings";
                self.fault(site.near(key), flaw("`allow` is refused: a plugin never widens what an agent may do", fix));
            } else if !Effect::ALL.iter().any(|effect| effect.as_str() == key) {
                self.fault(site.near(key), flaw(format!("`{key}` in `permissions` is unknown"), SHAPE));
            }
        }

        for &effect in Effect::ALL {
            let site = site.near(effect.as_str());
            match lists.get(effect.as_str()) {
                Some(Value::Array(rules)) => {
                    for rule in rules {
                        self.count_piece()?;
                        self.permission(site, effect, rule);
                    }
                }
                Some(_) => self.fault(site, flaw(format!("`{effect}` is not a list"), SHAPE)),
                None => {}
            }
        }
        Ok(())
    }

    fn permission(&mut self, site: Site<'_>, effect: Effect, written: &Value) {
        let Some(text) = written.as_str() else {
            return self.fault(site, flaw(format!("a rule in `{effect}` is not a string"), SHAPE));
        };
        let permission = match Permission::parse(effect, text) {
            Ok(permission) => permission,
            Err(bad) => return self.fault(site.near(text).piece(text), flaw(bad.message, bad.fix)),
        };

        // Deny rules come first, so a rule that is in both lists denies.
        if self.plugin.permissions.iter().all(|known| known.rule != permission.rule) {
            self.plugin.permissions.push(permission);
        }
    }
}
