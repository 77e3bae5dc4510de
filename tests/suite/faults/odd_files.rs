//! Files as people save them give the result of a clean file, or are left untouched with file, line and cause named.

use std::{
    fs,
    os::unix::fs::{MetadataExt, chown},
};

use serde_json::Value;
use tackroom_edit::Format;
use tackroom_tests::{assert_same_files, read, write};

use crate::{
    configs::{CONFIGS, Config, at, one_of_each_kind},
    setup::{At, Setup, demo, failure, link, skipped},
};

/// Installs into `text`, updates and uninstalls. Our entries land, no byte of the user's changes, and the first bytes
/// come back. Gives the installed text.
#[track_caller]
pub fn round_trip(config: &Config, text: &str) -> String {
    let (setup, context) = (config.setup(), format!("{} as {text:?}", config.name()));
    let path = setup.path(&config.path);
    write(&path, text);
    let before = setup.machine.files();
    let report = setup.tackroom.install(&demo(1)).unwrap();
    assert!(!report.has_failures(), "{context}\n{report}");
    let installed = read(&path);
    let mut rest = installed.chars();
    assert!(text.chars().all(|letter| rest.any(|it| it == letter)), "{context} became {installed:?}");
    assert_landed(config, &setup, &context);
    setup.update(&demo(2));
    setup.uninstall("demo");
    assert_same_files(&before, &setup.machine.files(), &context);
    installed
}

#[track_caller]
pub fn assert_landed(config: &Config, setup: &Setup, context: &str) {
    if config.format.is_none() {
        return assert_eq!(read(setup.path(&config.path)).matches("Text 1 of demo.").count(), 1, "{context}");
    }
    let value = config.value(setup);
    for entry in &config.entries {
        let found = at(&value, &entry.key);
        let is_there = found
            .as_array()
            .filter(|_| entry.is_element)
            .map_or(!found.is_null(), |list| list.iter().any(|element| element.to_string().contains("demo")));
        assert!(is_there, "{context}: no {:?} in {value}", entry.key);
    }
}

/// The harness fails, the file stays as it is, and the message names it. Gives the message.
#[track_caller]
pub fn refusal(config: &Config, bytes: &[u8]) -> String {
    let (setup, context) = (config.setup(), format!("{} as {:?}", config.name(), String::from_utf8_lossy(bytes)));
    let path = setup.path(&config.path);
    write(&path, bytes);
    let before = setup.machine.files();
    let report = setup.tackroom.install(&demo(1)).unwrap();
    assert_eq!(fs::read(&path).unwrap(), bytes, "{context}");
    assert!(report.has_failures(), "{context}\n{report}");
    let message = failure(&report, config.harness);
    assert!(message.contains(path.to_str().unwrap()), "{context}: {message}");
    setup.uninstall("demo");
    assert_same_files(&before, &setup.machine.files(), &context);
    message
}

fn each_kind(format: fn(Option<Format>) -> bool) -> impl Iterator<Item = &'static Config> {
    one_of_each_kind().into_iter().filter(move |config| format(config.format))
}

fn is_json(format: Option<Format>) -> bool {
    matches!(format, Some(Format::Json(_)))
}

fn config(harness: &str, file: &str) -> &'static Config {
    CONFIGS.iter().find(|config| config.harness == harness && config.path.ends_with(file)).unwrap()
}

#[test]
fn mixed_line_ends_and_no_final_newline() {
    for config in one_of_each_kind() {
        let text = config.lived_in();
        round_trip(config, text.trim_end());
        round_trip(config, &text.replacen('\n', "\r\n", 1));
        round_trip(config, &format!("\n\n{}  \n\n\n", text.trim_end()));
    }
}

#[test]
fn tabs_and_one_line_json() {
    for config in each_kind(is_json) {
        let tabbed = round_trip(config, &config.lived_in().replace("  ", "\t"));
        assert!(!tabbed.contains("\n "), "{tabbed}");
        assert!(!round_trip(config, &config.lived_in_value().to_string()).contains('\n'));
    }
}

