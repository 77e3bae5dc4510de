//! The one shell parser. It gives up on whatever sh and bash read differently, or that it is not sure of.
//!
//! `brush-parser` 0.4 does not serve here: it panics on some lines that real shells run, and a runner that dies lets
//! a call past its guard.

use std::ops::Range;

const DEEPEST_NESTING: usize = 32;

/// Longer ones first.
const OPERATORS: &[&str] =
    &["<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "&&", "<", ">", "&", "|", ";", "(", ")", "\n"];

/// One token of a line. Comments are left out.
pub(super) struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

pub(super) enum TokenKind {
    Word(Vec<Piece>),
    Operator,
    /// The body of a here-document in which the shell expands.
    HereDocument,
}

/// One stretch of a word. Its range includes its quotes or brackets.
pub(super) struct Piece {
    pub kind: PieceKind,
    pub range: Range<usize>,
}

pub(super) enum PieceKind {
    Text,
    /// A backslash and the character after it.
    Escape,
    SingleQuoted,
    DoubleQuoted(Vec<Piece>),
    /// `$NAME`, `$'…'`, or `${…}` with the pieces between its braces.
    Expansion(Vec<Piece>),
    /// `$(…)` or backquotes.
    Substitution(Vec<Token>),
}

/// The tokens of `line`, unless it cannot be read.
pub(super) fn tokens(line: &str) -> Option<Vec<Token>> {
    Parser { line, at: 0, depth: 0 }.tokens(Until::End)
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    End,
    Parenthesis,
}

/// What a stretch of pieces stands in.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Word,
    DoubleQuotes,
    Braces,
    QuotedBraces,
}

/// A here-document whose body starts on the next line.
struct HereTag {
    end: String,
    strips_tabs: bool,
    is_quoted: bool,
}

