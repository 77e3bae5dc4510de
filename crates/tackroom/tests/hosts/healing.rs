//! `self_heal` against an embedded tree that is newer, changed or older.

use std::fs;

use tackroom::{Plugin, Runner, Tackroom, embed, testing::Machine};

/// Version 1.9.0.
fn old() -> Plugin {
    embed!("$CARGO_MANIFEST_DIR/tests/hosts/trees/old")
}

/// Version 1.9.0, with another text.
fn changed() -> Plugin {
    embed!("$CARGO_MANIFEST_DIR/tests/hosts/trees/changed")
}

/// Version 1.10.0, which sorts first as text.
fn new() -> Plugin {
    embed!("$CARGO_MANIFEST_DIR/tests/hosts/trees/new")
}

/// These trees have no hook, so the runner's file is never read.
fn program(machine: &Machine, name: &str) -> Tackroom {
    Tackroom::on(machine.host(), Runner::at(name)).unwrap()
}

fn machine_with(plugin: &Plugin) -> Machine {
    let machine = Machine::with(["droid"]).unwrap();
    program(&machine, "greeter").install(plugin).unwrap();
    machine
}

fn greeting(machine: &Machine) -> String {
    let text = fs::read_to_string(machine.home().join(".factory/commands/greet.md")).unwrap();
    text.lines().last().unwrap().to_owned()
}

#[test]
fn it_follows_a_changed_tree_and_then_a_newer_one() {
    let machine = machine_with(&old());
    let greeter = program(&machine, "greeter");
    assert_eq!(greeter.self_heal(&old()).unwrap().to_string(), "");

    greeter.self_heal(&changed()).unwrap();
    assert_eq!(greeting(&machine), "Say the changed greeting.");
    let report = greeter.self_heal(&new()).unwrap();
    assert_eq!(report.plugins[0].previous_version.as_deref(), Some("1.9.0"));
    assert_eq!(greeting(&machine), "Say the new greeting.");
}

#[test]
fn an_older_program_restores_the_newer_version_and_never_its_own() {
    let machine = machine_with(&new());
    let greeter = program(&machine, "greeter");
    assert_eq!(greeter.self_heal(&old()).unwrap().to_string(), "");

    fs::remove_file(machine.home().join(".factory/commands/greet.md")).unwrap();
    greeter.self_heal(&old()).unwrap();
    assert_eq!(greeting(&machine), "Say the new greeting.");
}

#[test]
fn another_programs_plugin_of_the_same_name_is_no_update() {
    let machine = machine_with(&old());
    program(&machine, "stranger").self_heal(&new()).unwrap();
    assert_eq!(greeting(&machine), "Say the old greeting.");
}

#[test]
fn it_does_not_bring_back_a_plugin_that_was_uninstalled() {
    let machine = machine_with(&old());
    let greeter = program(&machine, "greeter");
    greeter.uninstall("greeter").unwrap();
    let before = machine.files();
    greeter.self_heal(&new()).unwrap();
    assert_eq!(machine.files(), before);
}
