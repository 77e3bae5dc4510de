//! Source files, line by line.

use std::path::Path;

pub fn is_test(file: &Path) -> bool {
    file.with_extension("").iter().any(|part| part == "tests")
}

/// The numbered lines outside test modules, which rustfmt ends with a brace in the first column.
pub fn without_tests(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut in_test = false;
    (1..).zip(text.lines()).filter(move |(_, line)| {
        let is_test = in_test || line.starts_with("#[cfg(test)]") || line.starts_with("#[cfg(all(test");
        let ends_item = *line == "}" || (line.starts_with(char::is_alphabetic) && line.ends_with(';'));
        in_test = is_test && !ends_item;
        !is_test
    })
}

/// The first of `words` that a line of code has, other than as the end of a longer name.
pub fn first_used(line: &str, words: &[&'static str]) -> Option<&'static str> {
    if line.trim_start().starts_with("//") {
        return None;
    }
    let is_in_a_name = |at: usize| line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let is_used = |word: &&str| line.match_indices(word).any(|(at, _)| word.starts_with('.') || !is_in_a_name(at));
    words.iter().copied().find(is_used)
}