#[test]
fn empty_and_comment_only_files() {
    for config in one_of_each_kind() {
        let comments: &[&str] = match config.format {
            Some(Format::Json(tolerance)) if tolerance.comments => &["{}", "{\n}\n", "// mine", "/* a */\n{ // b\n}\n"],
            Some(Format::Json(_)) => &["{}", "{\n}\n"],
            _ => &["# mine", "# mine\n\n"],
        };
        ["", " \n\n"].iter().chain(comments).for_each(|text| drop(round_trip(config, text)));
    }
}

#[test]
fn numbers_and_escapes_keep_their_spelling() {
    for config in each_kind(|format| format.is_some()) {
        let text = match config.format {
            Some(Format::Toml) => "a = 1.0\nb = 1_000\nc = 0xFF\nd = 1979-05-27T07:32:00Z\ne = 'C:\\new'\nf = nan\n",
            Some(Format::Yaml) => "a: 1.0\nb: 123456789012345678901234567890\nc: 0o17\nd: 'it''s'\ne: ~\nf: .inf\n",
            _ => r#"{"a":1.0,"b":123456789012345678901234567890,"c":1E+2,"d":"\u00e9\/\ud83d\ude00","e":-0.0}"#,
        };
        round_trip(config, text);
    }
}

#[test]
fn a_repeated_key_stays_unless_it_is_on_our_way() {
    for config in each_kind(is_json) {
        round_trip(config, "{\"description\": \"a\", \"description\": \"b\"}");
        let key = Value::from(config.entries[0].key[0].as_str());
        let message = refusal(config, format!("{{\n{key}: {{}},\n{key}: {{}}\n}}").as_bytes());
        assert!(message.contains("line 3"), "{message}");
    }
    for (config, text) in [
        (config("codex", "config.toml"), "a = 1\na = 2\n"),
        (config("goose", ".yaml"), "extensions: {}\nextensions: {}\n"),
    ] {
        assert!(refusal(config, text.as_bytes()).contains("line 2"));
    }
}

#[test]
fn dotted_keys_and_inline_tables() {
    for text in [
        "mcp_servers.mine.command = \"x\" # why\n",
        "mcp_servers = { mine = { command = \"x\" } }\n",
        "mcp_servers = {}\n",
        "[mcp_servers]\nmine = { command = \"x\" }\n\n[other]\na = 1",
        "[ \"mcp_servers\" . 'mine' ]\ncommand = \"\"\"\n[mcp_servers.db]\n\"\"\"\n[[list]]\n[mcp_servers.mine.env]\n",
    ] {
        round_trip(config("codex", "config.toml"), text);
    }
}

#[test]
fn yaml_anchors_flow_maps_and_markers() {
    let goose = config("goose", ".yaml");
    for text in [
        "base: &base\n  enabled: true\nextensions:\n  mine:\n    <<: *base\n",
        "extensions: { mine: { enabled: true } }\n",
        "extensions: {}\n",
        "extensions:\n",
        "---\nnote: |\n  extensions:\n    db: 1\n",
        "extensions:\n    mine:\n        args:\n        - a\n# last\n",
    ] {
        round_trip(goose, text);
    }
    refusal(goose, b"base: &base\n  mine: {}\nextensions: *base\n");
    refusal(goose, b"a: 1\n---\nb: 2\n");
}

#[test]
fn what_the_harness_would_reject_is_named_with_its_line() {
    for config in each_kind(is_json) {
        let tolerance = config.tolerance().unwrap();
        let cases = [
            (tolerance.comments, "{\n// mine\n\"a\": 1}", "line 2"),
            (tolerance.trailing_commas, "{\n\n\"a\": 1,}", "line 3"),
            (tolerance.bom, "\u{feff}{}", "BOM"),
            (tolerance.json5, "{\na: 'b'}", "line 2"),
        ];
        for (is_taken, text, cause) in cases {
            if is_taken {
                round_trip(config, text);
            } else {
                assert!(refusal(config, text.as_bytes()).contains(cause), "{} as {text:?}", config.name());
            }
        }
    }
}

