//! Every later version must open, update and uninstall what format 1 left on disk. See `tests/fixtures/format-1`.

use std::{collections::BTreeMap, path::Path};

use serde_json::Value;
use tackroom::{Runner, Tackroom};
use tackroom_tests::{assert_same_files, read, write};

use crate::{
    inactive::{codex_hook, fire},
    setup::{At, BOTH, PROGRAM, Setup, demo, install_program, set_mode, succeeded},
};

const HARNESSES: &[&str] = &["claude", "codex", "cursor", "goose"];

/// Writes one stage of the fixture into a new machine.
fn unpack(at: At, stage: &str) -> Setup {
    let setup = Setup::new(HARNESSES, at);
    let scope = if at == At::User { "user" } else { "project" };
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/format-1/{scope}-{stage}.json"));
    let files: BTreeMap<String, Value> = serde_json::from_str(&read(file)).unwrap();
    for (relative, file) in files {
        let lines = file["lines"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
        write(setup.path(&relative), lines.collect::<String>().replace("@HOME@", setup.root().to_str().unwrap()));
        set_mode(&setup.path(&relative), u32::from_str_radix(file["mode"].as_str().unwrap(), 8).unwrap());
    }
    setup
}

fn installed(at: At) -> Setup {
    let mut setup = unpack(at, "installed");
    let runner = if at == At::User { setup.store().join("bin") } else { setup.machine.bin() };
    install_program(&runner.join("tackroom"));
    let tackroom = Tackroom::on(setup.machine.host(), Runner::at(PROGRAM).named("tackroom")).unwrap();
    setup.tackroom = tackroom.scope(setup.scope()).harnesses(HARNESSES).unwrap();
    setup
}

#[test]
fn it_is_opened_and_its_command_lines_still_run() {
    for at in BOTH {
        let setup = installed(at);
        let status = succeeded(setup.tackroom.status(Some("demo")));
        assert_eq!(status.plugins[0].version.as_deref(), Some("1.0.0"));
        let states = status.plugins[0].harnesses.iter().flat_map(|harness| &harness.pieces).map(|it| it.state.as_str());
        assert!(
            states.clone().count() > 20 && states.clone().all(|it| !["edited", "conflict"].contains(&it)),
            "{status}"
        );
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
    for (at, updates) in BOTH.into_iter().flat_map(|at| [(at, false), (at, true)]) {
        let setup = installed(at);
        if updates {
            assert!(!succeeded(setup.forced().update_to(&demo(2))).has_drift());
            fire(setup.machine.command("/bin/sh"), &codex_hook(&setup.root()));
            assert_eq!(read(setup.outside().join("ran")), "demo 2\n");
        }
        setup.uninstall("demo");
        assert_same_files(&unpack(at, "before").machine.files(), &setup.machine.files(), &format!("{at:?}"));
    }
}
