//! Every command that a shell line may run.

use super::syntax::{self, Piece, PieceKind, Token, TokenKind, file_name, is_a_shell, is_the_code_option};

/// How many times code may be found inside code.
const DEEPEST_CODE: usize = 8;
/// After this many commands, code inside code is no longer read.
const MOST_COMMANDS: usize = 10_000;
/// How far after a wrapper its program is looked for.
const MOST_WRAPPER_WORDS: usize = 64;

/// Reserved words after which a command starts.
const KEYWORDS: &[&str] = &["!", "{", "if", "then", "elif", "else", "while", "until", "do"];

/// Programs that run a command which stands somewhere among their arguments.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "builtin", "busybox", "caffeinate", "chroot", "chrt", "command", "coproc", "doas", "env", "exec", "find", "flock",
    "function", "ionice", "nice", "nocorrect", "noglob", "nohup", "parallel", "script", "setsid", "stdbuf", "strace",
    "su", "sudo", "taskset", "time", "timeout", "unshare", "watch", "xargs",
];

/// The wrappers that add arguments of their own.
const FEEDERS: &[&str] = &["find", "parallel", "xargs"];

/// One word of a command, as its program gets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    /// This text, with the quotes taken off.
    Known(String),
    /// Any number of words that only the running shell knows: a variable, a substitution or a glob.
    Unknown,
}

impl Word {
    /// Its text, if that is known.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Known(text) => Some(text),
            Self::Unknown => None,
        }
    }
}

/// A program and its arguments, without assignments and redirections. It is never empty.
pub type SimpleCommand = Vec<Word>;

/// Every command that `line` may run, and perhaps some that it does not.
///
/// That includes substitutions, what a wrapper such as `timeout` starts, and the code of `sh -c` and `eval`. Code that
/// cannot be read gives a command of one [`Word::Unknown`]. Script files are not opened.
pub fn commands(line: &str) -> Vec<SimpleCommand> {
    let mut finder = Finder::default();
    finder.read_code(line);
    finder.found
}

#[derive(Default)]
struct Finder {
    found: Vec<SimpleCommand>,
    depth: usize,
}

impl Finder {
    fn add_unknown(&mut self) {
        self.found.push(vec![Word::Unknown]);
    }

    fn read_code(&mut self, code: &str) {
        match syntax::tokens(code) {
            Some(tokens) if self.depth < DEEPEST_CODE && self.found.len() < MOST_COMMANDS => {
                self.depth += 1;
                self.read_tokens(code, &tokens);
                self.depth -= 1;
            }
            _ => self.add_unknown(),
        }
    }

    fn read_tokens(&mut self, code: &str, tokens: &[Token]) {
        let mut words = Vec::new();
        let mut is_redirected = false;
        for token in tokens {
            let source = &code[token.range.clone()];
            match &token.kind {
                TokenKind::Word(pieces) => {
                    let word = self.read_word(code, source, pieces);
                    let source = source.replace("\\\n", "");
                    let is_preamble = words.is_empty() && (is_assignment(&source) || KEYWORDS.contains(&&*source));
                    let is_descriptor = names_a_stream(&source) && code[token.range.end..].starts_with(['<', '>']);
                    if !is_redirected && !is_preamble && !is_descriptor {
                        words.push(word);
                    }
                    is_redirected = false;
                }
                TokenKind::HereDocument if source.contains("$(") || source.contains('`') => self.add_unknown(),
                TokenKind::HereDocument => {}
                TokenKind::Operator if source.starts_with(['<', '>']) => is_redirected = true,
                TokenKind::Operator => {
                    // After `<(…)`, and in bash after `&>file`, the command goes on. In dash, `&>` ends it.
                    let is_joint_redirection = source.starts_with("&>");
                    if !words.is_empty() && (is_redirected || is_joint_redirection) {
                        words.push(Word::Unknown);
                    }
                    self.add_command(&std::mem::take(&mut words));
                    is_redirected = is_joint_redirection;
                }
            }
        }
        self.add_command(&words);
    }

    /// The word's value. The commands of its substitutions are added on the way.
    fn read_word(&mut self, code: &str, source: &str, pieces: &[Piece]) -> Word {
        let is_unquoted_pattern =
            |piece: &Piece| matches!(piece.kind, PieceKind::Text) && is_pattern(&code[piece.range.clone()], source);
        match self.read_pieces(code, pieces) {
            Some(text) if !pieces.iter().any(is_unquoted_pattern) => Word::Known(text),
            _ => Word::Unknown,
        }
    }

