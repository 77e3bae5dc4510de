//! Tells tokens from ordinary text, by the name that they stand under and by their shape.
//!
//! Taking a harmless value for a token costs little, since the runner hands it over all the same. So doubt counts as a
//! token.

use std::{ops::Range, path::Path};

const SECRET_NAMES: &[&str] = &[
    "apikey",
    "auth",
    "authorization",
    "bearer",
    "cookie",
    "cred",
    "credential",
    "credentials",
    "creds",
    "dsn",
    "jwt",
    "key",
    "keys",
    "pass",
    "passphrase",
    "passwd",
    "pat",
    "pw",
    "pwd",
    "session",
    "sig",
    "signature",
];
/// These also count as the end of a longer word, as in `PGPASSWORD`.
const SECRET_ENDINGS: &[&str] = &["token", "tokens", "secret", "secrets", "password", "apikey", "accesskey"];
/// A name that ends in one of these is about a secret, and does not hold one.
const HARMLESS_ENDINGS: &[&str] = &["file", "path", "dir", "url", "uri", "type", "mode", "method", "env", "var"];
const TOKEN_PREFIXES: &[&str] = &[
    "sk-",
    "sk_",
    "rk_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "AKIA",
    "AIza",
    "eyJ",
    "hf_",
    "ntn_",
    "lin_api_",
    "tvly-",
    "figd_",
    "sbp_",
];
const SCHEMES: &[&str] = &["Bearer ", "bearer ", "Basic ", "Token ", "token "];

/// A token in some text.
pub(crate) struct Found {
    pub range: Range<usize>,
    /// The name that it stands under there, if any.
    pub name: Option<String>,
}

/// The tokens in a value that stands under `name`: that of a variable, a header or a flag.
pub(crate) fn in_value(name: &str, value: &str) -> Vec<Found> {
    let start = SCHEMES.iter().find(|scheme| value.starts_with(**scheme)).map_or(0, |scheme| scheme.len());
    let whole = || vec![Found { range: start..value.len(), name: None }];
    if value.contains("${") {
        return in_text(value);
    }
    if (start > 0 || is_secret_name(name)) && !is_harmless(&value[start..]) {
        return whole();
    }

    // Base64 has slashes and signs in it, and all of it is the token.
    let found = in_text(value);
    let is_one_word = !value.trim_end_matches('=').contains([' ', ':', '=', '{', '@']);
    if is_one_word && !found.is_empty() { whole() } else { found }
}

/// The tokens in any text: an address, an argument, some JSON or a shell line.
pub(crate) fn in_text(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(offset) = text[at..].find(is_word_char) {
        let start = at + offset;
        let end = text[start..].find(|c| !is_word_char(c)).map_or(text.len(), |length| start + length);
        let word = &text[start..end];

        let token = login(text, end).or_else(|| named_value(text, word, end)).or_else(|| bare_token(text, start..end));
        at = token.as_ref().map_or(end, |token| token.range.end);
        found.extend(token);
    }
    found
}

/// `text` with each token hidden, for a message.
pub(crate) fn masked(text: &str) -> String {
    let mut masked = text.to_owned();
    for token in in_text(text).into_iter().rev() {
        masked.replace_range(token.range, "…");
    }
    masked
}

/// Whether a file of this name is likely to hold a login, or a record of what the user did.
pub(crate) fn is_private_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    if name.starts_with(".env") {
        return !matches!(name.as_str(), ".env.example" | ".env.sample" | ".env.template");
    }
    let (stem, extension) = name.trim_start_matches('.').rsplit_once('.').unwrap_or((name.trim_start_matches('.'), ""));
    let is_data = matches!(extension, "" | "json" | "jsonl" | "txt" | "yaml" | "yml" | "toml");
    let stems = ["auth", "credentials", "history", "netrc", "npmrc", "oauth_creds", "secret", "secrets", "token"];
    matches!(extension, "env" | "pem" | "key" | "p12")
        || stem.starts_with("id_") && extension.is_empty()
        || is_data && stems.contains(&stem)
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.+~%".contains(c)
}

