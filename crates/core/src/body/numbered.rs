//! Which `$1` is a placeholder.
//!
//! Claude Code decides at each call: `$1` stays as text unless a second argument was typed. Other harnesses need the
//! answer at install, and must not lose a price or a line of sample code to it.

use std::ops::Range;

use serde_json::Value;

use super::is_word;
use crate::plugin::Prompt;

/// How many characters before a field the word `awk` is looked for.
const AWK_REACH: usize = 200;

/// How many of `$0`, `$1` and so on are placeholders in this prompt.
pub(super) fn count(prompt: &Prompt, samples: &Samples) -> usize {
    let hint = prompt.front.get("argument-hint").and_then(Value::as_str);
    let body = &prompt.body;

    let mut seen = [false; 10];
    let mut takes_arguments = hint.is_some() || body.contains("$ARGUMENTS[");
    for (at, _) in body.match_indices('$') {
        let Some(index) = index_at(body, at) else { continue };
        seen[index] = true;
        if index <= 1 && !samples.contain(at) {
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
    let start = before.char_indices().rev().take(AWK_REACH).last().map_or(0, |(at, _)| at);
    let line = before[start..].rsplit('\n').next().unwrap_or_default();
    line.rsplit_once("awk ").is_some_and(|(_, words)| words.matches('\'').count() % 2 == 1)
}

/// Where a text has fenced blocks, other than those that are run.
#[derive(Default)]
pub(super) struct Samples(Vec<Range<usize>>);

impl Samples {
    pub fn of(text: &str) -> Self {
        let mut samples = Vec::new();
        let mut open = None;
        let mut at = 0;
        for line in text.split_inclusive('\n') {
            let fence = line.trim_start();
            if fence.starts_with("```") {
                match open.take() {
                    None => open = Some((at, fence.starts_with("```!"))),
                    Some((start, false)) => samples.push(start..at),
                    Some((_, true)) => {}
                }
            }
            at += line.len();
        }
        Self(samples)
    }

    pub fn contain(&self, at: usize) -> bool {
        let next = self.0.partition_point(|sample| sample.end <= at);
        self.0.get(next).is_some_and(|sample| sample.contains(&at))
    }
}
