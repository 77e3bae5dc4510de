//! Warns of a token that was typed as a literal, since it would be written into every harness's config.

use serde_json::Value;
use tackroom::__private::sounds_secret;

/// How the tokens of well-known services start.
const TOKEN_STARTS: &[&str] =
    &["sk-", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA", "AIza", "eyJ"];

/// One warning for each such token in a server's entry. None of them repeats the token.
pub fn warnings(server: &str, entry: &Value) -> Vec<String> {
    let variable = format!("{}_TOKEN", server.to_uppercase().replace(['-', '.'], "_"));
    let mut found = Vec::new();
    for (name, _) in pairs(&entry["env"]).filter(|(name, value)| is_token(name, value)) {
        found.push((format!("the variable {name}"), format!("{name}=${{{name}}}")));
    }
    for (name, value) in pairs(&entry["headers"]).filter(|(name, value)| is_token(name, value)) {
        let scheme = ["Bearer ", "Basic "].into_iter().find(|scheme| value.starts_with(scheme)).unwrap_or_default();
        found.push((format!("the header {name}"), format!("{name}: {scheme}${{{variable}}}")));
    }

    let query = entry["url"].as_str().and_then(|url| url.split_once('?')).map_or("", |(_, query)| query);
    for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
        if is_token(name, value) {
            found.push(("the address".to_owned(), format!("{name}=${{{variable}}}")));
        }
    }

    let mut flag = "";
    for word in entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        let (name, value) = word.split_once('=').unwrap_or((flag, word));
        if !value.starts_with('-') && is_token(name, value) {
            found.push(("an argument".to_owned(), format!("${{{variable}}}")));
        }
        flag = if word.starts_with("--") && !word.contains('=') { word } else { "" };
    }

    let warning = |(place, form)| {
        format!(
            "warning: {place} of `{server}` seems to hold a token, which is written into each harness's config\n  \
             fix: write '{form}' instead, in single quotes, and set that variable where your agents start"
        )
    };
    found.into_iter().map(warning).collect()
}

fn pairs(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    map.as_object().into_iter().flatten().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
}

fn is_token(name: &str, value: &str) -> bool {
    let has_known_start = value.len() > 15 && TOKEN_STARTS.iter().any(|start| value.starts_with(start));
    !value.is_empty() && !value.contains("${") && (sounds_secret(name) || has_known_start)
}
