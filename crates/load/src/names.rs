//! Which names are safe to put in a path, a shell command or a message.

const PLUGIN_NAME_BYTES: usize = 64;
// Leaves room for a plugin's name in front and an extension behind, within a file name's 255 bytes.
const PIECE_NAME_BYTES: usize = 160;

/// Why `name` cannot be one component of a path on every platform.
pub(crate) fn file_name_flaw(name: &str) -> Option<&'static str> {
    if name.is_empty() {
        Some("is empty")
    } else if name.contains(char::is_control) {
        Some("has a control character")
    } else if name.contains(['/', '\\']) {
        Some("has a slash or a backslash")
    } else if name.ends_with(['.', ' ']) {
        Some("ends in a dot or a space")
    } else if is_device(name) || (cfg!(windows) && name.contains(':')) {
        Some("is reserved on Windows")
    } else {
        None
    }
}

/// Why `path` cannot be a key of a tree.
pub(crate) fn path_flaw(path: &str) -> Option<&'static str> {
    path.split('/').find_map(|name| {
        file_name_flaw(name).or_else(|| is_private(name).then_some("is that of a folder which is never installed"))
    })
}

/// Whether this folder belongs to a checkout or to us, and so to no plugin.
pub(crate) fn is_private(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case(".tackroom")
}

/// Why `name` cannot name a server, command, subagent or skill. Colons separate the levels of a nested name.
pub(crate) fn piece_name_flaw(name: &str) -> Option<&'static str> {
    if name.len() > PIECE_NAME_BYTES {
        Some("is too long")
    } else if name.contains(['<', '>', '"', '|', '?', '*']) {
        Some("has a character that Windows refuses in a file name")
    } else {
        name.split(':')
            .find_map(|level| file_name_flaw(level).or_else(|| level.starts_with('.').then_some("starts with a dot")))
    }
}

/// The rule of [`is_plugin_name`], as a remedy.
pub(crate) const PLUGIN_NAME_RULE: &str = "use at most 64 letters, digits, `.`, `_` and `-`, with a letter or digit \
    first, no `..` or final dot, and no device name such as `CON`";

/// Whether `name` is safe as one file name and as one bare shell word.
pub(crate) fn is_plugin_name(name: &str) -> bool {
    name.len() <= PLUGIN_NAME_BYTES
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && !name.contains("..")
        && file_name_flaw(name).is_none()
}

/// The nearest plugin name to a folder's name.
pub fn tidy_plugin_name(folder: &str) -> Option<String> {
    if is_plugin_name(folder) {
        return Some(folder.into());
    }
    let words: Vec<_> = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut name = words.join("-");
    name.truncate(PLUGIN_NAME_BYTES);
    if is_plugin_name(&name) { Some(name) } else { in_ascii(folder) }
}

/// A plugin name for words that have letters outside ASCII: `résumé` is `resume`.
pub(crate) fn in_ascii(name: &str) -> Option<String> {
    // macOS writes an accent as a mark after its letter.
    let is_accent = |c: char| ('\u{300}'..='\u{36F}').contains(&c);
    let is_words = name.chars().all(|c| c.is_alphanumeric() || is_accent(c) || " ._-".contains(c));
    if name.is_ascii() || !is_words {
        return None;
    }
    tidy_plugin_name(&deunicode::deunicode(name).to_lowercase())
}

/// Whether a variable, header or flag of this name is likely to hold a secret.
pub fn sounds_secret(name: &str) -> bool {
    const WORDS: &[&str] =
        &["token", "secret", "password", "passwd", "apikey", "key", "pat", "authorization", "credential"];
    const PLACES: &[&str] = &["file", "path", "url", "id"];
    let lower = name.to_ascii_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let is_secret = |word: &&str| WORDS.contains(word) || word.ends_with("token") || word.ends_with("apikey");
    words.iter().any(is_secret) && !words.last().is_some_and(|word| PLACES.contains(word))
}

/// Whether `name` can name a variable.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// `path` as a key of a tree (empty for the root), or `None` if it is absolute or leaves the root.
pub(crate) fn inside(path: &str) -> Option<String> {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if path.starts_with(['/', '\\', '~']) || has_drive {
        return None;
    }
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// Whether `c` changes what a reader is told without showing on the screen.
pub(crate) fn is_invisible(c: char) -> bool {
    (c.is_control() && !matches!(c, '\t' | '\n' | '\r'))
        || matches!(
            c,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{200B}'..='\u{200F}'
                | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0D}'
                | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF9}'..='\u{FFFB}' | '\u{E0000}'..='\u{E01EF}'
        )
}

/// `text` on one line, with everything that could steer a terminal spelled out.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || is_invisible(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The remedy for a name that is not among `known`: the nearest of them, or else the first few.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const NEAREST: usize = 3;
    const LISTED: usize = 12;
    let bare = |name: &str| name.rsplit('/').next().unwrap_or_default().to_lowercase();

    let known: Vec<&str> = known.into_iter().collect();
    let mut near = Vec::new();
    for name in &known {
        let likeness = strsim::jaro_winkler(&bare(typed), &bare(name));
        if likeness > 0.8 || (typed.len() > 2 && bare(name).contains(&bare(typed))) {
            near.push((likeness, format!("`{name}`")));
        }
    }
    near.sort_by(|a, b| b.0.total_cmp(&a.0));

    if known.is_empty() {
        "there is none to choose from".to_owned()
    } else if !near.is_empty() {
        let names: Vec<String> = near.into_iter().take(NEAREST).map(|(_, name)| name).collect();
        printable(&format!("did you mean {}?", names.join(" or ")))
    } else if known.len() > LISTED {
        printable(&format!("choose from {}, and {} more", known[..LISTED].join(", "), known.len() - LISTED))
    } else {
        printable(&format!("choose from {}", known.join(", ")))
    }
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|digit| digit.chars().count() == 1 && "123456789¹²³".contains(digit))
}
