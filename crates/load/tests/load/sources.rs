use std::path::Path;

use serde_json::json;
use tackroom_core::{Error, ErrorKind};
use tackroom_load::{
    load,
    source::{Git, Opened, Origin, Place, Request, open},
};

use crate::{FILLER, Files, MANIFEST, MARKETPLACE, assert_says, write};

fn origin(text: &str) -> Origin {
    Request::parse(text, tempfile::tempdir().unwrap().path()).unwrap().origin().clone()
}

fn opened(root: &Path, files: Files<'_>, source: &str) -> Result<Opened, Error> {
    write(root, files);
    open(&Request::parse(source, root)?, &Git::default())
}

#[test]
fn each_form_of_source_has_one_meaning() {
    let github = "https://github.com/o/r.git";
    let cases = [
        ("o/r", github, None, None, None),
        ("o/r#v1", github, Some("v1"), None, None),
        ("o/r.git#a/b:./p/q/", github, Some("a/b"), Some("p/q"), None),
        ("n@o/r#:p", github, None, Some("p"), Some("n")),
        ("h.example/g/o/r", "https://h.example/g/o/r", None, None, None),
        ("git@h.example:o/r.git", "git@h.example:o/r.git", None, None, None),
        ("n@git@h.example:r#v1:p", "git@h.example:r", Some("v1"), Some("p"), Some("n")),
        ("n@ssh://git:canary@h.example:2/r", "ssh://git@h.example:2/r", None, None, Some("n")),
        ("https://canary@h.example/r?token=canary", "https://h.example/r", None, None, None),
        (
            "n@https://me:canary@h.example/o/r/tree/v1/p%20q",
            "https://h.example/o/r",
            Some("v1"),
            Some("p q"),
            Some("n"),
        ),
        ("https://h.example/g/o/r/-/tree/main", "https://h.example/g/o/r", Some("main"), None, None),
        ("https://h.example/o/tree/tree/v1/p", "https://h.example/o/tree", Some("v1"), Some("p"), None),
        ("file:///srv/r", "file:///srv/r", None, None, None),
    ];
    for (text, url, reference, subfolder, entry) in cases {
        let place = Place::Git { url: url.into(), reference: reference.map(Into::into) };
        let expected = Origin { place, subfolder: subfolder.map(Into::into), entry: entry.map(Into::into) };
        assert_eq!(origin(text), expected, "{text}");
        assert_eq!(origin(&expected.to_string()), expected);
        assert_eq!(serde_json::from_value::<Origin>(json!(expected)).unwrap(), expected);
        assert!(!format!("{:?}", Request::parse(text, Path::new("missing"))).contains("canary"));
    }
}

#[test]
fn what_is_no_source_is_refused_without_its_token() {
    let cases = [
        "",
        "typo",
        "./o/r",
        "--upload-pack=x",
        "-o/r",
        "-oProxyCommand=x:r",
        "ssh://-oProxyCommand=x/r",
        "ext::sh -c x",
        "ftp://me:canary@h.example/r",
        "me:canary@h.example:r",
        "https://me:canary/x@h.example/r",
        "https://me:canary#x@h.example/r",
    ];
    for text in cases {
        let error = Request::parse(text, tempfile::tempdir().unwrap().path()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Source);
        assert!(!error.to_string().contains("canary"), "{error}");
    }
}

#[test]
fn spellings_of_one_repository_are_the_same() {
    for other in
        ["O/R#v2", "git@github.com:o/r", "ssh://git@github.com:22/o/r.git/", "n@https://github.com/o/r/tree/a/b"]
    {
        assert!(origin("o/r").same_repository(&origin(other)), "{other}");
    }
    for other in ["o/r2", "p/r", "https://h.example/o/r", "file:///github.com/o/r"] {
        assert!(!origin("o/r").same_repository(&origin(other)), "{other}");
    }
}

