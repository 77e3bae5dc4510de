//! Which `$1` is a placeholder.
//!
//! Claude Code decides at each call: `$1` stays as text unless a second argument was typed. Other harnesses need the
//! answer at install, and must not lose a price or a line of sample code to it.

use serde_json::Value;

use super::is_word;
use crate::plugin::Prompt;

/// How many of `$0`, `$1` and so on are placeholders in this prompt.
pub(super) fn count(prompt: &Prompt) -> usize {
    let hint = prompt.front.get("argument-hint").and_then(Value::as_str);
    let body = &prompt.body;

    let mut seen = [false; 10];
    let mut takes_arguments = hint.is_some() || body.contains("$ARGUMENTS[");
    for (at, _) in body.match_indices('$') {
        let Some(index) = index_at(body, at) else { continue };
        seen[index] = true;
        if index <= 1 && !is_in_sample_code(&body[..at]) {
            takes_arguments = true;
        }
    }
    if !takes_arguments {
        return 0;
    }

    // Many authors count from 1. Beyond that, a number that follows no other is a price.
    let mut count = hint.map_or(0, |hint| hint.matches(['[', '<']).count() + 1).clamp(2, seen.len());
    while count < seen.len() && seen[count] {
        count += 1;
    }
    count
}

/// The digit of a `$1` at `at`, unless that starts a longer word or number, or is a field of awk's.
pub(super) fn index_at(text: &str, at: usize) -> Option<usize> {
    let mut after = text[at + 1..].chars();
    let index = after.next()?.to_digit(10)?;
    let goes_on = match after.next() {
        Some('.' | ',') => after.next().is_some_and(|letter| letter.is_ascii_digit()),
        next => next.is_some_and(is_word),
    };
    if goes_on || is_in_awk(&text[..at]) {
        return None;
    }
    Some(index as usize)
}

fn is_in_awk(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    line.rsplit_once("awk ").is_some_and(|(_, words)| words.matches('\'').count() % 2 == 1)
}

/// Whether a fenced block is open at the end of `before`, other than one that is run.
pub(super) fn is_in_sample_code(before: &str) -> bool {
    let mut open = None;
    for fence in before.lines().map(str::trim_start).filter(|line| line.starts_with("```")) {
        open = if open.is_some() { None } else { Some(fence) };
    }
    open.is_some_and(|fence| !fence.starts_with("```!"))
}
