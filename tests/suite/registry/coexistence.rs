//! Our pieces beside the user's own files, in every harness at each scope that it serves.

use std::{
    cell::Cell,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use tackroom::{Outcome, Plugin, State, Surface};
use tackroom_tests::{assert_same_files, piece, read, sample, write};

use crate::{
    lifecycle::is_config,
    world::{SAMPLE, World, each_harness, harness, holding, states, written},
};

/// The configs that the sample would add entries to. A path with the plugin's name in it is ours alone.
fn shared_configs(world: &World, id: &str) -> Vec<PathBuf> {
    let plan = world.tackroom().plan(&sample()).unwrap();
    let is_prompt = |path: &Path| {
        let prompts = [Surface::Commands, Surface::Subagents, Surface::Skills];
        written(&plan, id).any(|(piece, own)| prompts.contains(&piece.surface) && path.starts_with(own))
    };
    let is_ours = |path: &Path| path.to_string_lossy().contains(SAMPLE) || path.starts_with(world.path(".tackroom"));
    let changed = plan.plugins[0].changes.iter().map(|change| change.path.clone());
    changed.filter(|path| is_config(path) && !is_ours(path) && !is_prompt(path)).collect()
}

fn suffix(path: &Path) -> &str {
    path.extension().unwrap().to_str().unwrap()
}

/// A config with one key of the user's, in a spelling that no serialiser would give back.
fn hand_written(path: &Path) -> &'static str {
    match suffix(path) {
        "toml" => "# mine\r\ndescription   =   'by hand'\r\n",
        "yaml" => "# mine\r\ndescription:   'by hand'\r\n",
        _ => "{\r\n\t\"description\" : \"by \\u0068and\"\r\n}",
    }
}

#[test]
fn a_hand_written_config_comes_back_byte_for_byte() {
    each_harness(|id, world| {
        let configs = shared_configs(world, id);
        configs.iter().for_each(|path| write(path, hand_written(path)));
        let first = world.machine.files();
        world.install();
        for path in &configs {
            assert_ne!(read(path), hand_written(path));
            assert_eq!(world.value(path)["description"], "by hand");
            assert!(!read(path).replace("\r\n", "").contains('\n'), "{} has mixed line ends", path.display());
        }
        world.uninstall();
        assert_same_files(&first, &world.machine.files(), "after uninstall");
    });
}

#[test]
fn a_broken_config_is_refused_untouched() {
    const BROKEN: &str = "{ \"cut short\": [\n";
    let tried = Cell::new(0);
    each_harness(|id, world| {
        for path in shared_configs(world, id) {
            write(&path, BROKEN);
            let first = world.machine.files();
            let report = world.tackroom().force(true).install(&sample()).unwrap();
            let refused = harness(&report, id);
            assert_eq!(refused.outcome, Outcome::Failed, "{}:\n{report}", path.display());
            let names_file = refused.reason.as_ref().unwrap().contains(path.file_name().unwrap().to_str().unwrap());
            assert!(names_file && refused.fix.is_some(), "{refused:?}");
            assert_eq!(read(&path), BROKEN);

            // Whether anything was recorded depends on the harness, so only the files are judged.
            let _ = world.tackroom().uninstall(SAMPLE);
            assert_same_files(&first, &world.machine.files(), "after uninstall");
            fs::remove_file(path).unwrap();
            tried.set(tried.get() + 1);
        }
    });
    assert!(tried.get() > 0);
}

/// Gives the user pieces with the sample's names, in the harness's own dialect: an install whose ledger is then lost.
fn plant_namesakes(world: &World) -> tackroom::Report {
    let prompt = |name: &str| format!("---\nname: {name}\ndescription: The user's own\n---\n\nWritten by hand.\n");
    let theirs = Plugin::builder("by-hand")
        .stdio_server("notes-local", "their-server", &[], &[])
        .command("note", &prompt("note"))
        .subagent("note-checker", &prompt("note-checker"))
        .skill("note-style", &prompt("note-style"))
        .status_line("their-line");
    let report = world.install_plugin(&theirs.try_into().unwrap());
    let ours = [tackroom::__private::own_folder(&world.host), world.path(".tackroom")];
    ours.iter().filter(|folder| folder.exists()).for_each(|folder| fs::remove_dir_all(folder).unwrap());
    fs::remove_file(world.machine.project().join(".gitattributes")).ok();
    report
}

