//! Deny rules for the shell as `approvals.deny`, which holds while the hook waits for consent.

use tackroom_core::prelude::*;

pub(crate) fn entries(config: &Config, permission: &Permission) -> Option<Weaker<Vec<Support>>> {
    if permission.effect != Effect::Deny || permission.tool() != "Bash" {
        return None;
    }

    // In its globs these are wildcards too.
    let pattern = permission.pattern().unwrap_or("*");
    if pattern.contains(['?', '[']) {
        return None;
    }
    let globs = match permission.command_prefix() {
        Some(prefix) => vec![prefix.to_owned(), format!("{prefix} *")],
        None => vec![pattern.to_owned()],
    };

    let key = vec!["approvals".to_owned(), "deny".to_owned()];
    let entries = globs.into_iter().map(|glob| Support::Element(config.clone(), key.clone(), json!(glob)));
    Some(Weaker::new(entries.collect(), Some("a command that does not start the line")))
}
