//! The patches that GPT models write, as calls of Write and Edit.

use serde_json::{Value, json};

/// The names of a tool, and its input.
type Change = (&'static [&'static str], Value);

/// One Write for each file that is added, deleted or moved to, and one Edit for each hunk of a file that is updated.
///
/// It is more lenient than any harness, so that no change which a harness would make escapes the hooks.
pub(crate) fn changes(patch: &str) -> Vec<Change> {
    let lines: Vec<&str> = patch.lines().collect();
    let mut changes = Vec::new();
    for section in lines.chunk_by(|_, next| header(next).is_none()) {
        let Some((verb, path)) = header(section[0]) else { continue };
        let body = &section[1..];
        match verb {
            "Add" => changes.push(write(path, body)),
            // The format has no tool for this, and a guard on either tool means to cover it.
            "Delete" => changes.push((&["Write", "Edit"], json!({ "file_path": path, "content": "" }))),
            _ => changes.extend(update(path, body)),
        }
    }
    changes
}

/// The verb and the path of `*** Add File: a.txt`.
fn header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.trim().strip_prefix("*** ")?.split_once(" File:")?;
    matches!(verb, "Add" | "Update" | "Delete").then_some((verb, path.trim()))
}

fn write(path: &str, body: &[&str]) -> Change {
    let added = body.iter().filter_map(|line| line.strip_prefix('+'));
    let content: String = added.flat_map(|line| [line, "\n"]).collect();
    (&["Write"], json!({ "file_path": path, "content": content }))
}

fn update(path: &str, body: &[&str]) -> Vec<Change> {
    let hunks = body.split(|line| line.starts_with("@@") || line.starts_with("*** "));
    let mut changes: Vec<Change> = hunks.filter_map(changed_lines).map(|lines| edit(path, lines)).collect();
    if changes.is_empty() {
        changes.push(edit(path, &[]));
    }

    for line in body {
        if let Some(target) = line.trim().strip_prefix("*** Move to:") {
            changes.push(write(target.trim(), body));
        }
    }
    changes
}

/// A hunk without the unchanged lines around it. An insertion keeps the line before it, as an Edit would.
fn changed_lines<'a>(hunk: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let is_changed = |line: &&str| line.starts_with(['+', '-']);
    let mut first = hunk.iter().position(is_changed)?;
    let last = hunk.iter().rposition(is_changed)?;
    if hunk[first..=last].iter().all(|line| line.starts_with('+')) {
        first = first.saturating_sub(1);
    }
    Some(&hunk[first..=last])
}

fn edit(path: &str, lines: &[&str]) -> Change {
    let side = |own: char, other: char| {
        let kept = lines.iter().filter(|line| !line.starts_with(other));
        kept.map(|line| line.strip_prefix([own, ' ']).unwrap_or(line)).collect::<Vec<_>>().join("\n")
    };
    (&["Edit"], json!({ "file_path": path, "old_string": side('-', '+'), "new_string": side('+', '-') }))
}