/// The password in `scheme://user:password@host`, or the user if it stands alone and is no name.
fn login(text: &str, scheme_end: usize) -> Option<Found> {
    let start = scheme_end + "://".len();
    let rest = text[scheme_end..].strip_prefix("://")?;
    let authority = rest.split(|c: char| c.is_whitespace() || "/?\"'".contains(c)).next()?;
    let (login, _) = authority.rsplit_once('@')?;

    let secret = match login.split_once(':') {
        Some((user, _)) if looks_like_token(user) => login,
        Some((_, password)) => password,
        None if text[..scheme_end].ends_with("https") || looks_like_token(login) => login,
        None => return None,
    };
    let end = start + login.len();
    let is_literal = !secret.is_empty() && !login.contains("${") && !secret.starts_with('$');
    is_literal.then(|| Found { range: end - secret.len()..end, name: Some("password".to_owned()) })
}

/// The value in `name=value`, `name: value`, `"name": "value"`, `--name value`, `${name:-value}` or `Bearer value`.
fn named_value(text: &str, name: &str, name_end: usize) -> Option<Found> {
    let rest = &text[name_end..];
    let after_name = rest.trim_start_matches(['"', '\'', '\\']);
    let is_scheme = name.eq_ignore_ascii_case("bearer");
    let value = match after_name.strip_prefix(":-").or(after_name.strip_prefix(['=', ':'])) {
        Some(value) if !value.starts_with("//") => value,
        _ if name.starts_with("--") || is_scheme => rest.strip_prefix(' ')?,
        _ => return None,
    };
    if !is_secret_name(name) {
        return None;
    }

    let value = value.trim_start_matches([' ', '\\']);
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
    let value = value.trim_start_matches(['"', '\'']);
    let value = SCHEMES.iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value);
    let ends_value = |c: char| match quote {
        Some(quote) => c == quote || c == '\\',
        None => c.is_whitespace() || "\"'\\&;}".contains(c),
    };
    let length = value.find(ends_value).unwrap_or(value.len());

    let start = text.len() - value.len();
    let is_literal = !value.starts_with(['$', '`', '-', '{', '[']) && !is_harmless(&value[..length]);
    is_literal.then(|| Found { range: start..start + length, name: Some(name.to_owned()) })
}

/// A word that gives itself away by its shape.
fn bare_token(text: &str, range: Range<usize>) -> Option<Found> {
    let before = &text[..range.start];
    let chunk = &text[before.rfind([' ', '"', '\'', '=']).map_or(0, |at| at + 1)..];
    let is_name = text[range.end..].starts_with('=') && !text[range.end..].trim_start_matches('=').is_empty();
    if is_path(chunk) || is_name || before.ends_with("sha256:") || before.ends_with(['$', '{']) {
        return None;
    }

    // In `${NAME:-value}` the hyphen is part of the reference.
    let start = range.start + usize::from(before.ends_with(':') && text[range.start..].starts_with('-'));
    looks_like_token(&text[start..range.end]).then_some(Found { range: start..range.end, name: None })
}

fn is_path(text: &str) -> bool {
    let has_drive = matches!(text.as_bytes(), [_, b':', b'\\' | b'/', next, ..] if *next != b'/');
    has_drive || ["/", "~/", "./", "../"].iter().any(|start| text.starts_with(start)) || is_under_a_variable(text)
}

/// As in `$HOME/x` and `${CLAUDE_PROJECT_DIR}/x`.
fn is_under_a_variable(text: &str) -> bool {
    let first = text.split('/').next().unwrap_or_default();
    first.starts_with('$') && ["HOME", "DIR", "ROOT"].iter().any(|end| first.trim_end_matches('}').ends_with(end))
}

fn is_harmless(value: &str) -> bool {
    let is_switch = ["", "true", "false", "yes", "no", "on", "off", "none", "null"].contains(&&*value.to_lowercase());
    let is_count = value.len() <= 5 && value.bytes().all(|byte| byte.is_ascii_digit());
    is_switch || is_count || value.starts_with("~/") || (is_path(value) && Path::new(value).exists())
}

fn is_secret_name(name: &str) -> bool {
    let words = words_of(name);
    let is_secret = |word: &String| {
        SECRET_NAMES.contains(&word.as_str()) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
    };
    let is_about_one = words.last().is_some_and(|last| HARMLESS_ENDINGS.contains(&last.as_str()));
    // `--no-auth` takes no value.
    words.iter().any(is_secret) && !is_about_one && !name.starts_with("--no-")
}