struct Parser<'a> {
    line: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.line[self.at..]
    }

    fn skip(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text);
        if is_there {
            self.at += text.len();
        }
        is_there
    }

    fn skip_until(&mut self, is_end: impl Fn(char) -> bool) {
        self.at += self.rest().find(is_end).unwrap_or(self.rest().len());
    }

    fn skip_blanks_and_comment(&mut self) {
        while self.skip(" ") || self.skip("\t") || self.skip("\\\n") {}
        if self.skip("#") {
            self.skip_until(|c| c == '\n');
        }
    }

    fn tokens(&mut self, until: Until) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut tags = Vec::new();
        let mut open = 0_usize;
        loop {
            self.skip_blanks_and_comment();
            if self.rest().is_empty() {
                return (until == Until::End && tags.is_empty()).then_some(tokens);
            }

            let token = self.token()?;
            let text = &self.line[token.range.clone()];
            tokens.push(token);
            match text {
                ")" if open == 0 && until == Until::Parenthesis => {
                    tokens.pop();
                    return tags.is_empty().then_some(tokens);
                }
                ")" => open = open.saturating_sub(1),
                "(" => open += 1,
                // Its patterns end in a `)` that closes nothing.
                "case" if until == Until::Parenthesis => return None,
                // In arithmetic this is a shift.
                "<<" | "<<-" if open > 0 => return None,
                "<<" | "<<-" => tags.push(self.here_tag(text == "<<-")?),
                "\n" => {
                    for tag in tags.drain(..) {
                        let range = self.here_body(&tag)?;
                        if !tag.is_quoted {
                            tokens.push(Token { kind: TokenKind::HereDocument, range });
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn token(&mut self) -> Option<Token> {
        let start = self.at;
        let is_operator = OPERATORS.iter().any(|operator| self.skip(operator));
        let kind = if is_operator { TokenKind::Operator } else { TokenKind::Word(self.pieces(Inside::Word)?) };
        Some(Token { kind, range: start..self.at })
    }

    /// Looks at the word after `<<`, and leaves it to be read as a token.
    fn here_tag(&self, strips_tabs: bool) -> Option<HereTag> {
        let rest = self.rest().trim_start_matches([' ', '\t']);
        let word = rest.split(ends_a_word).next()?;
        let in_quotes = |mark: char| word.strip_prefix(mark)?.strip_suffix(mark);
        let end = in_quotes('\'').or(in_quotes('"')).or(word.strip_prefix('\\')).unwrap_or(word);

        let is_plain = !end.is_empty() && !end.contains(['\'', '"', '\\', '$', '`', '#', ']']);
        is_plain.then(|| HereTag { end: end.to_owned(), strips_tabs, is_quoted: end != word })
    }

    fn here_body(&mut self, tag: &HereTag) -> Option<Range<usize>> {
        let start = self.at;
        for line in self.rest().split_inclusive('\n') {
            let body = start..self.at;
            self.at += line.len();

            let line = line.strip_suffix('\n').unwrap_or(line);
            let line = if tag.strips_tabs { line.trim_start_matches('\t') } else { line };
            if line == tag.end {
                return Some(body);
            }
            // In some shells, either of these can end the body.
            let closes = line.starts_with(&tag.end) && line.contains(')');
            if closes || (!tag.is_quoted && line.ends_with('\\')) {
                return None;
            }
        }
        None
    }

    /// Reads up to the end of the word, or past the quote or brace that closes the stretch.
    fn pieces(&mut self, inside: Inside) -> Option<Vec<Piece>> {
        if self.depth == DEEPEST_NESTING {
            return None;
        }
        self.depth += 1;

        let mut pieces = Vec::new();
        while !self.ends(inside) {
            let start = self.at;
            let kind = self.piece(inside)?;
            pieces.push(Piece { kind, range: start..self.at });
        }
        self.depth -= 1;
        Some(pieces)
    }

    fn ends(&mut self, inside: Inside) -> bool {
        match inside {
            Inside::Word => self.rest().chars().next().is_none_or(ends_a_word),
            Inside::DoubleQuotes => self.skip("\""),
            Inside::Braces | Inside::QuotedBraces => self.skip("}"),
        }
    }

    fn piece(&mut self, inside: Inside) -> Option<PieceKind> {
        let is_quoted = matches!(inside, Inside::DoubleQuotes | Inside::QuotedBraces);
        let first = self.rest().chars().next()?;
        self.at += first.len_utf8();
        match first {
            '\\' => {
                let escaped = self.rest().chars().next()?;
                if is_quoted && !"$`\"\\\n}".contains(escaped) {
                    return Some(PieceKind::Text);
                }
                self.at += escaped.len_utf8();
                Some(PieceKind::Escape)
            }
            '\'' if inside == Inside::QuotedBraces => None,
            '\'' if !is_quoted => {
                self.at += self.rest().find('\'')? + 1;
                Some(PieceKind::SingleQuoted)
            }
            '"' => Some(PieceKind::DoubleQuoted(self.pieces(Inside::DoubleQuotes)?)),
            '`' => self.backquotes(),
            '$' => self.expansion(is_quoted),
            _ => {
                self.skip_until(|c| ends_a_word(c) || "\\'\"`$}".contains(c));
                Some(PieceKind::Text)
            }
        }
    }

    fn backquotes(&mut self) -> Option<PieceKind> {
        let end = self.at + self.rest().find('`')?;
        // Backquotes take away one layer of backslashes.
        if self.line[self.at..end].contains('\\') {
            return None;
        }
        let tokens = Parser { line: &self.line[..end], at: self.at, depth: self.depth }.tokens(Until::End)?;
        self.at = end + 1;
        Some(PieceKind::Substitution(tokens))
    }

    /// Reads what follows a `$`. Arithmetic is read as the substitution of a subshell, which it may be.
    fn expansion(&mut self, is_quoted: bool) -> Option<PieceKind> {
        if self.skip("(") {
            return Some(PieceKind::Substitution(self.tokens(Until::Parenthesis)?));
        }
        if self.skip("{") {
            // `${ command; }` runs it in bash 5.3.
            if self.rest().starts_with([' ', '\t', '\n', '|']) {
                return None;
            }
            let inside = if is_quoted { Inside::QuotedBraces } else { Inside::Braces };
            return Some(PieceKind::Expansion(self.pieces(inside)?));
        }
        if self.rest().starts_with("\\\n") || self.rest().starts_with('[') {
            return None;
        }

        if !is_quoted && self.skip("'") {
            let length = self.rest().find('\'')?;
            if self.rest()[..length].ends_with('\\') {
                return None;
            }
            self.at += length + 1;
        } else if !self.skip("$") {
            self.skip_until(|c| !c.is_ascii_alphanumeric() && c != '_');
        }
        Some(PieceKind::Expansion(Vec::new()))
    }
}

fn ends_a_word(c: char) -> bool {
    " \t\n<>&|;()".contains(c)
}

/// Whether `program`, with or without its folder, is a POSIX shell.
pub(super) fn is_a_shell(program: &str) -> bool {
    matches!(file_name(program), "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash")
}

/// Whether `word` is the option by which a shell takes its program as an argument: `-c`, `-ec` and the like.
pub(super) fn is_the_code_option(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains('c')
}

pub(super) fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}
