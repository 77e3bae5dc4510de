//! The globs of a path rule, in the one spelling that means the same to every harness.

use serde_json::Value;

use crate::json;

/// A few nested braces can stand for millions of globs.
const MOST_GLOBS: usize = 256;

/// Reads a list of globs, or one string with commas between them. None are left if one of them matches every file.
///
/// Each result starts at the project's root and has no braces, since several harnesses join globs with commas.
pub fn read(value: &Value) -> Result<Vec<String>, &'static str> {
    let mut globs = Vec::new();
    for item in json::one_or_many(value) {
        let text = item.as_str().ok_or("holds something that is not a string")?;
        for written in alternatives(text) {
            for glob in without_braces(written.trim().trim_matches(['"', '\'']))? {
                let glob = from_root(&glob)?;
                if !glob.is_empty() && !globs.contains(&glob) {
                    globs.push(glob);
                }
            }
        }
    }

    if globs.iter().any(|glob| matches!(glob.as_str(), "**" | "**/*")) {
        globs.clear();
    }
    Ok(globs)
}

/// Splits at each comma that is not inside braces.
fn alternatives(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.split(is_separator).collect()
}

fn without_braces(glob: &str) -> Result<Vec<String>, &'static str> {
    let mut done = Vec::new();
    let mut waiting = vec![glob.to_owned()];
    while let Some(glob) = waiting.pop() {
        // The last brace to open holds no other.
        let Some((before, rest)) = glob.rsplit_once('{') else {
            done.push(glob);
            continue;
        };
        let (choices, after) = rest.split_once('}').ok_or("has a `{` that is not closed")?;
        waiting.extend(choices.rsplit(',').map(|choice| format!("{before}{choice}{after}")));

        if done.len() + waiting.len() > MOST_GLOBS {
            return Err("has braces that stand for too many globs");
        }
    }
    Ok(done)
}

/// As in `.gitignore`, a glob without a slash matches at any depth, and one that ends in a slash is a folder.
fn from_root(glob: &str) -> Result<String, &'static str> {
    if glob.starts_with(['!', '~']) || glob.split('/').any(|name| name == "..") {
        return Err("has a glob that is an exception, or leads out of the project");
    }
    if glob.contains(char::is_control) {
        return Err("has a glob with a line break or a control character");
    }
    if glob.is_empty() {
        return Ok(String::new());
    }

    let is_anywhere = !glob.trim_end_matches('/').contains('/') && glob != "**" && glob != "./";
    let start = if is_anywhere { "**/" } else { "" };
    let end = if glob.ends_with('/') { "**" } else { "" };
    Ok(format!("{start}{}{end}", glob.trim_start_matches("./").trim_start_matches('/')))
}