/// The words of `API_KEY`, `x-api-key` or `apiKey`, in lower case.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn looks_like_token(word: &str) -> bool {
    if word.len() < 12 || word.starts_with('-') {
        return false;
    }
    let parts: Vec<_> = word.split(['-', '_', '.']).collect();
    let is_uuid = parts.iter().map(|part| part.len()).eq([8, 4, 4, 4, 12]);
    let says_so = words_of(word).iter().any(|part| part.starts_with("secret") || part.starts_with("tok"));
    let has_digit = word.contains(|c: char| c.is_ascii_digit());

    TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        || is_uuid
        || (says_so && has_digit && !word.contains('.'))
        || parts.iter().any(|part| is_random(part))
}

/// Whether it changes between digits and letters, or between cases, more often than a name does.
fn is_random(part: &str) -> bool {
    let changes = |kind: fn(&u8) -> bool| part.as_bytes().windows(2).filter(|it| kind(&it[0]) != kind(&it[1])).count();
    let digits = changes(u8::is_ascii_digit);
    (part.len() >= 8 && digits >= 4)
        || (part.len() >= 16 && digits >= 1)
        || (part.len() >= 20 && changes(u8::is_ascii_uppercase) * 5 >= part.len() * 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(name: &str, value: &str) -> String {
        let mut text = value.to_owned();
        for token in in_value(name, value).into_iter().rev() {
            text.replace_range(token.range, "#");
        }
        text
    }

    #[test]
    fn tokens_are_found_by_name_and_by_shape() {
        let cases = [
            ("PGPASSWORD", "two words", "#"),
            ("X-Api-Key", "plain", "#"),
            ("Authorization", "Bearer plain", "Bearer #"),
            ("ANY", "ghp_madeUpMadeUp", "#"),
            ("ANY", "ab/Cd3fGh1jK9mN0pQ/rs+t==", "#"),
            ("ANY", "postgres://app:p@ss@db.example/x", "postgres://app:#@db.example/x"),
            ("", "https://example.com/mcp?team=a&apiKey=plain&b=1", "https://example.com/mcp?team=a&apiKey=#&b=1"),
            ("", "https://example.com/s/9f8e7d6c5b4a3210/mcp", "https://example.com/s/#/mcp"),
            ("", "--access-token=plain", "--access-token=#"),
            ("", "Authorization: Bearer plain", "Authorization: Bearer #"),
            ("", r#"{"apiKey": "two words", "team": "a"}"#, r##"{"apiKey": "#", "team": "a"}"##),
            ("", "server --password plain --port 80", "server --password # --port 80"),
            ("", "Server=db;Password=plain;User=a", "Server=db;Password=#;User=a"),
            ("A", "${API_TOKEN:-plain}", "${API_TOKEN:-#}"),
            ("A", "${A:-sk-made-up-made-up}", "${A:-#}"),
        ];
        for (name, value, expected) in cases {
            assert_eq!(hidden(name, value), expected);
        }
    }

    #[test]
    fn ordinary_values_stay() {
        let cases = [
            ("LOG_LEVEL", "debug"),
            ("AWS_REGION", "eu-central-1"),
            ("MAX_TOKENS", "4096"),
            ("MODEL", "claude-3-5-sonnet-20241022"),
            ("TOKEN_FILE", "token.txt"),
            ("AUTH_URL", "https://login.example.com/oauth2"),
            ("Authorization", "Bearer ${NOTES_TOKEN}"),
            ("", "@modelcontextprotocol/server-filesystem@2025.8.21"),
            ("", "GITHUB_PERSONAL_ACCESS_TOKEN"),
            ("", "/tmp/.tmpA1b2C3d4/notes_server.py"),
            ("", "ssh://git@example.com/a.git"),
            ("", "http://127.0.0.1:8931/mcp"),
            ("", "TOKEN=$(pass show x) curl -H \"Authorization: Bearer $TOKEN\" example.com"),
        ];
        for (name, value) in cases {
            assert_eq!(hidden(name, value), value);
        }
    }
}
