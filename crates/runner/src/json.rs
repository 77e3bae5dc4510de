//! JSON as harnesses and scripts really write it.

use serde_json::Value;

pub(crate) fn parse(text: &str) -> serde_json::Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

/// JavaScript writes half of a surrogate pair as an escape that Rust refuses. That must not switch a guard off.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut out = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('\\') {
        let (before, escape) = rest.split_at(start);
        let (kept, length) = match unit(escape) {
            Some(0xD800..=0xDBFF) if matches!(unit(&escape[6..]), Some(0xDC00..=0xDFFF)) => (&escape[..12], 12),
            Some(0xD800..=0xDFFF) => ("\u{fffd}", 6),
            _ if escape.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        out.extend([before, kept]);
        rest = &escape[length..];
    }
    out + rest
}

/// Moves the values of an object from the first key of each pair to the second.
pub(crate) fn rename<'a>(object: &mut Value, pairs: impl Iterator<Item = (&'a str, &'a str)>) {
    let Some(members) = object.as_object_mut() else { return };
    let moved: Vec<_> = pairs.filter_map(|(from, to)| Some((to.to_owned(), members.remove(from)?))).collect();
    members.extend(moved.into_iter().rev());
}
