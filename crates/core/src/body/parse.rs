//! From text to parts. The rules are those that Claude Code 2.1.358 was seen to follow.

use serde_json::Value;

use super::{
    Part, is_word,
    numbered::{self, Samples},
};
use crate::plugin::Prompt;

/// How many characters a variable with its default may have.
const LONGEST_REFERENCE: usize = 256;

/// The body of a command or a skill.
pub fn parse(prompt: &Prompt) -> Vec<Part> {
    let named = match prompt.front.get("arguments") {
        Some(Value::String(names)) => names.split_whitespace().collect(),
        Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    };
    let skill_folder = super::skill_folder(prompt);
    let samples = Samples::of(&prompt.body);
    let parser = Parser { is_invoked: true, numbered: numbered::count(prompt, &samples), named, skill_folder, samples };
    parser.parts(&prompt.body, Parser::in_body)
}

/// Text that nobody invokes, such as a subagent's prompt. Only the plugin's paths are filled in there.
pub fn parse_plain(text: &str, skill_folder: Option<&str>) -> Vec<Part> {
    let parser =
        Parser { is_invoked: false, numbered: 0, named: Vec::new(), skill_folder, samples: Samples::default() };
    parser.parts(text, Parser::placeholder)
}

struct Parser<'a> {
    is_invoked: bool,
    numbered: usize,
    named: Vec<&'a str>,
    /// In the plugin: empty, or with a slash at its end.
    skill_folder: Option<&'a str>,
    samples: Samples,
}

/// The length of something in the text, and what it stands for.
type Found = Option<(usize, Vec<Part>)>;

impl Parser<'_> {
    fn parts(&self, text: &str, find: fn(&Self, &str, usize) -> Found) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut done = 0;
        for (at, _) in text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'$' | b'\\' | b'!' | b'`' | b'@')) {
            if at < done {
                continue;
            }
            let Some((length, found)) = find(self, text, at) else { continue };
            push(&mut parts, Part::Text(text[done..at].to_owned()));
            for part in found {
                push(&mut parts, part);
            }
            done = at + length;
        }
        push(&mut parts, Part::Text(text[done..].to_owned()));
        parts
    }

    fn in_body(&self, text: &str, at: usize) -> Found {
        match text.as_bytes()[at] {
            b'!' | b'`' => self.shell(text, at),
            b'@' => self.file(text, at),
            _ => self.placeholder(text, at),
        }
    }

    fn placeholder(&self, text: &str, at: usize) -> Found {
        if text[at..].starts_with("\\$") && !text[..at].ends_with('\\') {
            let (length, _) = self.escapable(text, at + 1)?;
            return Some((length + 1, vec![Part::Text(text[at + 1..][..length].to_owned())]));
        }
        if !text[at..].starts_with('$') {
            return None;
        }
        self.argument(text, at).or_else(|| self.variable(&text[at..]))
    }

    /// A backslash is dropped before any digit, be it a placeholder here or not.
    fn escapable(&self, text: &str, at: usize) -> Found {
        if self.is_invoked && text[at + 1..].starts_with(|letter: char| letter.is_ascii_digit()) {
            return Some((2, Vec::new()));
        }
        self.argument(text, at)
    }

    fn argument(&self, text: &str, at: usize) -> Found {
        if !self.is_invoked {
            return None;
        }
        if let Some(after) = text[at..].strip_prefix("$ARGUMENTS") {
            let digits = after.strip_prefix('[').map(word_at).unwrap_or_default();
            if after.get(digits.len() + 1..).is_some_and(|rest| rest.starts_with(']'))
                && let Ok(index) = digits.parse::<u8>()
            {
                return Some(("$ARGUMENTS[]".len() + digits.len(), vec![Part::Argument(index.into())]));
            }
            return Some(("$ARGUMENTS".len(), vec![Part::Arguments]));
        }
        if let Some(index) = numbered::index_at(text, at).filter(|index| *index < self.numbered) {
            return Some((2, vec![Part::Argument(index)]));
        }
        let name = word_at(&text[at + 1..]);
        let index = self.named.iter().position(|named| !name.is_empty() && *named == name)?;
        Some((name.len() + 1, vec![Part::Argument(index)]))
    }

    /// `${NAME}`. The plugin's own paths are also taken bare and with a default, as a script would take them.
    fn variable(&self, text: &str) -> Found {
        let (name, length) = match text.strip_prefix("${") {
            Some(inside) => (word_at(inside), braced_length(text)?),
            None => (word_at(&text[1..]), word_at(&text[1..]).len() + 1),
        };
        let is_exact = length == name.len() + "${}".len();
        let part = match name {
            "CLAUDE_PLUGIN_ROOT" => Part::Root,
            "CLAUDE_PLUGIN_DATA" => Part::Data,
            "CLAUDE_SKILL_DIR" => {
                let below = format!("/{}", self.skill_folder?);
                return Some((length, vec![Part::Root, Part::Text(below.trim_end_matches('/').to_owned())]));
            }
            "PLUGIN_ROOT" if is_exact => Part::Root,
            "PLUGIN_DATA" if is_exact => Part::Data,
            "TACKROOM_PROGRAM" if is_exact => Part::Program,
            "CLAUDE_PROJECT_DIR" if is_exact && self.is_invoked => Part::Project,
            "CLAUDE_SESSION_ID" if is_exact && self.is_invoked => Part::Session,
            _ => return None,
        };
        Some((length, vec![part]))
    }

    fn shell(&self, text: &str, at: usize) -> Found {
        let (open, close) =
            if starts_a_word(text, at) && text[at..].starts_with("!`") { ("!`", "`") } else { ("```!", "```") };
        let (command, _) = text[at..].strip_prefix(open)?.split_once(close)?;
        if command.trim().is_empty() {
            return None;
        }
        let parts = self.parts(command.trim(), Self::placeholder);
        Some((open.len() + command.len() + close.len(), vec![Part::Shell(parts)]))
    }

    /// `@path`. A package's scope or a person's handle has no dot in its last part, and no placeholder.
    fn file(&self, text: &str, at: usize) -> Found {
        if !starts_a_word(text, at) {
            return None;
        }
        let word = text[at + 1..].split(char::is_whitespace).next()?;
        let path = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '*']);
        let parts = self.parts(path, Self::placeholder);

        let is_plain = |letter: char| letter.is_alphanumeric() || "_-./".contains(letter);
        let is_a_path = parts.iter().all(|part| !matches!(part, Part::Text(text) if !text.chars().all(is_plain)));
        let has_ending = path.rsplit('/').next().is_some_and(|name| name.contains('.'));
        let has_placeholder = parts.iter().any(|part| !matches!(part, Part::Text(_)));
        if !is_a_path || !(has_ending || has_placeholder) || self.samples.contain(at) {
            return None;
        }
        Some((path.len() + 1, vec![Part::File(parts)]))
    }
}

