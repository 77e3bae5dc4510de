//! The loader. The input is a tree: each file is a form feed, its path, a line end and its bytes.
//!
//! A plugin that loads has only names and paths that stay inside the folder that they are joined to.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tackroom_core::plugin::{Content, File, Tree};
use tackroom_load::{Settings, choice::pieces, load, name, review::review, server_list};

/// A path of one hex digit stands for one of these, so that every format is reached within seconds.
const KNOWN_PATHS: &[&str] = &[
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".github/plugin/plugin.json",
    "plugin.json",
    "gemini-extension.json",
    "GEMINI.md",
    ".mcp.json",
    "mcp.json",
    "hooks/hooks.json",
    "hooks.json",
    "commands/a/b.toml",
    "agents/a.agent.md",
    "rules/a.mdc",
    "skills/.curated/a/SKILL.md",
    "skills-lock.json",
];

fuzz_target!(|input: &[u8]| {
    let _ = server_list::parse(&String::from_utf8_lossy(input));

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

    // What is installed is the files, so they must give the same pieces again, with a choice and without.
    assert_eq!(load(plugin.files.clone(), &settings).map(|again| pieces(&again)).ok(), Some(pieces(&plugin)));
    let picked = Settings { pick: Some(pieces(&plugin).into_iter().take(1).collect()), ..settings };
    if let Ok(part) = load(plugin.files, &picked) {
        assert_eq!(load(part.files.clone(), &picked).map(|again| pieces(&again)).ok(), Some(pieces(&part)));
    }
});

fn file(entry: &[u8]) -> Option<(String, File)> {
    let (path, rest) = entry.split_at(entry.iter().position(|byte| *byte == b'\n')?);
    let bytes = rest[1..].to_vec();
    let file = File { size: bytes.len() as u64, executable: false, content: Content::Bytes(bytes.into()) };
    let path = String::from_utf8_lossy(path).into_owned();
    let known = usize::from_str_radix(&path, 16).ok().filter(|_| path.len() == 1).map(|index| KNOWN_PATHS[index]);
    Some((known.map_or(path, str::to_owned), file))
}

#[track_caller]
fn assert_is_one_name(name: &str) {
    let is_unsafe = matches!(name, "" | "." | "..") || name.contains(|c: char| c.is_control() || "/\\".contains(c));
    assert!(!is_unsafe, "{name:?}");
}
