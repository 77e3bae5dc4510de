use tackroom_manifest::{Lock, Pin, Typed};

use crate::{path, with_bom_and_crlf};

fn lock(pins: &[(&str, char)]) -> Lock {
    let mut lock = Lock::default();
    for (name, digit) in pins {
        let pin = Pin {
            source: format!("acme/{name}"),
            version: Some("1 \"beta\"\u{7f}".into()),
            commit: Some(digit.to_string().repeat(40)),
            digest: format!("sha256:{digit}"),
            held: *digit == '2',
        };
        lock.pins.insert((*name).to_owned(), pin);
    }
    lock
}

#[test]
fn a_lock_reads_back_as_it_was_written() {
    let lock = lock(&[("b.c", '1'), ("a", '2')]);
    assert_eq!(Lock::parse(&lock.render(), path()).unwrap(), lock);
    assert_eq!(Lock::parse(&with_bom_and_crlf(&lock.render()), path()).unwrap(), lock);
}

#[test]
fn a_conflict_keeps_the_pins_that_nobody_disputes() {
    let ours = lock(&[("agreed", '1'), ("disputed", '2'), ("ours", '3')]).render();
    let theirs = lock(&[("agreed", '1'), ("disputed", '4'), ("theirs", '5')]).render();
    let merged = Lock::parse(&format!("<<<<<<< a\n{ours}||||||| b\nx\n=======\n{theirs}>>>>>>> c\n"), path()).unwrap();
    assert!(merged.is_conflicted);
    assert_eq!(merged.pins, lock(&[("agreed", '1'), ("ours", '3'), ("theirs", '5')]).pins);
}

#[test]
fn a_damaged_lock_names_the_line() {
    let text = lock(&[("a", '1')]).render();
    let cases = [
        ("commit =", "comit =", "line 7: `comit` is not a known key"),
        ("\"1111", "\"--x1", "line 7: this is not the full id"),
        ("digest = \"sha256:1\"", "", "line 4: `digest` is missing"),
        ("format = 1", "format = 2", "line 2: a newer tackroom"),
    ];
    for (from, to, cause) in cases {
        let error = Lock::parse(&text.replace(from, to), path()).unwrap_err();
        assert!(error.message().starts_with(cause), "{error}");
    }
}

#[test]
fn a_pin_holds_no_path_of_one_machine_and_no_token() {
    let source = |text: &str| Pin::source_of(&Typed { text: text.into(), reference: Some("v1".into()), path: None });
    assert_eq!(source("notes@acme/market"), "notes@acme/market#v1");
    for text in ["/secret/a", "a@/secret", "C:\\secret", "file:///secret", "https://me:secret@host.example/a"] {
        assert!(!source(text).contains("secret"), "{text}");
    }
    assert_ne!(source("/a"), source("/b"));
}
