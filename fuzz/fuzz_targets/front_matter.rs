//! The front matter reader. The input is a Markdown file.
//!
//! Whatever is read from it renders to valid YAML, which reads back as the same keys and body.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tackroom_load::front_matter::{parse, render};

fuzz_target!(|input: &[u8]| {
    let first = parse(&String::from_utf8_lossy(input));
    let text = render(&first.front, &first.body);
    let second = parse(&text);
    assert_eq!(second.front, first.front, "{text:?}");
    // Each reading turns CRLF into LF, so a run of CRs before a line end loses one each time.
    assert_eq!(second.body, first.body.replace("\r\n", "\n"), "{text:?}");

    if !first.front.is_empty() {
        assert_eq!(second.loose, [], "{text:?}");
        let yaml = &text[..text.len() - first.body.len() - "---\n".len()];
        let strict: serde_json::Value = yaml_serde::from_str(yaml).unwrap_or_else(|error| panic!("{error}: {yaml:?}"));
        assert_eq!(strict.as_object(), Some(&first.front), "{yaml:?}");
    }
});
