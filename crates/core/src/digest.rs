//! The hashing that harnesses use to remember an approval.

use serde_json::Value;
use sha2::{Digest, Sha256};

/// SHA-256 in lower-case hex.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

/// Bytes in lower-case hex.
pub fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

/// Compact JSON with the keys sorted at every depth.
pub fn sorted_json(value: &Value) -> String {
    match value {
        Value::Object(map) => {
            let mut pairs: Vec<_> = map.iter().map(|(key, value)| (key.as_str(), value)).collect();
            pairs.sort_unstable_by_key(|(key, _)| *key);
            ordered_json(&pairs)
        }
        Value::Array(items) => format!("[{}]", items.iter().map(sorted_json).collect::<Vec<_>>().join(",")),
        scalar => scalar.to_string(),
    }
}

/// A compact JSON object with its own keys in the given order, and deeper ones sorted.
pub fn ordered_json(pairs: &[(&str, &Value)]) -> String {
    let members: Vec<_> =
        pairs.iter().map(|(key, value)| format!("{}:{}", Value::from(*key), sorted_json(value))).collect();
    format!("{{{}}}", members.join(","))
}