#[test]
fn utf_16_and_latin_1_are_left_untouched() {
    for config in one_of_each_kind() {
        let units = || "\u{feff}".encode_utf16().chain(config.lived_in().encode_utf16().collect::<Vec<_>>());
        let little: Vec<_> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<_> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little[..], &little[2..], &big] {
            assert!(refusal(config, bytes).contains("UTF-16"), "{}", config.name());
        }
        let message = refusal(config, b"\n# caf\xe9\n");
        assert!(message.contains("UTF-8") && message.contains("line 2"), "{message}");
    }
}

#[test]
fn a_hard_linked_config_is_refused() {
    for config in one_of_each_kind() {
        let setup = config.setup();
        let path = setup.path(&config.path);
        write(&path, config.lived_in());
        fs::hard_link(&path, setup.path("twin")).unwrap();
        let message = failure(&setup.tackroom.install(&demo(1)).unwrap(), config.harness);
        assert!(message.contains("hard link") && message.contains("by hand"), "{message}");
        assert_eq!((read(&path), path.metadata().unwrap().nlink()), (config.lived_in(), 2));
    }
}

#[test]
fn a_dangling_link_gets_its_target_and_loses_it_again() {
    for config in one_of_each_kind() {
        let setup = config.setup();
        let _ = fs::remove_file(setup.path(&config.path));
        link(setup.path("dots/new/file"), setup.path(&config.path));
        let before = setup.machine.files();
        setup.install(&demo(1));
        assert!(setup.path(&config.path).is_symlink() && setup.path("dots/new/file").is_file());
        assert_landed(config, &setup, &config.name());
        setup.uninstall("demo");
        assert_same_files(&before, &setup.machine.files(), &config.name());
    }
}

#[test]
fn a_folder_or_a_link_to_one_in_place_of_a_config_is_refused() {
    for config in one_of_each_kind() {
        let setup = config.setup();
        let _ = fs::remove_file(setup.path(&config.path));
        write(setup.path("folder/kept"), "mine");
        link(setup.path("folder"), setup.path(&config.path));
        let before = setup.machine.files();
        assert!(failure(&setup.tackroom.install(&demo(1)).unwrap(), config.harness).contains("not a regular file"));
        setup.uninstall("demo");
        assert_same_files(&before, &setup.machine.files(), &config.name());
    }
}

#[test]
fn a_config_that_moves_behind_a_link_later_is_given_back_whole() {
    for config in one_of_each_kind() {
        let (setup, text) = (config.setup(), config.tolerance().map_or("# mine", |_| "{\"description\": \"x\"}"));
        write(setup.path(&config.path), text);
        setup.install(&demo(1));
        fs::rename(setup.path(&config.path), setup.path("moved")).unwrap();
        link(setup.path("moved"), setup.path(&config.path));
        setup.uninstall("demo");
        assert_eq!(read(setup.path("moved")), text, "{}", config.name());
    }
}

#[test]
fn another_owner_stays() {
    let setup = Setup::new(&["codex"], At::User);
    let path = setup.path(".codex/config.toml");
    write(&path, "model = \"x\"\n");
    if chown(&path, Some(1234), Some(4321)).is_err() {
        return skipped("only root can give a file away");
    }
    let owner = || path.metadata().map(|found| (found.uid(), found.gid())).unwrap();
    setup.install(&demo(1));
    assert_eq!((owner(), read(&path).contains("db-server")), ((1234, 4321), true));
    setup.uninstall("demo");
    assert_eq!(owner(), (1234, 4321));
}
