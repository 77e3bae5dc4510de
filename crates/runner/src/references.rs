//! References to the plugin's folders in a shell line.
//!
//! The plugin format pastes a path in place of `${CLAUDE_PLUGIN_ROOT}`, so authors write it bare and in either kind of
//! quotes. Here the path travels in the environment, and each reference is quoted so that it yields exactly that text.

/// The variables that hold paths.
pub(crate) const NAMES: &[&str] = &[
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
    let name = inside.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().filter(|n| NAMES.contains(n))?;
    if inside.len() == after.len() {
        return Some((name, 1 + name.len()));
    }
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == '}' && depth == 0
    })?;
    Some((name, end + 1))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Quote {
    #[default]
    Bare,
    Single,
    Double,
}

#[derive(Clone, Copy, Default)]
struct Position {
    quote: Quote,
    /// Inside the quoted program of `sh -c` or `eval`: the quoting that the second reading will see.
    inner: Option<Quote>,
}

impl Position {
    fn spell(self, name: &str, reference: &str) -> String {
        // In single quotes the shell expands nothing, and only the format's own placeholders are meant as paths.
        let is_placeholder = reference.starts_with("${") && !name.starts_with("PLUGIN_");
        let word = match self.inner.unwrap_or(self.quote) {
            Quote::Bare => format!("\"{reference}\""),
            Quote::Single if is_placeholder || self.quote == Quote::Double => format!("'\"{reference}\"'"),
            Quote::Single | Quote::Double => reference.to_owned(),
        };
        let is_for_inner_shell = self.inner.is_some() && self.quote == Quote::Double;
        if is_for_inner_shell { word.replace('"', "\\\"").replace('$', "\\$") } else { word }
    }

    fn toggle_inner(&mut self, mark: Quote) {
        self.inner = self.inner.map(|inner| match inner {
            Quote::Bare => mark,
            _ if inner == mark => Quote::Bare,
            _ => inner,
        });
    }
}

/// `line` for a POSIX shell, with every reference quoted.
pub(crate) fn protect(line: &str) -> String {
    let mut out = String::with_capacity(line.len() + 8);
    let mut at = Position::default();
    let mut open: Vec<(char, Position)> = Vec::new();
    let mut here_document = None;
    let mut rest = line;
    while let Some(c) = rest.chars().next() {
        if let Some((name, length)) = reference(rest) {
            out += &at.spell(name, &rest[..length]);
            rest = &rest[length..];
            continue;
        }
        let mut length = c.len_utf8();
        let next = rest[length..].chars().next();
        match (at.quote, c) {
            (Quote::Single, '\'') | (Quote::Double, '"') => at = Position::default(),
            (Quote::Single, '"') => at.toggle_inner(Quote::Double),
            (Quote::Single, _) => {}
            (_, '\\') => {
                length += next.map_or(0, char::len_utf8);
                if next == Some('"') {
                    at.toggle_inner(Quote::Double);
                }
            }
            (Quote::Double, '\'') => at.toggle_inner(Quote::Single),
            (Quote::Bare, '\'' | '"') => {
                let quote = if c == '"' { Quote::Double } else { Quote::Single };
                at = Position { quote, inner: program_follows(&out).then_some(Quote::Bare) };
            }
            (Quote::Bare, ')' | '`') if open.last().is_some_and(|(closer, _)| *closer == c) => {
                at = open.pop().map(|(_, outer)| outer).unwrap_or_default();
            }
            (_, '`') => open.push(('`', std::mem::take(&mut at))),
            (Quote::Bare, '(') => open.push((')', at)),
            (Quote::Double, '$') if next == Some('(') => {
                length += 1;
                open.push((')', std::mem::take(&mut at)));
            }
            (Quote::Bare, '#') if out.chars().next_back().is_none_or(char::is_whitespace) => {
                length = rest.find('\n').unwrap_or(rest.len());
            }
            (Quote::Bare, '<') if next == Some('<') => {
                length = rest.len() - rest.trim_start_matches('<').len();
                here_document = (length == 2).then(|| delimiter(&rest[2..]));
            }
            (Quote::Bare, '\n') => length = here_document.take().map_or(1, |end| body_length(rest, end)),
            _ => {}
        }
        out += &rest[..length];
        rest = &rest[length..];
    }
    out
}

/// Whether the next word will be read as shell code once more.
fn program_follows(before: &str) -> bool {
    let command = before.rsplit([';', '&', '|', '(', '\n']).next().unwrap_or(before);
    let mut words = command.split_whitespace().rev();
    let is_shell = |word: &str| matches!(word.rsplit('/').next(), Some("sh" | "bash" | "dash" | "zsh" | "ksh"));
    match words.next() {
        Some("eval") => true,
        Some(flag) => flag.starts_with('-') && !flag.starts_with("--") && flag.contains('c') && words.any(is_shell),
        None => false,
    }
}

fn delimiter(after_operator: &str) -> &str {
    let word = after_operator.trim_start_matches(['-', ' ', '\t', '\'', '"', '\\']);
    word.split(|c: char| c.is_whitespace() || "'\";&|<>)".contains(c)).next().unwrap_or(word)
}

/// How far a here-document reaches, from the line break before it to the end of its last line.
fn body_length(text: &str, end: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        if length > 1 && line.trim() == end {
            return length;
        }
    }
    1
}

/// `line` for a shell that has another way to name a variable.
pub(crate) fn respell(line: &str, spell: fn(&str) -> String) -> String {
    let mut out = String::new();
    let mut rest = line;
    while let Some(start) = rest.find('$') {
        let (before, from) = rest.split_at(start);
        let (word, length) = reference(from).map_or(("$".to_owned(), 1), |(name, length)| (spell(name), length));
        out.extend([before, &word]);
        rest = &from[length..];
    }
    out + rest
}
