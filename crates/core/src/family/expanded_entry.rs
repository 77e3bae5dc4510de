//! For approvals that are bound to a server's entry as it stands once its variables are filled in.

use serde_json::Value;

use crate::Host;

/// `entry` with each `${<prefix>NAME}` replaced by that variable. An unset one stays as written.
pub fn expanded(entry: &Value, prefix: &str, host: &Host) -> Value {
    let inner = |value| expanded(value, prefix, host);
    match entry {
        Value::Array(items) => items.iter().map(inner).collect(),
        Value::Object(map) => Value::Object(map.iter().map(|(key, value)| (key.clone(), inner(value))).collect()),
        Value::String(text) => {
            let opening = format!("${{{prefix}");
            let mut stretches = text.split(opening.as_str());
            let start = stretches.next().unwrap_or_default();
            let filled = stretches.map(|stretch| {
                let set = stretch.split_once('}').and_then(|(name, rest)| Some([host.raw_var(name)?, rest]));
                set.unwrap_or([&opening, stretch]).concat()
            });
            Value::String(filled.fold(start.to_owned(), |text, more| text + &more))
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn set_variables_are_filled_in_once_and_the_rest_stays() {
        let host = Host::new("/home/me").with_var("A", "${env:A}!");
        let entry = json!({ "args": ["x${env:A}y${env:B}${A}${env:"], "timeout": 5 });
        let filled = json!({ "args": ["x${env:A}!y${env:B}${A}${env:"], "timeout": 5 });
        assert_eq!(expanded(&entry, "env:", &host), filled);
    }
}