#[test]
fn a_piece_of_the_users_with_the_same_name_stays() {
    let clashes = Cell::new(0);
    each_harness(|id, world| {
        let unhindered = world.tackroom().plan(&sample()).unwrap();
        let theirs = plant_namesakes(world);
        let first = world.machine.files();
        let report = world.install();

        for (their_piece, their_path) in written(&theirs, id) {
            let surface = their_piece.surface;
            let name = if surface == Surface::StatusLine { SAMPLE } else { &their_piece.name };
            if piece(&unhindered, id, surface, name).path.as_deref() != Some(their_path) {
                continue;
            }
            let ours = piece(&report, id, surface, name);
            if matches!(surface, Surface::Mcp | Surface::StatusLine) {
                assert_eq!(ours.state, State::Conflict, "{ours:?}");
            } else {
                assert_eq!(ours.installed_as, Some(format!("{SAMPLE}-{name}")), "{ours:?}");
            }
            clashes.set(clashes.get() + 1);
        }
        for mark in ["their-server", "by-hand", "Written by hand"] {
            assert_eq!(holding(&world.machine.files(), mark), holding(&first, mark));
        }
        world.uninstall();
        assert_same_files(&first, &world.machine.files(), "after uninstall");

        let forced = world.tackroom().force(true).install(&sample()).unwrap();
        assert!(harness(&forced, id).pieces.iter().all(|piece| piece.state != State::Conflict), "{forced}");
        world.uninstall();
        assert_same_files(&first, &world.machine.files(), "after a forced install and uninstall");
    });
    assert!(clashes.get() > 0);
}

/// On one line, with the keys of each map backwards. `equals` is `:` for JSON and `=` for TOML.
fn inline(value: &Value, equals: &str) -> String {
    match value {
        Value::Object(map) => format!("{{ {} }}", members(map, equals).join(", ")),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| inline(item, equals)).collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}

fn members(map: &serde_json::Map<String, Value>, equals: &str) -> Vec<String> {
    let mut lines: Vec<_> =
        map.iter().map(|(key, value)| format!("{key:?}{equals} {}", inline(value, equals))).collect();
    lines.sort_by(|a, b| b.cmp(a));
    lines
}

/// TOML with a header for every table, however small.
fn headed(table: &Value, path: &str) -> String {
    let (mut plain, mut tables) = (String::new(), String::new());
    for (key, value) in table.as_object().unwrap().iter().rev() {
        let inner = format!("{path}{key}");
        match value {
            Value::Object(_) => tables += &format!("\n[{inner}]\n{}", headed(value, &format!("{inner}."))),
            _ => plain += &format!("{key} = {}\n", inline(value, " =")),
        }
    }
    plain + &tables
}

fn yaml(map: &Value, indent: &str) -> String {
    let line = |(key, value): (&String, &Value)| match value {
        Value::Object(inner) if !inner.is_empty() => {
            format!("{indent}{key}:\n{}", yaml(value, &format!("{indent}    ")))
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().fold(format!("{indent}{key}:\n"), |text, item| format!("{text}{indent}- {item}\n"))
        }
        _ => format!("{indent}{key}: {value}\n"),
    };
    map.as_object().unwrap().iter().rev().map(line).collect()
}

#[test]
fn a_config_that_the_harness_rewrites_is_still_understood() {
    each_harness(|id, world| {
        let configs = shared_configs(world, id);
        let has_toml = configs.iter().any(|path| suffix(path) == "toml");
        for has_headers in [false, true].into_iter().filter(|has_headers| has_toml || !has_headers) {
            configs.iter().for_each(|path| write(path, hand_written(path)));
            let installed = world.install();
            for path in &configs {
                let mut value = world.value(path);
                value.as_object_mut().unwrap().remove("description").unwrap();
                let text = match suffix(path) {
                    "toml" if has_headers => headed(&value, ""),
                    "toml" => members(value.as_object().unwrap(), " =").join("\n"),
                    "yaml" => yaml(&value, ""),
                    _ => inline(&value, ":"),
                };
                write(path, text);
                assert_eq!(world.value(path), value, "the rewrite must keep the meaning");
            }

            assert_eq!(states(&world.status(), id), states(&installed, id));
            world.without_a_write("an install after the rewrite", |tackroom| tackroom.install(&sample()).unwrap());
            assert!(harness(&world.uninstall(), id).pieces.is_empty());
            let files = world.machine.files();
            assert_eq!([holding(&files, SAMPLE), holding(&files, "notes-")].concat(), [""; 0]);
            assert!(configs.iter().all(|path| path.exists()), "a file of the user's is gone");
        }
    });
}
