//! What one plugin does to one shared file, in terms that hold even if the file has changed meanwhile.

use std::rc::Rc;

use serde_json::{Value, json};
use tackroom_core::layout::Config;
use tackroom_edit::{Format, Scaffold, block};

use crate::ledger::{ClaimKind, Owners};

#[derive(Clone, Default)]
pub struct Task {
    pub plugin: String,
    pub ops: Vec<Op>,
    /// The harnesses that it is done for.
    pub owners: Owners,
    /// Known while the plugin wants something in the file.
    pub config: Option<Rc<Config>>,
    /// No claim of any plugin stays in the file, so its seeds can go.
    pub drops_seeds: bool,
}

#[derive(Clone)]
pub struct Op {
    pub holds: ClaimKind,
    pub action: Action,
}

#[derive(Clone)]
pub enum Action {
    /// Add or replace an entry.
    Put,
    /// Add or replace a block with this body.
    PutBlock(String),
    /// Replace an entry of the user's, and keep it.
    Displace,
    Remove,
    /// Replace our entry with the one that it displaced.
    Restore(String),
}

impl Op {
    pub fn is_removal(&self) -> bool {
        matches!(self.action, Action::Remove | Action::Restore(_))
    }
}

impl Task {
    /// The format of the file; none for plain text.
    pub fn format(&self) -> Option<Format> {
        self.ops.iter().find_map(|op| Some(op.holds.entry()?.format))
    }

    /// What the user would have to do to the file by hand.
    pub fn by_hand(&self) -> String {
        let mut steps = Vec::new();
        for op in &self.ops {
            let verb = if op.is_removal() { "remove" } else { "add" };
            steps.push(format!("{verb} this by hand:\n{}", self.text_of(op).trim_end()));
        }
        steps.join("\n")
    }

    fn text_of(&self, op: &Op) -> String {
        let Some(entry) = op.holds.entry() else {
            return match &op.action {
                Action::PutBlock(body) => {
                    block::set("", &self.plugin, body, &mut Scaffold::default()).unwrap_or_default()
                }
                _ => format!("the block marked `{}`", self.plugin),
            };
        };

        let mut value = entry.value.clone();
        if matches!(op.holds, ClaimKind::Element(_)) {
            value = Value::Array(vec![value]);
        }
        for key in entry.key.iter().rev() {
            value = json!({ key.as_str(): value });
        }
        tackroom_edit::render(&value, entry.format).unwrap_or_else(|_| value.to_string())
    }
}
