/// How a POSIX shell reads what comes next in a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// Outside quotes.
    Bare,
    /// Between single quotes.
    Single,
    /// Between double quotes, or in a here-document that expands variables.
    Double,
    /// In a here-document that expands nothing, and ends at this line.
    Verbatim(String),
}

impl Quoting {
    /// The quoting at the end of `command`.
    pub fn after(command: &str) -> Self {
        let mut quoting = Self::Bare;
        let mut lines = command.split_inclusive('\n');
        while let Some(line) = lines.next() {
            let Some(word) = quoting.read(line) else { continue };
            if !line.ends_with('\n') {
                continue;
            }
            let end = word.trim_matches(['\'', '"', '\\']);
            if !lines.any(|line| line.trim() == end) {
                return if end == word { Self::Double } else { Self::Verbatim(end.to_owned()) };
            }
        }
        quoting
    }

    /// Moves over one line. Gives the word after `<<`, if the line opens a here-document.
    fn read<'l>(&mut self, line: &'l str) -> Option<&'l str> {
        let mut document = None;
        let mut letters = line.char_indices();
        while let Some((at, letter)) = letters.next() {
            match (&*self, letter) {
                (Self::Bare | Self::Double, '\\') => drop(letters.next()),
                (Self::Bare, '\'') => *self = Self::Single,
                (Self::Bare, '"') => *self = Self::Double,
                (Self::Single, '\'') | (Self::Double, '"') => *self = Self::Bare,
                (Self::Bare, '#') if at == 0 || line[..at].ends_with([' ', '\t']) => break,
                (Self::Bare, '<') if !line[..at].ends_with('<') => document = document.or(end_word(&line[at..])),
                _ => {}
            }
        }
        document
    }

    /// A reference to a variable that stays one word here, whatever its value. None where nothing is expanded.
    pub fn variable(&self, name: &str) -> Option<String> {
        match self {
            Self::Bare => Some(format!("\"${{{name}}}\"")),
            Self::Single => Some(format!("'\"${{{name}}}\"'")),
            Self::Double => Some(format!("${{{name}}}")),
            Self::Verbatim(_) => None,
        }
    }
}

fn end_word(redirection: &str) -> Option<&str> {
    let word = redirection.strip_prefix("<<")?.trim_start_matches('-').split_whitespace().next()?;
    let name = word.trim_start_matches(['\'', '"', '\\']);
    name.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_').then_some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_comments_and_documents_are_followed() {
        assert_eq!(Quoting::after(r#"a "b'" \" "#), Quoting::Bare);
        assert_eq!(Quoting::after("# don't\na '\\' 'b"), Quoting::Single);
        assert_eq!(Quoting::after("cat <<END\nit's "), Quoting::Double);
        assert_eq!(Quoting::after("cat <<-'END' | wc\n"), Quoting::Verbatim("END".into()));
        assert_eq!(Quoting::after("cat <<'END'\n\"\nEND\nb <<< x\n"), Quoting::Bare);
    }
}
