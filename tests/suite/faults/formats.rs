//! Every later version must open, update and uninstall what each format left on disk. See `tests/fixtures`.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use tackroom::{Runner, State, Tackroom};
use tackroom_tests::{assert_same_files, read, write};

use crate::{
    image::Image,
    inactive::{codex_hook, fire},
    setup::{At, BOTH, PROGRAM, Setup, demo, install_program, set_mode, succeeded},
};

const HARNESSES: &[&str] = &["claude", "codex", "cursor", "goose"];

/// Writes one stage of the fixture into a new machine.
fn unpack(format: u8, at: At, stage: &str) -> Setup {
    let setup = Setup::new(HARNESSES, at);
    let scope = if at == At::User { "user" } else { "project" };
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/format-{format}/{scope}-{stage}.json"));
    let files: BTreeMap<String, Value> = serde_json::from_str(&read(file)).unwrap();
    for (relative, file) in files {
        let lines = file["lines"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
        write(setup.path(&relative), lines.collect::<String>().replace("@HOME@", setup.root().to_str().unwrap()));
        set_mode(&setup.path(&relative), u32::from_str_radix(file["mode"].as_str().unwrap(), 8).unwrap());
    }
    setup
}

fn installed(format: u8, at: At) -> Setup {
    let mut setup = unpack(format, at, "installed");
    let runner = if at == At::User { setup.store().join("bin") } else { setup.machine.bin() };
    install_program(&runner.join("tackroom"));
    let tackroom = Tackroom::on(setup.machine.host(), Runner::at(PROGRAM).named("tackroom")).unwrap();
    setup.tackroom = tackroom.scope(setup.scope()).harnesses(HARNESSES).unwrap();
    setup
}

/// The user's own files are the same for every format.
fn assert_is_as_before(setup: &Setup, context: &str) {
    assert_same_files(&unpack(1, setup.at, "before").machine.files(), &setup.machine.files(), context);
}

fn each_install() -> impl Iterator<Item = (u8, At)> {
    [1, 2].into_iter().flat_map(|format| BOTH.map(|at| (format, at)))
}

/// Every piece works, or waits only for what a harness asks of any install.
#[track_caller]
fn assert_works(setup: &Setup) {
    let status = succeeded(setup.tackroom.status(Some("demo")));
    assert_eq!(status.plugins[0].version.as_deref(), Some("1.0.0"));
    let states: Vec<_> = status.plugins[0].harnesses.iter().flat_map(|it| &it.pieces).map(|it| it.state).collect();
    let is_fine = |state: &State| matches!(state, State::Active | State::Gated | State::Unknown | State::Unsupported);
    assert!(states.len() > 20 && states.iter().all(is_fine) && !status.has_drift(), "{status}");
}

/// Its source is gone, so an update only writes it as this version would.
fn migrate(tackroom: &Tackroom) {
    succeeded(tackroom.update(Some("demo")));
}

#[test]
fn it_is_opened_and_its_command_lines_still_run() {
    for (format, at) in each_install() {
        let setup = installed(format, at);
        assert_works(&setup);
        let json = |file| read(setup.path(file)).parse::<Value>().unwrap();
        let line = json(".claude/settings.json")["statusLine"]["command"].as_str().unwrap().to_owned();
        let hook = codex_hook(&setup.root());
        let server = json(".cursor/mcp.json")["mcpServers"]["local"].clone();
        let words = [&server["command"]].into_iter().chain(server["args"].as_array().unwrap());
        let server = words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ");
        assert!([&hook, &line, &server].iter().all(|line| line.contains("tackroom-runner 1 ")));
        [hook, line, server].iter().for_each(|line| fire(setup.machine.command("/bin/sh"), line));
        assert_eq!(read(setup.outside().join("ran")), "demo 1\n".repeat(3));
    }
}

#[test]
fn it_is_uninstalled_with_and_without_an_update_first() {
    for ((format, at), updates) in each_install().flat_map(|it| [(it, false), (it, true)]) {
        let setup = installed(format, at);
        if updates {
            assert!(!succeeded(setup.forced().update_to(&demo(2))).has_drift());
            fire(setup.machine.command("/bin/sh"), &codex_hook(&setup.root()));
            assert_eq!(read(setup.outside().join("ran")), "demo 2\n");
        }
        setup.uninstall("demo");
        assert_is_as_before(&setup, &format!("format {format} at {at:?}"));
    }
}

#[test]
fn the_migration_leaves_the_hooks_that_codex_approved_as_they_are() {
    for at in BOTH {
        let setup = installed(1, at);
        let guards = || read(setup.path(".codex/hooks.json")).parse::<Value>().unwrap()["hooks"]["PreToolUse"].take();
        let approved = guards();

        migrate(&setup.tackroom);
        assert_eq!(setup.record("demo")["format"], 2);
        assert!(approved.to_string().contains("tackroom-runner 1 ") && guards() == approved);
        assert_works(&setup);
    }
}

#[test]
fn a_migration_that_is_killed_at_any_write_is_finished_or_uninstalled() {
    for at in BOTH {
        let setup = installed(1, at);
        // Images of a real runner would be large.
        let tackroom = tackroom_tests::tackroom(&setup.machine).scope(setup.scope()).harnesses(HARNESSES).unwrap();
        if at == At::User {
            write(setup.store().join("bin/tackroom"), "#!/bin/sh\n");
        }
        let setup = Setup { tackroom, ..setup };

        let frames = Arc::new(Mutex::new(Vec::new()));
        let (camera, folders) = (Arc::clone(&frames), [setup.machine.home(), setup.machine.project()]);
        migrate(&setup.tackroom.clone().before_each_write(move |_| {
            camera.lock().unwrap().push(Image::of_folders(&folders));
            Ok(())
        }));

        let frames = frames.lock().unwrap();
        assert!(frames.len() >= 4);
        for (step, frame) in frames.iter().enumerate() {
            frame.put_back(&setup);
            if step % 2 == 0 {
                migrate(&setup.tackroom);
                assert_works(&setup);
            }
            setup.uninstall("demo");
            assert_is_as_before(&setup, &format!("killed before write {step} at {at:?}"));
        }
    }
}

#[test]
fn what_a_later_version_adds_to_a_record_survives_a_rewrite() {
    let setup = installed(2, At::User);
    let mut record = setup.record("demo");
    for part in ["", "/chosen", "/resolved", "/owned"] {
        record.pointer_mut(part).unwrap()["later"] = json!(1);
    }
    let path = setup.path(".codex/later.txt");
    write(&path, "");
    let claim =
        json!({ "path": path, "holds": { "file": "0:0" }, "owners": ["codex"], "surface": "later", "later": 1 });
    record["claims"].as_array_mut().unwrap().push(claim);
    write(setup.record_path("demo"), record.to_string());

    succeeded(setup.forced().update_to(&demo(2)));
    let record = setup.record("demo");
    assert!(["", "/chosen", "/resolved", "/owned"].iter().all(|part| record.pointer(part).unwrap()["later"] == 1));
    let mut claims = record["claims"].as_array().unwrap().iter();
    assert!(claims.any(|claim| claim["surface"] == "later" && claim["later"] == 1) && path.exists());
}