/// Adds a part, so that no text is empty or follows another.
fn push(parts: &mut Vec<Part>, part: Part) {
    match (parts.last_mut(), part) {
        (Some(Part::Text(last)), Part::Text(text)) => last.push_str(&text),
        (_, Part::Text(text)) if text.is_empty() => {}
        (_, part) => parts.push(part),
    }
}

fn starts_a_word(text: &str, at: usize) -> bool {
    text[..at].chars().next_back().is_none_or(char::is_whitespace)
}

fn word_at(text: &str) -> &str {
    text.split(|letter| !is_word(letter)).next().unwrap_or_default()
}

/// The length of the `${NAME}` or `${NAME:-default}` that `text` starts with.
fn braced_length(text: &str) -> Option<usize> {
    let after_name = &text[2 + word_at(&text[2..]).len()..];
    if !after_name.starts_with('}') && !after_name.starts_with(":-") {
        return None;
    }
    let mut depth = 0;
    for (at, letter) in text.char_indices().take(LONGEST_REFERENCE) {
        match letter {
            '\n' => break,
            '{' => depth += 1,
            '}' if depth == 1 => return Some(at + 1),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn show(parts: &[Part]) -> String {
        let one = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Shell(inner) => format!("<run {}>", show(inner)),
            Part::File(inner) => format!("<read {}>", show(inner)),
            Part::Argument(index) => format!("<{index}>"),
            other => format!("<{other:?}>"),
        };
        parts.iter().map(one).collect()
    }

    fn read(body: &str) -> String {
        show(&parse(&Prompt { body: body.to_owned(), ..Prompt::default() }))
    }

    #[test]
    fn arguments_are_counted_and_escaped_as_in_claude_code() {
        assert_eq!(read("$ARGUMENTS $0 x$1. $2 $ARGUMENTS[3]"), "<Arguments> <0> x<1>. <2> <3>");
        assert_eq!(read(r"$0 \$1 \\$1 \$ARGUMENTS \$x ${1}"), r"<0> $1 \\<1> $ARGUMENTS \$x ${1}");

        let front = json!({ "arguments": ["from", "to"] }).as_object().unwrap().clone();
        let named = Prompt { front, body: "$to $from $fromage".into(), ..Prompt::default() };
        assert_eq!(show(&parse(&named)), "<1> <0> $fromage");
    }

    #[test]
    fn prices_and_sample_code_stay_text() {
        assert_eq!(read("$0 $1.50 $1,000 $1st $10 $5"), "<0> $1.50 $1,000 $1st $10 $5");
        assert_eq!(read("awk '{print $1}' $1"), "awk '{print $1}' <1>");
        assert_eq!(read("```sh\nf() { echo $1; }\n```"), "```sh\nf() { echo $1; }\n```");
    }

    #[test]
    fn a_shell_command_starts_a_word_or_is_fenced() {
        assert_eq!(read("a !`ls $0` b=!`c` Wow!` d`"), "a <run ls <0>> b=!`c` Wow!` d`");
        assert_eq!(read("x ```! a``` y\n```!\nb `c`\nd\n```"), "x <run a> y\n<run b `c`\nd>");
    }

    #[test]
    fn a_file_is_told_from_a_handle() {
        assert_eq!(read("See @a/b.md, @$0 and @.env."), "See <read a/b.md>, <read <0>> and <read .env>.");
        let others = "@types/node @octocat a@b.com @app.route(\"/\") é@é";
        assert_eq!(read(others), others);
    }

    #[test]
    fn the_root_is_known_in_each_spelling() {
        let text = "$CLAUDE_PLUGIN_ROOT/a ${CLAUDE_PLUGIN_ROOT:-${X}}/b ${CLAUDE_SKILL_DIR} $PLUGIN_ROOT $ARGUMENTS ${";
        assert_eq!(show(&parse_plain(text, Some("s/k/"))), "<Root>/a <Root>/b <Root>/s/k $PLUGIN_ROOT $ARGUMENTS ${");
    }
}
