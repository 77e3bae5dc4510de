//! Deny and ask rules as its `tool_permissions`, whose patterns are regular expressions.

use tackroom_core::prelude::*;

const FILE_TOOLS: &[&str] = &["edit_file", "write_file", "delete_path", "move_path"];
/// Assignments, and the folder of the program.
const BEFORE_PROGRAM: &str = r"^(\w+=\S*\s+)*(\S*/)?";

pub(crate) fn entries(settings: &Config, permission: &Permission) -> Option<Weaker<Vec<Support>>> {
    let denies = permission.effect == Effect::Deny;
    let key = |tool: &str, last: &str| ["agent", "tool_permissions", "tools", tool, last].map(str::to_owned).to_vec();

    if let Some((server, tool)) = permission.server_and_tool() {
        let name = format!("mcp:{server}:{}", tool?);
        if name.contains('*') {
            return None;
        }
        let decision = json!(if denies { "deny" } else { "confirm" });
        return Some(Weaker::new(vec![Support::Key(settings.clone(), key(&name, "default"), decision)], None));
    }

    let (tools, misses): (&[&str], _) = match permission.tool() {
        "Bash" => {
            (&["terminal"], permission.pattern().and(Some("a command behind a wrapper such as `env` or `timeout`")))
        }
        "Edit" => (FILE_TOOLS, Some("a change that a shell command makes")),
        "WebFetch" => (&["fetch"], None),
        _ => return None,
    };
    let list = if denies { "always_deny" } else { "always_confirm" };
    let element = json!({ "pattern": expression(permission)?, "case_sensitive": permission.tool() != "WebFetch" });
    let entries = tools.iter().map(|tool| Support::Element(settings.clone(), key(tool, list), element.clone()));
    Some(Weaker::new(entries.collect(), misses))
}

fn expression(permission: &Permission) -> Option<String> {
    let Some(pattern) = permission.pattern() else { return Some(".*".to_owned()) };
    if let Some(prefix) = permission.command_prefix() {
        return Some(format!(r"{BEFORE_PROGRAM}{}(\s|$)", wildcard(prefix, ".*")));
    }

    match permission.tool() {
        "Bash" => Some(format!("{BEFORE_PROGRAM}{}$", wildcard(pattern, ".*"))),
        "WebFetch" => {
            let host = wildcard(pattern.trim_start_matches("domain:"), "[^/]*");
            Some(format!(r"^(\w+://)?([^/]*@)?{host}([:/?#]|$)"))
        }
        _ => path(pattern),
    }
}

/// Its tools name a file from the worktree's own name on, so a path in the project cannot be tied to the start.
fn path(pattern: &str) -> Option<String> {
    if pattern.starts_with(['~', '!']) || pattern.starts_with("//") || pattern.contains(['?', '[']) {
        return None;
    }

    let mut names: Vec<_> = pattern.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    // What lies below a matching folder matches anyway.
    while names.len() > 1 && names.last() == Some(&"**") {
        names.pop();
    }

    let mut expression = String::from(r"(^|[/\\])");
    for (index, name) in names.iter().enumerate() {
        let is_last = index + 1 == names.len();
        if *name == "**" && !is_last {
            expression += r"(.*[/\\])?";
        } else {
            expression += &wildcard(name, r"[^/\\]*");
            expression += if is_last { r"([/\\]|$)" } else { r"[/\\]" };
        }
    }
    Some(expression)
}

fn wildcard(text: &str, star: &str) -> String {
    let mut expression = String::new();
    for c in text.chars() {
        if c == '*' {
            expression += star;
            continue;
        }
        if r"\.+?()|[]{}^$".contains(c) {
            expression.push('\\');
        }
        expression.push(c);
    }
    expression
}
