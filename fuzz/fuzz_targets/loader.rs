//! The loader. The input is a tree: each file is a form feed, its path, a line end and its bytes.
//!
//! A plugin that loads has only names and paths that stay inside the folder that they are joined to.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tackroom_core::plugin::{Content, File, Tree};
use tackroom_load::{Settings, load, name, review::review};

fuzz_target!(|input: &[u8]| {
    let tree: Tree = input.split(|byte| *byte == b'\x0c').filter_map(file).collect();
    let settings = Settings { fallback_name: "fallback".into(), ..Settings::default() };
    let foretold = name(&tree, &settings);
    let Ok(plugin) = load(tree, &settings) else { return };

    assert_eq!(foretold.ok().as_ref(), Some(&plugin.name));
    assert_is_one_name(&plugin.name);
    assert!(!plugin.name.contains(|c: char| c.is_whitespace() || "$`\"';&|<>(){}*?".contains(c)), "{:?}", plugin.name);
    plugin.files.keys().flat_map(|path| path.split('/')).for_each(assert_is_one_name);
    for prompt in plugin.commands.iter().chain(&plugin.subagents).chain(&plugin.skills) {
        assert_is_one_name(&prompt.name);
        assert!(prompt.file.as_ref().is_none_or(|file| plugin.files.contains_key(file)), "{:?}", prompt.file);
    }
    for server in &plugin.servers {
        assert!(!server.name.is_empty() && !server.name.contains(char::is_control), "{:?}", server.name);
    }
    review(&plugin);
});

fn file(entry: &[u8]) -> Option<(String, File)> {
    let (path, rest) = entry.split_at(entry.iter().position(|byte| *byte == b'\n')?);
    let bytes = rest[1..].to_vec();
    let file = File { size: bytes.len() as u64, executable: false, content: Content::Bytes(bytes.into()) };
    Some((String::from_utf8_lossy(path).into_owned(), file))
}

#[track_caller]
fn assert_is_one_name(name: &str) {
    let is_unsafe = matches!(name, "" | "." | "..") || name.contains(|c: char| c.is_control() || "/\\".contains(c));
    assert!(!is_unsafe, "{name:?}");
}
