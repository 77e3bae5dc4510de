//! The files that a shell line opens with `<` and `>`.

use super::{
    commands::commands,
    syntax::{self, TokenKind},
};

/// One file that the shell opens for a command.
pub(crate) struct Redirection {
    pub file: String,
    pub writes: bool,
}

/// The redirections of `line` whose file is spelled out. Those inside a substitution or `sh -c` are not among them.
pub(crate) fn redirections(line: &str) -> Vec<Redirection> {
    let tokens = syntax::tokens(line).unwrap_or_default();
    let mut found = Vec::new();
    for pair in tokens.windows(2) {
        let (TokenKind::Operator, TokenKind::Word(_)) = (&pair[0].kind, &pair[1].kind) else { continue };
        let writes = match &line[pair[0].range.clone()] {
            "<" => false,
            ">" | ">>" | ">|" | "<>" | "&>" | "&>>" => true,
            _ => continue,
        };

        // As the argument of a command, the word loses its quotes.
        let as_argument = commands(&format!(": {}", &line[pair[1].range.clone()])).pop().unwrap_or_default();
        if let Some(file) = as_argument.get(1).and_then(|word| word.text()) {
            found.push(Redirection { file: file.to_owned(), writes });
        }
    }
    found
}
