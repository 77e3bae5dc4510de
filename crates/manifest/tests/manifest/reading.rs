use serde_json::json;
use tackroom_core::Surface;
use tackroom_load::{Builder, Settings};
use tackroom_manifest::{Manifest, Source, server, tokens};

use crate::{path, with_bom_and_crlf};

const FULL: &str = r#"vendor = false

[plugins.notes]
source = "acme/notes"
ref = "v1"
only = ["skills", "mcp"]
skip = ["skills/drafts"]
options = { depth = 3, label = "x" }
enabled = false

[servers.wiki]
url = "https://wiki.example/mcp"
headers = { Authorization = "Bearer ${WIKI_TOKEN}" }
extra = { oauth = { clientId = "abc" } }
"#;

#[test]
fn every_key_is_read_however_the_file_was_saved() {
    let manifest = Manifest::parse(FULL, path()).unwrap();
    let notes = &manifest.entries["notes"];
    assert!(matches!(&notes.source, Source::Typed(typed) if typed.reference.as_deref() == Some("v1")));
    assert_eq!(notes.only, Some(vec![Surface::Mcp, Surface::Skills]));
    assert_eq!(notes.options["depth"], "3");
    assert_eq!((notes.line, notes.enabled), (3, false));

    assert_eq!(Manifest::parse(&with_bom_and_crlf(FULL), path()).unwrap(), manifest);
}

#[test]
fn a_fault_names_its_line_its_cause_and_a_remedy() {
    let cases = [
        ("\n[plugins.a]\nsorce = 'x/y'", "line 3: `sorce` is not a known key", "did you mean `source`?"),
        ("harness = []", "line 1: `harness` is not a known key", "did you mean `harnesses`?"),
        ("[plugin.a]\nsource = 'x/y'", "line 1: `plugin` is not a known key", "did you mean `plugins`?"),
        ("[plugins.a]\nsource = 'x/y'\nbranch = 'b'", "line 3: `branch`", "the keys here are source, ref"),
        ("\n\n[plugins.a]\nref = 'v1'", "line 3: `a` has no source", "add `source ="),
        ("[plugins]\na = 'x/y'", "line 2: `a` must be a table", "[plugins.NAME]"),
        ("[plugins.a]\nsource = 'x/y'\nskip = 'b'", "line 3: `skip` must be a list", "write `skip = ["),
        ("[plugins.a]\nsource = 'x/y'\nonly = ['skill']", "line 3: `skill` is not a surface", "skills"),
        ("\nexcept = ['nobody']", "line 2: `nobody` is not a known harness", "harness"),
        ("vendor = 'yes'", "line 1: `vendor` must be true or false", "vendor = true"),
        ("\n[plugins.'../a']\nsource = 'x/y'", "line 2: `../a` is not a safe name", "letters"),
        ("[plugins.a]\nsource = 'x/y'\n[servers.A]\ncommand = 'c'", "line 3: the name `A` is taken", "rename"),
        ("[servers.a]\nargs = []", "line 1: a server needs either", "`command`"),
        ("[servers.a]\nurl = 'https://a.example'\nenv = {}", "line 3: a remote server takes no `env`", "remove"),
        ("[servers.a]\nurl = 'a.example'", "line 2: this is not an address", "https://"),
        ("[permissions]\nallow = []", "line 2: `allow` is refused", "remove"),
        ("[permissions]\ndeny = [\n'Read(a)',\n'Bash(x',\n]", "line 4", ""),
        ("rules = './r'\n[servers.policy]\ncommand = 'c'", "line 2: the name `policy` is taken", "rename"),
        ("vendor = true\nvendor = \n", "line 2", "TOML"),
        ("\n<<<<<<< HEAD\n=======\n>>>>>>> other\n", "line 2: a merge conflict", "markers"),
    ];
    for (text, cause, remedy) in cases {
        for text in [text.to_owned(), with_bom_and_crlf(text)] {
            let error = Manifest::parse(&text, path()).unwrap_err();
            assert!(error.message().starts_with(cause), "{text}: {error}");
            assert!(error.hint().unwrap().contains(remedy), "{text}: {error}");
            assert_eq!(error.path(), Some(path()));
        }
    }
}

#[test]
fn a_server_becomes_a_plugin_and_that_plugin_the_same_server() {
    let manifest = Manifest::parse(FULL, path()).unwrap();
    let Source::Server(table) = &manifest.entries["wiki"].source else { panic!("not a server") };
    let tree = server::tree("wiki", table).unwrap();
    assert_eq!(server::of_tree("wiki", &tree).as_ref(), Some(table));
    let plugin = tackroom_load::load(tree, &Settings::default()).unwrap();
    assert_eq!(plugin.servers[0].extras["oauth"], json!({ "clientId": "abc" }));

    let built = Builder::new("db").stdio_server("db", "run-db", &[], &[]);
    assert_eq!(json!(server::of_tree("db", &built.tree().unwrap())), json!({ "command": "run-db" }));
    assert_eq!(server::of_tree("db", &built.instructions("More.").tree().unwrap()), None);
}

#[test]
fn tokens_count_what_every_session_is_told() {
    let tree = Builder::new("p")
        .instructions(&"word".repeat(10))
        .skill("four", &format!("---\ndescription: {}\n---\n{}", "word".repeat(5), "body ".repeat(500)))
        .command("hand", "---\ndescription: Typed only\ndisable-model-invocation: true\n---\nText.")
        .tree();
    let plugin = tackroom_load::load(tree.unwrap(), &Settings::default()).unwrap();
    assert_eq!(tokens::estimate(&plugin, |_, _| true), 16);
    assert_eq!(tokens::estimate(&plugin, |surface, _| surface != Surface::Skills), 10);
}
