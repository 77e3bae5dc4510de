//! Entries from npm, through a stand-in that notes its arguments and hands out one archive.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use tackroom_core::{Error, ErrorKind};
use tackroom_load::source::{Fetched, Git, Request, open};

use crate::{MARKETPLACE, assert_says, write};

fn get(root: &Path, source: Value, claimed_size: Option<u64>) -> Result<Fetched, Error> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, text) in [("package/package.json", r#"{"version": "1.2.3"}"#), ("package/skills/a/SKILL.md", "Help.")] {
        let mut header = tar::Header::new_gnu();
        header.set_size(claimed_size.unwrap_or(text.len() as u64));
        header.set_mode(0o644);
        archive.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    fs::write(root.join("archive"), archive.into_inner().unwrap().finish().unwrap()).unwrap();

    let script = format!("#!/bin/sh\necho \"$@\" > '{0}/args'\n/bin/cp '{0}/archive' kit.tgz\n", root.display());
    let list = json!({ "plugins": [{ "name": "kit", "source": source }] });
    write(root, &[(MARKETPLACE, &list.to_string()), ("bin/npm", &script)]);
    fs::set_permissions(root.join("bin/npm"), fs::Permissions::from_mode(0o755)).unwrap();

    let git = Git { path: vec![root.join("bin")], ..Git::default() };
    open(&Request::parse("kit@.", root)?, &git)?.plugin(None, &git)
}

#[test]
fn a_package_is_fetched_with_no_script_and_within_the_limits() {
    let root = tempfile::tempdir().unwrap();
    let source = json!({ "source": "npm", "package": "@o/kit", "version": "^1", "registry": "https://h.example" });
    let fetched = get(root.path(), source.clone(), None).unwrap();
    assert!(fetched.tree.contains_key("skills/a/SKILL.md"));
    assert_eq!(fetched.commit.as_deref(), Some("npm:1.2.3"));
    let args = fs::read_to_string(root.path().join("args")).unwrap();
    assert!(
        args.starts_with("pack @o/kit@^1 --ignore-scripts") && args.contains("--registry=https://h.example"),
        "{args}"
    );

    assert_eq!(get(root.path(), source, Some(2 << 30)).unwrap_err().kind(), ErrorKind::Limit);
    fs::remove_file(root.path().join("args")).unwrap();
    for (package, version) in
        [("o/repo", "1"), ("kit", "git+https://h.example/r"), ("../x", "1"), ("-g", "1"), ("kit", "x.tgz")]
    {
        let error = get(root.path(), json!({ "source": "npm", "package": package, "version": version }), None);
        assert_says(&error.unwrap_err(), "is not the name and version");
    }
    assert!(!root.path().join("args").exists());
}
