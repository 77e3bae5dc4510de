//! Scalars, and the part of YAML that goes by brackets. `None` always means "not valid YAML".

use serde_json::{Map, Value};

use crate::limits;

pub(super) const BLANK: [char; 2] = [' ', '\t'];
const SPACE: [char; 3] = [' ', '\t', '\n'];

/// One value that, but for comments, takes up all of `text`.
pub(super) fn parse(text: &str, depth: usize) -> Option<Value> {
    let (value, rest) = node(text, depth)?;
    skip_filler(rest).is_empty().then_some(value)
}

pub(super) fn may_start_plain(text: &str) -> bool {
    let mut chars = text.chars();
    match chars.next() {
        Some('-' | '?' | ':') => chars.next().is_some_and(|next| !SPACE.contains(&next)),
        Some(first) => !",[]{}#&*!|>'\"%@`".contains(first),
        None => false,
    }
}

pub(super) fn before_comment(text: &str) -> &str {
    let comment = text.match_indices('#').find(|(at, _)| text[..*at].ends_with(SPACE));
    comment.map_or(text, |(at, _)| &text[..at])
}

/// The offset of the first colon that would end a key.
pub(super) fn separator(text: &str) -> Option<usize> {
    text.match_indices(':').map(|(at, _)| at).find(|at| at + 1 == text.len() || text[at + 1..].starts_with(SPACE))
}

/// What a run of line breaks stands for in folded text.
pub(super) fn folded_breaks(count: usize) -> String {
    if count == 1 { " ".into() } else { "\n".repeat(count.saturating_sub(1)) }
}

/// The value of an unquoted scalar. A number that would lose its spelling, such as `1.10` or `007`, stays text.
pub(super) fn resolve(raw: &str) -> Value {
    let text = fold(raw);
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => match text.parse::<serde_json::Number>() {
            Ok(number) if number.to_string() == text => number.into(),
            _ => text.into(),
        },
    }
}

fn fold(raw: &str) -> String {
    let mut text = String::new();
    let mut breaks = 0;
    for line in raw.trim_matches(SPACE).split('\n').map(|line| line.trim_matches(BLANK)) {
        if !line.is_empty() {
            text += &folded_breaks(std::mem::take(&mut breaks));
            text += line;
        }
        breaks += 1;
    }
    text
}

/// The quoted string that `text` starts with, and what follows it.
pub(super) fn quoted(text: &str) -> Option<(String, &str)> {
    let mut chars = text.chars();
    let quote = chars.next()?;
    let mut value = String::new();
    loop {
        let rest = chars.as_str();
        match chars.next()? {
            '\'' if quote == '\'' && chars.as_str().starts_with('\'') => value.extend(chars.next()),
            c if c == quote => return Some((value, chars.as_str())),
            '\\' if quote == '"' && chars.as_str().starts_with('\n') => drop(chars.next()),
            '\\' if quote == '"' => value.push(escape(&mut chars)?),
            ' ' | '\t' | '\n' => {
                let after = rest.trim_start_matches(SPACE);
                let gap = &rest[..rest.len() - after.len()];
                match gap.matches('\n').count() {
                    0 => value += gap,
                    breaks => value += &folded_breaks(breaks),
                }
                chars = after.chars();
            }
            c => value.push(c),
        }
    }
}

fn escape(chars: &mut std::str::Chars<'_>) -> Option<char> {
    let digits = match chars.next()? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        letter => {
            let index = "0abtnvfreN_LP \t\"/\\".find(letter)?;
            return "\0\x07\x08\t\n\x0b\x0c\r\x1b\u{85}\u{a0}\u{2028}\u{2029} \t\"/\\".chars().nth(index);
        }
    };
    char::from_u32((0..digits).try_fold(0, |code, _| Some(code << 4 | chars.next()?.to_digit(16)?))?)
}

fn skip_filler(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(SPACE);
        if !text.starts_with('#') {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
}

fn node(text: &str, depth: usize) -> Option<(Value, &str)> {
    let text = skip_filler(text);
    match text.chars().next()? {
        _ if depth > limits::DEPTH => None,
        '"' | '\'' => quoted(text).map(|(value, rest)| (value.into(), rest)),
        '[' => {
            let mut items = Vec::new();
            let rest = members(&text[1..], ']', depth, &mut |first, second| {
                items.push(match second {
                    Some(value) => Map::from_iter([(key_text(first), value)]).into(),
                    None => first,
                });
            })?;
            Some((items.into(), rest))
        }
        '{' => {
            let mut map = Map::new();
            let rest = members(&text[1..], '}', depth, &mut |key, value| {
                map.insert(key_text(key), value.unwrap_or_default());
            })?;
            Some((map.into(), rest))
        }
        _ if may_start_plain(text) => {
            let ends_here = |&(at, c): &(usize, char)| match c {
                ':' => text[at + 1..].starts_with([' ', '\t', '\n', ',', ']', '}']),
                '#' => text[..at].ends_with(SPACE),
                _ => ",[]{}".contains(c),
            };
            let (scalar, rest) = text.split_at(text.char_indices().find(ends_here).map_or(text.len(), |(at, _)| at));
            Some((resolve(scalar), rest))
        }
        _ => None,
    }
}

/// Hands each `a` or `a: b` up to `close` to `add`, and gives what follows.
fn members<'a>(
    mut text: &'a str,
    close: char,
    depth: usize,
    add: &mut dyn FnMut(Value, Option<Value>),
) -> Option<&'a str> {
    loop {
        if let Some(rest) = skip_filler(text).strip_prefix(close) {
            return Some(rest);
        }
        let (first, rest) = node(text, depth + 1)?;
        let (second, rest) = match skip_filler(rest).strip_prefix(':').map(skip_filler) {
            Some(_) if first.is_array() || first.is_object() => return None,
            Some(rest) if rest.starts_with([',', close]) => (Some(Value::Null), rest),
            Some(rest) => node(rest, depth + 1).map(|(value, rest)| (Some(value), rest))?,
            None if close == '}' && (first.is_array() || first.is_object()) => return None,
            None => (None, rest),
        };
        add(first, second);
        let rest = skip_filler(rest);
        text = if rest.starts_with(close) { rest } else { rest.strip_prefix(',')? };
    }
}

fn key_text(key: Value) -> String {
    if let Value::String(text) = key { text } else { key.to_string() }
}
