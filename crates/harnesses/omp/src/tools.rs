use tackroom_core::prelude::*;

const PATH: &[(&str, &str)] = &[("file_path", "path")];

/// A subagent is not given the later tools along with the like of them.
pub(crate) const OF_SUBAGENTS: &[Tool] = ALL.split_at(10).0;

pub(crate) const ALL: &[Tool] = &[
    Tool::named("Bash", "bash"),
    Tool::named("Read", "read").keys(PATH),
    Tool::named("Write", "write").keys(PATH),
    Tool::named("Edit", "edit").keys(PATH).parts(Parts::Found(edits)),
    Tool::named("Grep", "grep"),
    Tool::named("Glob", "glob"),
    Tool::named("Glob", "find"),
    Tool::named("Agent", "task"),
    Tool::named("Task", "task"),
    Tool::named("WebSearch", "web_search"),
    Tool::named("Edit", "apply_patch").parts(Parts::Patch),
    Tool::named("Write", "apply_patch"),
    Tool::named("Edit", "ast_edit").parts(Parts::List("paths")),
    Tool::named("Grep", "ast_grep"),
];

/// Its edit tool has a mode for each kind of model. A plain replacement is whole. The others give a list, or a text in
/// which a line names a file and the rows that start with `+` are its new lines.
fn edits(input: &Value) -> Vec<Value> {
    let mut edits = Vec::new();
    for entry in input["edits"].as_array().into_iter().flatten() {
        let mut edit = entry.clone();
        if let Some(diff) = entry["diff"].as_str() {
            edit = if entry["op"] == "create" {
                json!({ "old_string": "", "new_string": diff })
            } else {
                change(diff.lines())
            };
        }
        if edit.is_object() {
            edit["file_path"] = input["file_path"].clone();
            edits.push(edit);
        }
    }

    let lines: Vec<_> = input["input"].as_str().unwrap_or_default().lines().collect();
    for section in lines.chunk_by(|_, next| named_file(next).is_none()) {
        if let Some(path) = named_file(section[0]) {
            let mut edit = change(section.iter().copied());
            edit["file_path"] = json!(path);
            edits.push(edit);
        }
    }
    // A replacement beside the others must not hide behind them.
    if !edits.is_empty() && input["new_string"].is_string() {
        edits.push(input.clone());
    }
    edits
}

/// `[PATH#TAG]`, `MV PATH`, `*** Update File: PATH` or `*** Move to: PATH`.
fn named_file(line: &str) -> Option<&str> {
    let line = line.trim_start_matches('\u{feff}').trim_end();
    if let Some(inside) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return Some(inside.rsplit_once('#').map_or(inside, |(path, _)| path));
    }
    line.strip_prefix("MV ").or_else(|| Some(line.strip_prefix("*** ")?.split_once(": ")?.1))
}

fn change<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Value {
    let rows = |mark: char| lines.clone().filter_map(|line| line.strip_prefix(mark)).collect::<Vec<_>>().join("\n");
    json!({ "old_string": rows('-'), "new_string": rows('+') })
}
