//! Whether a deny or ask rule is about a call, as Claude Code decides it.

use tackroom_core::permission::Permission;

use super::files::{Access, Touched};
use crate::rule::{Folders, Match, Rule, ToolCall};

pub(super) fn is_about(permission: &Permission, call: &ToolCall<'_>, touched: &[Touched]) -> bool {
    if let ("Read" | "Edit", Some(pattern)) = (permission.tool(), permission.pattern()) {
        return touched.iter().any(|file| covers(permission, file.access) && matches(file, pattern, call.folders));
    }

    match Rule::parse(&permission.rule).restricts(call) {
        Match::Yes => true,
        Match::No => false,
        // Stopping every line with `$PROGRAM` in it would end most work, so the rule's words must be there somewhere.
        Match::Maybe => {
            let input = call.input.to_string();
            let pattern = permission.command_prefix().or(permission.pattern()).unwrap_or_default();
            pattern.trim_start_matches("domain:").split([' ', '*']).all(|word| input.contains(word))
        }
    }
}

/// A file that may not be read may not be changed by a file tool either, since that shows its content.
fn covers(permission: &Permission, access: Access) -> bool {
    match permission.tool() {
        "Read" => access != Access::ShellWrite,
        _ => matches!(access, Access::Edit | Access::ShellWrite),
    }
}

fn matches(file: &Touched, pattern: &str, folders: Folders<'_>) -> bool {
    // `db/**` is the folder `db` itself too, and at any depth.
    let pattern =
        pattern.strip_suffix("/**").filter(|folder| folder.contains(char::is_alphanumeric)).unwrap_or(pattern);

    // A relative pattern starts where the session began, wherever the agent has gone since.
    file.matches(pattern, folders) || file.matches(pattern, Folders { cwd: folders.project, ..folders })
}
