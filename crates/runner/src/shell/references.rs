//! References to the plugin's folders in a shell line.
//!
//! The plugin format pastes a path in place of `${CLAUDE_PLUGIN_ROOT}`, so authors write it bare and in either kind of
//! quotes. Here the path travels in the environment, and each reference is quoted so that it yields exactly that text.

use std::ops::Range;

use super::syntax::{self, Piece, PieceKind, Token, TokenKind, is_a_shell, is_the_code_option};

/// The variables that hold paths.
const NAMES: &[&str] = &[
    "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PLUGIN_DATA",
    "CLAUDE_PROJECT_DIR",
    "PLUGIN_ROOT",
    "PLUGIN_DATA",
    "TACKROOM_PROGRAM",
];

/// The name and the length of the `$NAME` or `${NAME…}` that `text` starts with.
pub(crate) fn reference(text: &str) -> Option<(&str, usize)> {
    let after = text.strip_prefix('$')?;
    let inside = after.strip_prefix('{').unwrap_or(after);
    let name = inside.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    if !NAMES.contains(&name) {
        return None;
    }
    if inside.len() == after.len() {
        return Some((name, 1 + name.len()));
    }

    let mut depth = 0;
    for (offset, c) in text.char_indices() {
        match c {
            '{' => depth += 1,
            '}' if depth == 1 => return Some((name, offset + 1)),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// `line` for a POSIX shell, with every reference quoted. A line that cannot be read stays as it is.
///
/// `sh ${CLAUDE_PLUGIN_ROOT}/h.sh` becomes `sh "${CLAUDE_PLUGIN_ROOT}"/h.sh`.
pub fn quote_references(line: &str) -> String {
    let mut quoted = line.to_owned();
    for edit in edits_in_code(line).into_iter().rev() {
        quoted.replace_range(edit.range, &edit.text);
    }
    quoted
}

/// How one reference is to be written. A list of these is in the order of the line.
struct Edit {
    range: Range<usize>,
    text: String,
}

fn edits_in_code(code: &str) -> Vec<Edit> {
    edits_in_tokens(code, &syntax::tokens(code).unwrap_or_default())
}

fn edits_in_tokens(code: &str, tokens: &[Token]) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut earlier_words = Vec::new();
    for token in tokens {
        let TokenKind::Word(pieces) = &token.kind else {
            earlier_words.clear();
            continue;
        };
        let is_code = code_follows(&earlier_words);
        for piece in pieces {
            edits.extend(if is_code { edits_in_inner_code(code, piece) } else { edits_in_piece(code, piece, false) });
        }
        earlier_words.push(&code[token.range.clone()]);
    }
    edits
}

/// Whether the next word will be read as shell code once more.
fn code_follows(words: &[&str]) -> bool {
    match words {
        [.., "eval"] => true,
        [before @ .., option] => is_the_code_option(option) && before.iter().any(|word| is_a_shell(word)),
        [] => false,
    }
}

fn edits_in_piece(code: &str, piece: &Piece, is_quoted: bool) -> Vec<Edit> {
    let source = &code[piece.range.clone()];
    let edits_in =
        |inner: &[Piece], is_quoted| inner.iter().flat_map(|one| edits_in_piece(code, one, is_quoted)).collect();
    match &piece.kind {
        PieceKind::Expansion(_) if reference(source).is_some() => {
            // One that needs no quotes is listed too, as `sh -c "…"` must keep it for the inner shell.
            let text = if is_quoted { source.to_owned() } else { format!("\"{source}\"") };
            vec![Edit { range: piece.range.clone(), text }]
        }
        // Another variable's default may hold a reference.
        PieceKind::Expansion(inner) => edits_in(inner, is_quoted),
        PieceKind::DoubleQuoted(inner) => edits_in(inner, true),
        PieceKind::SingleQuoted => shifted(edits_in_single_quotes(source), piece.range.start),
        PieceKind::Substitution(tokens) => edits_in_tokens(code, tokens),
        PieceKind::Text | PieceKind::Escape => Vec::new(),
    }
}

/// In single quotes the shell expands nothing, and only the format's own placeholders are meant as paths.
fn edits_in_single_quotes(source: &str) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for (start, _) in source.match_indices("${") {
        let Some((name, length)) = reference(&source[start..]) else { continue };
        let is_inside_another = edits.last().is_some_and(|edit| edit.range.contains(&start));
        if !name.starts_with("PLUGIN_") && !is_inside_another {
            let range = start..start + length;
            edits.push(Edit { text: format!("'\"{}\"'", &source[range.clone()]), range });
        }
    }
    edits
}

/// In the code of `sh -c`, each reference is left for the inner shell to expand, so that the path never becomes code.
fn edits_in_inner_code(code: &str, piece: &Piece) -> Vec<Edit> {
    let start = piece.range.start + 1;
    let inside_quotes = || &code[start..piece.range.end - 1];
    match piece.kind {
        PieceKind::SingleQuoted => shifted(edits_in_code(inside_quotes()), start),
        PieceKind::DoubleQuoted(_) => {
            // The quotes as the inner shell sees them, with every offset as it was.
            let mut edits = edits_in_code(&inside_quotes().replace("\\\"", "_\""));
            for edit in &mut edits {
                edit.text = edit.text.replace('"', "\\\"").replace('$', "\\$");
            }
            shifted(edits, start)
        }
        _ => edits_in_piece(code, piece, false),
    }
}

/// Edits that were found in a stretch of text, as edits of the whole, in which that stretch begins at `start`.
fn shifted(mut edits: Vec<Edit>, start: usize) -> Vec<Edit> {
    for edit in &mut edits {
        edit.range = edit.range.start + start..edit.range.end + start;
    }
    edits
}

/// `line` for a shell that has another way to name a variable.
pub(super) fn rename_references(line: &str, variable: fn(&str) -> String) -> String {
    let mut renamed = String::new();
    let mut rest = line;
    while let Some(start) = rest.find('$') {
        renamed += &rest[..start];
        rest = &rest[start..];
        match reference(rest) {
            Some((name, length)) => {
                renamed += &variable(name);
                rest = &rest[length..];
            }
            None => {
                renamed.push('$');
                rest = &rest[1..];
            }
        }
    }
    renamed + rest
}
