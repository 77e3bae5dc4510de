//! Keeps a plugin's text from being read as a template that its author did not write.

use tackroom_core::{
    body::is_word,
    dialect::{Commands, Numbering},
    feature::{Note, Weight},
};

/// `text`, spelled so that a harness with this dialect sends it as it is.
pub fn literal(text: &str, dialect: &Commands, notes: &mut Vec<Note>) -> String {
    let mut text = text.to_owned();
    let shell_opener = dialect.inline_shell.filter(|(open, _)| *open == "!`").map(|_| ("!`", "! `"));
    for (live, harmless) in dialect.defuse.iter().copied().chain(shell_opener) {
        if text.contains(live) {
            text = text.replace(live, harmless);
            notes.push(Note::remark(format!("`{live}` is written as `{harmless}`, so that it stays text")));
        }
    }

    let mut stretches = text.split('$');
    let mut out = stretches.next().unwrap_or_default().to_owned();
    for after in stretches {
        out.push('$');
        match dialect.nothing {
            Some(nothing) if may_be_a_placeholder(after) => out += nothing,
            None if dialect.numbering == Numbering::FromOne && starts_with_a_digit(after) => {
                notes.push(Note::new(Weight::Loss, "a `$` with a digit in its text is taken for an argument"));
            }
            _ => {}
        }
        out += after;
    }
    out
}

/// Whether the text after a `$` makes a placeholder in some harness: `$1`, `$@`, `$ARGUMENTS`, `${1:-x}`, `${@:2}`.
pub fn may_be_a_placeholder(after: &str) -> bool {
    let name = after.strip_prefix('{').unwrap_or(after);
    starts_with_a_digit(name) || name.starts_with('@') || name.starts_with("ARGUMENTS")
}

fn starts_with_a_digit(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_digit())
}

/// `text` with no `${NAME}`. Each is spelled in another way that a shell reads alike.
pub fn without_inputs(text: &str) -> String {
    let mut stretches = text.split("${");
    let mut out = stretches.next().unwrap_or_default().to_owned();
    for stretch in stretches {
        match stretch.split_once('}') {
            Some((name, after)) if !name.is_empty() && name.chars().all(is_word) => {
                if after.starts_with(is_word) || starts_with_a_digit(name) {
                    out.extend(["${", name, ":-}", after]);
                } else {
                    out.extend(["$", name, after]);
                }
            }
            _ => out.extend(["${", stretch]),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_input_is_left_in_a_prompt() {
        assert_eq!(
            without_inputs("${PHASE} ${A}_b ${10} ${a.b} ${X:-${Y}} ${"),
            "$PHASE ${A:-}_b ${10:-} ${a.b} ${X:-$Y} ${"
        );
    }
}
