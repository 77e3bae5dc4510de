//! An author's shell command with values in it. They travel in variables, so that no shell reads them as syntax.

use tackroom_core::body::Quoting;

pub(super) struct Script {
    pub code: String,
    pub variables: Vec<(String, String)>,
    is_powershell: bool,
}

impl Script {
    pub fn new(is_powershell: bool) -> Self {
        Self { code: String::new(), variables: Vec::new(), is_powershell }
    }

    /// Adds a value: as `words` outside quotes, and else `whole`.
    pub fn add_value(&mut self, whole: &str, words: &[String]) {
        let quoting = Quoting::after(&self.code);
        let spelled = match &quoting {
            Quoting::Bare if whole.is_empty() => String::new(),
            Quoting::Bare => words.iter().map(|word| self.reference(word, &quoting)).collect::<Vec<_>>().join(" "),
            // No line of a value may end the document.
            Quoting::Verbatim(end) => {
                let line = |line: &str| if line.trim() == end { format!("{line} ") } else { line.to_owned() };
                whole.split('\n').map(line).collect::<Vec<_>>().join("\n")
            }
            Quoting::Single | Quoting::Double => self.reference(whole, &quoting),
        };
        self.code += &spelled;
    }

    fn reference(&mut self, value: &str, quoting: &Quoting) -> String {
        let name = format!("TACKROOM_VALUE_{}", self.variables.len());
        self.variables.push((name.clone(), value.to_owned()));
        if self.is_powershell { format!("${{env:{name}}}") } else { quoting.variable(&name).unwrap_or_default() }
    }
}

/// The words of what the user typed. Quotes that are closed join words; nothing else is special.
pub(super) fn words(arguments: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut rest = arguments;
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        let is_an_apostrophe =
            letter == '\'' && word.as_ref().is_some_and(|word| word.ends_with(char::is_alphanumeric));
        if letter.is_whitespace() {
            words.extend(word.take());
        } else if matches!(letter, '"' | '\'')
            && !is_an_apostrophe
            && let Some((quoted, after)) = rest.split_once(letter)
        {
            word.get_or_insert_default().push_str(quoted);
            rest = after;
        } else {
            word.get_or_insert_default().push(letter);
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_closed_quotes_join_words() {
        assert_eq!(
            words(r#" a "b c" --d='e f' don't won't #1 "g"#),
            ["a", "b c", "--d=e f", "don't", "won't", "#1", "\"g"]
        );
    }
}
