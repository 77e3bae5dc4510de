//! A Gemini command: a TOML file whose prompt has `{{args}}`, `!{a shell command}` and `@{a file}`.

use crate::{
    front_matter::Document,
    loader::reader::{Flaw, flaw},
};

pub(super) fn read(text: &str) -> Result<Document, Flaw> {
    let (prompt, description) = fields(&text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))?;
    let mut document = Document { body: body(&prompt), ..Document::default() };
    document.front.extend(description.map(|text| ("description".to_owned(), text.into())));
    Ok(document)
}

#[cfg(feature = "toml")]
fn fields(text: &str) -> Result<(String, Option<String>), Flaw> {
    let table = toml_edit::Document::parse(text)
        .map_err(|cause| flaw(format!("the file is not valid TOML: {}", cause.message().trim()), "correct it"))?;
    let field = |key| table.get(key).and_then(toml_edit::Item::as_str).map(str::to_owned);
    let prompt = field("prompt").ok_or_else(|| flaw("the command has no `prompt`", "give it one, as a string"))?;
    Ok((prompt, field("description")))
}

#[cfg(not(feature = "toml"))]
fn fields(_: &str) -> Result<(String, Option<String>), Flaw> {
    Err(flaw("this program was built without TOML support", "turn on the `toml` feature"))
}

/// The prompt in the plugin format. What is plain text to Gemini does not become a command there.
fn body(prompt: &str) -> String {
    let mut body = String::new();
    let mut rest = prompt;
    while let Some(next) = rest.chars().next() {
        if let Some((command, after)) = rest.strip_prefix("!{").and_then(up_to_closing_brace) {
            body += &inline_shell(&command.trim().replace("{{args}}", "$ARGUMENTS"), &body);
            rest = after;
        } else if let Some((path, after)) = rest.strip_prefix("@{").and_then(up_to_closing_brace) {
            body += &format!("@{}", path.trim());
            rest = after;
        } else if let Some((theirs, ours)) = SPELLINGS.iter().find(|(theirs, _)| rest.starts_with(theirs)) {
            body += ours;
            rest = &rest[theirs.len()..];
        } else {
            let after = &rest[next.len_utf8()..];
            if next == '$' && (after.starts_with(|c: char| c.is_ascii_digit()) || after.starts_with("ARGUMENTS")) {
                body.push('\\');
            }
            body.push(next);
            rest = after;
        }
    }
    body
}

const SPELLINGS: &[(&str, &str)] = &[("{{args}}", "$ARGUMENTS"), ("!`", "! `"), ("```!", "``` !")];

fn inline_shell(command: &str, before: &str) -> String {
    if command.contains(['`', '\n']) {
        return format!("\n```!\n{command}\n```\n");
    }
    // The plugin format runs one only at the start of a word.
    let space = if before.is_empty() || before.ends_with(char::is_whitespace) { "" } else { " " };
    format!("{space}!`{command}`")
}

/// Splits at the brace that closes one which is already open.
fn up_to_closing_brace(text: &str) -> Option<(&str, &str)> {
    // A longer search from each of many unclosed braces would take very long.
    const LONGEST: usize = 8192;
    let mut depth = 1;
    for (at, c) in text.char_indices().take(LONGEST) {
        match c {
            '{' => depth += 1,
            '}' if depth == 1 => return Some((&text[..at], &text[at + 1..])),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}