    /// Their text, if all of it is known.
    fn read_pieces(&mut self, code: &str, pieces: &[Piece]) -> Option<String> {
        // Every piece is read, even after one that is unknown.
        let texts: Vec<_> = pieces.iter().map(|piece| self.read_piece(code, piece)).collect();
        texts.into_iter().collect()
    }

    fn read_piece(&mut self, code: &str, piece: &Piece) -> Option<String> {
        let source = &code[piece.range.clone()];
        match &piece.kind {
            PieceKind::Text => Some(source.to_owned()),
            PieceKind::Escape => Some(source[1..].replace('\n', "")),
            PieceKind::SingleQuoted => Some(source[1..source.len() - 1].to_owned()),
            PieceKind::DoubleQuoted(inner) => self.read_pieces(code, inner),
            PieceKind::Expansion(inner) => {
                self.read_pieces(code, inner);
                None
            }
            PieceKind::Substitution(tokens) => {
                self.read_tokens(code, tokens);
                None
            }
        }
    }

    fn add_command(&mut self, words: &[Word]) {
        self.add_program(words);
        let Some(program) = words.first().and_then(Word::text).map(file_name) else { return };
        if !WRAPPERS.contains(&program) {
            return;
        }
        if words.len() > MOST_WRAPPER_WORDS {
            self.add_unknown();
            return;
        }

        let mut words = words.to_vec();
        if words.iter().filter_map(Word::text).any(|word| FEEDERS.contains(&file_name(word))) {
            words.push(Word::Known("{}".to_owned()));
        }
        // Each wrapper has options of its own, so any later word may be the program.
        for start in 1..words.len() {
            if program != "find" || words[start - 1].text().is_some_and(is_an_action_of_find) {
                self.add_wrapped(&words[start..]);
            }
        }
    }

    fn add_wrapped(&mut self, words: &[Word]) {
        // As in `env -S 'a b'` and `watch 'a b'`.
        if let Some(code) = words[0].text().filter(|word| word.contains(char::is_whitespace)) {
            self.read_code(code);
        }
        if words[0].text() != Some("{}") {
            // `find` fills in the first, and ends a command at the second.
            let filled_in = |word: &Word| match word.text() {
                Some("{}" | ";") => Word::Unknown,
                _ => word.clone(),
            };
            self.add_program(&words.iter().map(filled_in).collect::<Vec<_>>());
        }
    }

    fn add_program(&mut self, words: &[Word]) {
        let Some((program, arguments)) = words.split_first() else { return };
        self.found.push(words.to_vec());

        let Some(program) = program.text() else { return };
        let first = arguments.first().and_then(Word::text);
        let names_a_script = first.is_some_and(|word| !word.starts_with(['-', '+']) && !word.starts_with("/dev/"));
        let has_code_option = arguments.iter().filter_map(Word::text).any(is_the_code_option);
        match program {
            "eval" => self.read_arguments_as_code(arguments),
            "alias" => self.add_unknown(),
            "." | "source" if !names_a_script => self.add_unknown(),
            "trap" => self.read_each_as_code(arguments),
            _ if !is_a_shell(program) || names_a_script => {}
            _ if has_code_option => self.read_each_as_code(arguments),
            // Its code comes from its standard input.
            _ => self.add_unknown(),
        }
    }

    fn read_each_as_code(&mut self, arguments: &[Word]) {
        for argument in arguments.chunks(1) {
            self.read_arguments_as_code(argument);
        }
    }

    fn read_arguments_as_code(&mut self, arguments: &[Word]) {
        match arguments.iter().map(Word::text).collect::<Option<Vec<_>>>() {
            Some(words) => self.read_code(words.join(" ").trim_start_matches("-- ")),
            None => self.add_unknown(),
        }
    }
}

fn is_an_action_of_find(word: &str) -> bool {
    word.starts_with("-exec") || word.starts_with("-ok")
}

/// `NAME=value`, `NAME+=value` or `NAME[1]=value`.
fn is_assignment(word: &str) -> bool {
    let after_name = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let has_name = after_name.len() < word.len();
    let has_index = after_name.starts_with('[') && after_name.contains('=');
    has_name && (after_name.starts_with('=') || after_name.starts_with("+=") || has_index)
}

/// The `2` of `2>log`, or the `{fd}` of `{fd}>log`.
fn names_a_stream(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit()) || (word.starts_with('{') && word.ends_with('}'))
}

/// Whether `plain`, an unquoted stretch of `word`, makes it a glob or a brace expansion.
fn is_pattern(plain: &str, word: &str) -> bool {
    let has_class = plain.contains('[') && word.contains(']');
    let has_list = plain.contains('{') && (word.contains(',') || word.contains(".."));
    plain.contains(['*', '?']) || has_class || has_list
}
