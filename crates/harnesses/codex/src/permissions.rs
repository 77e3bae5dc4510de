//! Its own rules for commands, which hold while our hook still waits for approval.

use tackroom_core::prelude::*;

/// One `prefix_rule`. Its pattern is whole words with no wildcard, and always matches longer commands too.
pub(crate) fn line(permission: &Permission) -> Option<Weaker<String>> {
    let prefix = permission.command_prefix()?;
    if prefix.contains(['*', '"', '\'', '\\', '$', '`', '|', '&', ';', '<', '>', '(', ')']) {
        return None;
    }

    let words: Vec<_> = prefix.split_whitespace().collect();
    let decision = if permission.effect == Effect::Deny { "forbidden" } else { "prompt" };
    let reason = format!("the {} rule {}", permission.effect, permission.rule);
    // A string in JSON is also one in Starlark.
    let line =
        format!("prefix_rule(pattern={}, decision=\"{decision}\", justification={})", json!(words), json!(reason));
    Some(Weaker::new(line, Some("a command behind an assignment such as `X=1`")))
}
