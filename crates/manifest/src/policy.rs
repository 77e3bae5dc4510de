//! `permissions` and `rules` at the top of the manifest, and the plugin that they are installed as.

use serde_json::{Map, Value, json};
use tackroom_core::{
    Error,
    permission::{Effect, Permission},
    plugin::Tree,
};
use tackroom_load::Builder;

use crate::{Entry, Location, Source, fields::Fields};

/// The name of that plugin.
pub const NAME: &str = "policy";

/// The restrictions and path rules that a manifest has of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// The lists `deny` and `ask`.
    permissions: Map<String, Value>,
    /// The folder of the rules.
    rules: Option<String>,
}

impl Policy {
    /// The files of the plugin.
    pub fn tree(&self, location: &Location) -> Result<Tree, Error> {
        let mut declared = json!({ "permissions": self.permissions });
        let mut rules = Tree::new();
        if let Some(folder) = &self.rules {
            rules = tackroom_load::read_tree(&location.folder(folder)?)?.0;
            rules.retain(|path, _| path.ends_with(".md") || path.ends_with(".mdc"));
            declared["rules"] = "./rules".into();
        }
        declared.sort_all_objects();

        let mut tree = Builder::new(NAME).file("tackroom.json", format!("{declared:#}\n")).tree()?;
        tree.extend(rules.into_iter().map(|(path, file)| (format!("rules/{path}"), file)));
        Ok(tree)
    }
}

pub(crate) fn read(top: &Fields<'_>) -> Result<Option<Entry>, Error> {
    let mut policy = Policy { permissions: Map::new(), rules: top.text("rules")? };
    if let Some(lists) = top.table("permissions")? {
        if lists.has("allow") {
            let remedy = "remove `allow`, and put such rules into your agent's own settings";
            return Err(lists.fault("allow", "`allow` is refused: tackroom never widens what an agent may do", remedy));
        }
        lists.refuse_unknown_keys(&["deny", "ask"])?;

        for &effect in Effect::ALL {
            let rules = lists.list(effect.as_str())?.unwrap_or_default();
            for (index, rule) in rules.iter().enumerate() {
                Permission::parse(effect, rule)
                    .map_err(|bad| lists.fault_in_list(effect.as_str(), index, &bad.message, &bad.fix))?;
            }
            if !rules.is_empty() {
                policy.permissions.insert(effect.as_str().to_owned(), rules.into());
            }
        }
    }

    if policy.permissions.is_empty() && policy.rules.is_none() {
        return Ok(None);
    }
    let line = top.line_of(if policy.rules.is_some() { "rules" } else { "permissions" });
    Ok(Some(Entry { line, ..Entry::new(Source::Policy(policy)) }))
}
