use tackroom_core::plugin::{Part, Template};
use tackroom_load::{Builder, Settings, embedded_tree, load, read};

use crate::{assert_says, names, process};

#[test]
fn a_built_plugin_loads_whole() {
    let builder = Builder::new("notes")
        .version("1.0.0")
        .description("Notes")
        .stdio_server("local", "${TACKROOM_PROGRAM}", &["serve"], &[("K", "v")])
        .http_server("remote", "https://h.example/", &[("Authorization", "Bearer ${TOKEN}")])
        .hook("Stop", "", "a")
        .hook("Stop", "Bash", "b")
        .command("db:reset", "Reset")
        .subagent("checker", "Check")
        .skill("style", "Style")
        .instructions("Rule")
        .status_line("line")
        .file("./data.txt", "x")
        .executable("run", b"y");
    let plugin = load(builder.tree().unwrap(), &Settings::default()).unwrap();
    assert_eq!(plugin.problems, []);
    assert_eq!((&*plugin.name, plugin.version.as_deref()), ("notes", Some("1.0.0")));
    assert_eq!((plugin.servers.len(), &process(&plugin.servers[0]).command), (2, &Template(vec![Part::Program])));
    assert_eq!(plugin.hooks.iter().map(|hook| hook.matcher.as_deref()).collect::<Vec<_>>(), [None, Some("Bash")]);
    let prompts = [&plugin.commands, &plugin.subagents, &plugin.skills].map(|prompts| names(prompts));
    assert_eq!(prompts, [["db:reset"], ["checker"], ["style"]]);
    assert_eq!((plugin.instructions.as_deref(), plugin.status_line.as_deref()), (Some("Rule"), Some("line")));
    assert_eq!((plugin.files["data.txt"].executable, plugin.files["run"].executable), (false, true));
    assert_eq!(*read(&plugin.files["run"]).unwrap(), *b"y");
}

#[test]
fn the_first_mistake_is_reported() {
    let new = || Builder::new("a");
    let cases = [
        (Builder::new("a b").file("/x", ""), "not a safe name"),
        (new().skill("../x", ""), "slash"),
        (new().file("../x", ""), "not a safe path"),
        (new().file(".git/config", ""), "not a safe path"),
        (new().command("x", "").command("x", ""), "added twice"),
        (new().http_server("x", "u", &[]).stdio_server("x", "c", &[], &[]), "added twice"),
        (new().file(".mcp.json", "{}").http_server("x", "u", &[]), "added twice"),
    ];
    for (builder, cause) in cases {
        assert_says(&builder.tree().unwrap_err(), cause);
    }
}

#[test]
fn embedded_programs_get_their_bit_back() {
    let files: [(&str, &[u8]); 5] =
        [("a\\run", b"#!/bin/sh"), ("elf", b"\x7fELF"), ("exe", b"MZ\x90\0"), ("text", b"MZ is text"), (".git/x", b"")];
    let tree = embedded_tree(files.map(|(path, bytes)| (path.to_owned(), bytes)));
    let bits: Vec<_> = tree.iter().map(|(path, file)| (path.as_str(), file.executable)).collect();
    assert_eq!(bits, [("a/run", true), ("elf", true), ("exe", true), ("text", false)]);
}
