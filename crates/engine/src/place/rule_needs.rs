//! What a harness has by which to get a path rule.

use tackroom_core::{Surface, carried, plugin::Rule};

use super::target::Target;

/// Whether a target can get a rule only as part of its instructions.
pub fn needs_instructions(target: &Target, rule: &Rule) -> bool {
    target.takes_piece(Surface::Rules, &rule.name) && target.layout.rules.is_none() && !has_hook_for(target, rule)
}

pub(super) fn has_hook_for(target: &Target, rule: &Rule) -> bool {
    let event = target.backend.info().protocol.and_then(carried::rule_event);
    !rule.paths.is_empty() && target.layout.hooks.is_some() && event.is_some()
}
