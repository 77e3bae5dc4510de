//! The pattern of a rule about shell commands, such as `Bash(git push *)`.

use super::{answer::Match, wildcard};
use crate::shell::{Word, commands};

/// The best match among the commands of `line`.
pub(super) fn matches(pattern: &str, line: &str) -> Match {
    if text_matches(pattern, line.trim()) {
        return Match::Yes;
    }
    commands(line).iter().map(|words| command_matches(pattern, words)).max().unwrap_or(Match::No)
}

fn command_matches(pattern: &str, words: &[Word]) -> Match {
    let known: Vec<&str> = words.iter().map_while(Word::text).collect();
    let Some(program) = known.first() else { return Match::Maybe };
    let is_complete = known.len() == words.len();

    // `/usr/bin/rm x` is also `rm x`.
    let as_written = known.join(" ");
    let folder_length = program.rfind('/').map_or(0, |slash| slash + 1);
    let compare =
        |text: &str| if is_complete { text_matches(pattern, text).into() } else { start_matches(pattern, text) };
    compare(&as_written).max(compare(&as_written[folder_length..]))
}

fn text_matches(pattern: &str, command: &str) -> bool {
    match words_before_any(pattern) {
        Some(start) => wildcard::matches(start, command) || wildcard::matches(&format!("{start} *"), command),
        None => wildcard::matches(pattern, command),
    }
}

/// For a command of which only the first words are known.
fn start_matches(pattern: &str, known: &str) -> Match {
    if pattern.ends_with('*') && text_matches(pattern, known) {
        return Match::Yes;
    }

    let pattern = words_before_any(pattern).unwrap_or(pattern);
    let (literal, is_open) = match pattern.split_once('*') {
        Some((literal, _)) => (literal, true),
        None => (pattern, false),
    };
    let rest_may_fit = literal == known || literal.starts_with(&format!("{known} "));
    if rest_may_fit || (is_open && known.starts_with(literal)) { Match::Maybe } else { Match::No }
}

/// `git push` of `git push *` and of `git push:*`, which both match `git push` alone too.
fn words_before_any(pattern: &str) -> Option<&str> {
    pattern.strip_suffix(":*").or_else(|| pattern.strip_suffix(" *"))
}
