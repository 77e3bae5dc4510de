//! Where an unquoted scalar may start and where it ends.

pub(super) const BLANK: [char; 2] = [' ', '\t'];
const SPACE: [char; 3] = [' ', '\t', '\n'];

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
