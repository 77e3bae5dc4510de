//! Which pieces came, changed and went between two versions of a plugin.

use serde_json::{Value, json};
use tackroom_core::{Surface, plugin::Plugin};
use tackroom_load::choice;

use crate::{ledger::Digests, report::Differences};

/// A version of a plugin, and the digest of each of its files.
type Version<'a> = (&'a Plugin, &'a Digests);

pub fn between(old: Version<'_>, new: Version<'_>) -> Differences {
    let before = choice::pieces(old.0);
    let after = choice::pieces(new.0);
    let in_both = before.intersection(&after);
    Differences {
        added: after.difference(&before).cloned().collect(),
        changed: in_both.filter(|piece| content(old, piece) != content(new, piece)).cloned().collect(),
        removed: before.difference(&after).cloned().collect(),
    }
}

/// All that makes up a piece: what declares it, and the files that it holds or starts.
fn content((plugin, sums): Version<'_>, piece: &str) -> (Value, Vec<u128>) {
    let (surface, name) = piece.split_once('/').unwrap_or_default();
    let prompts = match surface.parse() {
        Ok(Surface::Skills) => &plugin.skills,
        Ok(Surface::Commands) => &plugin.commands,
        Ok(Surface::Subagents) => &plugin.subagents,
        other => {
            let declared = declaration(plugin, other.ok(), name);
            let text = declared.to_string();
            let started = sums.iter().filter(|(path, _)| text.contains(&format!("/{path}")));
            return (declared, started.map(|(_, sum)| sum.hash).collect());
        }
    };

    let Some(prompt) = prompts.iter().find(|prompt| prompt.name == name) else { return Default::default() };
    let folder = prompt.file.as_deref().and_then(|file| file.strip_suffix("SKILL.md"));
    let held = sums.iter().filter(|(path, _)| folder.is_some_and(|folder| path.starts_with(folder)));
    (json!([prompt.front, prompt.body]), held.map(|(_, sum)| sum.hash).collect())
}

fn declaration(plugin: &Plugin, surface: Option<Surface>, name: &str) -> Value {
    match surface {
        Some(Surface::Mcp) => json!(plugin.servers.iter().find(|server| server.name == name)),
        Some(Surface::Hooks) => json!(plugin.hooks.iter().filter(|hook| hook.event == name).collect::<Vec<_>>()),
        Some(Surface::Instructions) => json!(plugin.instructions),
        Some(Surface::StatusLine) => json!(plugin.status_line),
        _ => Value::Null,
    }
}
