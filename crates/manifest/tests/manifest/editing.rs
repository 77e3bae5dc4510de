use serde_json::json;
use tackroom_manifest::{Editor, Entry, Source, Typed};

use crate::{path, with_bom_and_crlf};

const MINE: &str = r#"# My set-up.

[plugins.zebra]   # first on purpose
source = 'acme/zebra'
skip = [
    "skills/b", # too long
    "skills/a",
]

[plugins.apple]
source   = "acme/apple"  # aligned
"#;

fn from(text: &str) -> Entry {
    Entry::new(Source::Typed(Typed { text: text.into(), ..Typed::default() }))
}

#[test]
fn an_edit_and_its_undoing_give_back_every_byte() {
    for text in [MINE.to_owned(), with_bom_and_crlf(MINE)] {
        let mut editor = Editor::open(&text, path()).unwrap();
        let zebra = editor.manifest().entries["zebra"].clone();
        let mut changed = zebra.clone();
        changed.enabled = false;
        changed.skip.insert("skills/c".into());
        changed.options.insert("depth".into(), "2".into());

        editor.set("zebra", &changed).unwrap();
        editor.set("new.one", &from("acme/new")).unwrap();
        assert_eq!(editor.manifest().entries["zebra"], changed);
        assert!(editor.text().contains("\"skills/b\", # too long"), "{}", editor.text());

        editor.remove("new.one").unwrap();
        editor.set("zebra", &zebra).unwrap();
        assert_eq!(editor.text(), text);
    }
}

#[test]
fn new_entries_read_as_if_written_by_hand() {
    let mut editor = Editor::open("# Mine.\n", path()).unwrap();
    let mut notes = from("acme/notes");
    notes.disabled.insert("hooks/Stop".into());
    let wiki = json!({ "url": "https://wiki.example/mcp", "headers": { "X-Key": "${KEY}" } });

    editor.set_vendor(true).unwrap();
    editor.set("notes", &notes).unwrap();
    editor.set("wiki", &Entry::new(Source::Server(wiki.as_object().unwrap().clone()))).unwrap();
    let expected = r#"# Mine.
vendor = true

[plugins.notes]
source = "acme/notes"
disabled = ["hooks/Stop"]

[servers.wiki]
url = "https://wiki.example/mcp"
headers = { X-Key = "${KEY}" }
"#;
    assert_eq!(editor.text(), expected);
}

#[test]
fn an_inline_entry_is_edited_where_it_stands() {
    let mut editor = Editor::open("[plugins]\na = { source = \"x/a\" } # short\n", path()).unwrap();
    editor.set("a", &Entry { enabled: false, ..from("x/a") }).unwrap();
    assert_eq!(editor.text(), "[plugins]\na = { source = \"x/a\", enabled = false } # short\n");
}
