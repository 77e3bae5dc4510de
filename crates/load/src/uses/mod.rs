//! Finds which of Claude Code's features each piece uses, so that a report speaks only of those.

mod hooks;
mod prompts;

pub(crate) use prompts::side_texts;
use tackroom_core::{feature::Uses, plugin::Plugin};

pub(crate) fn find(plugin: &Plugin) -> Uses {
    let mut uses = Uses::default();
    prompts::find(plugin, &mut uses);
    hooks::find(plugin, &mut uses);
    uses
}
