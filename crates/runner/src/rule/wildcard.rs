use regex_lite::{Regex, escape};

/// Whether all of `text` fits `pattern`, in which `*` is any text.
pub(super) fn matches(pattern: &str, text: &str) -> bool {
    // Compiling costs far more than this look, which settles most cases.
    let Some((start, _)) = pattern.split_once('*') else { return pattern == text };
    if !text.starts_with(start) {
        return false;
    }

    let stretches: Vec<_> = pattern.split('*').map(escape).collect();
    matches_whole(&stretches.join(".*"), text)
}

/// A regex that does not compile matches, since a guard must not be skipped on a guess.
pub(super) fn matches_whole(regex: &str, text: &str) -> bool {
    match Regex::new(&format!("(?s)^(?:{regex})$")) {
        Ok(regex) => regex.is_match(text),
        Err(_) => true,
    }
}
