//! The ledger reader. The input is a project's record of the sample plugin.
//!
//! A record that is accepted claims no path outside the project.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::Value;

fuzz_target!(|input: &[u8]| {
    if !tackroom_engine::is_readable_record("field-notes", input) {
        return;
    }
    let record: Value = serde_json::from_slice(input).unwrap_or_default();
    let claims = record["claims"].as_array().into_iter().flatten();
    for path in claims.filter_map(|claim| claim["path"].as_str()) {
        assert!(!path.starts_with('/') && !path.split('/').any(|name| name == ".."), "{path:?}");
    }
});
