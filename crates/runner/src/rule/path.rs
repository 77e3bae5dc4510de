//! The pattern of a rule about files, such as `Edit(src/**)`.

use std::path::Path;

use regex_lite::escape;

use super::wildcard::matches_whole;

/// The folders that a rule's paths start from.
#[derive(Clone, Copy, Debug)]
pub struct Folders<'a> {
    /// The session's working folder, for `a/b` and `./a`.
    pub cwd: &'a Path,
    /// The project, for `/a`.
    pub project: &'a Path,
    /// The user's home, for `~/a`.
    pub home: &'a Path,
}

/// As in `.gitignore`, but `//` starts at the root, `~/` at home and `/` in the project.
pub(super) fn matches(pattern: &str, path: &str, folders: &Folders<'_>) -> bool {
    let path = normal(&folders.cwd.join(path));
    let (base, pattern) = if let Some(rest) = pattern.strip_prefix("//") {
        (String::new(), rest)
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        (normal(folders.home), rest)
    } else if let Some(rest) = pattern.strip_prefix('/') {
        (normal(folders.project), rest)
    } else if pattern.starts_with("**/") || !pattern.trim_end_matches('/').contains('/') {
        return matches_whole(&format!(".*/{}(/.*)?", glob(pattern)), &path);
    } else {
        (normal(folders.cwd), pattern.trim_start_matches("./"))
    };
    path.strip_prefix(&base).is_some_and(|below| matches_whole(&format!("/{}(/.*)?", glob(pattern)), below))
}

/// `/a/b`, without `.` and `..`.
fn normal(path: &Path) -> String {
    let text = path.to_string_lossy();
    let mut names = Vec::new();
    for name in text.split(std::path::is_separator) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.into_iter().flat_map(|name| ["/", name]).collect()
}

fn glob(pattern: &str) -> String {
    const FORMS: &[(&str, &str)] = &[
        ("**/", "(.*/)?"),
        ("**", ".*"),
        ("*", "[^/]*"),
        ("?", "[^/]"),
        ("[!", "[^"),
        ("[", "["),
        ("]", "]"),
        ("-", "-"),
    ];
    let mut regex = String::new();
    let mut rest = pattern.trim_end_matches('/');
    while let Some(c) = rest.chars().next() {
        if let Some((form, meaning)) = FORMS.iter().find(|(form, _)| rest.starts_with(form)) {
            regex += meaning;
            rest = &rest[form.len()..];
        } else {
            regex += &escape(&c.to_string());
            rest = &rest[c.len_utf8()..];
        }
    }
    regex
}