#[test]
fn a_folder_that_exists_wins() {
    let root = tempfile::tempdir().unwrap();
    for (source, name) in [("o/r", "r"), ("a@b#c", "a@b#c")] {
        let opened = opened(root.path(), &[(&format!("{source}/SKILL.md"), "")], source).unwrap();
        let fetched = opened.plugin(None, &Git::default()).unwrap();
        assert!(matches!(fetched.origin.place, Place::Folder(_)) && fetched.tree.contains_key("SKILL.md"));
        assert_eq!((fetched.settings.fallback_name.as_str(), fetched.commit), (name, None));
    }
    assert_says(&opened(root.path(), &[], "o#:..").unwrap_err(), "outside");
    assert_says(&opened(root.path(), &[], "o#:gone").unwrap_err(), "no folder `gone`");
}

#[test]
fn a_marketplace_gives_its_local_entries_and_explains_the_rest() {
    let list = json!({ "metadata": { "pluginRoot": "./plugins" }, "plugins": [
        { "name": "bare", "source": "a", "description": "two\nlines \u{1b}" },
        { "name": "path", "source": "./plugins/a", "version": "2" },
        { "name": "out", "source": "../x" },
        { "name": "gone", "source": "./gone" },
        { "name": "pip", "source": { "source": "pip", "package": "x" } },
        { "name": "helper", "source": { "source": "url", "url": "ext::sh -c x" } },
        { "source": "./nameless" },
    ]});
    let files = [(MARKETPLACE, &*list.to_string()), (MANIFEST, r#"{"name": "empty"}"#), ("plugins/a/SKILL.md", "")];
    let root = tempfile::tempdir().unwrap();
    let (market, git) = (opened(root.path(), &files, ".").unwrap(), Git::default());
    assert!(market.needs_choice());
    assert_eq!((market.entries().len(), market.problems().len()), (6, 1));
    assert_eq!(market.entries()[0].description.as_deref(), Some("two lines \\u{1b}"));
    assert_eq!(market.plugin(None, &git).unwrap_err().kind(), ErrorKind::Usage);
    assert!(market.plugin(Some("bare"), &git).unwrap().tree.contains_key("SKILL.md"));
    let refusals = [
        ("typo", "bare, path"),
        ("out", "leaves"),
        ("gone", "no folder"),
        ("pip", "kind `pip`"),
        ("helper", "neither"),
    ];
    for (name, cause) in refusals {
        assert_says(&market.plugin(Some(name), &git).unwrap_err(), cause);
    }

    let fetched = opened(root.path(), &[], "path@.").unwrap().plugin(None, &git).unwrap();
    let again = open(&fetched.origin.clone().into(), &git).unwrap().plugin(None, &git).unwrap();
    assert_eq!(again.settings, fetched.settings);
    let plugin = load(fetched.tree, &fetched.settings).unwrap();
    assert_eq!((plugin.name.as_str(), plugin.version.as_deref()), ("path", Some("2")));
}

#[test]
fn a_root_with_a_manifest_and_pieces_needs_no_choice() {
    let root = tempfile::tempdir().unwrap();
    assert!(opened(root.path(), &[(MARKETPLACE, r#"{"plugins": []}"#), FILLER], ".").unwrap().needs_choice());
    assert!(!opened(root.path(), &[(MANIFEST, r#"{"name": "a"}"#)], ".").unwrap().needs_choice());

    let broken = opened(root.path(), &[(MARKETPLACE, "{")], ".").unwrap();
    assert_eq!(broken.plugin(None, &Git::default()).unwrap().problems[0].file, MARKETPLACE);
    assert_says(&opened(root.path(), &[], "a@.").unwrap_err(), "not valid JSON");
}

#[test]
#[cfg(unix)]
fn an_entry_cannot_leave_its_marketplace_through_a_link() {
    let root = tempfile::tempdir().unwrap();
    let list = (&*format!("market/{MARKETPLACE}"), r#"{"plugins": [{"name": "a", "source": "./link"}]}"#);
    let market = opened(root.path(), &[list, ("private/SKILL.md", "")], "a@market").unwrap();
    std::os::unix::fs::symlink("../private", root.path().join("market/link")).unwrap();
    assert_says(&market.plugin(None, &Git::default()).unwrap_err(), "outside");
}
