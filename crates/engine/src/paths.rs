//! Small facts about paths and names. Nothing here looks at the disk.

use std::path::{Component, Path, PathBuf};

/// The longest name of a piece that every harness takes.
const MAX_NAME: usize = 64;

/// `root` and a relative path with forward slashes.
pub fn below(root: &Path, relative: &str) -> PathBuf {
    let mut path = PathBuf::with_capacity(root.as_os_str().len() + 1 + relative.len());
    path.push(root);
    path.extend(relative.split('/').filter(|part| !part.is_empty()));
    path
}

/// A relative path with forward slashes.
pub fn with_slashes(relative: &Path) -> String {
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// Whether a relative path stays below its start on every platform.
pub fn is_inner(relative: &str) -> bool {
    let is_plain = Path::new(relative).components().all(|part| matches!(part, Component::Normal(_)));
    let escapes_on_windows = relative.contains('\\') || (cfg!(windows) && relative.contains(':'));
    is_plain && !relative.is_empty() && !escapes_on_windows
}

/// Whether a name is safe as one file name and as one bare shell word.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter))
}

/// Lower-case letters, digits and single hyphens: the one spelling that every harness takes.
pub fn slug(name: &str) -> String {
    let lower = name.to_ascii_lowercase();
    let words = lower.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();

    let mut slug = words.join("-");
    slug.truncate(MAX_NAME);
    match slug.trim_end_matches('-') {
        "" => format!("piece-{}", &tackroom_core::digest::sha256(name)[..8]),
        slug => slug.to_owned(),
    }
}

#[test]
fn names_become_slugs() {
    assert_eq!(slug("Fancy  Name_2"), "fancy-name-2");
    assert_eq!(slug("db:reset"), "db-reset");
    assert!(slug("日本語").starts_with("piece-"));
}
